import Long from "long";
import { describe, expect, test } from "vitest";
import { useAmqp } from "./amqp-client.ts";
import {
  bodies,
  DAY,
  HOUR,
  MINUTE,
  numbers,
  range,
  refused,
  SECOND,
  take,
  takeOne,
  useMessaging,
  useQueue,
} from "./support.ts";

const KEEPS_EXPIRED = { deadLetteringOnMessageExpiration: true };

describe("time to live", () => {
  test("the queue's cuts the message's, and the message is dead-lettered with no receiver", async () => {
    const { send, clock, peek, deadLetters, fromNow } = await useQueue({
      defaultMessageTimeToLive: "PT2S",
      ...KEEPS_EXPIRED,
    });
    await send("q", { body: "a", timeToLive: HOUR });
    expect(await peek("q")).toMatchObject([{ timeToLive: 2000, expiresAtUtc: fromNow(2000) }]);
    await clock.advance(1999);
    expect(await deadLetters("q")).toEqual([]);
    await clock.advance(1);
    expect(await peek("q")).toEqual([]);
    expect(await deadLetters("q")).toMatchObject([
      {
        deadLetterReason: "TTLExpiredException",
        deadLetterErrorDescription: "The message expired and was dead lettered.",
      },
    ]);
  });

  test("by default an expired message is dropped, wherever it is in the queue", async () => {
    const { send, clock, counts, receiver } = await useQueue();
    await send("q", "a", { body: "b", timeToLive: SECOND }, "c");
    const from = receiver("q");
    await takeOne(from);
    await clock.advance(SECOND);
    expect(await counts("q")).toMatchObject({ active: 2, dead: 0 });
    expect((await takeOne(from)).body).toBe("c");
  });

  test("one too long for the AMQP header is kept whole", async () => {
    const { send, clock, peek } = await useQueue();
    // The SDK sends it whole only in this form: it cuts a plain message's to what the header holds.
    await send("q", { bodyType: "data", body: "a", header: { timeToLive: 100 * DAY } });
    await clock.advance(100 * DAY - 1);
    expect(await peek("q")).toMatchObject([{ timeToLive: 100 * DAY }]);
    await clock.advance(1);
    expect(await peek("q")).toEqual([]);
  });

  test("an unlimited one reads as the year 9999, and the header shows a long one as 49.7 days", async () => {
    const { send, peek, fromNow } = await useQueue();
    await send("q", "unlimited", { bodyType: "data", body: "long", header: { timeToLive: 100 * DAY } });
    const [unlimited, long] = await peek("q");
    expect(unlimited.expiresAtUtc.getUTCFullYear()).toBe(9999);
    expect(long.expiresAtUtc).toEqual(fromNow(2 ** 32 - 1));
  });

  test("zero is refused", async () => {
    const { send } = await (await useAmqp(await useQueue())).sender("q");
    await refused(send({ body: "a", ttl: 0 }), "com.microsoft:argument-out-of-range", "TimeToLive");
  });

  test("each subscription takes the smallest of the message's, the topic's and its own", async () => {
    const subscriptions = [{ name: "short", defaultMessageTimeToLive: "PT10S" }, { name: "long" }];
    const { send, peek } = await useMessaging({
      topics: [{ name: "t", defaultMessageTimeToLive: "PT20S", subscriptions }],
    });
    await send("t", { body: "a", timeToLive: 5000 }, "b");
    expect(await peek("t/short")).toMatchObject([{ timeToLive: 5000 }, { timeToLive: 10_000 }]);
    expect(await peek("t/long")).toMatchObject([{ timeToLive: 5000 }, { timeToLive: 20_000 }]);
  });

  test("a lock's holder can still complete; abandon or the lock's end expires the message", async () => {
    const { send, receiver, clock, deadLetters, peek } = await useQueue({
      defaultMessageTimeToLive: "PT2S",
      ...KEEPS_EXPIRED,
    });
    await send("q", "completed", "abandoned", "left");
    const from = receiver("q");
    const [completed, abandoned] = await take(from, 3);
    await clock.advance(30 * SECOND);
    await from.completeMessage(completed);
    await from.abandonMessage(abandoned);
    expect(bodies(await deadLetters("q"))).toEqual(["abandoned"]);
    await clock.advance(30 * SECOND);
    expect(bodies(await deadLetters("q"))).toEqual(["abandoned", "left"]);
    expect(await peek("q")).toEqual([]);
  });

  test("a message given back early expires at its own time, not at the lock's end", async () => {
    const { send, receiver, clock, peek } = await useQueue({ defaultMessageTimeToLive: "PT10S" });
    await send("q", "a", "b");
    const from = receiver("q");
    const [first, second] = await take(from, 2);
    await from.completeMessage(first);
    await from.abandonMessage(second);
    await clock.advance(10 * SECOND);
    expect(await peek("q")).toEqual([]);
  });
});

