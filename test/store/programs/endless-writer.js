/** Commits to two keyspaces until it is killed, and prints "KEYSPACE COUNT" as each commit resolves. */

import { writeSync } from "node:fs";
import { openLmdbStore } from "../../../dist/store/lmdb-store.js";

const BLOCKS_KEPT = 3;
const store = await openLmdbStore(process.argv[2]);

async function writeForever(keyspaceId) {
  const keyspace = await store.open(keyspaceId);
  const [stored] = await keyspace.get(["count"]);
  for (let count = Number(stored ?? 0) + 1; ; count++) {
    await keyspace.commit(
      new Map([
        [`block${count}`, Buffer.alloc(100_000, count)],
        [`block${count - BLOCKS_KEPT}`, undefined],
        ["count", Buffer.from(`${count}`)],
      ]),
    );
    writeSync(process.stdout.fd, `${keyspaceId} ${count}\n`);
  }
}

await Promise.all([writeForever(1), writeForever(2)]);
