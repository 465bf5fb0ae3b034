import { once } from "node:events";
import rhea from "rhea";
import { expect, test } from "vitest";
import { parseAddress } from "../../src/resources/paths.ts";
import { openAmqp } from "../host/support.ts";
import { eventually, refused, take, takeOne } from "../messaging/support.ts";
import { useClient } from "../support/busway.ts";
import { batch, useUnits } from "./support.ts";

const ONE_UNIT = { units: 1 };
const KIB = 1024;
const QUEUE = parseAddress("q");
const PLAIN = rhea.message.encode({ body: "plain" });

/** Lets the machine's time pass, and real sockets deliver, until the promise has settled. */
async function runUntil(machine, promise) {
  let isSettled = false;
  const settled = Promise.allSettled([promise]).then(() => (isSettled = true));
  while (!isSettled) await machine.run(10);
  await settled;
  return promise;
}

/** Spends more than one unit has saved, but less than receivers may borrow. */
async function overspend({ machine, costs, sender, namespace }) {
  await sender.sendMessages({ body: "first" });
  await machine.run(1000);
  const { cpu } = namespace.budget;
  costs.commitMs = 2;
  while (!cpu.pacer.mustWait(true)) await sender.sendMessages({ body: "costly" });
  costs.commitMs = 0;
  cpu.takeWasHeld();
}

test("over budget, AMQP and HTTP sends wait and are not refused, while a receiver goes on", async () => {
  const units = await useUnits(ONE_UNIT);
  const { machine, namespace, connectionString, sender, rest, count } = units;
  await overspend(units);
  const stored = count();

  const overAmqp = sender.sendMessages({ body: "held" });
  await eventually(() => namespace.budget.cpu.takeWasHeld()).toBe(true);
  const overHttp = rest("POST", "/q/messages", "held");
  await eventually(() => namespace.budget.cpu.takeWasHeld()).toBe(true);
  await take(useClient(connectionString).createReceiver("q", { receiveMode: "receiveAndDelete" }), stored);
  expect(count()).toBe(0);

  await runUntil(machine, Promise.all([overAmqp, overHttp]));
  expect(count()).toBe(2);
});

test("more units release what waits at once, and no connection or lock is lost", async () => {
  const units = await useUnits(ONE_UNIT);
  const { machine, namespace, client, sender, change } = units;
  await sender.sendMessages({ body: "locked" });
  const receiver = client.createReceiver("q", { maxAutoLockRenewalDurationInMs: 0 });
  const locked = await takeOne(receiver);
  await overspend(units);
  const clients = [...namespace.clients];
  const held = sender.sendMessages({ body: "held" });
  await eventually(() => namespace.budget.cpu.takeWasHeld()).toBe(true);

  await change({ units: 2 });
  await machine.run(1);
  await held;
  await receiver.completeMessage(locked);
  expect([...namespace.clients]).toEqual(clients);
});

test("a message that waits for the budget is stored though its sender hangs up", async () => {
  const units = await useUnits(ONE_UNIT);
  const { namespace, connectionString, count } = units;
  const connection = await openAmqp(namespace.port, connectionString);
  const sender = connection.open_sender({ target: "q", snd_settle_mode: 1 });
  await once(sender, "sendable");
  sender.send({ body: "first" });
  await eventually(count).toBe(1);
  await overspend(units);
  const stored = count();

  sender.send({ body: "last words" });
  await eventually(() => namespace.budget.cpu.takeWasHeld()).toBe(true);
  connection.socket.end();
  await eventually(count).toBe(stored + 1);
});

test("an overload that lasts gets server-busy with no effect, and the same send then succeeds", async () => {
  const { machine, costs, namespace, sender, count } = await useUnits(ONE_UNIT);
  await sender.sendMessages({ body: "first" });
  costs.commitMs = 12;
  let accepted = 1;
  async function flood() {
    for (; ; accepted++) await sender.sendMessages({ body: "costly" });
  }
  // Time stands still while a send is on its way, so the flood never pauses.
  const flooding = refused(flood(), "ServiceBusy", "Error code : 50002");
  let isRefused = false;
  void flooding.finally(() => (isRefused = true));
  while (!isRefused) {
    const acceptedBefore = accepted;
    await machine.run(0);
    if (!namespace.budget.cpu.pacer.mustWait(true) || !namespace.budget.cpu.takeWasHeld()) continue;
    while (accepted === acceptedBefore && namespace.budget.cpu.pacer.mustWait(true)) await machine.run(20);
  }
  await flooding;
  expect(machine.elapsedMs()).toBeGreaterThan(10_000);
  expect(count()).toBe(accepted);

  await machine.run(2000);
  await sender.sendMessages({ body: "again" });
  expect(count()).toBe(accepted + 1);
});

