import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { HISTORY, numberedKey, Records } from "../../src/autoscale/live/records.ts";
import { ManualClock } from "../../src/time/manual-clock.ts";
import { useHost } from "../host/support.ts";
import { useClient } from "../support/busway.ts";
import { useRig } from "./rig.ts";
import { inIf, MINUTE, NOON, outIf, profile, URI, uriOf, weekly } from "./support.ts";

const RECENT = { timeWindow: "PT1M" };
/** Fires whenever there is data. */
const ALWAYS_OUT = profile([outIf("IncomingMessages >= 0")]);

async function send(rig, entity, count, namespace = undefined) {
  const client = useClient(rig.host.connectionString(namespace));
  await client.createSender(entity).sendMessages(Array.from({ length: count }, (_, body) => ({ body })));
  await client.close();
}

const scales = async (rig) =>
  (await rig.history("?outcome=scaled")).map(
    ({ time, from, to }) => `${rig.minuteOf(time)}: ${from} to ${to}`,
  );

test("a backlog scales a namespace out a size at a time, and its end scales it back in", async () => {
  const rig = await useRig();
  const rules = [outIf("ActiveMessages > 10", "next", RECENT), inIf("ActiveMessages < 1", "next", RECENT)];
  await rig.put([profile(rules, [1, 8, 2])]);
  expect(rig.units()).toBe(2);

  await send(rig, "orders", 20);
  await rig.pass(12);
  const client = useClient(rig.host.connectionString());
  const receiver = client.createReceiver("orders", { receiveMode: "receiveAndDelete" });
  expect(await receiver.receiveMessages(20)).toHaveLength(20);
  await client.close();
  await rig.pass(30);

  expect(await scales(rig)).toEqual([
    "0: 1 to 2",
    "5: 2 to 4",
    "10: 4 to 8",
    "15: 8 to 4",
    "20: 4 to 2",
    "25: 2 to 1",
  ]);
  const [, , held] = await rig.history();
  expect(held).toMatchObject({
    outcome: "stayed",
    reason: "cooldown",
    runs: 4,
    rules: [{ observed: 20, fires: true }, { fires: false }],
  });
  expect(rig.minuteOf(held.cooldownUntil)).toBe(5);
  expect((await rig.history()).at(-1)).toMatchObject({ reason: "limit", runs: 17 });

  const then = await rig.ask(
    "GET",
    `/autoscale/explanation?at=${new Date(rig.startMs + 11 * MINUTE).toISOString()}`,
  );
  expect(then.run.sentence).toContain("but the maximum is 8");
  expect(then.lastScale).toMatchObject({ from: 4, to: 8 });

  const query = {
    metric: "ScaleActionsInitiated",
    fromMs: rig.startMs,
    toMs: rig.clock.now(),
    grainMs: 60 * MINUTE,
  };
  const { series } = await rig.host.defaultNamespace.metrics.query({ ...query, splitBy: ["ScaleDirection"] });
  expect(series.map(({ points }) => points[0].total)).toEqual([3, 3]);
});

test("rules read one subscription, one queue by its URI, and another namespace", async () => {
  const topics = [{ name: "news", subscriptions: [{ name: "a" }, { name: "b" }] }];
  const rig = await useRig({ topics });
  await rig.call("POST", "", { name: "upstream", queues: [{ name: "jobs" }] });
  await send(rig, "news", 3);
  await send(rig, "orders", 5);
  await send(rig, "jobs", 7, "upstream");
  await rig.pass(1);

  const named = (Operator, ...Values) => ({
    dimensions: [{ DimensionName: "entityname", Operator, Values }],
  });
  const sources = [
    named("Equals", "news/subscriptions/A"),
    named("NotEquals", "news"),
    { metricResourceUri: `${uriOf("busway")}/queues/orders` },
    { metricResourceUri: uriOf("upstream") },
    { metricResourceUri: uriOf("elsewhere") },
  ];
  const { run, warnings } = await rig.put([
    profile(sources.map((source) => outIf("activemessages > 100", "next", source))),
  ]);
  expect(run.rules.map(({ observed }) => observed)).toEqual([3, 5, 5, 7, null]);
  expect(warnings).toEqual([expect.stringContaining("'elsewhere', which is not here")]);
});

