import type { Context } from "./context.ts";
import { type Entity, SUBQUEUES } from "./entity.ts";
import type { Journal } from "./storage/journal.ts";
import { after, keys } from "./storage/keys.ts";
import type { Table } from "./storage/table.ts";
import type { View } from "./storage/view.ts";

const SLICE_RUNS = 32;
const SLICE_STATES = 16;
const RETRY_MS = 10_000;

/** Removes what a deleted entity stored, a slice a commit. Its record goes last, so a restart carries on. */
export async function reap(context: Context, entity: Entity): Promise<void> {
  const { journal, background, deadlines, clock } = context;
  const tables = SUBQUEUES.map((subqueue) => entity.queue(subqueue).table);
  for (const table of tables) table.markDeleted();
  try {
    await journal.committed();
    // One entity at a time, since a topic takes thousands of subscriptions with it.
    await background.inLine(async () => {
      for (const table of tables) {
        while (await journal.read((view) => removeSlice(journal, view, table))) await journal.committed();
      }
    });
  } catch (error) {
    deadlines.at(clock.now() + RETRY_MS, () => background.run(() => reap(context, entity)));
    throw error;
  }
  journal.delete(keys.entity(entity.id));
}

/** False when there was nothing left. */
async function removeSlice(journal: Journal, view: View, table: Table): Promise<boolean> {
  const { runs } = await table.page(view, keys.runs(table.id), 0, SLICE_RUNS);
  for (const entry of runs.flatMap((run) => run.visibleEntries())) table.remove(entry);
  const prefix = keys.sessionState(table.id);
  const states = await view.range({ from: prefix, to: after(prefix), limit: SLICE_STATES });
  for (const { key } of states) journal.delete(key);
  return runs.length + states.length > 0;
}
