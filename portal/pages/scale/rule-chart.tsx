/** A rule's metric over time, with thresholds drawn across it. */

import type { MetricView } from "../../../src/api/host/metric-routes.ts";
import { parseBusUri } from "../../../src/autoscale/setting/resource-uri.ts";
import type { MetricTrigger } from "../../../src/autoscale/setting/setting.ts";
import { path } from "../../api/client.ts";
import { namespacePath, useNamespace } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { formatPercent } from "../../format.ts";
import { Chart, COLOURS, type Series } from "../../ui/chart.tsx";
import type { RuleJson } from "./model/conditions.ts";
import { describeSubject, describeThreshold, isPercent, minutesOf } from "./model/rules.ts";

const READINGS = {
  Average: "average",
  Min: "minimum",
  Max: "maximum",
  Sum: "total",
  Count: "count",
} as const;
const DIRECTIONS = {
  Increase: { label: "Scale out", colour: COLOURS.red },
  Decrease: { label: "Scale in", colour: COLOURS.blue },
  None: { label: "No action", colour: COLOURS.amber },
};

export interface Period {
  readonly from: string;
  readonly refreshMs?: number;
}

function useMetric(trigger: MetricTrigger, { from, refreshMs }: Period) {
  const source = parseBusUri(trigger.metricResourceUri);
  const filter = trigger.dimensions
    .filter(({ Values }) => Values.length > 0)
    .map((each) => `${each.DimensionName}${each.Operator === "Equals" ? "=" : "!="}${each.Values.join()}`);
  if (source?.entityPath) filter.push(`EntityName=${source.entityPath}`);
  const address = namespacePath(source?.namespaceName ?? "") + path`/metrics/${trigger.metricName}`;
  const { data, error } = useGet<MetricView>(address, {
    query: { from, filter },
    live: refreshMs,
    enabled: !!source,
  });

  function whyEmpty(): string {
    if (!source) return "This rule reads a resource that is not Service Bus, so it has no data.";
    if (!data) return error?.message ?? "Loading…";
    return "Nothing was recorded in this period: the metric had no samples, or Busway was not running.";
  }
  return { view: data, empty: whyEmpty() };
}

interface Props {
  /** They read the same thing, and differ in their thresholds. */
  readonly rules: readonly [RuleJson, ...RuleJson[]];
  readonly period: Period;
  readonly showsUnits?: boolean;
  readonly height?: number;
}

export function RuleChart({ rules, period, showsUnits, height }: Props) {
  const trigger = rules[0].metricTrigger;
  const { view, empty } = useMetric(trigger, period);
  const unitsView = useGet<MetricView>(`${useNamespace().base}/metrics/MessagingUnits`, {
    query: { from: period.from },
    live: period.refreshMs,
  }).data;
  const unitsAt = new Map(unitsView?.series[0]?.points.map(({ time, maximum }) => [time, maximum]));
  const points = view?.series[0]?.points ?? [];

  // A threshold on a sum is for one time grain, and a long period has wider points than that.
  const isSummed = trigger.statistic === "Sum" || trigger.statistic === "Count";
  const scale = isSummed ? minutesOf(trigger.timeGrain) / (view?.intervalMinutes ?? 1) : 1;
  const values = points.map((point) => {
    const value = point[READINGS[trigger.statistic]];
    const divisor = trigger.dividePerInstance ? unitsAt.get(point.time) : 1;
    return value == null || !divisor ? undefined : (value * scale) / divisor;
  });

  const thresholds = rules
    .filter(({ metricTrigger }) => Number.isFinite(metricTrigger.threshold))
    .map(({ metricTrigger, scaleAction }): Series => {
      const { label, colour } = DIRECTIONS[scaleAction.direction];
      const level = points.map(() => metricTrigger.threshold);
      return {
        label: `${label} ${describeThreshold(metricTrigger)}`,
        colour,
        style: "dashed",
        values: level,
        hidesValue: true,
      };
    });
  const units: Series = {
    label: "Units",
    colour: COLOURS.violet,
    style: "steps",
    isOnRightAxis: true,
    values: points.map(({ time }) => unitsAt.get(time)),
  };
  const label = describeSubject(trigger);
  return (
    <Chart
      label={label}
      height={height}
      timesMs={points.map(({ time }) => Date.parse(time))}
      series={[
        { label, values },
        ...new Map(thresholds.map((line) => [line.label, line])).values(),
        ...(showsUnits && values.some((value) => value !== undefined) ? [units] : []),
      ]}
      empty={empty}
      {...(isPercent(trigger) && { reach: 100, format: formatPercent })}
    />
  );
}
