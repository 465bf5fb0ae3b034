import { describe, expect, test } from "vitest";
import {
  bodies,
  eventually,
  HOUR,
  MEGABYTE_MESSAGE,
  MINUTE,
  multiplier,
  range,
  refused,
  SECOND,
  take,
  takeOne,
  useMessaging,
} from "./support.ts";

const useQueues = (...queues) => useMessaging({ queues });

describe("forwarding", () => {
  test("messages move in order, keeping their session and properties, and the source has no receivers", async () => {
    const { send, session, receiver, counts } = await useQueues(
      { name: "from", forwardTo: "to" },
      { name: "to", requiresSession: true, defaultMessageTimeToLive: "PT9S" },
    );
    const shared = { sessionId: "S", partitionKey: "S", applicationProperties: { n: 1 } };
    await send("from", ...range(50).map((body) => ({ body, ...shared })));
    const received = await take(await session("to", "S"), 50);
    expect(bodies(received)).toEqual(range(50));
    expect(received[0]).toMatchObject({ ...shared, timeToLive: 9000, deliveryCount: 0 });
    expect(await counts("from")).toMatchObject({ total: 0 });
    await refused(takeOne(receiver("from")), "GeneralError", "auto-forwarding enabled");
  });

  test("a partitioned queue forwards its sessions, from its backlog and as they arrive", async () => {
    const { send, session, updateQueue, peek } = await useQueues(
      { name: "from", requiresSession: true, enablePartitioning: true },
      { name: "to", requiresSession: true },
    );
    await send("from", { body: 1, sessionId: "S" }, { body: 2, sessionId: "S" });
    await takeOne(await session("from", "S"));
    await updateQueue("from", { forwardTo: "to" });
    const held = await session("to", "S");
    expect(bodies(await take(held, 2))).toEqual([1, 2]);
    await send("from", { body: 3, sessionId: "S" });
    expect(bodies(await take(held))).toEqual([3]);

    await updateQueue("from", { forwardTo: "" });
    const source = await session("from", "S");
    await send("from", { body: 4, sessionId: "S" });
    expect(bodies(await take(source))).toEqual([4]);
    expect(bodies(await peek("to"))).toEqual([1, 2, 3]);
  });

  test("a source keeps its idle time, which runs only once forwarding is off", async () => {
    const { admin, clock, updateQueue } = await useQueues(
      { name: "from", forwardTo: "to", autoDeleteOnIdle: "PT5M" },
      { name: "to" },
    );
    await clock.advance(HOUR);
    expect(await admin.getQueue("from")).toMatchObject({ autoDeleteOnIdle: "PT5M" });
    await updateQueue("from", { forwardTo: "" });
    await clock.advance(5 * MINUTE);
    expect(await admin.queueExists("from")).toBe(false);
  });

  test("a subscription forwards into a topic, whose rules see the first one's edits", async () => {
    const { send, receiver } = await useMessaging({
      topics: [
        {
          name: "a",
          subscriptions: [{ name: "s", forwardTo: "b", rules: [{ name: "r", action: "SET n = 2" }] }],
        },
        { name: "b", subscriptions: [{ name: "s", rules: [{ name: "r", filter: "n = 2" }] }] },
      ],
    });
    await send("a", { body: "x", applicationProperties: { n: 1 } });
    expect(await takeOne(receiver("b/s"))).toMatchObject({ body: "x", applicationProperties: { n: 2 } });
  });

  test("a scheduled message waits in the source, and the target drops duplicates", async () => {
    const { send, clock, fromNow, counts, peek } = await useQueues(
      { name: "from", forwardTo: "to" },
      { name: "to", requiresDuplicateDetection: true },
    );
    const later = { messageId: "m", scheduledEnqueueTimeUtc: fromNow(SECOND) };
    await send("from", { body: 1, ...later }, { body: 2, ...later });
    expect(await counts("from")).toMatchObject({ scheduled: 2 });
    await clock.advance(SECOND);
    expect(bodies(await peek("to"))).toEqual([1]);
    expect(await counts("from")).toMatchObject({ total: 0 });
  });

  test("switching it on closes receivers and moves the backlog; switching it off keeps messages", async () => {
    const { send, receiver, updateQueue, peek } = await useQueues({ name: "from" }, { name: "to" });
    await send("from", "backlog");
    await updateQueue("from", { forwardTo: "to" });
    expect((await takeOne(receiver("to"))).body).toBe("backlog");
    await updateQueue("from", { forwardTo: "" });
    await send("from", "stays");
    expect((await takeOne(receiver("from"))).body).toBe("stays");
    const waiting = refused(takeOne(receiver("from")), "GeneralError", "auto-forwarding enabled");
    await updateQueue("from", { forwardTo: "to" });
    await waiting;
    expect(bodies(await peek("to"))).toEqual(["backlog"]);
  });

  test("updates of a busy source lose, repeat and strand nothing", async () => {
    const { send, updateQueue, counts } = await useQueues({ name: "from", forwardTo: "to" }, { name: "to" });
    for (const round of range(8)) {
      await Promise.all([send("from", ...range(40)), updateQueue("from", { userMetadata: `${round}` })]);
    }
    await eventually(() => counts("from")).toMatchObject({ total: 0 });
    expect(await counts("to")).toMatchObject({ total: 320 });
  });

  test("four hops are allowed, and the entity that would make the fifth dead-letters", async () => {
    const chain = range(5).map((at) => ({ name: `q${at}`, forwardTo: `q${at + 1}` }));
    const { send, receiver, deadLetters, peek } = await useQueues(...chain, { name: "q5" });
    await send("q0", "five");
    await send("q1", "four");
    await takeOne(receiver("q5"));
    await eventually(() => deadLetters("q4")).toMatchObject([
      { body: "five", deadLetterReason: "MaxTransferHopCountExceeded" },
    ]);
    expect(bodies(await peek("q5"))).toEqual(["four"]);
  });

  test.each([
    ["is disabled", { status: "SendDisabled" }, "com.microsoft:entity-disabled"],
    ["needs a session", { requiresSession: true }, "Session id is null."],
    ["takes only smaller messages", {}, "amqp:link:message-size-exceeded"],
    ["was deleted", undefined, "amqp:not-found"],
  ])("the source dead-letters when the target %s", async (what, target, deadLetterReason) => {
    const { send, admin, receiver } = await useQueues(
      { name: "from", forwardTo: "to", maxMessageSizeInKilobytes: 2048 },
      { name: "to", ...target },
    );
    if (!target) await admin.deleteQueue("to");
    await send("from", { body: Buffer.alloc(what.includes("smaller") ? 1_100_000 : 1) });
    const dead = await takeOne(receiver("from", { subQueueType: "deadLetter" }));
    expect(dead.deadLetterReason).toBe(deadLetterReason);
  });

  test("a queue fills to its size, then refuses forwards and sends until there is room", async () => {
    const { send, counts, receiver, admin } = await useMessaging({
      queues: [{ name: "q" }],
      topics: [{ ...multiplier({ forwardTo: "q" }), maxSizeInMegabytes: 2048 }],
    });
    await send("fill", MEGABYTE_MESSAGE);
    await eventually(() => counts("fill/s")).toMatchObject({ active: 0, dead: 27 });
    expect(await counts("q")).toMatchObject({ active: 1073 });
    const dead = await takeOne(receiver("fill/s", { subQueueType: "deadLetter" }));
    expect(dead.deadLetterReason).toBe("amqp:resource-limit-exceeded");

    const from = receiver("q");
    await from.deadLetterMessage(await takeOne(from));
    await refused(send("q", MEGABYTE_MESSAGE), "QuotaExceeded", "The maximum entity size has been reached");
    await from.completeMessage(await takeOne(from));
    await send("q", MEGABYTE_MESSAGE);
    expect((await admin.getQueueRuntimeProperties("q")).sizeInBytes).toBeGreaterThan(1073 * 1_000_000);
  });
});

