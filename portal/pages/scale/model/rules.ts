/** A rule in words, and as the fields of its editor. */

import type { Dimension, MetricTrigger, Operator } from "../../../../src/autoscale/setting/setting.ts";
import { findMetric } from "../../../../src/metrics/catalogue.ts";
import { parseDuration } from "../../../../src/resources/duration.ts";
import { MINUTE_MS } from "../../../../src/time/units.ts";
import type { RuleJson } from "./conditions.ts";

type Action = RuleJson["scaleAction"];

export const OPERATOR_WORDS: Readonly<Record<Operator, { label: string; sign: string }>> = {
  GreaterThan: { label: "Greater than", sign: ">" },
  GreaterThanOrEqual: { label: "Greater than or equal to", sign: "≥" },
  LessThan: { label: "Less than", sign: "<" },
  LessThanOrEqual: { label: "Less than or equal to", sign: "≤" },
  Equals: { label: "Equal to", sign: "=" },
  NotEquals: { label: "Not equal to", sign: "≠" },
};

const STEP_WORDS: Readonly<Record<Action["type"], string>> = {
  ServiceAllowedNextValue: "to the next size",
  ChangeCount: "count by",
  PercentChangeCount: "percent by",
  ExactCount: "count to",
};

const METRIC_LABELS: Readonly<Record<string, string>> = {
  NamespaceCpuUsage: "CPU",
  NamespaceMemoryUsage: "Memory usage",
  DeadletteredMessages: "Dead-lettered messages",
};

function describeOperation({ direction, type }: Pick<Action, "direction" | "type">): string {
  return direction === "None" ? "Do nothing" : `${direction} ${STEP_WORDS[type]}`;
}

export const OPERATIONS = (["Increase", "Decrease"] as const).flatMap((direction) =>
  (Object.keys(STEP_WORDS) as Action["type"][]).map((type) => ({
    value: `${direction} ${type}`,
    label: describeOperation({ direction, type }),
  })),
);

export function metricLabel(metricName: string): string {
  const name = findMetric(metricName)?.name;
  if (!name) return metricName;
  return METRIC_LABELS[name] ?? name.replace(/(?<=.)[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}

export const minutesOf = (duration: string) => (parseDuration(duration) ?? Number.NaN) / MINUTE_MS;

export const isPercent = ({ metricName }: MetricTrigger) => findMetric(metricName)?.unit === "Percent";

/** As in `Active messages of orders, per unit`. */
export function describeSubject({ metricName, dimensions, dividePerInstance }: MetricTrigger): string {
  const filters = dimensions.map(
    ({ Operator, Values }) => ` ${Operator === "Equals" ? "of" : "except"} ${Values.join(", ")}`,
  );
  return `${metricLabel(metricName)}${filters.join("")}${dividePerInstance ? ", per unit" : ""}`;
}

export function describeThreshold(trigger: MetricTrigger): string {
  return `${OPERATOR_WORDS[trigger.operator].sign} ${trigger.threshold}${isPercent(trigger) ? "%" : ""}`;
}

export function describeAction(action: Action): string {
  const hasValue = action.direction !== "None" && action.type !== "ServiceAllowedNextValue";
  return hasValue ? `${describeOperation(action)} ${action.value}` : describeOperation(action);
}

export type RuleFields = ReturnType<typeof toFields>;

/** Named as the JSON's keys are, so that a refusal's path finds its field. */
export function toFields({ metricTrigger, scaleAction }: RuleJson) {
  const { metricName, statistic, timeAggregation, operator, dividePerInstance, dimensions } = metricTrigger;
  return {
    ...{ metricName, statistic, timeAggregation, operator, dividePerInstance, dimensions },
    threshold: String(metricTrigger.threshold),
    timeGrain: String(minutesOf(metricTrigger.timeGrain)),
    timeWindow: String(minutesOf(metricTrigger.timeWindow)),
    operation: `${scaleAction.direction} ${scaleAction.type}`,
    value: scaleAction.value,
    cooldown: String(minutesOf(scaleAction.cooldown)),
  };
}

/** What the editor has no field for, and the spelling of a duration that was not changed, stay as they were. */
export function fromFields(fields: RuleFields, { metricTrigger, scaleAction }: RuleJson): RuleJson {
  const { operation, value, cooldown, threshold, timeGrain, timeWindow, dimensions, ...choices } = fields;
  const [direction, type] = operation.split(" ") as [Action["direction"], Action["type"]];
  const duration = (minutes: string, former: string) =>
    minutes === String(minutesOf(former)) ? former : `PT${minutes}M`;
  return {
    metricTrigger: {
      ...metricTrigger,
      ...choices,
      threshold: Number.parseFloat(threshold),
      timeGrain: duration(timeGrain, metricTrigger.timeGrain),
      timeWindow: duration(timeWindow, metricTrigger.timeWindow),
      dimensions: dimensions.map(tidied),
    },
    scaleAction: { direction, type, value, cooldown: duration(cooldown, scaleAction.cooldown) },
  };
}

function tidied(dimension: Dimension): Dimension {
  return { ...dimension, Values: dimension.Values.map((value) => value.trim()).filter(Boolean) };
}
