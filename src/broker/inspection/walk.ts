/** Goes through a queue of any length in short steps, between which clients are served. */

import { setImmediate as nextTurn } from "node:timers/promises";
import type { Context } from "../context.ts";
import { EntryState } from "../storage/entry.ts";
import { after, keys, lastNumberOf, withNumber } from "../storage/keys.ts";
import type { Entry } from "../storage/run.ts";
import type { Table } from "../storage/table.ts";
import type { View } from "../storage/view.ts";

const STEP_RUNS = 8;

export interface Course {
  /** The sequence to begin at. */
  readonly from: number;
  readonly isBackwards: boolean;
}

/**
 * Is given the next entries, in order, inside their view. It returns how many of them it has dealt with,
 * which is at least one, and whether to stop there.
 */
export type Visit = (entries: readonly Entry[]) => Promise<{ count: number; isLast: boolean }>;

export const isPresent = (entry: Entry) => entry.state !== EntryState.gone;

/** Returns the sequence at which to go on, unless the walk reached the end. */
export async function walk(
  context: Context,
  table: Table,
  course: Course,
  visit: Visit,
): Promise<number | undefined> {
  const stride = course.isBackwards ? -1 : 1;
  let position: { next: number | undefined; isLast: boolean } = { next: course.from, isLast: false };
  await context.journal.committed();
  while (position.next !== undefined && !position.isLast) {
    const from: number = position.next;
    position = await context.journal.read(async (view) => {
      const { entries, next } = await readStep(view, table, { ...course, from });
      if (entries.length === 0) return { next, isLast: false };
      const { count, isLast } = await visit(entries);
      return {
        next: count < entries.length ? (entries[count - 1] as Entry).sequence + stride : next,
        isLast,
      };
    });
    await nextTurn();
  }
  return position.next;
}

async function readStep(view: View, table: Table, { from, isBackwards }: Course) {
  const index = keys.runs(table.id);
  if (!isBackwards) {
    const { runs, next } = await table.page(view, index, await table.runStart(view, from), STEP_RUNS);
    const entries = runs.flatMap((run) => run.visibleEntries()).filter(({ sequence }) => sequence >= from);
    // The page's own next is only past the last run's start, and the walk must be past its end.
    return { entries, next: next && Math.max(next, (entries.at(-1)?.sequence ?? 0) + 1) };
  }
  const records = await view.range({
    from: index,
    to: after(withNumber(index, from)),
    limit: STEP_RUNS,
    reverse: true,
  });
  const firsts = records.map(({ key }) => lastNumberOf(key));
  const runs = await table.loadIndexed(view, firsts);
  return {
    entries: runs
      .flatMap((run) => run.visibleEntries().toReversed())
      .filter(({ sequence }) => sequence <= from),
    next: firsts.length === STEP_RUNS ? Math.min(...firsts) - 1 : undefined,
  };
}
