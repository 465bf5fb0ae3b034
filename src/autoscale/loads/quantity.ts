/** One thing that was measured, with all of its series: each aggregation, entity and file. */

import { groupBy } from "../../group-by.ts";
import { findMetric } from "../../metrics/catalogue.ts";
import { isColumnNamed } from "./layout.ts";
import { Readings } from "./minutes.ts";
import type { Aggregation, Series } from "./recording.ts";

type Choice = Aggregation | undefined;

const OF_LEVELS: readonly Choice[] = ["average", undefined, "maximum", "total", "minimum", "count"];
const OF_COUNTERS: readonly Choice[] = ["total", undefined, "average", "maximum", "count", "minimum"];

export interface Part {
  readonly dimensions: Series["dimensions"];
  readonly readings: Readings;
}

export class Quantity {
  /** It speaks for those of the aggregation that is used. */
  readonly first: Series;
  readonly #series: readonly Series[];
  #parts: Part[] | undefined;

  constructor(series: readonly Series[]) {
    this.#series = series;
    const { metric = "", name } = series[0] as Series;
    // A plain `value` beside its aggregations is the one that suits the metric.
    const plain = name === "" ? [undefined] : [];
    const preferred = [...plain, ...(findMetric(metric)?.kind === "counter" ? OF_COUNTERS : OF_LEVELS)];
    const rank = ({ aggregation }: Series) => preferred.indexOf(aggregation);
    this.first = series.reduce((best, each) => (rank(each) < rank(best) ? each : best));
  }

  /** Columns with the same heading stay apart. A series that goes on in another file is joined. */
  static allOf(series: readonly Series[]): Quantity[] {
    const columnsByKey = new Map<string, number[]>();
    const keyOf = ({ name, aggregation, file, heading }: Series) => {
      const key = `${file}\n${name}\n${aggregation}`;
      const columns = columnsByKey.get(key) ?? [];
      if (heading && !columns.includes(heading.column)) columnsByKey.set(key, [...columns, heading.column]);
      return `${name}\n${heading ? columnsByKey.get(key)?.indexOf(heading.column) : 0}`;
    };
    return groupBy(series, keyOf).map((group) => new Quantity(group));
  }

  get metric(): string | undefined {
    return this.first.metric;
  }

  /** Itself for the metric's name, and just one column for that column's. */
  named(wanted: string): Quantity | undefined {
    const columns = this.#series.filter(({ label, heading }) =>
      isColumnNamed(wanted, label, heading?.column),
    );
    const isMetric = this.metric !== undefined && findMetric(wanted.trim())?.name === this.metric;
    if (columns.length === this.#series.length || (isMetric && columns.length === 0)) return this;
    return columns.length > 0 ? new Quantity(columns) : undefined;
  }

  /** The maximum, where it is known beside what is used. */
  peaks(): Quantity | undefined {
    const peaks = this.#series.filter(({ aggregation }) => aggregation === "maximum");
    return peaks.length > 0 && this.first.aggregation !== "maximum" ? new Quantity(peaks) : undefined;
  }

  /** One for each entity or other dimension. */
  parts(): Part[] {
    const used = this.#series.filter(({ aggregation }) => aggregation === this.first.aggregation);
    this.#parts ??= groupBy(used, ({ dimensions }) => JSON.stringify(dimensions)).map((group) => ({
      dimensions: (group[0] as Series).dimensions,
      readings: new Readings(group),
    }));
    return this.#parts;
  }

  /** Entities are added up. Replicas' percentages are averaged, or their maximum is taken. */
  over(from: number, to: number): Float64Array {
    const parts = this.parts();
    const whole =
      parts.length === 1 ? parts[0] : parts.find(({ dimensions }) => Object.keys(dimensions).length === 0);
    if (whole) return whole.readings.over(from, to);

    const isPercent = findMetric(this.metric ?? "")?.unit === "Percent";
    const isPeak = isPercent && this.first.aggregation === "maximum";
    const totals = new Float64Array(to - from);
    const counts = new Uint32Array(to - from);
    for (const { readings } of parts) {
      for (const [minute, value] of readings.over(from, to).entries()) {
        if (Number.isNaN(value)) continue;
        const total = totals[minute] as number;
        totals[minute] = isPeak ? Math.max(total, value) : total + value;
        counts[minute] = (counts[minute] as number) + 1;
      }
    }
    return totals.map((total, minute) => {
      const count = counts[minute] as number;
      return count === 0 ? Number.NaN : total / (isPercent && !isPeak ? count : 1);
    });
  }
}
