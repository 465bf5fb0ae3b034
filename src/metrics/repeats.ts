/** The rows of samples that were the same in each of many minutes. */

import { type Dimensions, METRICS, type Metric, type NameOfKind } from "./catalogue.ts";
import { hourOf } from "./pages.ts";
import { Events } from "./running-minute.ts";
import { getOrAdd, type Row, seriesKey } from "./series.ts";

/** Of a metric that is not by entity. */
export type Sample = readonly [name: NameOfKind<"sample">, value: number, dimensions?: Dimensions];

/** An hour of one metric at a time. */
export function* repeatedRows(samples: readonly Sample[], fromMinute: number, endMinute: number) {
  const eventsByMetric = new Map<Metric, Events>();
  for (const [name, value, dimensions] of samples) {
    const metric = METRICS[name];
    getOrAdd(eventsByMetric, metric, () => new Events(metric)).add(seriesKey(metric, dimensions), value);
  }
  for (const [metric, events] of eventsByMetric) {
    const { totals } = events.rows(fromMinute);
    for (let minute = fromMinute; minute < endMinute; ) {
      const rows: Row[] = [];
      for (const hourEnd = Math.min((hourOf(minute) + 1) * 60, endMinute); minute < hourEnd; minute++) {
        for (const [, series, summary] of totals) rows.push([minute, series, summary]);
      }
      yield { metric, rows };
    }
  }
}
