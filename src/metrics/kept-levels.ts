/** Where each level stood when its last row was written. History is read backwards from there. */

import { encodeJson } from "../store/json-records.ts";
import type { Keyspace } from "../store/store.ts";
import { isByEntity, type Metric } from "./catalogue.ts";
import { keys } from "./pages.ts";
import { getOrAdd, type Row, type SeriesKey, type Summary } from "./series.ts";

export type KeptLevel = readonly [metric: string, series: SeriesKey, value: number];

const LEVELS_PER_COMMIT = 500;

export class KeptLevels {
  readonly #unsaved = new Map<string, Map<SeriesKey, number | null>>();

  /** Takes a finished minute's rows, and where the levels stand after it. */
  note(metric: Metric, rows: readonly Row[], values: ReadonlyMap<SeriesKey, number>): void {
    // Most entities are empty, and an empty one needs no record: its broker lists it at the start.
    const kept = <Value extends Summary>(value: Value | null = null) =>
      value === 0 && isByEntity(metric) ? null : value;
    const unsaved = getOrAdd(this.#unsaved, metric.name, () => new Map());
    for (const [, series, , before] of rows) {
      const value = kept(values.get(series));
      if (value !== kept(before)) unsaved.set(series, value);
    }
  }

  /** What a failure leaves unsaved waits for the next call. */
  async save(keyspace: Keyspace): Promise<void> {
    const levels = [...this.#unsaved].flatMap(([metric, unsaved]) =>
      Array.from(unsaved, ([series, value]) => ({ metric, unsaved, series, value })),
    );
    for (let start = 0; start < levels.length; start += LEVELS_PER_COMMIT) {
      const slice = levels.slice(start, start + LEVELS_PER_COMMIT);
      const writes = slice.map(({ metric, series, value }) => {
        const key = keys.level(metric, series);
        return [key, value === null ? undefined : encodeJson(key, [metric, series, value])] as const;
      });
      await keyspace.commit(new Map(writes));
      for (const { unsaved, series, value } of slice)
        if (unsaved.get(series) === value) unsaved.delete(series);
    }
  }
}
