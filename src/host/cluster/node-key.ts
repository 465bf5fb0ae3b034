import type { PostgresStore } from "../../store/postgres/postgres-store.ts";

/** The key with which nodes know each other. Whoever can read it can read every message too. */
export async function nodeKeyOf(store: PostgresStore): Promise<Buffer> {
  const [row] = await store.query<{ key: Buffer }>("SELECT key FROM busway.node_key");
  return (row as { key: Buffer }).key;
}
