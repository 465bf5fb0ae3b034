import { expect, test } from "vitest";
import { useLmdbStore, writes } from "./support.ts";

/** A snapshot of it takes several batches. */
async function useFilledStore() {
  const store = await useLmdbStore();
  const keyspace = await store.open(1);
  await keyspace.commit(new Map(["a", "b", "c"].map((key) => [key, Buffer.alloc(300_000)])));
  return { store, keyspace };
}

test("two snapshots that begin in one turn, and so share a transaction, each run to their end", async () => {
  const { store } = await useFilledStore();
  const [abandoned, kept] = [store.snapshot(), store.snapshot()];
  await Promise.all([abandoned.next(), kept.next()]);

  await abandoned.return(undefined);

  const rest = [];
  for await (const batch of kept) rest.push(...batch.map(({ key }) => key));
  expect(rest).toEqual(["b", "c"]);
});

test("snapshots cannot take the reader that the namespaces need", async () => {
  const { store, keyspace } = await useFilledStore();
  const snapshots = Array.from({ length: 130 }, () => store.snapshot());
  const refusals = new Set();
  for (const [index, snapshot] of snapshots.entries()) {
    await snapshot.next().catch(({ message }) => refusals.add(message));
    await keyspace.commit(writes({ latest: String(index) }));
  }

  expect(String(await keyspace.get(["latest"]))).toBe("129");
  expect([...refusals]).toEqual(["too many snapshots are open"]);
  await Promise.all(snapshots.map((snapshot) => snapshot.return(undefined)));
  expect((await store.snapshot().next()).value).toHaveLength(1);
});
