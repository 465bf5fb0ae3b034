/** Fetches the windows that the active profile's rules will look at, since `decide` cannot wait. */

import { type MetricSource, metricNamed } from "../../metrics/query.ts";
import { isOfAutoscale } from "../../metrics/stillness.ts";
import { pathKey } from "../../resources/paths.ts";
import { MINUTE_MS } from "../../time/units.ts";
import type { AutoscaleContext } from "../contract.ts";
import type { Metrics, Minutes } from "../decision/decision.ts";
import { windowEndMs } from "../decision/observe.ts";
import { activeProfile, type PlannedRule } from "../decision/plan.ts";
import { filtersOf } from "../setting/filters.ts";
import { parseBusUri, targetNamespace } from "../setting/resource-uri.ts";
import type { MetricTrigger, Setting } from "../setting/setting.ts";

export interface FetchedMetrics extends Metrics {
  /** Where the longest window starts. Undefined if they may change though the namespace's metrics stand still. */
  readonly sinceMs: number | undefined;
}

export async function readMetrics(
  setting: Setting,
  context: AutoscaleContext,
  nowMs: number,
): Promise<FetchedMetrics> {
  const endMs = windowEndMs(nowMs, 0);
  const ownName = pathKey(targetNamespace(setting) ?? "");
  const windows = new Map<MetricTrigger, Minutes>();
  let isSelfContained = true;
  for (const rule of activeProfile(setting, nowMs)?.rules ?? []) {
    const source = parseBusUri(rule.trigger.metricResourceUri);
    if (!source) continue;
    // The target's URI means this namespace even if that has been renamed since.
    const isOwn = pathKey(source.namespaceName) === ownName;
    const metrics = isOwn ? context.metrics : context.metricsOf(source.namespaceName);
    try {
      if (metrics) windows.set(rule.trigger, await readWindow(metrics, rule, endMs));
      isSelfContained &&= isOwn && !isOfAutoscale(metricNamed(rule.trigger.metricName));
    } catch (err) {
      isSelfContained = false;
      const fields = { namespace: context.namespace().name, metric: rule.trigger.metricName, err };
      context.log.warn(fields, "An autoscale rule's metric could not be read, and counts as missing.");
    }
  }
  const sinceMs = Math.min(endMs, ...Array.from(windows.values(), ({ startMs }) => startMs));
  return {
    delayMs: 0,
    read: (trigger) => windows.get(trigger),
    sinceMs: isSelfContained ? sinceMs : undefined,
  };
}

async function readWindow(
  metrics: MetricSource,
  { trigger, windowMinutes }: PlannedRule,
  toMs: number,
): Promise<Minutes> {
  const filters = filtersOf(trigger);
  const fromMs = toMs - windowMinutes * MINUTE_MS;
  const { series } = await metrics.query({ metric: trigger.metricName, fromMs, toMs, filters });
  const points = series[0]?.points ?? [];
  return {
    startMs: fromMs,
    count: points.map(({ count }) => count),
    sum: points.map(({ total = 0 }) => total),
    min: points.map(({ minimum = 0 }) => minimum),
    max: points.map(({ maximum = 0 }) => maximum),
  };
}
