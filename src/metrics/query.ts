/** What may be asked of a namespace's metrics, and what comes back. */

import { metricErrors } from "../errors/metrics.ts";
import { type Dimension, type Dimensions, findMetric, METRICS, type Metric } from "./catalogue.ts";
import { isOfSubscription, type SeriesKey, valuesOf } from "./series.ts";

export interface DimensionFilter {
  readonly dimension: string;
  /** `Equals` takes any of the values, and `NotEquals` none of them. */
  readonly operator: "Equals" | "NotEquals";
  readonly values: readonly string[];
}

/** Names and values ignore case. */
export interface MetricQuery {
  readonly metric: string;
  /** Rounded down to the minute. The first point starts here. */
  readonly fromMs: number;
  /** Exclusive, and rounded up to the minute. */
  readonly toMs: number;
  /** Whole minutes: one if left out. */
  readonly grainMs?: number;
  readonly filters?: readonly DimensionFilter[];
  /** Gives a series for each value of these dimensions. Left out, there is exactly one series. */
  readonly splitBy?: readonly string[];
  /** A split by `EntityName` lists subscriptions beside their topics. A filter may always name one. */
  readonly withSubscriptions?: boolean;
}

/** A gap has a count of 0 and no other number. */
export interface Point {
  readonly timeMs: number;
  readonly count: number;
  readonly total?: number;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly average?: number;
  /** What to chart: a counter's total, a sample's average, or a level's mean over time, summed over entities. */
  readonly value?: number;
}

export interface TimeSeries {
  /** Those that the query split by. */
  readonly dimensions: Dimensions;
  /** Where a level stands now, summed over entities. */
  readonly current: number | undefined;
  readonly points: Point[];
}

export interface MetricResult {
  readonly metric: Metric;
  /** Nothing is known of earlier times. */
  readonly knownSinceMs: number;
  readonly series: TimeSeries[];
}

/** A namespace's metrics, which may be on another node. */
export interface MetricSource {
  query(query: MetricQuery): Promise<MetricResult>;
}

export function metricNamed(name: string): Metric {
  const metric = findMetric(name);
  if (!metric) throw metricErrors.unknownMetric(name, Object.keys(METRICS));
  return metric;
}

/** The series that a query wants, and the group in which each is counted. */
export class Selection {
  /** If not, the namespace's totals can answer it. */
  readonly needsEntities: boolean;
  readonly isSplit: boolean;
  readonly #metric: Metric;
  readonly #filters: { position: number; isEquals: boolean; values: Set<string> }[];
  readonly #splits: number[];
  readonly #takesSubscriptions: boolean;

  constructor(metric: Metric, { filters = [], splitBy = [], withSubscriptions = false }: MetricQuery) {
    this.#metric = metric;
    this.#filters = filters.map(({ dimension, operator, values }) => ({
      position: this.#positionOf(dimension),
      isEquals: operator === "Equals",
      values: new Set(values.map((value) => value.toLowerCase())),
    }));
    this.#splits = splitBy.map((dimension) => this.#positionOf(dimension));
    const entity = metric.dimensions.indexOf("EntityName");
    const entityFilters = this.#filters.filter(({ position }) => position === entity);
    const isSplitByEntity = this.#splits.includes(entity);
    this.isSplit = splitBy.length > 0;
    this.needsEntities = isSplitByEntity || entityFilters.length > 0;
    this.#takesSubscriptions =
      (withSubscriptions && isSplitByEntity) || entityFilters.some(({ isEquals }) => isEquals);
  }

  /** Undefined for a series that is not wanted. */
  groupOf(series: SeriesKey): Dimensions | undefined {
    if (this.needsEntities && !this.#takesSubscriptions && isOfSubscription(series)) return undefined;
    const found = valuesOf(series);
    const isWanted = this.#filters.every(
      ({ position, isEquals, values }) => values.has(found[position]?.toLowerCase() ?? "") === isEquals,
    );
    if (!isWanted) return undefined;
    return Object.fromEntries(
      this.#splits.map((at) => [this.#metric.dimensions[at] as Dimension, found[at]]),
    );
  }

  #positionOf(dimension: string): number {
    const { name, dimensions } = this.#metric;
    const position = dimensions.findIndex((known) => known.toLowerCase() === dimension.toLowerCase());
    if (position < 0) throw metricErrors.unknownDimension(name, dimension, dimensions);
    return position;
  }
}
