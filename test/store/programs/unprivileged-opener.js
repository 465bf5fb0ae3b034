/** Prints why a folder is refused. It gives up root first, to whom every folder is writable. */

import { openLmdbStore } from "../../../dist/store/lmdb-store.js";

const NOBODY = 65_534;
if (process.getuid() === 0) process.setuid(NOBODY);

await openLmdbStore(process.argv[2]).catch(({ kind, message }) => console.log(`${kind}: ${message}`));
