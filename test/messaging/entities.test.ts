import { randomBytes } from "node:crypto";
import { once } from "node:events";
import Long from "long";
import { describe, expect, test } from "vitest";
import { useClient } from "../support/busway.ts";
import { useAmqp } from "./amqp-client.ts";
import {
  bodies,
  HOUR,
  MEGABYTE_MESSAGE,
  MINUTE,
  multiplier,
  range,
  refused,
  take,
  takeOne,
  useMessaging,
  useQueue,
} from "./support.ts";

describe("an entity that is missing, deleted or disabled", () => {
  test("a missing one is reported by every kind of call", async () => {
    const { send, receiver, peek, nextSession } = await useQueue();
    const calls = [
      () => send("x", "a"),
      () => takeOne(receiver("q/x")),
      () => peek("x"),
      () => nextSession("x"),
    ];
    for (const call of calls) await refused(call(), "MessagingEntityNotFound", "could not be found");
  });

  test("names ignore case", async () => {
    const { send, peek } = await useMessaging({
      topics: [{ name: "Topic", subscriptions: [{ name: "Sub" }] }],
    });
    await send("TOPIC", "a");
    expect(bodies(await peek("topic/sub"))).toEqual(["a"]);
  });

  test("deletion closes its links, and a new one of the same name inherits nothing", async () => {
    const { send, receiver, admin, peek } = await useQueue({ requiresDuplicateDetection: true });
    await send("q", { body: "old", messageId: "m" });
    const old = await takeOne(receiver("q"));
    const waiting = refused(takeOne(receiver("q")), "MessagingEntityNotFound");
    await admin.deleteQueue("q");
    await waiting;
    await refused(send("q", "a"), "MessagingEntityNotFound");
    await admin.createQueue("q", { requiresDuplicateDetection: true });
    await send("q", { body: "new", messageId: "m" });
    await refused(receiver("q").renewMessageLock(old), "MessageLockLost");
    expect(await peek("q")).toMatchObject([{ body: "new", sequenceNumber: { low: 1 } }]);
  });

  test("deleting a topic closes its subscriptions' sessions; deleting a subscription spares the rest", async () => {
    const { send, session, admin } = await useMessaging({
      topics: [{ name: "t", subscriptions: [{ name: "gone" }, { name: "s", requiresSession: true }] }],
    });
    await send("t", { body: "a", sessionId: "A" });
    await admin.deleteSubscription("t", "gone");
    const held = await session("t/s", "A");
    expect((await takeOne(held)).body).toBe("a");
    const waiting = refused(takeOne(held), "MessagingEntityNotFound");
    await admin.deleteTopic("t");
    await waiting;
  });

  test.each([
    ["SendDisabled", false, true],
    ["ReceiveDisabled", true, false],
    ["Disabled", false, false],
  ])("%s applies to attached links, and keeps the messages", async (status, canSend, canReceive) => {
    const { send, sender, receiver, updateQueue, fromNow, counts } = await useQueue();
    const from = receiver("q");
    await send("q", "a", "b");
    await takeOne(from);
    await updateQueue("q", { status });
    const check = (isAllowed, call) => (isAllowed ? call : refused(call, "MessagingEntityDisabled"));
    await check(canSend, send("q", "c"));
    await check(canSend, sender("q").scheduleMessages({ body: "d" }, fromNow(HOUR)));
    await check(canReceive, takeOne(from));
    await check(canReceive, from.peekMessages(1));
    await updateQueue("q", { status: "Active" });
    await send("q", "e");
    expect((await takeOne(from)).body).toBe(canReceive ? "e" : "b");
    expect(await counts("q")).toMatchObject({ total: canSend ? 5 : 3 });
  });

  test("a disabled subscription still collects, and a disabled topic's stay readable", async () => {
    const { send, admin, receiver, counts } = await useMessaging({
      topics: [{ name: "t", subscriptions: [{ name: "on" }, { name: "off", status: "Disabled" }] }],
    });
    await send("t", "a");
    await admin.updateTopic({ ...(await admin.getTopic("t")), status: "Disabled" });
    await refused(send("t", "b"), "MessagingEntityDisabled");
    expect((await takeOne(receiver("t/on"))).body).toBe("a");
    expect(await counts("t/off")).toMatchObject({ active: 1 });
  });
});

