/** The parts of a setting, in the words that explanations, checks and reports share. */

import { parseDuration } from "../../resources/duration.ts";
import type { MetricTrigger, Operator } from "./setting.ts";

const COMPARISONS: Readonly<Record<Operator, string>> = {
  Equals: "equal to",
  NotEquals: "other than",
  GreaterThan: "above",
  GreaterThanOrEqual: "at or above",
  LessThan: "below",
  LessThanOrEqual: "at or below",
};

export function countUnits(units: number): string {
  return units === 1 ? "1 unit" : `${units} units`;
}

/** A replay explains thousands of actions by the same few rules. */
const measures = new WeakMap<MetricTrigger, string>();

/** As in "average NamespaceCpuUsage over 10 minutes". */
export function describeMeasure(trigger: MetricTrigger): string {
  if (!measures.has(trigger)) measures.set(trigger, wordMeasure(trigger));
  return measures.get(trigger) as string;
}

function wordMeasure(trigger: MetricTrigger): string {
  const { metricName, statistic, timeAggregation, dimensions, dividePerInstance, timeWindow } = trigger;
  const filters = dimensions.map(
    ({ DimensionName, Operator, Values }) =>
      `${DimensionName} ${Operator === "Equals" ? "=" : "≠"} ${Values.join(", ")}`,
  );
  return [
    timeAggregation.toLowerCase(),
    metricName,
    filters.length > 0 && `(${filters.join("; ")})`,
    statistic !== "Average" && `(${statistic.toLowerCase()} of each ${describeDuration(trigger.timeGrain)})`,
    dividePerInstance && "per unit",
    `over ${describeDuration(timeWindow)}`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function describeThreshold({ operator, threshold }: MetricTrigger): string {
  return `${COMPARISONS[operator]} ${threshold}`;
}

export function describeDuration(duration: string): string {
  const minutes = Number(((parseDuration(duration) ?? 0) / 60_000).toFixed(2));
  const [count, unit] = minutes % 60 === 0 ? [minutes / 60, "hour"] : [minutes, "minute"];
  return `${count} ${unit}${count === 1 ? "" : "s"}`;
}

export function describeTime(timeMs: number): string {
  return new Date(timeMs).toISOString().replace(/\.\d+Z$/, "Z");
}