test("profiles go straight between their bounds on time, and the next one is announced", async () => {
  const rig = await useRig({}, Date.parse("2030-01-02T05:58:00Z"));
  const profiles = [
    weekly("day", "Wednesday", "06:00", "UTC", [16, 16]),
    weekly("night", "Wednesday", "06:03", "UTC", [1, 1]),
  ];
  expect((await rig.put(profiles)).nextProfile).toEqual({ name: "day", time: "2030-01-02T06:00:00.000Z" });
  await rig.pass(10);
  expect(await scales(rig)).toEqual(["2: 1 to 16", "5: 16 to 1"]);
});

test("the setting, its cooldown and its history survive a restart", async () => {
  const rig = await useRig();
  const { resource } = await rig.put([ALWAYS_OUT]);
  await rig.pass(3);
  const before = await rig.history();
  await rig.restart();

  expect((await rig.ask("GET", "/autoscale")).resource).toEqual(resource);
  expect((await rig.history()).slice(0, -1)).toEqual(before);
  await rig.pass(3);
  expect(await scales(rig)).toEqual(["1: 1 to 2", "6: 2 to 4"]);
});

test("a crash just after the units changed loses neither the entry nor the cooldown", async () => {
  const rig = await useRig();
  await rig.put([ALWAYS_OUT]);
  rig.store.before = (operation) => {
    if (operation === "commit" && rig.units() === 2) throw new Error("The power is gone.");
  };
  await rig.pass(1);
  await rig.restart(() => rig.store.fail());
  await rig.pass(5);
  expect(await scales(rig)).toEqual(["1: 1 to 2", "6: 2 to 4"]);
});

test("the loop outlasts a failing disk", async () => {
  const rig = await useRig();
  await rig.put([ALWAYS_OUT]);
  rig.store.fail("commit");
  await rig.pass(2);
  rig.store.fail();
  await rig.pass(1);
  expect(await scales(rig)).toEqual(["3: 1 to 2"]);
});

test("manual scale disables the setting and keeps it, and enabling it evaluates at once", async () => {
  const rig = await useRig();
  await rig.put([profile([], [2, 2])]);
  expect((await rig.call("PATCH", "/busway", { units: 3 })).status).toBe(400);
  expect((await rig.ask("GET", "/autoscale")).enabled).toBe(true);

  expect(await rig.ask("PATCH", "", { units: 8 })).toMatchObject({ units: 8, autoscale: "disabled" });
  await rig.restart();
  await rig.pass(5);
  expect(await rig.ask("GET", "/autoscale")).toMatchObject({
    units: 8,
    enabled: false,
    run: { reason: "manual", from: 2, to: 8 },
  });
  expect(await rig.ask("PATCH", "/autoscale", { enabled: true })).toMatchObject({ units: 2, enabled: true });
});

test("deleting the setting keeps the units and the history", async () => {
  const rig = await useRig();
  await rig.put([ALWAYS_OUT]);
  await rig.pass(1);
  expect(await rig.ask("DELETE", "/autoscale")).toEqual({ deleted: "busway-autoscale" });
  await rig.restart();
  await rig.pass(10);
  expect((await rig.call("GET", "/busway/autoscale")).status).toBe(404);
  expect(await scales(rig)).toEqual(["1: 1 to 2"]);
});

test("only Premium scales", async () => {
  const rig = await useRig();
  await rig.put([ALWAYS_OUT]);
  await rig.ask("PATCH", "", { tier: "Standard" });
  await rig.pass(2);
  expect((await rig.history()).at(-1)).toMatchObject({ reason: "notPremium", runs: 2 });
  const { status, body } = await rig.call("PUT", "/busway/autoscale", { profiles: [ALWAYS_OUT] });
  expect([status, body.error.message]).toEqual([
    400,
    expect.stringContaining("Only Premium namespaces scale"),
  ]);
});

test("a setting for another namespace is moved over, with the rules that read its target", async () => {
  const rig = await useRig();
  const rules = [outIf("IncomingMessages >= 0", "next", { metricResourceUri: uriOf("Production") })];
  const { resource, warnings } = await rig.put([profile(rules)], { targetResourceUri: uriOf("production") });
  expect(JSON.stringify(resource)).not.toMatch(/production/i);
  expect(warnings).toEqual([expect.stringContaining("written for 'production'")]);
});

test("a tag chooses whose cooldown counts", async () => {
  const rig = await useRig();
  await rig.pass(1);
  await rig.put([profile([], [2, 2])]);
  await rig.put([ALWAYS_OUT]);
  expect(rig.units()).toBe(2);
  await rig.put([ALWAYS_OUT], { tags: { "busway.cooldown": "last-rule" } });
  expect(rig.units()).toBe(4);
});

