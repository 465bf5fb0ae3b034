import { setImmediate } from "node:timers/promises";
import Long from "long";
import { describe, expect, test } from "vitest";
import { useAmqp } from "./amqp-client.ts";
import { bodies, eventually, MINUTE, numbers, range, refused, take, takeOne, useQueue } from "./support.ts";

describe("sending and receiving", () => {
  test("a message comes back with all that it was sent with, and the broker's stamps", async () => {
    const { send, receiver, clock, fromNow } = await useQueue();
    const message = {
      body: { order: 7, note: "größer 🚌" },
      messageId: "m",
      correlationId: "c",
      subject: "s",
      contentType: "application/json",
      to: "to",
      replyTo: "reply",
      replyToSessionId: "rs",
      sessionId: "key",
      partitionKey: "key",
      applicationProperties: { text: "a", whole: -3, part: 1.5, flag: true, none: null },
    };
    await send("q", message);
    const received = await takeOne(receiver("q"));
    expect(received).toMatchObject({
      ...message,
      deliveryCount: 0,
      state: "active",
      enqueuedTimeUtc: new Date(clock.now()),
      lockedUntilUtc: fromNow(MINUTE),
    });
    expect(numbers([received])).toEqual([1]);
  });

  test("messages without an id each get their own", async () => {
    const { send, peek } = await useQueue();
    await send("q", "a", "b");
    const [first, second] = await peek("q");
    expect(first.messageId).toMatch(/^[0-9a-f-]{32,36}$/);
    expect(second.messageId).not.toBe(first.messageId);
  });

  test.each([
    ["data", Buffer.from([0, 255, 1])],
    ["sequence", [[1, "two"], [3]]],
    ["value", { nested: [1, 2] }],
  ])("a body of type %s keeps its type", async (bodyType, body) => {
    const { send, receiver } = await useQueue();
    await send("q", { bodyType, body, messageAnnotations: { "x-mine": 1 } });
    expect(await takeOne(receiver("q"))).toMatchObject({
      body,
      _rawAmqpMessage: { bodyType, messageAnnotations: { "x-mine": 1 } },
    });
  });

  test("single sends and batches keep their order, numbered without gaps", async () => {
    const { send, receiver } = await useQueue();
    await send("q", 0);
    await send("q", ...range(600).slice(1, 599));
    await send("q", 599);
    const received = await take(receiver("q"), 600);
    expect(bodies(received)).toEqual(range(600));
    expect(numbers(received)).toEqual(range(601).slice(1));
  });

  test("a batch that the SDK has filled to the brim is accepted", async () => {
    const { sender, counts } = await useQueue();
    const batch = await sender("q").createMessageBatch();
    for (const size of [100_000, 1000, 1]) while (batch.tryAddMessage({ body: Buffer.alloc(size) }));
    await sender("q").sendMessages(batch);
    expect(batch.sizeInBytes).toBeGreaterThan(1024 * 1024 - 200);
    expect(await counts("q")).toMatchObject({ active: batch.count });
  });

  test("one bad message refuses its whole batch", async () => {
    const { send, peek } = await useQueue();
    const bad = { body: "b", applicationProperties: { big: "x".repeat(33_000) } };
    await refused(send("q", "a", bad), "MessageSizeExceeded", "an application property");
    expect(await peek("q")).toEqual([]);
  });

  test("a waiting receiver gets what is sent later", async () => {
    const { send, receiver } = await useQueue();
    const waiting = takeOne(receiver("q"));
    await send("q", "late");
    expect((await waiting).body).toBe("late");
  });

  test("receive-and-delete removes just what it was asked for", async () => {
    const { send, receiver, peek } = await useQueue();
    await send("q", "a", "b", "c");
    const received = await take(receiver("q", { receiveMode: "receiveAndDelete" }), 2);
    expect(bodies(received)).toEqual(["a", "b"]);
    expect(received[0].lockToken).toBeUndefined();
    expect(bodies(await peek("q"))).toEqual(["c"]);
  });

  test.each(["peekLock", "receiveAndDelete"])(
    "%s drains its credit and takes no more",
    async (receiveMode) => {
      const { send, receiver } = await useQueue();
      const first = receiver("q", { receiveMode });
      await send("q", "a");
      await takeOne(first);
      await send("q", "b", "c");
      expect(bodies(await first.receiveMessages(10, { maxWaitTimeInMs: 300 }))).toEqual(["b", "c"]);
      await send("q", "d");
      expect((await takeOne(receiver("q"))).body).toBe("d");
    },
  );

  test("a received message can be sent again, and is stamped afresh", async () => {
    const { send, receiver, clock } = await useQueue();
    const from = receiver("q");
    await send("q", "a");
    await from.abandonMessage(await takeOne(from));
    const first = await takeOne(from);
    await from.completeMessage(first);
    await clock.advance(1000);
    await send("q", first);
    const second = await takeOne(from);
    expect(second).toMatchObject({ body: "a", deliveryCount: 0, enqueuedTimeUtc: new Date(clock.now()) });
    expect(numbers([second])).toEqual([2]);
    expect(second.lockToken).not.toBe(first.lockToken);
  });

  test("competing receivers are served in turn", async () => {
    const busway = await useQueue();
    const amqp = await useAmqp(busway);
    const shares = [[], [], []];
    for (const share of shares) {
      const { link } = await amqp.receiver("q");
      link.on("message", ({ message }) => share.push(message.message_annotations["x-opt-sequence-number"]));
      link.add_credit(100);
    }
    const { send } = await amqp.sender("q");
    for (const body of range(6)) await send({ body });
    await busway.send("q", ...range(6));
    await eventually(() => shares).toEqual([
      [1, 4, 7, 10],
      [2, 5, 8, 11],
      [3, 6, 9, 12],
    ]);
  });

  test("processors complete what succeeds and abandon what throws, and share no message", async () => {
    const { send, receiver, newClient, counts, deadLetters } = await useQueue({ maxDeliveryCount: 3 });
    const seen = [];
    const errors = [];
    const handlers = {
      async processMessage({ body }) {
        seen.push(body);
        if (body !== 13) return;
        // rhea gives the first outcome of a turn to the next delivery too, so this one gets a turn to itself.
        await setImmediate();
        throw new Error("unlucky");
      },
      processError: async ({ error }) => void errors.push(error.message),
    };
    for (const _ of range(2)) receiver("q", {}, newClient()).subscribe(handlers, { maxConcurrentCalls: 8 });
    await send("q", ...range(100));
    await eventually(() => counts("q")).toMatchObject({ active: 0, dead: 1 });
    expect(seen.toSorted((a, b) => a - b)).toEqual([...range(100), 13, 13].toSorted((a, b) => a - b));
    expect(errors).toEqual(["unlucky", "unlucky", "unlucky"]);
    expect(bodies(await deadLetters("q"))).toEqual([13]);
  });
});