describe("deletion when idle", () => {
  const IDLE = { autoDeleteOnIdle: "PT5M" };

  test.each([
    ["a send", ({ send }) => send("q", "a")],
    ["a peek", ({ peek }) => peek("q")],
    ["an update", ({ updateQueue }) => updateQueue("q", { userMetadata: "x" })],
    ["a receive that finds nothing", ({ from }) => from.receiveMessages(1, { maxWaitTimeInMs: 1 })],
  ])("%s starts the wait again", async (_, use) => {
    const busway = await useQueue(IDLE);
    const { clock, admin, receiver } = busway;
    const from = receiver("q");
    await from.receiveMessages(1, { maxWaitTimeInMs: 1 });
    await clock.advance(4 * MINUTE);
    await use({ ...busway, from });
    await clock.advance(5 * MINUTE - 1);
    expect(await admin.queueExists("q")).toBe(true);
    await clock.advance(1);
    expect(await admin.queueExists("q")).toBe(false);
  });

  test("a waiting receiver keeps it, and the wait starts when the receiver goes", async () => {
    const busway = await useQueue(IDLE);
    const { clock, admin } = busway;
    const { link } = await (await useAmqp(busway)).receiver("q", { credit_window: 1 });
    await busway.peek("q");
    await clock.advance(14 * MINUTE);
    link.close();
    await once(link, "receiver_close");
    await clock.advance(5 * MINUTE - 1);
    expect(await admin.queueExists("q")).toBe(true);
    await clock.advance(1);
    expect(await admin.queueExists("q")).toBe(false);
  });

  test("a scheduled message keeps it", async () => {
    const { sender, fromNow, clock, admin } = await useQueue(IDLE);
    await sender("q").scheduleMessages({ body: "a" }, fromNow(HOUR));
    await clock.advance(HOUR + 4 * MINUTE);
    expect(await admin.queueExists("q")).toBe(true);
    await clock.advance(MINUTE);
    expect(await admin.queueExists("q")).toBe(false);
  });

  test("neither publishing nor forwarding its dead letters keeps a subscription", async () => {
    const settings = { forwardDeadLetteredMessagesTo: "q", deadLetteringOnMessageExpiration: true };
    const { send, clock, admin, counts } = await useMessaging({
      queues: [{ name: "q" }],
      topics: [{ name: "t", ...IDLE, subscriptions: [{ name: "s", ...IDLE, ...settings }] }],
    });
    await clock.advance(3 * MINUTE);
    await send("t", { body: "a", timeToLive: MINUTE });
    await clock.advance(2 * MINUTE);
    expect(await counts("q")).toMatchObject({ active: 1 });
    expect([await admin.topicExists("t"), await admin.subscriptionExists("t", "s")]).toEqual([true, false]);
  });

  test("making or using a subscription keeps its topic", async () => {
    const { clock, admin, peek } = await useMessaging({ topics: [{ name: "t", ...IDLE }] });
    await clock.advance(4 * MINUTE);
    await admin.createSubscription("t", "s");
    await clock.advance(4 * MINUTE);
    await peek("t/s");
    await clock.advance(4 * MINUTE);
    expect(await admin.topicExists("t")).toBe(true);
    await clock.advance(MINUTE);
    expect(await admin.topicExists("t")).toBe(false);
  });
});

describe("a partitioned queue", () => {
  const partitionOf = ({ sequenceNumber }) => sequenceNumber.high >>> 16;

  test("a key names one partition, and messages without one go round all sixteen", async () => {
    const { send, receiver } = await useQueue({ enablePartitioning: true });
    for (const body of range(16)) await send("q", body);
    await send("q", { body: 16, partitionKey: "k" });
    await send("q", { body: 17, sessionId: "k" });
    const from = receiver("q");
    const peeked = [...(await from.peekMessages(10)), ...(await from.peekMessages(10))];
    expect(bodies(peeked)).toEqual(range(18));
    expect(peeked.map(({ sequenceNumber }) => sequenceNumber.low)).toEqual(range(19).slice(1));
    expect(new Set(peeked.slice(0, 16).map(partitionOf)).size).toBe(16);
    expect(partitionOf(peeked[16])).toBe(partitionOf(peeked[17]));
  });

  test("its numbers serve for cancelling and for deferral", async () => {
    const { send, sender, receiver, fromNow, counts } = await useQueue({ enablePartitioning: true });
    const message = { body: "a", partitionKey: "k" };
    const [number] = await sender("q").scheduleMessages(message, fromNow(HOUR));
    expect(partitionOf({ sequenceNumber: number })).toBeGreaterThan(0);
    await refused(
      sender("q").cancelScheduledMessages(Long.MAX_VALUE),
      "GeneralError",
      "No message was scheduled",
    );
    await sender("q").cancelScheduledMessages(number);
    await send("q", message);
    const from = receiver("q");
    const received = await takeOne(from);
    await from.deferMessage(received);
    await from.completeMessage((await from.receiveDeferredMessages(received.sequenceNumber))[0]);
    expect(await counts("q")).toMatchObject({ total: 0 });
  });

  test("a message, and a batch, may have only one key", async () => {
    const busway = await useQueue({ enablePartitioning: true });
    const mixed = ["x", "y"].map((partitionKey) => ({ body: "a", partitionKey }));
    await refused(busway.send("q", ...mixed), "GeneralError", "distinct SessionId, PartitionKey");
    const { send } = await (await useAmqp(busway)).sender("q");
    const twoKeys = { body: "a", group_id: "x", message_annotations: { "x-opt-partition-key": "y" } };
    await refused(send(twoKeys), "amqp:not-allowed", "must equal its SessionId");
  });
});

