/** Run under a limit on file size. Prints how a commit that is too large fares, and those around it. */

import { openLmdbStore } from "../../../dist/store/lmdb-store.js";

const store = await openLmdbStore(process.argv[2]);
const keyspace = await store.open(1);
const small = Buffer.from("small");
const large = Buffer.alloc(8 * 2 ** 20);

function commit(values) {
  return keyspace.commit(new Map(Object.entries(values))).then(
    () => "committed",
    (error) => error.message,
  );
}

const before = await commit({ before: small });
const [tooLarge, behind] = await Promise.all([commit({ beside: small, large }), commit({ behind: small })]);
const again = await commit({ large });
const [read] = await keyspace.get(["before"]);
const after = await commit({ after: small });
await store.close();
console.log(JSON.stringify({ before, tooLarge, behind, again, read: read.toString(), after }));
