import { MINUTE_MS } from "../time/units.ts";
import type { DimensionFilter, MetricQuery, MetricResult, MetricSource, TimeSeries } from "./query.ts";
import { minuteOf } from "./series.ts";

type Measure = (series: TimeSeries) => number;

const sumOfValues: Measure = ({ points }) => points.reduce((sum, { value = 0 }) => sum + value, 0);

/** A query's largest series, largest first. They are chosen by one point each, so there may be thousands. */
export async function queryTopSeries(
  metrics: MetricSource,
  query: MetricQuery,
  count = Number.POSITIVE_INFINITY,
  sizeOf: Measure = sumOfValues,
): Promise<MetricResult> {
  const filters = Number.isFinite(count) ? await filtersForTop(metrics, query, count, sizeOf) : [];
  const result = await metrics.query({ ...query, filters: [...(query.filters ?? []), ...filters] });
  return { ...result, series: largest(result.series, count, sizeOf) };
}

async function filtersForTop(metrics: MetricSource, query: MetricQuery, count: number, sizeOf: Measure) {
  const minutes = Math.max(minuteOf(query.toMs) - minuteOf(query.fromMs), 0) + 1;
  const { series } = await metrics.query({ ...query, grainMs: minutes * MINUTE_MS });
  const chosen = largest(series, count, sizeOf).map(({ dimensions }) => Object.values(dimensions));
  return Object.keys(series[0]?.dimensions ?? {}).map(
    (dimension, at): DimensionFilter => ({
      dimension,
      operator: "Equals",
      values: chosen.map((values) => values[at] ?? ""),
    }),
  );
}

function largest(series: readonly TimeSeries[], count: number, sizeOf: Measure): TimeSeries[] {
  const sized = series.map((one) => ({ one, size: sizeOf(one) }));
  sized.sort((first, second) => second.size - first.size);
  return sized.slice(0, count).map(({ one }) => one);
}