describe("settling", () => {
  test("complete removes, abandon returns to the head and counts, with modified properties", async () => {
    const { send, receiver, peek } = await useQueue();
    await send("q", { body: "a", applicationProperties: { kept: 1, changed: 1 } }, "b");
    const from = receiver("q");
    await from.abandonMessage(await takeOne(from), { changed: 2, added: "x" });
    const again = await takeOne(from);
    expect(again).toMatchObject({ body: "a", deliveryCount: 1 });
    expect(again.applicationProperties).toEqual({ kept: 1, changed: 2, added: "x" });
    await from.completeMessage(again);
    expect(bodies(await peek("q"))).toEqual(["b"]);
  });

  test("a release does not count as a delivery", async () => {
    const busway = await useQueue({ maxDeliveryCount: 1 });
    await busway.send("q", "a");
    const { next } = await (await useAmqp(busway)).receiver("q");
    expect(await (await next()).settle("released")).toBe("released");
    expect(await takeOne(busway.receiver("q"))).toMatchObject({ body: "a", deliveryCount: 0 });
  });

  test("an expired lock frees the message, counts, and settles nothing", async () => {
    const { send, receiver, clock } = await useQueue({ lockDuration: "PT30S" });
    await send("q", "a", "b");
    const from = receiver("q");
    const stale = await takeOne(from);
    await clock.advance(29_999);
    expect((await takeOne(receiver("q"))).body).toBe("b");
    await clock.advance(1);
    const fresh = await takeOne(from);
    expect(fresh).toMatchObject({ body: "a", deliveryCount: 1 });
    await refused(from.renewMessageLock(stale), "MessageLockLost");
    await refused(from.completeMessage(stale), "MessageLockLost", "The lock supplied is invalid.");
    await from.completeMessage(fresh);
  });

  test("a renewed lock ends one lock duration from now", async () => {
    const { send, receiver, clock, fromNow, peek } = await useQueue();
    await send("q", "a", "b");
    const from = receiver("q");
    const [renewed] = await take(from, 2);
    await clock.advance(50_000);
    expect(await from.renewMessageLock(renewed)).toEqual(fromNow(MINUTE));
    await clock.advance(MINUTE - 1);
    expect((await peek("q")).map(({ deliveryCount }) => deliveryCount)).toEqual([0, 1]);
    await from.completeMessage(renewed);
  });

  test("locks end on time after the lock duration is shortened", async () => {
    const { send, receiver, clock, updateQueue, peek } = await useQueue({ lockDuration: "PT5M" });
    await send("q", "long", "short");
    const from = receiver("q");
    await takeOne(from);
    await updateQueue("q", { lockDuration: "PT10S" });
    await takeOne(from);
    await clock.advance(10_000);
    expect((await peek("q")).map(({ deliveryCount }) => deliveryCount)).toEqual([0, 1]);
  });

  test("a lock outlives its connection, and its token settles from another", async () => {
    const { send, receiver, newClient, peek, clock } = await useQueue();
    await send("q", "a", "b", "c");
    const gone = newClient();
    const [first] = await take(receiver("q", {}, gone), 2);
    await gone.close();
    const from = receiver("q");
    await from.completeMessage(await takeOne(from));
    expect(bodies(await peek("q"))).toEqual(["a", "b"]);
    await from.completeMessage(first);
    await clock.advance(MINUTE);
    expect(await takeOne(from)).toMatchObject({ body: "b", deliveryCount: 1 });
  });
});

