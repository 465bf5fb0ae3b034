import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { ManualClock } from "../../src/time/manual-clock.ts";
import { recordingLog } from "../auth/support.ts";
import { useClient } from "../support/busway.ts";
import { faultyStore, http, openAmqp, peekBodies, send, useHost } from "./support.ts";

const queues = [{ name: "orders" }];

test("after a failed commit the namespace is busy and unhealthy until it has been loaded again", async () => {
  const [store, realClock, log] = [faultyStore(), new ManualClock(Date.now()), recordingLog()];
  const host = await useHost({ queues, log }, { store, realClock });
  await host.namespaces.create({ name: "sales", queues });
  await send(host.connectionString(), "orders", "before");

  const broken = host.defaultNamespace.record.keyspaceId;
  store.before = (_operation, keyspaceId) => {
    if (keyspaceId === broken) throw new Error("The disk is gone.");
  };
  await expect(send(host.connectionString(), "orders", "refused")).rejects.toThrow();
  await expect(send(host.connectionString(), "orders", "busy")).rejects.toMatchObject({
    code: "ServiceBusy",
  });
  expect(await http(host.port, "GET", "/health")).toMatchObject({
    status: 503,
    body: { status: "unhealthy" },
  });
  await send(host.connectionString("sales"), "orders", "unaffected");

  await realClock.advance(12_000);
  const delays = log.lines.flatMap(({ retryInMs }) => retryInMs ?? []);
  expect(delays).toEqual([50, 100, 200, 400, 800, 1600, 3200, 5000, 5000]);

  store.fail();
  await realClock.advance(5_000);
  expect((await http(host.port, "GET", "/health")).status).toBe(200);
  await send(host.connectionString(), "orders", "after");
  expect(await peekBodies(host.connectionString(), "orders")).toEqual(["before", "after"]);
});

test("a stop lets the commit in flight finish, and its sender learns of it", async () => {
  const store = faultyStore();
  const host = await useHost({ queues }, { store });
  const sender = useClient(host.connectionString()).createSender("orders");
  await sender.sendMessages({ body: "first" });

  let finishCommit: () => void;
  store.before = () => new Promise((resolve) => (finishCommit = resolve));
  const sent = sender.sendMessages({ body: "in flight" });
  await vi.waitUntil(() => finishCommit, { interval: 1 });
  const closed = host.close();
  await expect(http(host.port, "GET", "/health")).rejects.toThrow("ECONNREFUSED");
  store.fail();
  finishCommit();
  await Promise.all([sent, closed]);

  const next = await useHost({}, { store });
  expect(await peekBodies(next.connectionString(), "orders")).toEqual(["first", "in flight"]);
});

test.each([
  ["plain", {}],
  ["that detects duplicates", { requiresDuplicateDetection: true }],
])("a stop under load stores just the sends that it accepts, on a queue %s", async (_, settings) => {
  const store = faultyStore();
  const host = await useHost({ queues: [{ name: "orders", ...settings }] }, { store });
  const connection = await openAmqp(host.port, host.connectionString(), { tcp_no_delay: true });
  const sender = connection.open_sender("orders");
  const accepted = [];
  sender.on("accepted", ({ delivery }) => accepted.push(delivery.id));
  await once(sender, "sendable");

  // Every commit lasts until a further send has come, so there is always one that it does not hold.
  let sentCount = 0;
  const sendNext = () => sender.send({ body: sentCount, message_id: `m${sentCount++}` });
  store.before = async () => {
    sendNext();
    await setTimeout(5);
  };
  sendNext();
  await vi.waitUntil(() => accepted.length >= 3, { interval: 1 });
  await host.close();
  store.fail();

  const next = await useHost({}, { store });
  expect(await peekBodies(next.connectionString(), "orders")).toEqual(accepted);
  expect(sentCount).toBeGreaterThan(accepted.length);
});

test("a stop detaches no link, and deletes no message that it has not sent", async () => {
  const store = faultyStore();
  const host = await useHost({ queues }, { store });
  const connection = await openAmqp(host.port, host.connectionString(), { tcp_no_delay: true });
  const [received, detaches] = [[], []];
  const receiver = connection.open_receiver({ source: "orders", snd_settle_mode: 1 });
  receiver.on("message", ({ message }) => received.push(message.body));
  for (const event of ["receiver_error", "receiver_close"]) receiver.on(event, () => detaches.push(event));
  const sender = connection.open_sender("orders");
  await once(sender, "sendable");

  let finishCommit: () => void;
  store.before = () => new Promise((resolve) => (finishCommit = resolve));
  sender.send({ body: "first" });
  await vi.waitUntil(() => finishCommit, { interval: 1 });
  // This one goes in the last commit, so its deletion for the receiver comes too late.
  sender.send({ body: "last" });
  await once(connection.open_sender("orders"), "sendable");
  const closed = host.close();
  await setTimeout(0);
  store.fail();
  finishCommit();
  await closed;

  const next = await useHost({}, { store });
  expect([received, await peekBodies(next.connectionString(), "orders")]).toEqual([["first"], ["last"]]);
  expect(detaches).toEqual([]);
});

test("a client that connects during the start is served once it has finished", async () => {
  const store = faultyStore();
  const first = await useHost({}, { store });
  await first.close();

  let health: ReturnType<typeof http>;
  store.before = async (operation, keyspaceId) => {
    if (operation !== "open" || keyspaceId === 0) return;
    health = http(first.port, "GET", "/health");
    // Holds up the start while the request arrives.
    for (let turn = 0; turn < 20; turn++) await new Promise(setImmediate);
  };
  await useHost({ port: first.port }, { store });
  expect((await health).status).toBe(200);
});

test.each([0, 1])(
  "a failed write to keyspace %i stops the start with one refusal, and no log",
  async (broken) => {
    const [store, log] = [faultyStore(), recordingLog()];
    store.before = (operation, keyspaceId) => {
      if (operation === "commit" && keyspaceId === broken) throw new Error("No space left on device");
    };
    await expect(useHost({ queues, log }, { store })).rejects.toThrow(
      /\(No space left on device\)\. Free some/,
    );
    expect(log.lines).toEqual([]);
  },
);