describe("sizes", () => {
  test("a 20 MB body comes back identical, in its place among small ones", async () => {
    const { send, receiver } = await useQueue({ maxMessageSizeInKilobytes: 102_400 });
    const body = randomBytes(20_000_000);
    await Promise.all([send("q", "before"), send("q", { body }), send("q", "after")]);
    const from = receiver("q");
    const [first, large, last] = await take(from, 3);
    expect([first.body, body.equals(large.body), last.body]).toEqual(["before", true, "after"]);
  });

  test("a large body survives scheduling, fan-out, peeking and deferral", async () => {
    const { sender, receiver, clock, fromNow, peek } = await useMessaging({
      topics: [{ name: "t", maxMessageSizeInKilobytes: 4096, subscriptions: [{ name: "a" }, { name: "b" }] }],
    });
    const body = randomBytes(3_000_000);
    await sender("t").scheduleMessages({ body }, fromNow(MINUTE));
    await clock.advance(MINUTE);
    const from = receiver("t/a");
    const message = await takeOne(from);
    await from.deferMessage(message, { n: 1 });
    const [deferred] = await from.receiveDeferredMessages(message.sequenceNumber);
    await from.completeMessage(deferred);
    const [peeked] = await peek("t/b");
    expect([body.equals(deferred.body), body.equals(peeked.body)]).toEqual([true, true]);
  });

  test("300 KB is too large on Standard, however it is sent, and the sender carries on", async () => {
    const { bus, fromNow } = await useMessaging();
    const namespace = await bus.createNamespace({
      name: "standard",
      tier: "Standard",
      queues: [{ name: "q" }],
    });
    const sender = useClient(namespace.connectionString).createSender("q");
    const message = { body: Buffer.alloc(300_000) };
    await refused(sender.sendMessages(message), "MessageSizeExceeded", "262144");
    await refused(sender.scheduleMessages(message, fromNow(HOUR)), "MessageSizeExceeded", "262144");
    await sender.sendMessages({ body: Buffer.alloc(250_000) });
  });

  test("ids, properties and modified properties have their limits", async () => {
    const busway = await useQueue();
    const { send } = await (await useAmqp(busway)).sender("q");
    for (const field of ["message_id", "group_id"]) {
      expect(await send({ body: "a", [field]: "é".repeat(128) })).toBe("accepted");
      await refused(send({ body: "a", [field]: "x".repeat(129) }), "com.microsoft:argument-out-of-range");
    }
    await refused(send(Buffer.from([0x00, 0x53, 0x75, 0xa0, 0x09])), "amqp:decode-error");
    const tooMany = Object.fromEntries(range(3).map((at) => [at, "x".repeat(30_000)]));
    await refused(busway.send("q", { body: "a", applicationProperties: tooMany }), "MessageSizeExceeded");
    const from = busway.receiver("q");
    await refused(from.abandonMessage(await takeOne(from), tooMany), "MessageSizeExceeded");
  });

  test("a topic is full when its fullest subscription is", async () => {
    const { send, admin, act } = await useMessaging({ topics: [multiplier()] });
    await send("fill", MEGABYTE_MESSAGE);
    await refused(send("fill", "a"), "QuotaExceeded", "for Topic: 'fill'");
    await act("purge", "fill/Subscriptions/s");
    expect(await admin.getTopicRuntimeProperties("fill")).toMatchObject({ sizeInBytes: 0 });
    await send("fill", "a");
  });
});