describe("dead letters", () => {
  test.each(["abandon", "lock expiry"])("the last allowed delivery ends by %s", async (how) => {
    const { send, receiver, clock, deadLetters, peek } = await useQueue({ maxDeliveryCount: 3 });
    await send("q", "poison");
    const from = receiver("q");
    for (const deliveryCount of range(3)) {
      const message = await takeOne(from);
      expect(message.deliveryCount).toBe(deliveryCount);
      await (how === "abandon" ? from.abandonMessage(message) : clock.advance(MINUTE));
    }
    expect(await peek("q")).toEqual([]);
    expect(await deadLetters("q")).toMatchObject([
      {
        deliveryCount: 3,
        deadLetterReason: "MaxDeliveryCountExceeded",
        deadLetterErrorDescription: "Message could not be consumed after 3 delivery attempts.",
      },
    ]);
  });

  test("they keep their numbers and the application's reason, or have none", async () => {
    const { send, receiver, deadLetters } = await useQueue();
    await send("q", "a", "b", "c");
    const from = receiver("q");
    const [, second, third] = await take(from, 3);
    await from.deadLetterMessage(third, { deadLetterReason: "r", deadLetterErrorDescription: "d", tries: 2 });
    await from.deadLetterMessage(second);
    const dead = await deadLetters("q");
    expect(numbers(dead)).toEqual([2, 3]);
    expect(dead[0].applicationProperties ?? {}).toEqual({});
    expect(dead[1].applicationProperties).toEqual({
      DeadLetterReason: "r",
      DeadLetterErrorDescription: "d",
      tries: 2,
    });
  });

  test("their queue takes no sends, counts no abandon, ignores time to live and is the last stop", async () => {
    const { send, receiver, clock, counts } = await useQueue({ maxDeliveryCount: 1 });
    await refused(send("q/$DeadLetterQueue", "x"), "GeneralError", "Only a queue or a topic takes sends");
    await send("q", { body: "a", timeToLive: 1000 });
    const from = receiver("q");
    await from.abandonMessage(await takeOne(from));
    await clock.advance(MINUTE);
    const dead = receiver("q", { subQueueType: "deadLetter" });
    await dead.abandonMessage(await takeOne(dead));
    const message = await takeOne(dead);
    expect(message.deliveryCount).toBe(1);
    await refused(dead.deadLetterMessage(message), "GeneralError", "cannot be dead-lettered again");
    await clock.advance(MINUTE);
    await dead.completeMessage(await takeOne(dead));
    expect(await counts("q")).toMatchObject({ total: 0 });
  });

  test("a resubmitted one is a new message without a reason", async () => {
    const { send, receiver, act, counts } = await useQueue({ maxDeliveryCount: 1 });
    await send("q", { body: "a", messageId: "m" });
    const from = receiver("q");
    await from.abandonMessage(await takeOne(from));
    expect(await act("resubmit", "q")).toEqual({ resubmitted: 1 });
    const message = await takeOne(from);
    expect(message).toMatchObject({ messageId: "m", deliveryCount: 0 });
    expect(message.deadLetterReason).toBeUndefined();
    expect(await counts("q")).toMatchObject({ active: 1, dead: 0 });
  });
});

