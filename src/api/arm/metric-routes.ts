/** Azure Monitor's metrics of a namespace or an autoscale setting, and their definitions. */

import { targetNamespace } from "../../autoscale/setting/resource-uri.ts";
import { SETTING_TYPE } from "../../autoscale/setting/setting.ts";
import { armErrors } from "../../errors/arm.ts";
import { metricErrors } from "../../errors/metrics.ts";
import { resourceErrors } from "../../errors/resources.ts";
import {
  AUTOSCALE,
  BUSWAY,
  findMetric,
  type Metric,
  metricsOf,
  RELAY,
  SERVICE_BUS,
} from "../../metrics/catalogue.ts";
import type { MetricQuery, Point, TimeSeries } from "../../metrics/query.ts";
import { POINTS_MAX } from "../../metrics/reduction.ts";
import { queryTopSeries } from "../../metrics/top-series.ts";
import { readChoice } from "../../resources/fields.ts";
import { NAMESPACE_TYPE, RELAY_TYPE } from "../../templates/arm/kinds/kind.ts";
import { plainLocation } from "../../templates/management/groups.ts";
import { queryMetrics } from "../host/errands.ts";
import { splitAtCommas } from "../host/metric-query.ts";
import { type Answer, type Call, GROUP, type Route } from "./call.ts";
import { AGGREGATIONS, fieldOf, INTERVALS, type Question, readQuestion } from "./metric-question.ts";
import { resourceIdOf } from "./resource-routes.ts";

const INSIGHTS = "/providers/Microsoft.Insights";
/** As in Azure. */
const METRICS_MAX = 20;

/** By the resource's type. The first is the default. */
const METRIC_NAMESPACES: Readonly<Record<string, readonly string[]>> = {
  [NAMESPACE_TYPE]: [SERVICE_BUS, BUSWAY],
  [RELAY_TYPE]: [RELAY, BUSWAY],
  [SETTING_TYPE]: [AUTOSCALE],
};

export const localized = (value: string) => ({ value, localizedValue: value });
const isoTime = (timeMs: number) => new Date(timeMs).toISOString().replace(".000", "");

/** A setting's metrics are kept by the namespace that it scales. */
function sourceOf(call: Call) {
  const resource = call.management.resources.get(resourceIdOf(call));
  const offered = METRIC_NAMESPACES[resource.type];
  if (!offered) throw armErrors.noMetrics(resource.type);
  const keeper = resource.type === SETTING_TYPE ? targetNamespace(resource.properties) : resource.name;
  const namespace = readChoice("metricnamespace", call.query("metricnamespace") ?? offered[0], offered);
  const { namespaces } = call.host;
  const measured = namespaces.get(keeper ?? "");
  // Both kinds count connections, each under its own provider's name.
  const providerOf = (metric: Metric) =>
    metric.namespace === SERVICE_BUS && resource.type === RELAY_TYPE ? RELAY : metric.namespace;
  return {
    resource,
    offered,
    namespace,
    catalogue: metricsOf(measured.description.kind).filter((metric) => providerOf(metric) === namespace),
    metrics: { query: (query: MetricQuery) => namespaces.atOwner(measured, queryMetrics, query) },
  };
}

/** With no name given, Azure answers with the resource's first metric. */
function readMetrics(call: Call, catalogue: readonly Metric[]) {
  const known = catalogue.map(({ name }) => name);
  const names = splitAtCommas(call.query("metricnames") ?? known[0] ?? "");
  if (names.length > METRICS_MAX) {
    throw resourceErrors.invalidValue("metricnames", names.length, `at most ${METRICS_MAX} names`);
  }
  return names.map((name) => {
    const metric = findMetric(name);
    if (!metric || !catalogue.includes(metric)) throw metricErrors.unknownMetric(name, known);
    // A client looks for a deprecated name under that name.
    return { metric, name: metric.name.toLowerCase() === name.toLowerCase() ? metric.name : name };
  });
}

/** A gap has its time and no number. */
function viewPoint(
  point: Point,
  metric: Metric,
  { aggregations = metric.aggregations.slice(0, 1) }: Question,
) {
  const numbers = point.count === 0 ? [] : aggregations.map(fieldOf).map((field) => [field, point[field]]);
  return { timeStamp: isoTime(point.timeMs), ...Object.fromEntries(numbers) };
}

function viewDimensions({ dimensions }: TimeSeries) {
  return Object.entries(dimensions).map(([name, value]) => ({ name: localized(name), value }));
}

async function listMetrics(call: Call): Promise<Answer> {
  const { resource, namespace, catalogue, metrics } = sourceOf(call);
  const question = readQuestion(call, call.management.clock.now());
  const { query, interval, top, sizeOf } = question;
  const hasData =
    readChoice("resultType", call.query("resultType") ?? "Data", ["Data", "Metadata"]) === "Data";

  const value = [];
  let pointCount = 0;
  for (const { metric, name } of readMetrics(call, catalogue)) {
    const { series } = await queryTopSeries(metrics, { ...query, metric: metric.name }, top, sizeOf);
    pointCount += series.length * (series[0]?.points.length ?? 0);
    if (pointCount > POINTS_MAX) throw metricErrors.tooManyPoints(POINTS_MAX);
    value.push({
      id: `${resource.id}${INSIGHTS}/metrics/${name}`,
      type: "Microsoft.Insights/metrics",
      name: localized(name),
      displayDescription: metric.description,
      unit: metric.unit,
      timeseries: series.map((one) => ({
        metadatavalues: viewDimensions(one),
        data: hasData ? one.points.map((point) => viewPoint(point, metric, question)) : undefined,
      })),
      errorCode: "Success",
    });
  }
  const timespan = `${isoTime(query.fromMs)}/${isoTime(query.toMs)}`;
  return {
    body: { cost: 0, timespan, interval, value, namespace, resourceregion: plainLocation(resource.location) },
  };
}

function listDefinitions(call: Call): Answer {
  const { resource, namespace, catalogue } = sourceOf(call);
  const value = catalogue.map((metric) => ({
    id: `${resource.id}${INSIGHTS}/metricdefinitions/${metric.name}`,
    resourceId: resource.id,
    namespace,
    name: localized(metric.name),
    displayDescription: metric.description,
    isDimensionRequired: false,
    unit: metric.unit,
    primaryAggregationType: metric.aggregations[0],
    supportedAggregationTypes: AGGREGATIONS,
    metricAvailabilities: INTERVALS.map((timeGrain) => ({ timeGrain })),
    dimensions: metric.dimensions.map(localized),
  }));
  return { body: { value } };
}

function listNamespaces(call: Call): Answer {
  const { resource, offered } = sourceOf(call);
  const value = offered.map((metricNamespaceName) => {
    const name = metricNamespaceName.replaceAll("/", "-");
    return {
      id: `${resource.id}${INSIGHTS}/metricNamespaces/${name}`,
      type: "Microsoft.Insights/metricNamespaces",
      name,
      classification: metricNamespaceName === BUSWAY ? "Custom" : "Platform",
      properties: { metricNamespaceName },
    };
  });
  return { body: { value } };
}

const OF_RESOURCE = `${GROUP}/providers/*${INSIGHTS}`;

export const METRIC_ROUTES: readonly Route[] = [
  { method: "GET", pattern: `${OF_RESOURCE}/metrics`, answer: listMetrics },
  { method: "GET", pattern: `${OF_RESOURCE}/metricDefinitions`, answer: listDefinitions },
  { method: "GET", pattern: `${OF_RESOURCE}/metricNamespaces`, answer: listNamespaces },
];
