import { expect, test } from "vitest";
import { ManualClock } from "../../src/time/manual-clock.ts";
import { temporaryFolder } from "../auth/support.ts";
import { faultyStore, hostApi, http, useHost } from "../host/support.ts";
import { useHttp } from "../http/support.ts";
import { useBusway, useClient } from "../support/busway.ts";
import { MINUTE } from "./support.ts";

const ENTITIES = {
  queues: [{ name: "orders" }, { name: "relay", forwardTo: "orders" }],
  topics: [{ name: "news", subscriptions: [{ name: "a" }, { name: "b" }] }],
};

/** Every metric over the last hour: a level's present value, and otherwise what a chart would show. */
async function glance(bus, entity) {
  const query = entity ? `?filter=EntityName=${entity}` : "";
  const { body } = await hostApi(bus)("GET", `/namespaces/busway/metrics${query}`);
  return Object.fromEntries(
    body.map(({ name, kind, series: [{ current, points }] }) => [
      name,
      kind === "level" ? current : points[0].value,
    ]),
  );
}

const bodies = (count) => Array.from({ length: count }, (_, body) => ({ body }));

test("what an SDK does to a queue shows in Azure's metrics", async () => {
  const { bus, client, clock } = await useBusway(ENTITIES);
  const sender = client.createSender("orders");
  await sender.sendMessages(bodies(5));
  await sender.scheduleMessages({ body: "later" }, new Date(clock.now() + 10 * MINUTE));
  const receiver = client.createReceiver("orders", { maxAutoLockRenewalDurationInMs: 0 });
  const [first, second, third, fourth] = await receiver.receiveMessages(4);
  await receiver.completeMessage(first);
  await receiver.abandonMessage(second);
  await receiver.deadLetterMessage(third);
  await clock.advance(2 * MINUTE);
  await expect(receiver.completeMessage(fourth)).rejects.toMatchObject({ code: "MessageLockLost" });

  const metrics = await glance(bus, "orders");
  expect(metrics).toMatchObject({
    ...{ IncomingMessages: 6, OutgoingMessages: 4, CompleteMessage: 1, AbandonMessage: 1 },
    ...{ Messages: 5, ActiveMessages: 3, DeadletteredMessages: 1, ScheduledMessages: 1 },
    // A batch, a schedule, four deliveries and four settlements.
    ...{ IncomingRequests: 10, SuccessfulRequests: 9, UserErrors: 1, ServerErrors: 0, ThrottledRequests: 0 },
  });
  expect(metrics.Size).toBe(metrics.IncomingBytes - metrics.OutgoingBytes / 4);
  expect(metrics.ServerSendLatency).toBeGreaterThanOrEqual(0);
  expect(await glance(bus)).toMatchObject({
    ActiveConnections: 1,
    ConnectionsOpened: 1,
    BilledOperations: 13,
  });
});

test("a topic's backlog is that of its subscriptions, each of which has its own", async () => {
  const { bus, client } = await useBusway(ENTITIES);
  await client.createSender("news").sendMessages(bodies(3));
  await client.createReceiver("news", "a", { receiveMode: "receiveAndDelete" }).receiveMessages(2);

  expect(await glance(bus, "news")).toMatchObject({
    IncomingMessages: 3,
    OutgoingMessages: 2,
    ActiveMessages: 4,
  });
  expect(await glance(bus, "news/subscriptions/a")).toMatchObject({ OutgoingMessages: 2, ActiveMessages: 1 });
  expect(await glance(bus)).toMatchObject({ OutgoingMessages: 2, ActiveMessages: 4 });

  await hostApi(bus)("DELETE", "/namespaces/busway/topics/news/subscriptions/b");
  expect(await glance(bus, "news")).toMatchObject({ ActiveMessages: 1 });
  expect(await glance(bus, "news/subscriptions/b")).toMatchObject({ ActiveMessages: undefined });
});

test.each([
  ["Premium", 0],
  ["Standard", 1],
])(
  "a forwarded message is never outgoing, and on %s counts as %i incoming",
  async (tier, IncomingMessages) => {
    const { bus, client } = await useBusway(ENTITIES);
    await hostApi(bus)("PATCH", "/namespaces/busway", { tier });
    await client.createSender("relay").sendMessages({ body: 1 });
    await client.createReceiver("orders").receiveMessages(1);

    expect(await glance(bus, "relay")).toMatchObject({
      IncomingMessages: 1,
      OutgoingMessages: 0,
      Messages: 0,
    });
    expect(await glance(bus, "orders")).toMatchObject({ IncomingMessages, Messages: 1 });
  },
);