describe("peeking and counting", () => {
  test("a peek shows locked, deferred, active and scheduled messages, and changes nothing", async () => {
    const { send, receiver, peek, fromNow } = await useQueue();
    await send("q", "locked", "deferred", "active", {
      body: "later",
      scheduledEnqueueTimeUtc: fromNow(MINUTE),
    });
    const from = receiver("q");
    await from.deferMessage((await take(from, 2))[1]);
    expect((await peek("q")).map(({ state }) => state)).toEqual([
      "active",
      "deferred",
      "active",
      "scheduled",
    ]);
    expect(await takeOne(from)).toMatchObject({ body: "active", deliveryCount: 0 });
  });

  test("it pages by 250 at most, from any number", async () => {
    const { send, receiver } = await useQueue();
    await send("q", ...range(300));
    const from = receiver("q");
    expect(bodies(await from.peekMessages(1000))).toEqual(range(250));
    expect(bodies(await from.peekMessages(1000))).toEqual(range(300).slice(250));
    expect(await from.peekMessages(1000)).toEqual([]);
    expect(numbers(await from.peekMessages(2, { fromSequenceNumber: Long.fromInt(256) }))).toEqual([
      256, 257,
    ]);
  });

  test.each([false, true])("it finds nothing past the end (partitioned: %s)", async (enablePartitioning) => {
    const { send, receiver } = await useQueue({ enablePartitioning });
    await send("q", "a");
    for (const fromSequenceNumber of [Long.fromInt(2), Long.fromNumber(2 ** 52), Long.MAX_VALUE]) {
      expect(await receiver("q").peekMessages(1, { fromSequenceNumber })).toEqual([]);
    }
  });

  test("the runtime properties count each kind of message", async () => {
    const { send, sender, receiver, counts, fromNow } = await useQueue();
    await send("q", "a", "b", "c");
    await sender("q").scheduleMessages({ body: "d" }, fromNow(MINUTE));
    const from = receiver("q");
    await from.deadLetterMessage(await takeOne(from));
    expect(await counts("q")).toEqual({ active: 2, scheduled: 1, dead: 1, transferDead: 0, total: 4 });
  });
});

describe("deleting in bulk", () => {
  test("a batch delete takes the oldest unlocked messages, up to a count and a time", async () => {
    const busway = await useQueue();
    const { send, receiver, clock, peek, fromNow } = busway;
    await send("q", "locked", "a", "b", "c");
    await takeOne(receiver("q"));
    await clock.advance(2000);
    await send("q", "new");
    const call = await (await useAmqp(busway)).management("q");
    const remove = (count) =>
      call("batch-delete-messages", { "message-count": count, "enqueued-time-utc": fromNow(-1000) });
    expect(await remove(2)).toEqual({ status: 200, "message-count": 2 });
    expect(bodies(await peek("q"))).toEqual(["locked", "c", "new"]);
    expect(await remove(500)).toEqual({ status: 200, "message-count": 1 });
    expect(await remove(500)).toEqual({ status: 204, "message-count": 0 });
    await refused(remove(4001), "com.microsoft:argument-out-of-range");
    expect(bodies(await peek("q"))).toEqual(["locked", "new"]);
  });

  test("a purge spares locked, deferred and scheduled messages, and receivers carry on", async () => {
    const { send, receiver, act, peek, fromNow } = await useQueue();
    await send("q", "locked", "deferred", "dead", {
      body: "later",
      scheduledEnqueueTimeUtc: fromNow(MINUTE),
    });
    await send("q", ...range(4500));
    const from = receiver("q");
    const [, deferred, dead] = await take(from, 3);
    await from.deferMessage(deferred);
    await from.deadLetterMessage(dead);
    expect(await act("purge", "q")).toEqual({ purged: 4500 });
    expect(await act("purge", "q/$DeadLetterQueue")).toEqual({ purged: 1 });
    expect(bodies(await peek("q"))).toEqual(["locked", "deferred", "later"]);
    await send("q", "next");
    expect((await takeOne(from)).body).toBe("next");
  });
});
