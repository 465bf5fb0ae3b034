import { describe } from "vitest";
import { storeContract } from "../store/contract.ts";
import { useDatabase, useNodeStore } from "./support/postgres.ts";

/** As the only node, which takes the lease of whatever it opens. */
async function useStore() {
  const store = await useNodeStore(await useDatabase());
  return {
    async open(keyspaceId) {
      await store.open(keyspaceId);
      if (!store.leases.holds(keyspaceId)) await store.leases.acquire(keyspaceId);
      return store.open(keyspaceId);
    },
    drop: (keyspaceId) => store.drop(keyspaceId),
    snapshot: () => store.snapshot(),
    close: () => store.close(),
  };
}

describe("the PostgreSQL store", () => storeContract(useStore));