describe("scheduling", () => {
  test("at its time a message joins the back, with a new number and its whole time to live", async () => {
    const { send, sender, receiver, clock, fromNow, counts } = await useQueue();
    const time = fromNow(HOUR);
    const [number] = await sender("q").scheduleMessages({ body: "later", timeToLive: MINUTE }, time);
    await send("q", "now");
    await clock.advance(HOUR - 1);
    expect(await counts("q")).toMatchObject({ active: 1, scheduled: 1 });
    await clock.advance(1);
    const received = await take(receiver("q"), 2);
    expect([number.toNumber(), ...numbers(received)]).toEqual([1, 2, 3]);
    expect(received[1]).toMatchObject({
      body: "later",
      state: "scheduled",
      enqueuedTimeUtc: time,
      scheduledEnqueueTimeUtc: time,
      expiresAtUtc: fromNow(MINUTE),
    });
  });

  test("messages arrive in order of their times, and a past time means now", async () => {
    const { send, sender, receiver, clock, fromNow } = await useQueue();
    const from = receiver("q");
    await send(
      "q",
      ...[3, 1, -1, 2].map((body) => ({ body, scheduledEnqueueTimeUtc: fromNow(body * SECOND) })),
    );
    await sender("q").scheduleMessages({ body: 0 }, fromNow(-HOUR));
    expect(bodies(await take(from, 2))).toEqual([-1, 0]);
    await clock.advance(3 * SECOND);
    expect(bodies(await take(from, 3))).toEqual([1, 2, 3]);
  });

  test("cancelling twice succeeds, and an unknown number fails the whole request", async () => {
    const { sender, clock, fromNow, peek } = await useQueue();
    const to = sender("q");
    const [first, second] = await to.scheduleMessages([{ body: "a" }, { body: "b" }], fromNow(MINUTE));
    await to.cancelScheduledMessages([first, first]);
    await to.cancelScheduledMessages(first);
    await refused(to.cancelScheduledMessages([second, Long.fromInt(99)]), "GeneralError", "99");
    await clock.advance(MINUTE);
    await to.cancelScheduledMessages(second);
    expect(bodies(await peek("q"))).toEqual(["b"]);
  });

  test("a topic holds them, and routes by the subscriptions that exist at their time", async () => {
    const { sender, admin, clock, fromNow, peek } = await useMessaging({
      topics: [{ name: "t", subscriptions: [{ name: "early" }] }],
    });
    const [cancelled] = await sender("t").scheduleMessages([{ body: "a" }, { body: "b" }], fromNow(MINUTE));
    await sender("t").cancelScheduledMessages(cancelled);
    expect(await admin.getTopicRuntimeProperties("t")).toMatchObject({ scheduledMessageCount: 1 });
    expect(await peek("t/early")).toEqual([]);
    await admin.createSubscription("t", "late");
    await clock.advance(MINUTE);
    expect([bodies(await peek("t/early")), bodies(await peek("t/late"))]).toEqual([["b"], ["b"]]);
  });

  test("thousands due at once all arrive, in order", async () => {
    const { send, receiver, clock, fromNow, counts } = await useQueue();
    await send("q", ...range(4200).map((body) => ({ body, scheduledEnqueueTimeUtc: fromNow(SECOND) })));
    await clock.advance(SECOND);
    expect(await counts("q")).toMatchObject({ active: 4200, scheduled: 0 });
    const last = await receiver("q").peekMessages(250, { fromSequenceNumber: Long.fromInt(4200 + 4001) });
    expect(bodies(last)).toEqual(range(4200).slice(4000));
  });
});

