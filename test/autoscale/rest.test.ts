/** On a manual clock, runs that must repeat the last are recorded later. Nothing may tell them from real ones. */

import { expect, test } from "vitest";
import { ManualClock } from "../../src/time/manual-clock.ts";
import { hostApi, send, useHost } from "../host/support.ts";
import { inIf, MINUTE, NOON, outIf, profile, weekly } from "./support.ts";

const OBSERVATIONS = {
  ObservedCapacity: [],
  ObservedMetricValue: ["MetricTriggerSource"],
  MetricThreshold: ["MetricTriggerRule"],
};
const RULES = [
  outIf("IncomingMessages > 1", "next", { timeAggregation: "Total", timeWindow: "PT20M" }),
  outIf("ActiveMessages > 3", "next", { statistic: "Max" }),
  inIf("IncomingMessages < 1", "next", { cooldown: "PT30M" }),
];

async function useScaled(profiles, { mayRest = true } = {}) {
  const clock = new ManualClock(NOON + 20_000);
  let taskCount = 0;
  const at = clock.at.bind(clock);
  clock.at = (timeMs, task) =>
    at(timeMs, () => {
      taskCount++;
      return task();
    });
  const realClock = mayRest ? clock : { now: () => clock.now(), at: clock.at };
  const queues = [{ name: "orders", defaultMessageTimeToLive: "PT100M" }];
  const host = await useHost({ emulator: true, queues }, { realClock });
  const { autoscale, metrics } = host.defaultNamespace;
  const call = hostApi({ port: host.port, adminToken: host.adminToken.current });
  expect(await call("PUT", "/namespaces/busway/autoscale", { profiles })).toMatchObject({ status: 200 });

  const query = ([metric, splitBy]) =>
    metrics.query({ metric, splitBy, fromMs: NOON, toMs: clock.now() + 1 });
  return {
    autoscale,
    taskCount: () => taskCount,
    pass: (minutes) => clock.advance(minutes * MINUTE),
    send: () => send(host.connectionString(), "orders", "one"),
    history: () => autoscale.history({ top: 1000 }),
    observations: () => Promise.all(Object.entries(OBSERVATIONS).map(query)),
  };
}

test("decisions, history and metrics are those of a loop that runs each minute", async () => {
  const profiles = [
    { ...weekly("day", "Wednesday", "09:00"), rules: RULES },
    { ...weekly("evening", "Wednesday", "21:07", "UTC", [2, 8]), rules: RULES },
  ];
  async function live(mayRest) {
    const rig = await useScaled(profiles, { mayRest });
    const seen = [];
    await rig.pass(130);
    for (let count = 0; count < 4; count++) await rig.send();
    await rig.pass(300.5);
    seen.push(await rig.history());
    await rig.pass(0.1);
    seen.push(await rig.observations());
    await rig.pass(190);
    await rig.autoscale.setEnabled(false);
    await rig.pass(30);
    seen.push(await rig.history(), await rig.observations());
    return { seen, taskCount: rig.taskCount() };
  }
  const [rested, restless] = [await live(true), await live(false)];
  expect(rested.seen).toEqual(restless.seen);
  expect(rested.seen[2].filter(({ outcome }) => outcome === "scaled").length).toBeGreaterThan(5);
  expect(rested.taskCount).toBeLessThan(restless.taskCount / 2);
});

test("an idle week takes as few steps as an hour, and each of its minutes is counted", async () => {
  const rig = await useScaled([profile([outIf("IncomingMessages > 1")])]);
  await rig.pass(60);
  const inAnHour = rig.taskCount();
  await rig.pass(7 * 1440);
  expect(rig.taskCount()).toBe(inAnHour);
  const runs = (await rig.history()).filter(({ outcome }) => outcome === "stayed");
  expect(runs.reduce((sum, { runs }) => sum + runs, 0)).toBe(1 + 60 + 7 * 1440);
});
