/** A series is one metric with one value for each dimension. Its history is a row for each minute with news. */

import { MINUTE_MS } from "../time/units.ts";
import { type Dimensions, type Metric, NAMESPACE_ONLY } from "./catalogue.ts";

/** The values of the metric's dimensions, in their order. A namespace's total has an empty `EntityName`. */
export type SeriesKey = string;

/** A number stands for a single sample. */
export type Summary = number | readonly [count: number, total: number, minimum: number, maximum: number];

/**
 * A level's row also says where the level stood before that minute, or null if nowhere. So any quiet stretch is
 * filled from the row after it, or from the present, and dropping old rows loses nothing about later times.
 */
export type Row = readonly [minute: number, series: SeriesKey, summary: Summary, before?: Summary | null];

const SEPARATOR = "\n";
const SUBSCRIPTIONS = "/Subscriptions/";
const DEFAULTS: Dimensions = { EntityName: NAMESPACE_ONLY, Replica: "Primary" };

export function minuteOf(timeMs: number): number {
  return Math.floor(timeMs / MINUTE_MS);
}

export function seriesKey(metric: Metric, dimensions: Dimensions | undefined): SeriesKey {
  let key: SeriesKey | undefined;
  for (const name of metric.dimensions) {
    const value = dimensions?.[name] ?? DEFAULTS[name] ?? "Unknown";
    key = key === undefined ? value : key + SEPARATOR + value;
  }
  return key ?? "";
}

export function valuesOf(series: SeriesKey): string[] {
  return series.split(SEPARATOR);
}

export function withoutEntity(series: SeriesKey): SeriesKey {
  const end = series.indexOf(SEPARATOR);
  return end < 0 ? "" : series.slice(end);
}

/** Its topic's series includes it, so it is left out of totals. */
export function isOfSubscription(series: SeriesKey): boolean {
  return series.includes(SUBSCRIPTIONS);
}

export function splitSubscription(path: string): [entityName: string, subscription: string | undefined] {
  const [entityName = "", subscription] = path.split(SUBSCRIPTIONS);
  return [entityName, subscription];
}

/** Samples added up. */
export class Tally {
  count = 0;
  total = 0;
  minimum = Number.POSITIVE_INFINITY;
  maximum = Number.NEGATIVE_INFINITY;

  /** With `times` 0, only the extremes are taken. */
  add(summary: Summary, times = 1): void {
    const isSingle = typeof summary === "number";
    this.count += times * (isSingle ? 1 : summary[0]);
    this.total += times * (isSingle ? summary : summary[1]);
    this.minimum = Math.min(this.minimum, isSingle ? summary : summary[2]);
    this.maximum = Math.max(this.maximum, isSingle ? summary : summary[3]);
  }

  get summary(): Summary | null {
    const { count, total, minimum, maximum } = this;
    if (count === 0) return null;
    return count === 1 && minimum === maximum ? minimum : [count, rounded(total), minimum, maximum];
  }
}

/** Further digits would be noise, and take most of the room. */
export function rounded(value: number): number {
  return Math.round(value * 1000) / 1000;
}

export function getOrAdd<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}
