/** Settings as Resource Manager's JSON, in few words. */

import { decide } from "../../src/autoscale/decision/decide.ts";
import { readSetting } from "../../src/autoscale/setting/read-setting.ts";

export const MINUTE = 60_000;
/** A Wednesday. */
export const NOON = Date.parse("2030-01-02T12:00:00Z");
export const URI = uriOf("busway");

const OPERATORS = {
  ">": "GreaterThan",
  ">=": "GreaterThanOrEqual",
  "<": "LessThan",
  "<=": "LessThanOrEqual",
  "=": "Equals",
  "!=": "NotEquals",
};

export function uriOf(namespace) {
  return `/subscriptions/s1/resourceGroups/g1/providers/Microsoft.ServiceBus/namespaces/${namespace}`;
}

/** The condition is like `cpu > 75`, and the step like `+3`, `-50%`, `=4` or `next`. */
function rule(direction, condition, step = "next", { cooldown = "PT5M", ...trigger } = {}) {
  const [metric, operator, threshold] = condition.split(" ");
  const [, exact, value = "1", percent] = /^(?:next|(=)?[+-]?(\d+)(%)?)$/.exec(step);
  const counted = percent ? "PercentChangeCount" : "ChangeCount";
  const type = step === "next" ? "ServiceAllowedNextValue" : exact ? "ExactCount" : counted;
  return {
    metricTrigger: {
      metricName: metric.replace("/each", ""),
      metricResourceUri: URI,
      timeGrain: "PT1M",
      statistic: "Average",
      timeWindow: "PT5M",
      timeAggregation: "Average",
      operator: OPERATORS[operator],
      threshold: Number(threshold),
      dividePerInstance: metric.endsWith("/each"),
      ...trigger,
    },
    scaleAction: { direction, type, value, cooldown },
  };
}

export const outIf = (condition, step = undefined, more = undefined) =>
  rule("Increase", condition, step, more);
export const inIf = (condition, step = undefined, more = undefined) =>
  rule("Decrease", condition, step, more);

export function profile(rules, [minimum, maximum, fallback = minimum] = [1, 16], more = {}) {
  const capacity = { minimum: `${minimum}`, maximum: `${maximum}`, default: `${fallback}` };
  return { name: "main", capacity, rules, ...more };
}

export function weekly(name, days, time, timeZone = "UTC", bounds = [1, 16]) {
  const [hour, minute] = time.split(":").map(Number);
  const schedule = { timeZone, days: days.split(" "), hours: [hour], minutes: [minute] };
  return profile([], bounds, { name, recurrence: { frequency: "Week", schedule } });
}

/** Each metric is a steady number, or the minutes up to noon: each a number, a list of samples, or null. */
export function metricsOf(values) {
  return {
    delayMs: 0,
    read({ metricName }, fromMs, toMs) {
      const given = values[metricName];
      if (given === undefined) return undefined;
      const minutes = Array.isArray(given) ? given : Array((toMs - fromMs) / MINUTE).fill(given);
      const samples = minutes.map((minute) => [minute ?? []].flat());
      return {
        startMs: Array.isArray(given) ? NOON - given.length * MINUTE : fromMs,
        count: samples.map((each) => each.length),
        sum: samples.map((each) => each.reduce((sum, value) => sum + value, 0)),
        min: samples.map((each) => Math.min(...each)),
        max: samples.map((each) => Math.max(...each)),
      };
    },
  };
}

export function decideFor(oneProfile, state, values, nowMs = NOON) {
  return decide(readSetting({ profiles: [oneProfile] }), state, metricsOf(values), nowMs);
}
