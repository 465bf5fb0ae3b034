/** How well and how fast `autoscale tune` and adaptive mode do. The first half of a trace teaches, and the second scores. */

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { several } from "../harness/entities.js";
import { figure, formatNumber, goals, percentile, reading } from "../harness/figures.js";
import { MINUTES_A_YEAR, START_MS } from "./autoscale.js";

const MINUTES_A_MONTH = 31 * 1440;
const URI = "/subscriptions/s/resourceGroups/g/providers/Microsoft.ServiceBus/namespaces/bench";
/** A unit carries this fraction of a trace's 99th percentile. */
const UNITS_AT_PERCENTILE = 6;

async function engine() {
  const paths = [
    "loads/load",
    "loads/read-load",
    "setting/advised",
    "setting/read-setting",
    "simulate/replay",
    "simulate/score",
    "simulate/simulate",
    "tune/tune",
  ];
  const modules = await Promise.all(paths.map((path) => import(`../../dist/autoscale/${path}.js`)));
  return Object.assign({}, ...modules);
}

/** The figures of the template in Microsoft's article on scaling a namespace. */
function articleSetting() {
  const rule = (direction, operator, threshold) => ({
    metricTrigger: {
      metricName: "NamespaceCpuUsage",
      metricResourceUri: URI,
      timeGrain: "PT1M",
      statistic: "Average",
      timeWindow: "PT10M",
      timeAggregation: "Average",
      operator,
      threshold,
    },
    scaleAction: { direction, type: "ServiceAllowedNextValue", value: 1, cooldown: "PT5M" },
  });
  const profile = (hour, minimum, maximum, rules) => ({
    name: `From ${hour}:00`,
    capacity: { minimum, maximum, default: 2 },
    rules,
    recurrence: {
      frequency: "Week",
      schedule: {
        timeZone: "Eastern Standard Time",
        days: ["Saturday", "Sunday"],
        hours: [hour],
        minutes: [0],
      },
    },
  });
  const rules = [rule("Increase", "GreaterThan", 75), rule("Decrease", "LessThan", 25)];
  return {
    enabled: true,
    targetResourceUri: URI,
    profiles: [profile(6, 2, 2, []), profile(18, 1, 8, rules)],
  };
}

function players({ advisedResource, readSettingResource, contenderOf, replay }) {
  return {
    article: readSettingResource(articleSetting()),
    adaptive: advisedResource({ maximum: 16, adaptive: true }, { name: "bench" }),
    play: (resource, load, from) => replay(load, contenderOf("bench", resource, load, {}).policy, from),
  };
}

async function scoreTrace(file, parts) {
  const { readLoad, sliceLoad, tune, perfectForesight } = parts;
  const { article, adaptive, play } = players(parts);
  const { cpu: values } = (await readLoad(file, { unitCapacity: 100 })).load;
  const known = values.filter((value) => !Number.isNaN(value));
  const { load } = await readLoad(file, { unitCapacity: percentile(known, 0.99) / UNITS_AT_PERCENTILE });
  const half = load.cpu.length >> 1;
  const scored = sliceLoad(load, half);

  const { resource } = tune({
    present: article,
    load: sliceLoad(load, 0, half),
    options: {},
    nowMs: START_MS,
  });
  const [base, tuned, adapted] = [play(article, scored), play(resource, scored), play(adaptive, load, half)];
  const overload = ({ overloadedMinutes }) => (overloadedMinutes + 1) / (base.overloadedMinutes + 1);
  return {
    tunedOverload: overload(tuned),
    tunedCost: tuned.unitHours / base.unitHours,
    adaptiveOverload: overload(adapted),
    adaptiveCost: adapted.unitHours / perfectForesight(scored).unitHours,
  };
}

const RATIOS = [
  ["tunedOverload", "Tuned setting: overloaded minutes, of the 75/25 template's", 0.2],
  ["tunedCost", "Tuned setting: cost, of the 75/25 template's", 0.95],
  ["adaptiveOverload", "Adaptive mode, 1 to 16 units: overloaded minutes, of the 75/25 template's", 0.1],
  ["adaptiveCost", "Adaptive mode, 1 to 16 units: cost, of perfect foresight's", 1.15],
];

export const scalingQuality = {
  name: "scaling-quality",
  summary: "Cost and overload of tuned and adaptive scaling, on the CSV files in --traces",
  table: "Autoscale",
  async run({ settings: { traces } }) {
    if (traces === undefined) {
      console.error("  skipped: --traces names no folder");
      return [];
    }
    const names = readdirSync(traces).filter((name) => /\.csv$/i.test(name));
    if (names.length === 0) throw new Error(`There is no CSV file in ${traces}.`);
    const parts = await engine();
    const scores = [];
    for (const name of names) scores.push(await scoreTrace(join(traces, name), parts));

    return RATIOS.map(([key, label, max]) => {
      const rounds = scores.map((score) => score[key]);
      const value = Math.exp(rounds.reduce((sum, ratio) => sum + Math.log(ratio), 0) / rounds.length);
      const each = names.map((name, index) => `${formatNumber(rounds[index])} for ${name}`);
      const note = `the geometric mean of ${each.join(", ")}.`;
      return figure({ label, unit: "x", measured: { value, rounds }, goal: goals.under(max), note });
    });
  },
};

/** A daily wave with noise, and memory that follows it. */
function waveOf(minuteCount) {
  const cpu = Float64Array.from(
    { length: minuteCount },
    (_, minute) => 300 + 270 * Math.sin((2 * Math.PI * minute) / 1440) + ((minute * 7919) % 601) / 10,
  );
  return { startMs: START_MS, cpu, memory: cpu.map((percent) => 20 + percent / 4), recorded: [] };
}

export const tuningSpeed = {
  name: "tuning-speed",
  summary: "A month tuned, and a year of adaptive and predictive scaling simulated",
  table: "Autoscale",
  async run(bench) {
    const parts = await engine();
    const { article, adaptive, play } = players(parts);
    const predictive = {
      ...article,
      setting: { ...article.setting, predictiveAutoscalePolicy: { scaleMode: "Enabled" } },
    };
    const timed = (label, secondsMax, work) => {
      const rounds = several(bench.settings.rounds, () => {
        const startMs = performance.now();
        work();
        return (performance.now() - startMs) / 1000;
      });
      return figure({ label, unit: "s", measured: reading(rounds), goal: goals.under(secondsMax) });
    };
    const month = waveOf(bench.scaled(MINUTES_A_MONTH, 1440));
    const year = waveOf(bench.scaled(MINUTES_A_YEAR, 1440));
    const request = { present: article, load: month, options: {}, nowMs: START_MS };
    return [
      timed("Tuning on a month of CPU and memory", 30, () => parts.tune(request)),
      timed("Simulating a year of adaptive mode", 1, () => play(adaptive, year)),
      timed("Simulating a year of predictive scaling", 1, () => play(predictive, year)),
    ];
  },
};