test("REST, administration and the host API count too, and an unknown name makes no series", async () => {
  const { bus, client, sas } = await useHttp(ENTITIES);
  const api = hostApi(bus);
  const headers = { authorization: sas() };
  await http(bus.port, "POST", "/orders/messages", { headers, body: "one" });
  await http(bus.port, "DELETE", "/orders/messages/head", { headers });
  await http(bus.port, "POST", "/nowhere/messages", { headers, body: "one" });
  await api("POST", "/namespaces/busway/messages/orders/send", { body: "two" });
  await api("POST", "/namespaces/busway/messages/orders/peek", { count: -1 });
  await http(bus.port, "GET", "/orders?api-version=2021-05", { headers });
  await expect(client.createSender("missing").sendMessages({ body: 1 })).rejects.toThrow();

  expect(await glance(bus, "orders")).toMatchObject({
    ...{ IncomingMessages: 2, OutgoingMessages: 1, SuccessfulRequests: 4, UserErrors: 1 },
  });
  const { body } = await api("GET", "/namespaces/busway/metrics/UserErrors?splitBy=EntityName&interval=full");
  expect(body.series.map(({ dimensions, points }) => [dimensions.EntityName, points[0].total])).toEqual([
    ["-NamespaceOnlyMetric-", 2],
    ["orders", 1],
  ]);
});

test("a queue deleted and made again within seconds keeps the new one's backlog", async () => {
  const { bus } = await useBusway(ENTITIES);
  const api = hostApi(bus);
  const send = () => api("POST", "/namespaces/busway/messages/orders/send", { body: "one" });
  await send().then(send);
  await api("DELETE", "/namespaces/busway/queues/orders");
  await api("POST", "/namespaces/busway/queues", { name: "orders" });
  await send();

  expect(await glance(bus, "orders")).toMatchObject({ IncomingMessages: 3, Messages: 1 });
});

test("metrics outlast a restart on disk, the running minute included", async () => {
  const options = { ...ENTITIES, data: temporaryFolder() };
  const first = await useBusway(options);
  await first.client.createSender("orders").sendMessages(bodies(3));
  await first.client.close();
  await first.bus.close();

  const { bus } = await useBusway(options);
  expect(await glance(bus)).toMatchObject({
    IncomingMessages: 3,
    Messages: 3,
    ConnectionsClosed: 1,
    ActiveConnections: 0,
  });
});

test("a failed commit is a server error, and not throttling", async () => {
  const store = faultyStore();
  const host = await useHost(ENTITIES, { store });
  const sender = useClient(host.connectionString()).createSender("orders");
  await sender.sendMessages({ body: 1 });
  store.fail("commit");
  await expect(sender.sendMessages({ body: 2 })).rejects.toThrow();
  store.fail();
  await expect.poll(() => host.defaultNamespace.isServing).toBe(true);

  const metrics = await glance({ port: host.port, adminToken: host.adminToken.current });
  expect(metrics).toMatchObject({ ServerErrors: 1, ThrottledRequests: 0, Messages: 1 });
});

test("a send refused for want of credits is throttled, with its cause, and is not incoming", async () => {
  const host = await useHost({ throttle: true }, { realClock: new ManualClock(Date.now()) });
  const tags = { "busway.creditQuota": "2" };
  const { metrics } = await host.namespaces.create({
    name: "frugal",
    tier: "Standard",
    tags,
    queues: [{ name: "orders" }],
  });
  const sender = useClient(host.connectionString("frugal")).createSender("orders");
  await sender.sendMessages(bodies(2));
  await expect(sender.sendMessages({ body: 3 })).rejects.toMatchObject({ code: "ServiceBusy" });

  const period = { fromMs: metrics.clock.now(), toMs: metrics.clock.now() + 1 };
  const splitBy = ["EntityName", "MessagingErrorSubCode"];
  expect((await metrics.query({ metric: "ThrottledRequests", ...period, splitBy })).series).toMatchObject([
    { dimensions: { EntityName: "orders", MessagingErrorSubCode: "Namespace" }, points: [{ total: 1 }] },
  ]);
  expect((await metrics.query({ metric: "IncomingMessages", ...period })).series[0].points[0].total).toBe(2);
});

test("a sped-up clock moves metrics, and leaves the brokers' time alone", async () => {
  const { bus, clock } = await useBusway({ autoscaleSpeed: 60 });
  const startMs = clock.now();
  await clock.advance(30_000);

  const { body } = await hostApi(bus)("GET", "/namespaces/busway/metrics/MessagingUnits");
  expect(body.series[0].points.filter(({ count }) => count > 0)).toHaveLength(31);
  expect(clock.now() - startMs).toBe(30_000);
  await expect(useBusway({ autoscaleSpeed: 0 })).rejects.toThrow("from 1 to 3600, not '0'");
});