describe("deferral", () => {
  async function useDeferred(settings = {}) {
    const busway = await useQueue(settings);
    const from = busway.receiver("q");
    await busway.send("q", "a", "b");
    const message = await takeOne(from);
    await from.deferMessage(message, { why: "not yet" });
    const fetch = async (by = from) => (await by.receiveDeferredMessages(message.sequenceNumber))[0];
    return { ...busway, from, fetch };
  }

  test("a deferred message is reached by its number alone, and counts a delivery", async () => {
    const { from, fetch, peek } = await useDeferred();
    expect((await takeOne(from)).body).toBe("b");
    const message = await fetch();
    expect(message).toMatchObject({
      body: "a",
      state: "deferred",
      deliveryCount: 1,
      applicationProperties: { why: "not yet" },
    });
    await from.renewMessageLock(message);
    await from.completeMessage(message);
    expect(bodies(await peek("q"))).toEqual(["b"]);
    await refused(from.completeMessage({ ...message, delivery: {} }), "MessageLockLost");
  });

  test("it is deferred still after an abandon, another deferral or the end of its lock", async () => {
    const { from, fetch, clock, deadLetters } = await useDeferred();
    await from.abandonMessage(await fetch(), { step: 1 });
    await from.deferMessage(await fetch(), { step: 2 });
    await fetch();
    await clock.advance(MINUTE);
    expect((await takeOne(from)).body).toBe("b");
    await from.deadLetterMessage(await fetch(), { deadLetterReason: "r", deadLetterErrorDescription: "d" });
    expect(await deadLetters("q")).toMatchObject([
      { deliveryCount: 4, state: "active", deadLetterReason: "r", applicationProperties: { step: 2 } },
    ]);
  });

  test("a locked, active or missing number fails the whole request", async () => {
    const { from, fetch } = await useDeferred();
    for (const other of [2, 99]) {
      await refused(from.receiveDeferredMessages([Long.ONE, Long.fromInt(other)]), "MessageNotFound");
    }
    await fetch();
    await refused(fetch(), "MessageNotFound", "Failed to lock one or more specified messages.");
  });

  test("receive-and-delete removes it", async () => {
    const { receiver, fetch, peek } = await useDeferred();
    expect((await fetch(receiver("q", { receiveMode: "receiveAndDelete" }))).body).toBe("a");
    expect(bodies(await peek("q"))).toEqual(["b"]);
  });

  test("it expires only when it is asked for", async () => {
    const { fetch, clock, deadLetters } = await useDeferred({
      defaultMessageTimeToLive: "PT5S",
      ...KEEPS_EXPIRED,
    });
    await clock.advance(HOUR);
    expect(bodies(await deadLetters("q"))).toEqual(["b"]);
    await refused(fetch(), "MessageNotFound");
    expect(bodies(await deadLetters("q"))).toEqual(["a", "b"]);
  });
});

describe("duplicate detection", () => {
  const DETECTS = { requiresDuplicateDetection: true, duplicateDetectionHistoryTimeWindow: "PT1M" };
  const withId = (messageId, body, more = {}) => ({ messageId, body, ...more });

  test("a repeat is dropped though the original is gone, and does not extend the window", async () => {
    const { send, receiver, clock, peek } = await useQueue(DETECTS);
    await send("q", withId("m", 1));
    await takeOne(receiver("q", { receiveMode: "receiveAndDelete" }));
    await clock.advance(MINUTE - 1);
    await send("q", withId("m", 2));
    await clock.advance(1);
    await send("q", withId("m", 3));
    await send("q", withId("m", 4));
    const kept = await peek("q");
    expect([bodies(kept), numbers(kept)]).toEqual([[3], [2]]);
  });

  test("repeats are found within a batch and among racing senders, and ids respect case", async () => {
    const { send, newClient, peek } = await useQueue(DETECTS);
    await send("q", withId("a", 1), withId("a", 2), withId("A", 3), { body: 4 }, { body: 5 });
    const senders = range(3).map(() => newClient().createSender("q"));
    await Promise.all(senders.flatMap((to) => range(5).map(() => to.sendMessages(withId("b", 6)))));
    expect(bodies(await peek("q"))).toEqual([1, 3, 4, 5, 6]);
  });

  test("scheduled messages take part, and are not their own repeats", async () => {
    const { send, sender, fromNow, clock, receiver, counts } = await useQueue(DETECTS);
    await sender("q").scheduleMessages(withId("m", 1), fromNow(SECOND));
    await sender("q").scheduleMessages(withId("m", 2), fromNow(SECOND));
    await send("q", withId("m", 3));
    await clock.advance(SECOND);
    expect(await counts("q")).toMatchObject({ total: 1 });
    expect((await takeOne(receiver("q"))).body).toBe(1);
  });

  test("a topic detects them once for all subscriptions", async () => {
    const { send, peek } = await useMessaging({
      topics: [{ name: "t", ...DETECTS, subscriptions: [{ name: "a" }, { name: "b" }] }],
    });
    await send("t", withId("m", 1), withId("m", 2));
    expect([bodies(await peek("t/a")), bodies(await peek("t/b"))]).toEqual([[1], [1]]);
  });

  test.each([
    [true, [0, 1]],
    [false, [0]],
  ])("the partition key is part of the id only if partitioned (%s)", async (enablePartitioning, expected) => {
    const { send, peek } = await useQueue({ ...DETECTS, enablePartitioning });
    for (const [body, partitionKey] of ["x", "y", "x"].entries())
      await send("q", withId("m", body, { partitionKey }));
    expect(bodies(await peek("q"))).toEqual(expected);
  });
});
