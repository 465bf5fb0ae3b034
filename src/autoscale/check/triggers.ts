/** What is wrong with one rule's trigger, or with a scale-in trigger beside a scale-out one. */

import { isDeepStrictEqual } from "node:util";
import { oneOf, shown } from "../../errors/resources.ts";
import { findMetric, isByEntity, METRICS } from "../../metrics/catalogue.ts";
import { durationMs } from "../../resources/duration.ts";
import { closestChoice } from "../../resources/suggestions.ts";
import { fires } from "../decision/observe.ts";
import { describeThreshold } from "../setting/phrases.ts";
import { parseBusUri } from "../setting/resource-uri.ts";
import type { Direction, MetricTrigger } from "../setting/setting.ts";
import { error, type Finding, info, warning } from "./finding.ts";

export const firesHigh = ({ operator }: MetricTrigger) => operator.startsWith("Greater");
const firesLow = ({ operator }: MetricTrigger) => operator.startsWith("Less");

export function* checkMetric(trigger: MetricTrigger): Iterable<Finding> {
  const { metricName, metricResourceUri, dimensions } = trigger;
  const source = parseBusUri(metricResourceUri);
  if (!source) {
    yield info(
      "foreign-metric",
      ["metricResourceUri"],
      `${shown(metricName)} is read from a resource that is not Service Bus. Azure can do that, but Busway cannot.`,
      "To run the setting on Busway, name the namespace here.",
    );
    return;
  }
  const metric = findMetric(metricName);
  if (!metric) {
    const closest = closestChoice(metricName, Object.keys(METRICS)) ?? "NamespaceCpuUsage";
    const message = `${shown(metricName)} is not a metric of a namespace, so the rule never has data.`;
    yield error("unknown-metric", ["metricName"], message, `Use one such as ${closest}.`);
    return;
  }
  if (metric.name.toLowerCase() !== metricName.toLowerCase()) {
    yield warning("deprecated-metric", ["metricName"], `${metricName} is deprecated.`, `Use ${metric.name}.`);
  }
  const isOfAllEntities = isByEntity(metric) && dimensions.length === 0 && source.entityPath === undefined;
  if (metric.kind === "level" && isOfAllEntities && trigger.statistic === "Average") {
    yield info(
      "mean-of-entities",
      ["statistic"],
      `The Average of ${metric.name} is that of the average queue or topic, so empty ones hide a full one.`,
      "Use Sum for the whole namespace, Max for the fullest entity, or filter by EntityName.",
    );
  }
  for (const [index, { DimensionName }] of dimensions.entries()) {
    if (metric.dimensions.some((known) => known.toLowerCase() === DimensionName.toLowerCase())) continue;
    const fix = metric.dimensions.length > 0 ? `Use ${oneOf(metric.dimensions)}.` : "Remove the filter.";
    const message = `${metric.name} has no dimension ${shown(DimensionName)}.`;
    yield error("unknown-dimension", ["dimensions", index, "DimensionName"], message, fix);
  }
}

export function* checkThreshold(trigger: MetricTrigger, direction: Direction): Iterable<Finding> {
  const { metricName, threshold } = trigger;
  const metric = findMetric(metricName);
  if (!metric) return;
  const condition = `${metricName} ${describeThreshold(trigger)}`;
  const isPercent = metric.unit === "Percent" && isLevel(trigger);
  const extreme = firesLow(trigger) ? 0 : isPercent && firesHigh(trigger) ? 100 : threshold;

  if (trigger.operator !== "NotEquals" && (firesLow(trigger) || isPercent) && !fires(trigger, extreme)) {
    const fix = isPercent
      ? "Use a threshold between 0 and 100."
      : "Use LessThanOrEqual, or raise the threshold.";
    yield error(
      "rule-never-fires",
      ["threshold"],
      `The rule waits for ${condition}, which cannot happen.`,
      fix,
    );
  } else if (isPercent && threshold > 0 && threshold < 1) {
    const message = `${metricName} runs from 0 to 100, so ${threshold} is less than one percent.`;
    yield warning("fraction-threshold", ["threshold"], message, `Write ${Math.round(threshold * 100)}.`);
  }
  if (direction === "Increase" ? firesLow(trigger) : firesHigh(trigger)) {
    const message = `The rule scales ${direction === "Increase" ? "out when the load is low" : "in when the load is high"}: ${condition}.`;
    yield warning("reversed-rule", ["operator"], message, "Turn the operator or the direction round.");
  }
  if (isPercent && trigger.dividePerInstance) {
    const message = `${metricName} is a share of all the units already, and is divided by their number again.`;
    yield warning("divided-percent", ["dividePerInstance"], message, "Set dividePerInstance to false.");
  }
}

/** Scale-in halves the units, and Azure then expects every value to double. */
export function* checkFlapping(down: MetricTrigger, up: MetricTrigger): Iterable<Finding> {
  if (!firesLow(down) || !firesHigh(up) || !areComparable(down, up)) return;
  const half = up.threshold / 2;
  const pair = `${down.metricName} scales in ${describeThreshold(down)} and out ${describeThreshold(up)}`;
  const fix = `Lower the scale-in threshold to under ${half}, such as ${Number((up.threshold * 0.4).toPrecision(2))}.`;
  const middle = (down.threshold + up.threshold) / 2;

  if (fires(down, middle) && fires(up, middle)) {
    const message = `${pair}, so both rules fire at ${middle}. The thresholds overlap, and flap.`;
    yield error("thresholds-overlap", ["threshold"], message, fix);
  } else if (down.threshold > 0 && down.threshold >= half) {
    const message =
      `${pair}. Half the units double the load, so a scale-in at ${down.threshold} comes back as ` +
      `${down.threshold * 2}. Azure holds back a scale-in that would flap, and takes others with no margin.`;
    yield warning("flapping", ["threshold"], message, fix);
  }
}

/** It is on the metric's own scale, unlike a total or a count over the window. */
export function isLevel({ statistic, timeAggregation }: MetricTrigger): boolean {
  return ![statistic, timeAggregation].some((each) => ["Sum", "Total", "Count"].includes(each));
}

function areComparable(one: MetricTrigger, other: MetricTrigger): boolean {
  return isDeepStrictEqual(measureOf(one), measureOf(other));
}

function measureOf(trigger: MetricTrigger): unknown[] {
  const { metricName, metricResourceUri, statistic, timeAggregation, timeGrain, timeWindow } = trigger;
  const isOverWindow = timeAggregation === "Total" || timeAggregation === "Count";
  return [
    findMetric(metricName)?.name ?? metricName.toLowerCase(),
    metricResourceUri.toLowerCase(),
    JSON.stringify(trigger.dimensions).toLowerCase(),
    trigger.dividePerInstance,
    !isLevel(trigger) && [statistic, durationMs(timeGrain)],
    isOverWindow && [timeAggregation, durationMs(timeWindow)],
  ];
}