test("a namespace can be deleted while its units are being changed", async () => {
  const rig = await useRig();
  const namespace = await rig.host.namespaces.create({ name: "doomed", units: 1 });
  await rig.call("PUT", "/doomed/autoscale", { profiles: [profile([outIf("ObservedCapacity >= 0")])] });
  const manual = namespace.autoscale.scaleManually(() => {
    deleted = rig.host.namespaces.delete("doomed");
    return rig.host.namespaces.update("doomed", { revise: (description) => description });
  });
  let deleted: Promise<void>;
  await expect(manual).rejects.toThrow();
  await deleted;
  await rig.pass(5);
  expect(await rig.store.isEmpty(namespace.record.keyspaceId)).toBe(true);
});

test("history is filtered and paged", async () => {
  const rig = await useRig();
  await rig.put([ALWAYS_OUT]);
  await rig.pass(12);
  const ids = async (query) => (await rig.history(query)).map(({ id }) => id);
  expect(await ids("")).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  expect(await ids("?top=2&before=7")).toEqual([5, 6]);
  expect(await ids("?since=8m&until=6m")).toEqual([4, 5]);
  expect((await rig.call("GET", "/busway/autoscale/history?outcome=grew")).status).toBe(400);
});

test("a change that the pool cannot give fails, is logged once, and goes through when units are free", async () => {
  const rig = await useRig({ unitPool: 4 });
  await rig.call("POST", "", { name: "neighbour", units: 2 });
  await rig.put([profile([], [4, 4])]);
  await rig.pass(2);
  const failure = (await rig.history()).at(-1);
  expect(failure).toMatchObject({ outcome: "failed", from: 1, to: 4, runs: 3 });
  expect(failure.sentence).toMatch(/^Failed to scale out from 1 to 4 units .*its minimum is 4\. .*pool/);
  expect(rig.logged.filter((line) => line.includes("Failed to scale"))).toHaveLength(1);

  await rig.call("DELETE", "/neighbour");
  await rig.pass(1);
  expect(await scales(rig)).toEqual(["3: 1 to 4"]);
});

test("two namespaces' settings cannot share a name, and a copy gets its own", async () => {
  const rig = await useRig();
  await rig.call("POST", "", { name: "second" });
  await rig.put([ALWAYS_OUT], { name: "Shared" });
  const put = (more) =>
    rig.call("PUT", "/second/autoscale", { name: "shared", profiles: [ALWAYS_OUT], ...more });
  expect((await put({})).status).toBe(409);
  expect((await put({ targetResourceUri: URI })).body.resource.name).toBe("second-autoscale");
});

test("an entry of several runs keeps the range of what they saw", async () => {
  const rig = await useRig();
  await rig.put([profile([outIf("IncomingMessages > 100", "next", RECENT)])]);
  for (const count of [2, 9, 4]) {
    await send(rig, "orders", count);
    await rig.pass(1);
  }
  expect((await rig.history()).at(-1)).toMatchObject({ runs: 3, rules: [{ observed: 4, range: [2, 9] }] });
});

test("a damaged entry is skipped, and the oldest makes room for the 20,001st", async () => {
  const rig = await useRig();
  await rig.put([ALWAYS_OUT]);
  const [, entry] = await rig.history();
  const keyspace = await rig.store.open(rig.host.defaultNamespace.record.keyspaceId);
  await rig.restart(async () => {
    await new Records(keyspace).commit([[numberedKey(HISTORY, 20_000), { ...entry, id: 20_000 }]]);
    await keyspace.commit(new Map([[numberedKey(HISTORY, 2), Buffer.from("damaged")]]));
  });
  expect((await rig.history()).map(({ id }) => id)).toEqual([20_000, 20_001]);
  expect(rig.logged.join()).toContain("unreadable");
});

test("the demonstration's template follows the CPU from 2 units to 8 and back", async () => {
  const config = fileURLToPath(new URL("../../examples/autoscale/main.json", import.meta.url));
  const { clock, defaultNamespace } = await useHost(
    { config, clock: "manual" },
    { realClock: new ManualClock(NOON) },
  );
  for (let minute = 0; minute < 60; minute++) {
    defaultNamespace.metrics.set("NamespaceCpuUsage", minute < 30 ? 90 : 5);
    await clock.advance(MINUTE);
  }
  const history = await defaultNamespace.autoscale.history({ outcomes: ["scaled"] });
  expect(history.map(({ to }) => to).toReversed()).toEqual([4, 8, 4, 2]);
});
