import { describe, expect, test } from "vitest";
import { checkDraft } from "../../src/autoscale/check/check.ts";
import { readSettingResource } from "../../src/autoscale/setting/read-setting.ts";
import { replay } from "../../src/autoscale/simulate/replay.ts";
import { perfectForesight } from "../../src/autoscale/simulate/score.ts";
import { contenderOf } from "../../src/autoscale/simulate/simulate.ts";
import { DAY, loadOf, MONDAY, office, restless } from "./loads.ts";
import { useRig } from "./rig.ts";
import { inIf, MINUTE, outIf, profile, URI, weekly } from "./support.ts";

const RULES = [outIf("NamespaceCpuUsage > 75"), inIf("NamespaceCpuUsage < 25")];
const adaptive = (profiles = [profile([])]) => ({
  tags: { "Busway.Scaling": "Adaptive" },
  properties: { enabled: true, targetResourceUri: URI, profiles },
});
const predictive = (scaleMode) => ({
  profiles: [profile(RULES, [1, 8])],
  predictiveAutoscalePolicy: { scaleMode, scaleLookAheadTime: "PT15M" },
});

function play(json, load, from = 0) {
  return replay(load, contenderOf("test", readSettingResource(json), load, {}).policy, from);
}

const stepsOf = ({ steps }) =>
  steps.map(({ timeMs, change }) => `${(timeMs - MONDAY) / MINUTE}: ${change.to}`);

/** Reports the load as CPU, a minute at a time. */
async function carry(rig, minutes, load) {
  for (let minute = 0; minute < minutes; minute++) {
    const percent = Math.min(100, load / rig.units());
    rig.host.namespaces.get("busway").metrics.set("NamespaceCpuUsage", percent);
    await rig.pass(1);
  }
}

/** Eight days without autoscale, with a burst from 00:30 to 01:00 of each. */
async function rigWithHistory() {
  const rig = await useRig({}, MONDAY);
  await rig.ask("PATCH", "", { units: 8 });
  const { metrics } = rig.host.namespaces.get("busway");
  for (let day = 0; day < 8; day++) {
    for (const [percent, minutes] of [
      [2, 30],
      [35, 30],
      [2, DAY - 60],
    ]) {
      metrics.set("NamespaceCpuUsage", percent);
      await rig.pass(minutes);
    }
  }
  await rig.ask("PATCH", "", { units: 1 });
  return rig;
}

describe("adaptive mode", () => {
  test("jumps to the size that the backlog shows, and holds it to the end of the paid hour", () => {
    const course = play(
      adaptive(),
      loadOf(0.125, (minute) => (minute >= 71 && minute < 74 ? 380 : 20)),
    );
    expect(stepsOf(course)).toEqual(["72: 4", "120: 1"]);
    expect(course.overloadedMinutes).toBe(1);
    expect(course.steps[0].change.describe().reason).toContain("saw a load of 3.8 units");
  });

  test("learns office hours and weekends, for close to the cost of perfect foresight", () => {
    const load = loadOf(28, office);
    const course = play(adaptive(), load, 21 * DAY);
    expect(course.overloadedMinutes).toBe(0);
    expect(course.unitHours).toBeLessThan(1.15 * perfectForesight(load, 21 * DAY).unitHours);
  });

  test("keeps to its allowance on a load with no pattern, and reads nothing of the future", () => {
    const load = loadOf(28, restless);
    const course = play(adaptive(), load, 14 * DAY);
    expect(course.unitHours).toBeLessThan(1.15 * perfectForesight(load, 14 * DAY).unitHours);
    const changed = loadOf(28, (minute) => (minute < 5000 ? restless(minute) : 1500));
    expect(play(adaptive(), changed).units.slice(0, 5001)).toEqual(course.units.slice(0, 5001));
  });

  test("follows each profile's bounds, and keeps its units through a gap", () => {
    const profiles = [
      weekly("early", "Monday", "00:00", "UTC", [2, 4]),
      weekly("late", "Monday", "03:30", "UTC", [1, 2]),
    ];
    const load = loadOf(0.25, (minute) => (minute < 10 ? 900 : Number.NaN));
    expect(stepsOf(play(adaptive(profiles), load))).toEqual(["1: 4", "210: 2"]);
  });

  test("needs no rules to pass check, and a misspelt mode is refused", () => {
    expect(checkDraft(adaptive(), { nowMs: MONDAY }).findings).toMatchObject([
      { code: "adaptive", severity: "info" },
    ]);
    expect(() => readSettingResource({ ...adaptive(), tags: { "busway.scaling": "adaptiv" } })).toThrow(
      /adaptive/,
    );
  });

  test("live, it reads the backlog when CPU is full, and gives units up before the next hour is billed", async () => {
    const rig = await useRig({}, MONDAY);
    const { metrics } = rig.host.namespaces.get("busway");
    await rig.ask("PUT", "/autoscale/advised", { maximum: 16, adaptive: true });
    await carry(rig, 11, 20);
    metrics.add("IncomingMessages", 100, { EntityName: "orders" });
    metrics.add("ThrottledRequests", 200, { EntityName: "orders", MessagingErrorSubCode: "CPU" });
    await carry(rig, 1, 300);
    await carry(rig, 50, 20);

    const scaled = await rig.history("?outcome=scaled");
    expect(scaled.map(({ time, to, reason }) => `${time.slice(11, 19)} ${to} ${reason}`)).toEqual([
      "00:12:00 4 adaptive",
      "00:59:50 1 adaptive",
    ]);
    const nextHour = { metric: "MessagingUnits", fromMs: MONDAY + 60 * MINUTE, toMs: MONDAY + 61 * MINUTE };
    expect((await metrics.query(nextHour)).series[0].points[0].maximum).toBe(1);
    expect((await rig.ask("PUT", "/autoscale/advised", { maximum: 16 })).resource.tags).toEqual({});
  });

  test("live, it learns from the metrics that a restart left", async () => {
    const rig = await rigWithHistory();
    await rig.restart();
    await rig.ask("PUT", "/autoscale/advised", { maximum: 8, adaptive: true });
    await carry(rig, 30, 16);
    expect(rig.units()).toBeGreaterThanOrEqual(4);
    expect((await rig.history("?outcome=scaled")).at(-1).sentence).toMatch(/% chance of more than/);
  });
});

