/** Looks at a data file before LMDB does. A write into a damaged tree would spread the damage. */

import { existsSync } from "node:fs";
import type { Log } from "../log.ts";
import { isIntact } from "./checksum.ts";
import type { Ending } from "./last-run.ts";
import { LmdbFile, PREFIX_BYTES } from "./lmdb-file.ts";
import { Walk } from "./lmdb-walk.ts";

/** A larger tree is not worth the wait. Large records lie outside the tree, and are not read. */
const TREE_PAGES_MAX: Record<Ending, number> = {
  clean: 1000,
  abrupt: 10_000,
  "perhaps inside the store": Number.POSITIVE_INFINITY,
};

/** Words that follow "data.mdb is". */
export function findDamage(path: string, ending: Ending, log: Log): string | undefined {
  if (!existsSync(path)) return "missing";
  const file = new LmdbFile(path);
  try {
    return whyUnreadable(file) ?? walkIfWorthIt(file, ending, log);
  } finally {
    file.close();
  }
}

export function whyUnreadable(file: LmdbFile): string | undefined {
  if (file.bytes === 0) return "empty";
  if (!file.isDatabase) return "not a Busway database";
  return file.pageCount < 2 ? "truncated" : undefined;
}

/** No read asks for a record whose key has changed, so only this can tell of it. */
function reportDamagedRecords(walk: Walk, log: Log): void {
  let count = 0;
  for (const { key, isLarge, value } of walk.records()) {
    if (walk.faults.length > 0) return;
    if (!isLarge && !isIntact(key.slice(PREFIX_BYTES), value())) count++;
  }
  if (count > 0) log.error({ count }, "Stored records are damaged. Stop Busway and run 'busway verify'.");
}

function walkIfWorthIt(file: LmdbFile, ending: Ending, log: Log): string | undefined {
  const walk = new Walk(file);
  const { main, lastPage } = walk.meta;
  const isDue = main.pageCount <= TREE_PAGES_MAX[ending] || lastPage >= file.pageCount;
  if (isDue && main.pageCount > TREE_PAGES_MAX.abrupt) {
    log.warn(
      { pages: main.pageCount },
      "The last run may have crashed in the store. Verifying the data first.",
    );
  }
  if (isDue) reportDamagedRecords(walk, log);
  const [fault] = walk.faults;
  if (!fault) return undefined;
  return walk.isTruncated ? "truncated" : `unsound at page ${fault.page}, where ${fault.problem}`;
}