test("a backlog fills the cache past 60%, never past 80%, and trimming loses nothing", async () => {
  const { machine, namespace, client, sender, change } = await useUnits(ONE_UNIT, {
    unitMemory: 4,
    unitCpu: 1,
  });
  const bodies = batch(160).map(({ body }) => Buffer.alloc(64 * KIB, `m${body}`));
  const percents = [];
  for (let at = 0; at < bodies.length; at += 4) {
    if (at === 120) await change({ units: 4 });
    await sender.sendMessages(bodies.slice(at, at + 4).map((body) => ({ body })));
    await machine.run(500);
    percents.push(namespace.budget.usage().memoryPercent);
  }
  expect(Math.min(...percents.slice(12, 30))).toBeGreaterThan(60);
  expect(Math.max(...percents)).toBeLessThanOrEqual(80);
  // Four units hold no more than one did.
  expect(Math.max(...percents.slice(30))).toBeLessThanOrEqual(21);

  const received = await take(client.createReceiver("q", { receiveMode: "receiveAndDelete" }), bodies.length);
  expect(received.every(({ body }, at) => body.equals(bodies[at]))).toBe(true);
});

test("memory that cannot be trimmed gets senders server-busy when it lasts, until receivers settle", async () => {
  const { machine, namespace, client, sender, count } = await useUnits(ONE_UNIT, {
    unitMemory: 1,
    unitCpu: 1,
  });
  // Sent apart, each has a record of its own, and so weighs most.
  for (let sent = 0; sent < 480; sent++) await namespace.broker.messaging.send(QUEUE, [PLAIN]);
  await machine.run(500);
  expect(namespace.budget.usage().memoryPercent).toBeLessThanOrEqual(80);

  const options = { mode: "peekLock", count: 480, waitMs: 0 } as const;
  const locked = await namespace.broker.messaging.receive(QUEUE, options);
  await machine.run(9000);
  expect(namespace.budget.usage().memoryPercent).toBe(100);
  await sender.sendMessages({ body: "slowed" });
  await machine.run(2000);
  await refused(sender.sendMessages({ body: "refused" }), "ServiceBusy", "over the memory budget");
  expect(count()).toBe(481);
  expect((await takeOne(client.createReceiver("q", { receiveMode: "receiveAndDelete" }))).body).toBe(
    "slowed",
  );

  const lockTokens = locked.map(({ lockToken }) => lockToken);
  await namespace.broker.messaging.settle(QUEUE, lockTokens, { kind: "complete" });
  await machine.run(500);
  await sender.sendMessages({ body: "again" });
});

test("usage and throttled requests reach the metrics", async () => {
  const units = await useUnits(ONE_UNIT);
  const { machine, host, namespace, sender, change } = units;
  async function lastMinute(metric, more = {}) {
    await host.clock.advance(120_000);
    const toMs = Math.floor(host.clock.now() / 60_000) * 60_000;
    const { series } = await namespace.metrics.query({ metric, fromMs: toMs - 60_000, toMs, ...more });
    return series[0]?.points[0].average;
  }
  await overspend(units);
  await machine.run(500);
  expect(await lastMinute("NamespaceCpuUsage")).toBeGreaterThan(40);
  expect(await lastMinute("NamespaceMemoryUsage")).toBeGreaterThan(0);
  await machine.run(1500);
  expect(await lastMinute("NamespaceCpuUsage")).toBe(0);

  await change({ tier: "Standard", units: undefined, tags: { "busway.creditQuota": "1" } });
  expect(await lastMinute("NamespaceCpuUsage")).toBeUndefined();
  await sender.sendMessages({ body: "paid" });
  await refused(sender.sendMessages({ body: "throttled" }), "ServiceBusy");
  const nowMs = host.clock.now();
  const query = {
    metric: "ThrottledRequests",
    fromMs: nowMs,
    toMs: nowMs + 1,
    splitBy: ["MessagingErrorSubCode"],
  };
  expect((await namespace.metrics.query(query)).series).toMatchObject([
    { dimensions: { MessagingErrorSubCode: "Namespace" }, points: [{ total: 1 }] },
  ]);
});
