/** A rule's value: each grain of its window reduced by the statistic, and the grains by the aggregation. */

import { MINUTE_MS } from "../../time/units.ts";
import type { MetricTrigger, Statistic } from "../setting/setting.ts";
import type { Metrics, Minutes } from "./decision.ts";
import { type PlannedRule, wholeMinutes } from "./plan.ts";

const COLUMNS = { Average: "sum", Sum: "sum", Min: "min", Max: "max", Count: "count" } as const;

/** A window ends with the last whole minute that can be seen. */
export function windowEndMs(nowMs: number, delayMs: number): number {
  return Math.floor((nowMs - delayMs) / MINUTE_MS) * MINUTE_MS;
}

/** Uses the grains that have data, and gives NaN if none has. */
export function observe(rule: PlannedRule, metrics: Metrics, endMs: number, units: number): number {
  const { trigger, windowMinutes } = rule;
  const minutes = metrics.read(trigger, endMs - windowMinutes * MINUTE_MS, endMs);
  if (!minutes) return Number.NaN;
  const value = aggregate(rule, minutes, wholeMinutes(endMs - minutes.startMs));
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
function aggregate(rule: PlannedRule, minutes: Minutes, end: number): number {
  const { trigger, grainMinutes, windowMinutes } = rule;
  const { statistic, timeAggregation } = trigger;
  const counts = minutes.count;
  const known = counts.length;
  const column = minutes[COLUMNS[statistic]];
  const isAverage = statistic === "Average";
  const isLast = timeAggregation === "Last";
  const first = Math.max(0, end - windowMinutes);
  let grains = 0;
  let total = 0;
  let least = Infinity;
  let most = -Infinity;
  for (let to = end; to > first; to -= grainMinutes) {
    let value: number;
    // The usual grain is a minute, which is reduced already.
    if (grainMinutes === 1) {
      const count = to > known ? 0 : (counts[to - 1] as number);
      if (count === 0) continue;
      value = column[to - 1] as number;
      if (isAverage && count !== 1) value /= count;
    } else {
      value = reduceGrain(statistic, minutes, Math.max(to - grainMinutes, first), Math.min(to, known));
      if (Number.isNaN(value)) continue;
    }
    if (isLast) return value;
    grains++;
    total += value;
    if (value < least) least = value;
    if (value > most) most = value;
  }
  if (grains === 0) return Number.NaN;

  switch (timeAggregation) {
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
  const column = minutes[COLUMNS[statistic]];
  let samples = 0;
  let value = 0;
  for (let minute = from; minute < to; minute++) {
    const count = minutes.count[minute] as number;
    if (count === 0) continue;
    const next = column[minute] as number;
    if (samples === 0) value = next;
    else if (statistic === "Min") value = Math.min(value, next);
    else if (statistic === "Max") value = Math.max(value, next);
    else value += next;
    samples += count;
  }
  if (samples === 0) return Number.NaN;
  return statistic === "Average" ? value / samples : value;
}