describe("predictive scaling", () => {
  const load = loadOf(28, office);

  test("does nothing in its first week or when it only forecasts, and then is ready for each morning", () => {
    const [byRules, forecastOnly, enabled] = ["Disabled", "ForecastOnly", "Enabled"].map((mode) =>
      play(predictive(mode), load, 21 * DAY),
    );
    expect(stepsOf(forecastOnly)).toEqual(stepsOf(byRules));
    expect(enabled.units.slice(0, 7 * DAY).join()).toBe(byRules.units.slice(0, 7 * DAY).join());
    expect(byRules.overloadedMinutes).toBeGreaterThan(50);
    expect(enabled.overloadedMinutes).toBe(0);
    expect(Math.max(...enabled.units.slice(26 * DAY))).toBe(1);
  });

  test("live, it scales out by the look-ahead time, holds a scale-in back, and serves the forecast", async () => {
    const rig = await rigWithHistory();
    const { profiles, ...policy } = predictive("Enabled");
    await rig.put(profiles, policy);
    await carry(rig, 29, 16);
    const history = await rig.history();
    const scaled = history.filter(({ outcome }) => outcome === "scaled");
    expect(scaled.map(({ time, to }) => `${time.slice(11, 16)} ${to}`)).toEqual(["00:15 2", "00:16 4"]);
    expect(history.at(-1).sentence).toMatch(
      /^Stayed at 4 .*at 2 units NamespaceCpuUsage is forecast to reach 14\d.*, above 75/,
    );

    const { isReady, points } = await rig.ask("GET", "/autoscale/forecast");
    const at = (day) =>
      points.find(({ time }) => time === new Date(MONDAY + (day * DAY + 40) * MINUTE).toISOString());
    expect([isReady, points.length]).toEqual([true, 576]);
    expect([at(7), at(8)]).toMatchObject([
      { actual: 280 },
      { actual: null, forecast: expect.closeTo(280, -1) },
    ]);
  });

  test("Resource Manager gives the forecast as a setting's predictive metrics", async () => {
    const rig = await rigWithHistory();
    const { resourceGroup, resource } = await rig.put([profile(RULES)]);
    const id = `/subscriptions/s/resourceGroups/${resourceGroup}/providers/${resource.type}/${resource.name}`;
    const query =
      "api-version=2022-10-01&timespan=2030-01-15T00:00:00Z/PT1H&interval=PT30M&aggregation=Total";
    const reply = await fetch(`http://127.0.0.1:${rig.host.port}${id}/predictiveMetrics?${query}`, {
      headers: { authorization: `Bearer ${rig.host.adminToken.current}` },
    });
    expect(await reply.json()).toMatchObject({
      metricName: "NamespaceCpuUsage",
      data: [
        { value: expect.closeTo(16, 0) },
        { timeStamp: "2030-01-15T00:30:00.000Z", value: expect.closeTo(280, -1) },
      ],
    });
  });

  test("there is no forecast without a week of history", async () => {
    const { isReady, points } = await (await useRig()).ask("GET", "/autoscale/forecast");
    expect([isReady, points.filter(({ forecast }) => forecast !== null)]).toEqual([false, []]);
  });
});
