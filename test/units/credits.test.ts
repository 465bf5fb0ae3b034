import Long from "long";
import { expect, test } from "vitest";
import { eventually, refused, take } from "../messaging/support.ts";
import { useClient } from "../support/busway.ts";
import { batch, useUnits } from "./support.ts";

const STANDARD = { tier: "Standard" };
const TEN_CREDITS = { ...STANDARD, tags: { "busway.creditQuota": "10" } };
const THROTTLED = "the namespace orders is being throttled. Error code : 50009. Please wait 2 seconds";

test("a second has 1,000 credits; a send beyond them has no effect, and none carry over", async () => {
  const { machine, sender, count } = await useUnits(STANDARD);
  await machine.run(3000);
  await sender.sendMessages(batch(600));
  await refused(sender.sendMessages(batch(401)), "ServiceBusy", THROTTLED);
  await sender.sendMessages(batch(400));
  await machine.run(999);
  await refused(sender.sendMessages({ body: "late" }), "ServiceBusy", "busway ");
  expect(count()).toBe(1000);
  await machine.run(1);
  await sender.sendMessages({ body: "next" });
  expect(count()).toBe(1001);
});

test("an SDK's own retry succeeds, and stores the message once", async () => {
  const { machine, namespace, connectionString, count } = await useUnits(TEN_CREDITS);
  const client = useClient(connectionString, { retryOptions: { maxRetries: 500, retryDelayInMs: 5 } });
  const sender = client.createSender("q");
  await sender.sendMessages(batch(10));
  const retried = sender.sendMessages({ body: "again" });
  await eventually(() => namespace.quotas.refusals[0]?.quota).toBe("credits");
  await machine.run(1000);
  await retried;
  expect(count()).toBe(11);
});

test("a batch that costs more than a whole second gets through while any credit is left", async () => {
  const { sender, count } = await useUnits(TEN_CREDITS);
  await sender.sendMessages(batch(9));
  await sender.sendMessages(batch(25));
  await refused(sender.sendMessages(batch(25)), "ServiceBusy", THROTTLED);
  expect(count()).toBe(34);
});

test("each kind of operation costs what it does in Azure", async () => {
  const rules = [
    { name: "a", filter: "n = 1" },
    { name: "b", filter: "n = 2" },
  ];
  const topics = [{ name: "t", subscriptions: [{ name: "ruled", rules }, { name: "all" }] }];
  const { machine, namespace, client, sender, admin, rest } = await useUnits({ ...STANDARD, topics });
  const receiver = client.createReceiver("q", { maxAutoLockRenewalDurationInMs: 0 });
  let received = [];
  const operations = [
    [5, () => sender.sendMessages(batch(5))],
    [2 * (1 + 3), () => client.createSender("t").sendMessages(batch(2))],
    [2, () => sender.scheduleMessages(batch(2), new Date(Date.now() + 3_600_000))],
    [7, () => receiver.peekMessages(100, { fromSequenceNumber: Long.ZERO })],
    [2, async () => (received = await take(receiver, 2))],
    [0, () => receiver.renewMessageLock(received[0])],
    [0, () => receiver.completeMessage(received[0])],
    [0, () => receiver.deferMessage(received[1])],
    [1, () => receiver.receiveDeferredMessages(received[1].sequenceNumber)],
    [10, () => client.createRuleManager("t", "all").createRule("more", { sqlExpression: "n = 3" })],
    [10, () => admin.createQueue("other")],
    [10, () => admin.getQueue("other")],
    [1, () => rest("POST", "/q/messages", "text")],
    [1 + 4, () => rest("POST", "/t/messages", "text")],
    [1, () => rest("DELETE", "/q/messages/head")],
  ] as const;
  for (const [cost, operation] of operations) {
    await machine.run(1000);
    await operation();
    expect(namespace.budget.credits.spent, String(operation)).toBe(cost);
  }
});

test("with no credit left, every protocol refuses, and nothing changes", async () => {
  const { namespace, client, sender, admin, rest, count } = await useUnits(TEN_CREDITS);
  await sender.sendMessages(batch(10));
  await refused(sender.scheduleMessages({ body: 1 }, new Date()), "ServiceBusy", THROTTLED);
  await refused(client.createReceiver("q").peekMessages(1), "ServiceBusy", THROTTLED);
  await expect(admin.createQueue("other")).rejects.toMatchObject({ statusCode: 503 });
  const busy = { status: 503, body: expect.stringContaining(THROTTLED) };
  expect(await rest("POST", "/q/messages", "text")).toMatchObject(busy);
  expect(await rest("DELETE", "/q/messages/head")).toMatchObject(busy);
  expect([count(), namespace.broker.admin.find("other")]).toEqual([10, undefined]);
});

test("a receiver drains at the rate of the credits, and sees no error", async () => {
  const { machine, client, sender, count } = await useUnits(TEN_CREDITS);
  await sender.sendMessages(batch(25));
  const receiver = client.createReceiver("q", { receiveMode: "receiveAndDelete" });
  const all = take(receiver, 25);
  for (const left of [15, 5, 0]) {
    await machine.run(1000);
    await eventually(count).toBe(left);
  }
  expect((await all).map(({ body }) => body)).toEqual(batch(25).map(({ body }) => body));
});

test("a receiver that gives up waiting for credits keeps its link and its locks", async () => {
  const { machine, client, sender, count } = await useUnits(TEN_CREDITS);
  await sender.sendMessages(batch(11));
  await machine.run(1000);
  const receiver = client.createReceiver("q");
  const messages = await take(receiver, 10);
  expect(await receiver.receiveMessages(1, { maxWaitTimeInMs: 20 })).toEqual([]);
  await Promise.all(messages.map((message) => receiver.completeMessage(message)));
  expect(count()).toBe(1);
});

test("Premium has no credits, and a change of tier counts at once", async () => {
  const { sender, change, count } = await useUnits(STANDARD);
  await sender.sendMessages(batch(1000));
  await change({ tier: "Premium" });
  await sender.sendMessages(batch(1000));
  expect(count()).toBe(2000);
});

test("without throttling, credits are counted and nothing is refused", async () => {
  const { namespace, sender } = await useUnits(TEN_CREDITS, { throttle: undefined });
  await sender.sendMessages(batch(10));
  await sender.sendMessages(batch(10));
  expect(namespace.budget.credits.spent).toBe(20);
});
