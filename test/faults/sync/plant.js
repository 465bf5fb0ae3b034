/** Loaded into the server, it plants the bug that BUSWAY_PLANT names in the way that LMDB is used. */

import Module, { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const lmdb = require("lmdb");

const BUGS = {
  "no sync": (folder, options) => lmdb.open(folder, { ...options, noSync: true }),
  "no sync of the header": (folder, options) => lmdb.open(folder, { ...options, noMetaSync: true }),
  "an answer before the commit": (folder, options) => {
    const database = lmdb.open(folder, options);
    const batch = database.batch.bind(database);
    return Object.assign(database, { batch: (writes) => void batch(writes) });
  },
};

const cached = Module._cache[require.resolve("lmdb")];
cached.exports = { ...lmdb, open: BUGS[process.env.BUSWAY_PLANT] };
