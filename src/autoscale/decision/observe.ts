/** A rule's value: each grain of its window reduced by the statistic, and the grains by the aggregation. */

import type { MetricTrigger, Statistic } from "../setting/setting.ts";
import { MINUTE_MS } from "../setting/values.ts";
import type { Metrics, Minutes } from "./decision.ts";
import type { PlannedRule } from "./plan.ts";

/** A window ends with the last whole minute that can be seen. */
export function windowEndMs(nowMs: number, delayMs: number): number {
  return Math.floor((nowMs - delayMs) / MINUTE_MS) * MINUTE_MS;
}

/** Uses the grains that have data, and gives NaN if none has. */
export function observe(rule: PlannedRule, metrics: Metrics, endMs: number, units: number): number {
  const { trigger, windowMinutes } = rule;
  const minutes = metrics.read(trigger, endMs - windowMinutes * MINUTE_MS, endMs);
  if (!minutes) return Number.NaN;
  const value = aggregate(rule, minutes, Math.round((endMs - minutes.startMs) / MINUTE_MS));
  return trigger.dividePerInstance ? value / units : value;
}

/** A missing value fires nothing, not even `NotEquals`. */
export function fires({ operator, threshold }: MetricTrigger, value: number): boolean {
  switch (operator) {
    case "GreaterThan":
      return value > threshold;
    case "LessThan":
      return value < threshold;
    case "GreaterThanOrEqual":
      return value >= threshold;
    case "LessThanOrEqual":
      return value <= threshold;
    case "Equals":
      return value === threshold;
    case "NotEquals":
      return value < threshold || value > threshold;
  }
}

/** Grains are counted back from the window's end, so that the newest one is whole. */
function aggregate(
  { trigger, grainMinutes, windowMinutes }: PlannedRule,
  minutes: Minutes,
  end: number,
): number {
  const first = Math.max(0, end - windowMinutes);
  const known = minutes.count.length;
  let grains = 0;
  let total = 0;
  let least = Infinity;
  let most = -Infinity;
  for (let to = end; to > first; to -= grainMinutes) {
    const from = Math.max(to - grainMinutes, first);
    const value = reduceGrain(trigger.statistic, minutes, from, Math.min(to, known));
    if (Number.isNaN(value)) continue;
    if (trigger.timeAggregation === "Last") return value;
    grains++;
    total += value;
    if (value < least) least = value;
    if (value > most) most = value;
  }
  if (grains === 0) return Number.NaN;

  switch (trigger.timeAggregation) {
    case "Minimum":
      return least;
    case "Maximum":
      return most;
    case "Total":
      return total;
    case "Count":
      return grains;
    default:
      // Rounding must not carry a steady value across a threshold that equals it.
      return least === most ? least : total / grains;
  }
}

function reduceGrain(statistic: Statistic, minutes: Minutes, from: number, to: number): number {
  let samples = 0;
  let value = 0;
  for (let minute = from; minute < to; minute++) {
    const count = minutes.count[minute] as number;
    if (count === 0) continue;
    if (statistic === "Min") {
      const min = minutes.min[minute] as number;
      if (samples === 0 || min < value) value = min;
    } else if (statistic === "Max") {
      const max = minutes.max[minute] as number;
      if (samples === 0 || max > value) value = max;
    } else {
      value += minutes.sum[minute] as number;
    }
    samples += count;
  }
  if (samples === 0) return Number.NaN;
  if (statistic === "Average") return value / samples;
  return statistic === "Count" ? samples : value;
}