describe("forwarding dead letters", () => {
  test("a delay queue passes expired messages on, with no receiver on it", async () => {
    const { send, clock, peek, receiver, counts } = await useQueues(
      {
        name: "delay",
        defaultMessageTimeToLive: "PT30S",
        deadLetteringOnMessageExpiration: true,
        forwardDeadLetteredMessagesTo: "work",
      },
      { name: "work", defaultMessageTimeToLive: "PT1H" },
    );
    await send("delay", "a");
    await clock.advance(30 * SECOND - 1);
    expect(await peek("work")).toEqual([]);
    await clock.advance(1);
    expect(await peek("work")).toMatchObject([
      {
        body: "a",
        deadLetterSource: "delay",
        deadLetterReason: "TTLExpiredException",
        timeToLive: 3_600_000,
      },
    ]);
    expect(await counts("delay")).toMatchObject({ total: 0 });
    await refused(
      takeOne(receiver("delay", { subQueueType: "deadLetter" })),
      "GeneralError",
      "auto-forwarding",
    );
  });

  test("one that the target will not take goes to the transfer dead-letter queue", async () => {
    const { send, receiver, counts } = await useQueues(
      { name: "q", forwardDeadLetteredMessagesTo: "off" },
      { name: "off", status: "Disabled" },
    );
    await send("q", "a");
    const from = receiver("q");
    await from.deadLetterMessage(await takeOne(from));
    const stuck = receiver("q", { subQueueType: "transferDeadLetter" });
    const message = await takeOne(stuck);
    expect(message).toMatchObject({ body: "a", deadLetterReason: "com.microsoft:entity-disabled" });
    expect(await counts("q")).toMatchObject({ dead: 0, transferDead: 1, total: 1 });
    await stuck.completeMessage(message);
  });

  test("a circle of messages and dead letters comes to rest", async () => {
    const { send, counts } = await useQueues(
      { name: "a", forwardTo: "b", forwardDeadLetteredMessagesTo: "b" },
      { name: "b", forwardTo: "a" },
    );
    await send("a", "round");
    await eventually(() => counts("a")).toMatchObject({ transferDead: 1, total: 1 });
    expect(await counts("b")).toMatchObject({ total: 0 });
  });
});
