/** The present values of all metrics, in Prometheus's text format. */

import { setImmediate } from "node:timers/promises";
import { Counter, Gauge, Registry } from "prom-client";
import { isByEntity, METRICS, type Metric, NAMESPACE_ONLY } from "./catalogue.ts";
import type { NamespaceMetrics } from "./namespace-metrics.ts";
import { splitSubscription, valuesOf } from "./series.ts";

export const CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** Prometheus wants base units, and wants them named. */
const UNITS: Readonly<Record<Metric["unit"], { suffix: string; divisor: number }>> = {
  Count: { suffix: "", divisor: 1 },
  Bytes: { suffix: "_bytes", divisor: 1 },
  Percent: { suffix: "_ratio", divisor: 100 },
  MilliSeconds: { suffix: "_seconds", divisor: 1000 },
  Seconds: { suffix: "_seconds", divisor: 1 },
};

interface Reading {
  readonly labels: Record<string, string>;
  readonly value: number;
}

/** A family at a time, so that clients are served in between. */
export async function* expose(namespaces: ReadonlyMap<string, NamespaceMetrics>): AsyncIterable<string> {
  for (const metrics of namespaces.values()) await metrics.collectInSlices();
  for (const metric of Object.values(METRICS)) {
    const readings = [...namespaces].flatMap(([name, metrics]) => readingsOf(metric, name, metrics));
    // Subscriptions have families of their own, so that a sum over a family counts nothing twice.
    yield await family(
      "busway_",
      metric,
      readings.filter(({ labels }) => !labels.subscription),
    );
    yield await family(
      "busway_subscription_",
      metric,
      readings.filter(({ labels }) => labels.subscription),
    );
    await setImmediate();
  }
}

function readingsOf(metric: Metric, namespace: string, metrics: NamespaceMetrics): Reading[] {
  const values =
    metric.kind === "level" ? metrics.levelsOf(metric).values : metrics.lifetime.valuesOf(metric);
  const labelNames = metric.dimensions.map(snakeCase);
  return [...values].map(([series, value]) => {
    const found = valuesOf(series);
    const labels = { namespace, ...Object.fromEntries(labelNames.map((name, at) => [name, found[at]])) };
    return { labels: isByEntity(metric) ? { ...labels, ...entityLabels(found[0] ?? "") } : labels, value };
  });
}

function entityLabels(path: string): Record<string, string> {
  const [entity_name, subscription] = splitSubscription(path === NAMESPACE_ONLY ? "" : path);
  return subscription === undefined ? { entity_name } : { entity_name, subscription };
}

async function family(prefix: string, metric: Metric, readings: readonly Reading[]): Promise<string> {
  const [first] = readings;
  if (!first) return "";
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
    labelNames: Object.keys(first.labels),
    registers: [registry],
  };
  const collector = isCounter ? new Counter(options) : new Gauge(options);
  for (const { labels, value } of readings) collector.inc(labels, value / divisor);
  return `${await registry.getSingleMetricAsString(name)}\n`;
}

function snakeCase(name: string): string {
  return name.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase();
}
