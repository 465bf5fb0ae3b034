import { expect, test } from "vitest";
import { sliceLoad } from "../../src/autoscale/loads/load.ts";
import { readSetting } from "../../src/autoscale/setting/read-setting.ts";
import { replay } from "../../src/autoscale/simulate/replay.ts";
import { cheapestFixed, perfectForesight } from "../../src/autoscale/simulate/score.ts";
import { rulesWithoutData, settingPolicy } from "../../src/autoscale/simulate/setting-policy.ts";
import { useRig } from "./rig.ts";
import { inIf, MINUTE, NOON, outIf, profile, URI } from "./support.ts";

const CPU = [outIf("NamespaceCpuUsage > 75"), inIf("NamespaceCpuUsage < 25")];

/** Each stretch is a percent of one unit, and how many minutes it lasts. */
const minutesOf = (...stretches) =>
  Float64Array.from(stretches.flatMap(([percent, minutes]) => Array(minutes).fill(percent)));
const loadOf = (...stretches) => ({ startMs: NOON, cpu: minutesOf(...stretches), recorded: [] });
const settingOf = (rules, bounds = undefined) => readSetting({ profiles: [profile(rules, bounds)] });
const movesOf = ({ steps }) => steps.map(({ timeMs, change }) => [(timeMs - NOON) / MINUTE, change.to]);

test("a spike overloads until its window and the delay have passed, and its hour is billed at the peak", () => {
  const load = loadOf([30, 60], [140, 20], [10, 100]);
  const late = replay(load, settingPolicy(settingOf(CPU, [1, 2])));
  // Four minutes at 100% and one at 30% first average above 75.
  expect(movesOf(late)).toEqual([
    [69, 2],
    [89, 1],
  ]);
  expect(late).toMatchObject({ initialUnits: 1, unitHours: 4, overloadedMinutes: 9 });
  expect(late.steps[0].change.describe().reason).toContain("was 86, above 75");

  const prompt = replay(load, settingPolicy(settingOf(CPU, [1, 2]), { delayMinutes: 0 }));
  expect(prompt.overloadedMinutes).toBe(4);
  expect(cheapestFixed(load)).toMatchObject({ unitHours: 6, overloadedMinutes: 0 });
  expect(perfectForesight(load)).toMatchObject({ unitHours: 4, overloadedMinutes: 0 });
});

test("hours are the clock's, a load at capacity fits, and one above 16 units overloads every size", () => {
  const load = sliceLoad(loadOf([200, 60], [1601, 1], [100, 60]), 59);
  expect(perfectForesight(load)).toMatchObject({ unitHours: 2 + 16 + 1, overloadedMinutes: 1 });
  expect(cheapestFixed(load)).toMatchObject({ unitHours: 48, overloadedMinutes: 1 });
  expect(cheapestFixed(load, 61)).toMatchObject({ unitHours: 1, overloadedMinutes: 0 });
});

test("a gap is not zero: it blocks scale-in, and raises the units to the default", () => {
  const played = replay(loadOf([10, 30], [Number.NaN, 60]), settingPolicy(settingOf(CPU, [1, 4, 2])));
  expect(movesOf(played)).toEqual([
    [6, 1],
    [40, 2],
  ]);
  expect(played.overloadedMinutes).toBe(0);
});

test("a rule without data is left out, and with data it counts", () => {
  const setting = settingOf([...CPU, inIf("NamespaceMemoryUsage < 25")], [1, 4, 4]);
  const load = loadOf([10, 60]);
  expect(rulesWithoutData(setting, load).map(({ index }) => index)).toEqual([2]);
  expect(replay(load, settingPolicy(setting)).units.at(-1)).toBe(1);
  expect(replay({ ...load, memory: minutesOf([120, 60]) }, settingPolicy(setting)).units.at(-1)).toBe(4);
});

test("the reading of cooldown decides whose counts", () => {
  const rules = [CPU[0], inIf("NamespaceCpuUsage < 25", "next", { cooldown: "PT40M" })];
  const load = loadOf([10, 10], [150, 60]);
  const outAt = (cooldownReading) =>
    movesOf(replay(load, settingPolicy(settingOf(rules, [1, 2, 2]), { cooldownReading })))[1][0];
  expect([outAt("next-rule"), outAt("last-rule")]).toEqual([19, 46]);
});

test("a rule on one queue reads that queue's series, and never the total", () => {
  const onOrders = outIf("ActiveMessages > 100", "next", { metricResourceUri: `${URI}/queues/Orders` });
  const series = (dimensions, count) => ({
    metric: "ActiveMessages",
    dimensions,
    values: minutesOf([count, 20]),
  });
  const lastUnits = (rule, ...recorded) =>
    replay({ ...loadOf([10, 20]), recorded }, settingPolicy(settingOf([rule], [1, 2]))).units.at(-1);
  const [orders, other] = [series({ entityname: "orders" }, 60), series({ entityname: "other" }, 60)];
  expect(lastUnits(onOrders, series({}, 500))).toBe(1);
  expect(lastUnits(onOrders, orders, other)).toBe(1);
  expect(lastUnits(outIf("ActiveMessages > 100"), orders, other)).toBe(2);
  expect(lastUnits(onOrders, series({ entityname: "orders" }, 101))).toBe(2);
});

test("with no delay, a replay takes the actions that the live loop took, at the same minutes", async () => {
  const rules = [outIf("IncomingMessages/each > 80"), inIf("IncomingMessages/each < 30")];
  const values = minutesOf([10, 12], [500, 25], [70, 20], [0, 20]);
  const rig = await useRig({}, NOON);
  await rig.put([profile(rules)]);
  for (const count of values) {
    rig.host.namespaces.get("busway").metrics.add("IncomingMessages", count, { EntityName: "orders" });
    await rig.pass(1);
  }
  const scaled = await rig.history("?outcome=scaled");
  const live = scaled.map(({ time, to }) => [Math.floor(rig.minuteOf(time)), to]);

  const load = {
    ...loadOf([0, values.length]),
    recorded: [{ metric: "IncomingMessages", dimensions: {}, values }],
  };
  expect(movesOf(replay(load, settingPolicy(settingOf(rules), { delayMinutes: 0 })))).toEqual(live);
  expect(live.map(([, to]) => to)).toEqual([2, 4, 8, 4, 2, 1]);
});
