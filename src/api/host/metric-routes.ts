/** A namespace's metrics. */

import type { FastifyInstance } from "fastify";
import { hostErrors } from "../../errors/host.ts";
import { metricErrors } from "../../errors/metrics.ts";
import { type Dimensions, type Metric, metricsOf, NAMESPACE_ONLY } from "../../metrics/catalogue.ts";
import type { DimensionFilter, MetricQuery, MetricResult, Point } from "../../metrics/query.ts";
import { minuteOf } from "../../metrics/series.ts";
import { queryTopSeries } from "../../metrics/top-series.ts";
import { readBetween, Shape } from "../../resources/fields.ts";
import { MINUTE_MS } from "../../time/units.ts";
import type { ServedNamespace } from "../served-namespace.ts";
import { readFilters, readPeriod, readRepeated, splitAtCommas } from "./metric-query.ts";
import { type HostAccess, namespaceIn, parameter } from "./request.ts";

const OVERVIEW = new Shape("the query", ["from", "to", "filter"]);
const SERIES = new Shape("the query", ["from", "to", "interval", "filter", "splitBy", "top"]);

export type PointView = Omit<Point, "timeMs"> & { readonly time: string };

export interface MetricView extends Omit<Metric, "isTransient" | "isBilled"> {
  readonly intervalMinutes: number;
  readonly knownSince: string;
  readonly series: { dimensions: Dimensions; current: number | undefined; points: PointView[] }[];
}

export function metricRoutes(app: FastifyInstance, host: HostAccess): void {
  app.get("/metrics", async (request) => {
    const namespace = namespaceIn(request, host);
    const { metrics } = namespace;
    const { filter, ...times } = OVERVIEW.read(request.query);
    const period = readPeriod({ ...times, interval: "full" }, metrics.clock.now());
    const filters = readFilters(filter);
    const fitting = metricsOf(namespace.description.kind).filter(({ dimensions }) =>
      filters.every(({ dimension }) =>
        dimensions.some((name) => name.toLowerCase() === dimension.toLowerCase()),
      ),
    );
    if (fitting.length === 0) throw metricErrors.noMetricFits(filters.map(({ dimension }) => dimension));
    const views: MetricView[] = [];
    for (const { name } of fitting) {
      views.push(viewMetric(await metrics.query({ metric: name, ...period, filters }), period));
    }
    checkEntities(namespace, filters, views);
    return views;
  });

  app.get("/metrics/:metric", async (request) => {
    const namespace = namespaceIn(request, host);
    const { metrics } = namespace;
    const { filter, splitBy, top, ...times } = SERIES.read(request.query);
    const seriesMax = top === undefined ? undefined : readBetween("top", top, 1);
    const query = {
      metric: parameter(request, "metric"),
      ...readPeriod(times, metrics.clock.now()),
      filters: readFilters(filter),
      splitBy: readRepeated("splitBy", splitBy).flatMap(splitAtCommas),
      withSubscriptions: true,
    };
    const view = viewMetric(await queryTopSeries(metrics, query, seriesMax), query);
    checkEntities(namespace, query.filters, [view]);
    return view;
  });
}

/** A misspelt name must not pass for an idle entity. A deleted one is answered while it has history. */
function checkEntities(
  namespace: ServedNamespace,
  filters: readonly DimensionFilter[],
  views: readonly MetricView[],
): void {
  const hasData = ({ kind, series }: MetricView) =>
    series.some(({ points }) => points.some(({ count, total }) => (kind === "counter" ? total : count)));
  if (views.some(hasData)) return;
  const unknown = filters
    .filter(({ dimension, operator }) => operator === "Equals" && dimension.toLowerCase() === "entityname")
    .flatMap(({ values }) => values)
    .find(
      (path) => path.toLowerCase() !== NAMESPACE_ONLY.toLowerCase() && !namespace.broker.admin.find(path),
    );
  if (unknown !== undefined) throw hostErrors.entityNotFound("entity", unknown);
}

function viewMetric(result: MetricResult, { grainMs = MINUTE_MS }: Pick<MetricQuery, "grainMs">): MetricView {
  const { isTransient, isBilled, ...metric } = result.metric;
  const viewPoint = ({ timeMs, ...numbers }: Point) => ({ time: new Date(timeMs).toISOString(), ...numbers });
  return {
    ...metric,
    intervalMinutes: minuteOf(grainMs),
    knownSince: new Date(result.knownSinceMs).toISOString(),
    series: result.series.map(({ points, ...rest }) => ({ ...rest, points: points.map(viewPoint) })),
  };
}
