/** The present values of all metrics, in Prometheus's text format. */

import { setImmediate } from "node:timers/promises";
import { Counter, Gauge, Registry } from "prom-client";
import { isByEntity, METRICS, type Metric, NAMESPACE_ONLY } from "./catalogue.ts";
import type { NamespaceMetrics } from "./namespace-metrics.ts";
import { isOfSubscription, type SeriesKey, splitSubscription, valuesOf } from "./series.ts";

export const CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** Prometheus wants base units, and wants them named. */
const UNITS: Readonly<Record<Metric["unit"], { suffix: string; divisor: number }>> = {
  Count: { suffix: "", divisor: 1 },
  Bytes: { suffix: "_bytes", divisor: 1 },
  Percent: { suffix: "_ratio", divisor: 100 },
  MilliSeconds: { suffix: "_seconds", divisor: 1000 },
  Seconds: { suffix: "_seconds", divisor: 1 },
};

const READINGS_PER_TURN = 500;
/** `# HELP` and `# TYPE`, which a family may have only once. */
const HEADER = /^(#.*\n){2}/;

interface Reading {
  readonly namespace: string;
  readonly series: SeriesKey;
  readonly value: number;
}

/** In slices, so that clients are served in between. */
export async function* expose(namespaces: ReadonlyMap<string, NamespaceMetrics>): AsyncIterable<string> {
  for (const metrics of namespaces.values()) await metrics.collectInSlices();
  for (const metric of Object.values(METRICS)) {
    const readings = [...namespaces].flatMap(([name, metrics]) => readingsOf(metric, name, metrics));
    // Subscriptions have families of their own, so that a sum over a family counts nothing twice.
    const isApart = ({ series }: Reading) => isByEntity(metric) && isOfSubscription(series);
    const others = readings.filter((reading) => !isApart(reading));
    yield* family("busway_", metric, others);
    yield* family("busway_subscription_", metric, readings.filter(isApart));
    await setImmediate();
  }
}

function readingsOf(metric: Metric, namespace: string, metrics: NamespaceMetrics): Reading[] {
  const values =
    metric.kind === "level" ? metrics.levelsOf(metric).values : metrics.lifetime.valuesOf(metric);
  return Array.from(values, ([series, value]) => ({ namespace, series, value }));
}

async function* family(prefix: string, metric: Metric, readings: readonly Reading[]): AsyncIterable<string> {
  for (let start = 0; start < readings.length; start += READINGS_PER_TURN) {
    const text = await format(prefix, metric, readings.slice(start, start + READINGS_PER_TURN));
    yield start === 0 ? text : text.replace(HEADER, "");
    await setImmediate();
  }
}

function labelled(metric: Metric, readings: readonly Reading[]) {
  const labelNames = metric.dimensions.map(snakeCase);
  return readings.map(({ namespace, series, value }) => {
    const found = valuesOf(series);
    const labels = { namespace, ...Object.fromEntries(labelNames.map((name, at) => [name, found[at]])) };
    return { labels: isByEntity(metric) ? { ...labels, ...entityLabels(found[0] ?? "") } : labels, value };
  });
}

function entityLabels(path: string): Record<string, string> {
  const [entity_name, subscription] = splitSubscription(path === NAMESPACE_ONLY ? "" : path);
  return subscription === undefined ? { entity_name } : { entity_name, subscription };
}

async function format(prefix: string, metric: Metric, readings: readonly Reading[]): Promise<string> {
  const samples = labelled(metric, readings);
  const isCounter = metric.kind === "counter";
  const { suffix, divisor } = UNITS[metric.unit];
  const stem = snakeCase(metric.name)
    .replace(/_bytes$/, "")
    .replace(/_count$/, "s");
  const name = `${prefix}${stem}${suffix}${isCounter ? "_total" : ""}`;
  const registry = new Registry();
  const options = {
    name,
    help: metric.description,
    labelNames: Object.keys(samples[0]?.labels ?? {}),
    registers: [registry],
  };
  const collector = isCounter ? new Counter(options) : new Gauge(options);
  for (const { labels, value } of samples) collector.inc(labels, value / divisor);
  return `${await registry.getSingleMetricAsString(name)}\n`;
}

function snakeCase(name: string): string {
  return name
    .replaceAll("-", "")
    .replace(/(?<=.)[A-Z]/g, "_$&")
    .toLowerCase();
}
