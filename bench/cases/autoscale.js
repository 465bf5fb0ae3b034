/** The time of one autoscale decision, in this process, as a replay makes them: a minute after another. */

import { several } from "../harness/entities.js";
import { figure, goals, reading } from "../harness/figures.js";

export const MINUTE_MS = 60_000;
export const MINUTES_A_YEAR = 525_600;
export const START_MS = Date.parse("2030-01-01T00:00:00Z");
const ROUNDS = 3;
const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"];

/** Each reads a resource of its own, so that no two share a window. */
function rule(index, timeWindow) {
  const isOut = index % 2 === 0;
  return {
    metricTrigger: {
      metricName: "NamespaceCpuUsage",
      metricResourceUri: `/providers/Microsoft.ServiceBus/namespaces/bench-${index}`,
      timeGrain: "PT1M",
      statistic: "Average",
      timeWindow,
      operator: isOut ? "GreaterThan" : "LessThan",
      threshold: isOut ? 75 : 25,
    },
    scaleAction: {
      direction: isOut ? "Increase" : "Decrease",
      type: "ServiceAllowedNextValue",
      cooldown: "PT5M",
    },
  };
}

export function weeklyProfiles(profileCount, ruleCount, timeWindow) {
  return several(profileCount, (index) => {
    const hours = [Math.floor((24 * index) / profileCount)];
    const schedule = { timeZone: "Eastern Standard Time", days: WEEKDAYS, hours, minutes: [0] };
    return {
      name: `${index}`,
      capacity: { minimum: 1, maximum: 16, default: 2 },
      rules: several(ruleCount, (each) => rule(each, timeWindow)),
      recurrence: { frequency: "Week", schedule },
    };
  });
}

/** Milliseconds for the minutes. The load rises and falls each day, and each decision is carried out. */
function replay(decide, setting, minuteCount) {
  const cpu = new Float64Array(minuteCount);
  const minutes = {
    startMs: START_MS,
    count: new Uint8Array(minuteCount).fill(1),
    sum: cpu,
    min: cpu,
    max: cpu,
  };
  const metrics = { delayMs: 5 * MINUTE_MS, read: () => minutes };
  let state = { units: 2, lastScale: undefined };
  const startMs = performance.now();
  for (let minute = 0; minute < minuteCount; minute++) {
    const load = 500 + 480 * Math.sin((2 * Math.PI * minute) / 1440);
    cpu[minute] = Math.min(100, load / state.units);
    const { to, scale } = decide(setting, state, metrics, START_MS + minute * MINUTE_MS);
    if (scale) state = { units: to, lastScale: scale };
  }
  const elapsedMs = performance.now() - startMs;
  if (state.lastScale === undefined) throw new Error("The replay never scaled.");
  return elapsedMs;
}

export const autoscaleDecision = {
  name: "autoscale-decision",
  summary: "The time of one autoscale decision",
  table: "Autoscale",
  async run(bench) {
    const { decide } = await import("../../dist/autoscale/decision/decide.js");
    const { readSetting } = await import("../../dist/autoscale/setting/read-setting.js");
    const measure = (label, profiles, minuteCount) => {
      const roundsMs = several(ROUNDS, () => replay(decide, readSetting({ profiles }), minuteCount));
      const measured = reading(roundsMs.map((ms) => (ms * 1000) / minuteCount));
      return figure({ label, unit: "µs", measured, goal: goals.under(50) });
    };
    const year = bench.scaled(MINUTES_A_YEAR, 1440);
    return [
      measure(
        "A decision: 2 weekly profiles of 2 rules over 10 minutes",
        weeklyProfiles(2, 2, "PT10M"),
        year,
      ),
      measure(
        "A decision at Azure's limits: 20 profiles of 10 rules over 12 hours",
        weeklyProfiles(20, 10, "PT12H"),
        Math.max(1440, Math.round(year / 12)),
      ),
    ];
  },
};
