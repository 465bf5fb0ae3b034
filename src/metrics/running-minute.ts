/** What one metric has recorded in the minute that is running, and the rows that this will become. */

import { MINUTE_MS } from "../time/units.ts";
import { isByEntity, type Metric } from "./catalogue.ts";
import {
  getOrAdd,
  isOfSubscription,
  type Row,
  rounded,
  type SeriesKey,
  type Summary,
  Tally,
  withoutEntity,
} from "./series.ts";

export interface MinuteRows {
  /** Empty unless the metric is by entity. */
  readonly byEntity: Row[];
  readonly totals: Row[];
}

/** Of a counter or a sample. */
export class Events {
  readonly #metric: Metric;
  readonly #tallies = new Map<SeriesKey, Tally>();

  constructor(metric: Metric) {
    this.#metric = metric;
  }

  add(series: SeriesKey, summary: Summary): void {
    getOrAdd(this.#tallies, series, newTally).add(summary);
  }

  rows(minute: number): MinuteRows {
    const isCounter = this.#metric.kind === "counter";
    const rowsOf = (tallies: Map<SeriesKey, Tally>) =>
      [...tallies].map(
        ([series, tally]): Row => [minute, series, isCounter ? tally.total : (tally.summary ?? 0)],
      );
    if (!isByEntity(this.#metric)) return { byEntity: [], totals: rowsOf(this.#tallies) };

    const totals = new Map<SeriesKey, Tally>();
    for (const [series, tally] of this.#tallies) {
      if (!isOfSubscription(series))
        getOrAdd(totals, withoutEntity(series), newTally).add(tally.summary ?? 0);
    }
    return { byEntity: rowsOf(this.#tallies), totals: rowsOf(totals) };
  }

  clear(): void {
    this.#tallies.clear();
  }
}

/** One level's course through a minute in which it changed. */
class Course {
  readonly before: number | undefined;
  #value: number | undefined;
  #sinceMs: number;
  #knownMs = 0;
  #area = 0;
  readonly #extremes = new Tally();

  constructor(before: number | undefined, minuteStartMs: number) {
    this.before = before;
    this.#value = before;
    this.#sinceMs = minuteStartMs;
  }

  moveTo(value: number | undefined, timeMs: number): void {
    const heldMs = timeMs - this.#sinceMs;
    if (this.#value !== undefined && heldMs > 0) {
      this.#extremes.add(this.#value);
      this.#area += this.#value * heldMs;
      this.#knownMs += heldMs;
    }
    if (value !== undefined) this.#extremes.add(value);
    this.#value = value;
    this.#sinceMs = Math.max(this.#sinceMs, timeMs);
  }

  /** One sample: the mean over time, with the extremes. It has a count of 0 if the level was never there. */
  summaryAt(timeMs: number): Summary {
    this.moveTo(this.#value, timeMs);
    const { count, minimum, maximum } = this.#extremes;
    if (count === 0) return [0, 0, this.before ?? 0, this.before ?? 0];
    if (minimum === maximum) return minimum;
    const mean = this.#knownMs > 0 ? this.#area / this.#knownMs : (this.#value ?? maximum);
    return [1, rounded(mean), minimum, maximum];
  }
}

/** Of a level. One that does not change costs an entry in a map, and no work. */
export class Levels {
  readonly values = new Map<SeriesKey, number>();
  readonly #metric: Metric;
  readonly #courses = new Map<SeriesKey, Course>();

  constructor(metric: Metric) {
    this.#metric = metric;
  }

  set(series: SeriesKey, value: number | undefined, timeMs: number): void {
    const before = this.values.get(series);
    const course = getOrAdd(this.#courses, series, () => new Course(before, timeMs - (timeMs % MINUTE_MS)));
    course.moveTo(value, timeMs);
    if (value === undefined) this.values.delete(series);
    else this.values.set(series, value);
  }

  rows(minute: number, timeMs: number): MinuteRows {
    const rows = [...this.#courses].map(
      ([series, course]): Row => [minute, series, course.summaryAt(timeMs), course.before ?? null],
    );
    if (!isByEntity(this.#metric) || rows.length === 0) return { byEntity: [], totals: rows };

    const during = this.#sum((series) => !this.#courses.has(series));
    const before = Object.assign(new Tally(), during);
    for (const [, series, summary, earlier = null] of rows) {
      if (isOfSubscription(series)) continue;
      during.add(summary);
      if (earlier !== null) before.add(earlier);
    }
    return { byEntity: rows, totals: [[minute, "", during.summary ?? [0, 0, 0, 0], before.summary]] };
  }

  /** Where the levels stand, in the terms of the rows of totals. */
  totals(): Map<SeriesKey, Summary> {
    if (!isByEntity(this.#metric)) return new Map(this.values);
    const { summary } = this.#sum(() => true);
    return new Map(summary === null ? [] : [["", summary]]);
  }

  clear(): void {
    this.#courses.clear();
  }

  #sum(isWanted: (series: SeriesKey) => boolean): Tally {
    const tally = new Tally();
    this.values.forEach((value, series) => {
      if (!isOfSubscription(series) && isWanted(series)) tally.add(value);
    });
    return tally;
  }
}

function newTally(): Tally {
  return new Tally();
}
