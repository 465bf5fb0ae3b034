/** Turns rows, in order of time, into a query's points. */

import { metricErrors } from "../errors/metrics.ts";
import { MINUTE_MS } from "../time/units.ts";
import type { Dimensions, Metric } from "./catalogue.ts";
import type { MetricQuery, Point, Selection, TimeSeries } from "./query.ts";
import { getOrAdd, minuteOf, type Row, type SeriesKey, type Summary, Tally } from "./series.ts";

export const POINTS_MAX = 200_000;

/** Of one point. */
class Bucket extends Tally {
  /** Which of its minutes have a level, as a range. */
  firstMinute = Number.POSITIVE_INFINITY;
  endMinute = 0;
}

interface Group {
  readonly dimensions: Dimensions;
  readonly buckets: Bucket[];
  /** A counter's series are summed over a minute, and that sum is one sample. */
  minute: number;
  sum: number;
  readonly present: Tally;
}

interface Reader {
  readonly group: Group;
  /** The first minute for which this level is not yet counted. */
  nextMinute: number;
}

export class Reduction {
  /** The minutes that are both asked for and known. */
  readonly startMinute: number;
  readonly endMinute: number;
  readonly #kind: Metric["kind"];
  readonly #selection: Selection;
  readonly #fromMinute: number;
  readonly #grain: number;
  readonly #pointCount: number;
  readonly #groups = new Map<string, Group>();
  readonly #readers = new Map<SeriesKey, Reader | null>();

  constructor(metric: Metric, selection: Selection, query: MetricQuery, known: [number, number]) {
    const { fromMs, toMs, grainMs = MINUTE_MS } = query;
    const toMinute = Math.ceil(toMs / MINUTE_MS);
    this.#kind = metric.kind;
    this.#selection = selection;
    this.#fromMinute = minuteOf(fromMs);
    this.#grain = grainMs / MINUTE_MS;
    if (!Number.isInteger(this.#grain) || this.#grain < 1) throw metricErrors.badInterval();
    if (!(fromMs <= toMs)) throw metricErrors.endBeforeStart();
    this.#pointCount = Math.ceil((toMinute - this.#fromMinute) / this.#grain);
    this.startMinute = Math.max(this.#fromMinute, known[0]);
    this.endMinute = Math.min(toMinute, known[1]);
    if (!selection.isSplit) this.#groupFor({});
  }

  add([minute, series, summary, before = null]: Row): void {
    if (minute < this.startMinute) return;
    const isInRange = minute < this.endMinute;
    if (!isInRange && this.#kind !== "level") return;
    const reader = this.#readerOf(series);
    if (!reader) return;
    const { group } = reader;

    if (this.#kind === "level") {
      this.#fill(group, reader.nextMinute, minute, before);
      // A restart gives its minute a second row.
      if (minute >= reader.nextMinute) this.#fill(group, minute, minute + 1, summary);
      else if (isInRange) this.#bucketAt(group, minute).add(summary, 0);
      reader.nextMinute = Math.max(reader.nextMinute, minute + 1);
    } else if (this.#kind === "sample") {
      this.#bucketAt(group, minute).add(summary);
    } else {
      if (minute !== group.minute) this.#endCounterMinute(group);
      group.minute = minute;
      group.sum += summary as number;
    }
  }

  /** Takes where the levels stand now. */
  finish(levels: ReadonlyMap<SeriesKey, Summary>): TimeSeries[] {
    // Those that never changed are added up first, so that thousands of idle entities cost one pass.
    const idle = new Map<Group, Tally>();
    for (const [series, level] of levels) {
      const reader = this.#readerOf(series);
      reader?.group.present.add(level);
      if (reader?.nextMinute === this.startMinute) getOrAdd(idle, reader.group, () => new Tally()).add(level);
      else if (reader) this.#fill(reader.group, reader.nextMinute, this.endMinute, level);
    }
    for (const [group, { summary }] of idle) this.#fill(group, this.startMinute, this.endMinute, summary);

    const series = [...this.#groups.keys()].sort().map((name) => {
      const group = this.#groups.get(name) as Group;
      this.#endCounterMinute(group);
      return {
        dimensions: group.dimensions,
        current: group.present.count > 0 ? group.present.total : undefined,
        points: group.buckets.map((bucket, at) => this.#point(bucket, at)),
      };
    });
    return series.filter(({ points }) => !this.#selection.isSplit || points.some(({ count }) => count > 0));
  }

  #readerOf(series: SeriesKey): Reader | null {
    return getOrAdd(this.#readers, series, () => {
      const dimensions = this.#selection.groupOf(series);
      return dimensions ? { group: this.#groupFor(dimensions), nextMinute: this.startMinute } : null;
    });
  }

  #groupFor(dimensions: Dimensions): Group {
    return getOrAdd(this.#groups, Object.values(dimensions).join("\n").toLowerCase(), () => {
      if (!((this.#groups.size + 1) * this.#pointCount <= POINTS_MAX))
        throw metricErrors.tooManyPoints(POINTS_MAX);
      const buckets = Array.from({ length: this.#pointCount }, () => new Bucket());
      return { dimensions, buckets, minute: 0, sum: 0, present: new Tally() };
    });
  }

  #bucketAt(group: Group, minute: number): Bucket {
    return group.buckets[Math.floor((minute - this.#fromMinute) / this.#grain)] as Bucket;
  }

  #endCounterMinute(group: Group): void {
    if (group.sum !== 0) this.#bucketAt(group, group.minute).add(group.sum);
    group.sum = 0;
  }

  #fill(group: Group, from: number, to: number, level: Summary | null): void {
    if (level === null || (typeof level !== "number" && level[0] === 0)) return;
    const end = Math.min(to, this.endMinute);
    for (let minute = from; minute < end; ) {
      const next = Math.min(end, minute + this.#grain - ((minute - this.#fromMinute) % this.#grain));
      const bucket = this.#bucketAt(group, minute);
      bucket.add(level, next - minute);
      bucket.firstMinute = Math.min(bucket.firstMinute, minute);
      bucket.endMinute = Math.max(bucket.endMinute, next);
      minute = next;
    }
  }

  #point(bucket: Bucket, at: number): Point {
    const start = this.#fromMinute + at * this.#grain;
    const timeMs = start * MINUTE_MS;
    if (this.#kind === "counter") {
      const knownMinutes = Math.min(start + this.#grain, this.endMinute) - Math.max(start, this.startMinute);
      if (knownMinutes > bucket.count) bucket.add(0, knownMinutes - bucket.count);
    }
    const { count, total, minimum, maximum } = bucket;
    if (count === 0) return { timeMs, count };
    const average = total / count;
    const values = {
      counter: total,
      sample: average,
      level: total / (bucket.endMinute - bucket.firstMinute),
    };
    return { timeMs, count, total, minimum, maximum, average, value: values[this.#kind] };
  }
}
