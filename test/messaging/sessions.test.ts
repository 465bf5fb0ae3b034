import rhea from "rhea";
import { describe, expect, test } from "vitest";
import { useAmqp } from "./amqp-client.ts";
import {
  bodies,
  eventually,
  MINUTE,
  range,
  refused,
  SECOND,
  take,
  takeOne,
  useMessaging,
  useQueue,
} from "./support.ts";

/** The body's first letter is the session. */
const inSessions = (...names) => names.map((body) => ({ body, sessionId: body[0] }));
const useSessions = (settings = {}) => useQueue({ requiresSession: true, ...settings });

describe("accepting a session", () => {
  test("two callers get one session each, in order, and a third is refused", async () => {
    const { send, nextSession, session, newClient } = await useSessions();
    await send("q", ...inSessions("A1", "B1", "A2", "B2"));
    const held = await Promise.all([nextSession("q"), nextSession("q", newClient())]);
    const received = await Promise.all(held.map(async (one) => bodies(await take(one, 2))));
    expect(received.sort()).toEqual([
      ["A1", "A2"],
      ["B1", "B2"],
    ]);
    await refused(session("q", "A", {}, newClient()), "SessionCannotBeLocked");
  });

  test("an empty session can be held, and gets its later arrivals alone", async () => {
    const { send, session, fromNow } = await useSessions();
    const held = await session("q", "A");
    expect(held.sessionLockedUntilUtc).toEqual(fromNow(MINUTE));
    await send("q", ...inSessions("B1", "a1", "A1"));
    expect((await takeOne(held)).body).toBe("A1");
  });

  test("the next session is awaited until one is sent to, falls due or is freed", async () => {
    const { send, sender, nextSession, clock, fromNow } = await useSessions();
    const [first] = await Promise.all([nextSession("q"), send("q", ...inSessions("A1"))]);
    await sender("q").scheduleMessages(inSessions("B1"), fromNow(SECOND));
    const [second] = await Promise.all([nextSession("q"), clock.advance(SECOND)]);
    const [third] = await Promise.all([nextSession("q"), first.close()]);
    expect([first, second, third].map(({ sessionId }) => sessionId)).toEqual(["A", "B", "A"]);
  });

  test("a free session is found behind a long held one", async () => {
    const { send, session, nextSession } = await useSessions();
    await session("q", "A");
    for (const at of range(8)) await send("q", ...inSessions(`A${at}`));
    await send("q", ...inSessions("B1"));
    expect((await nextSession("q")).sessionId).toBe("B");
  });

  test("with none available the wait ends in a timeout", async () => {
    const amqp = await useAmqp(await useSessions());
    const source = { address: "q", filter: { "com.microsoft:session-filter": null } };
    const properties = { "com.microsoft:timeout": rhea.types.wrap_uint(1) };
    await refused(amqp.receiver("q", { source, properties }), "com.microsoft:timeout");
  });

  test("senders and receivers must suit the entity", async () => {
    const { send, receiver, nextSession } = await useMessaging({
      queues: [{ name: "q", requiresSession: true }, { name: "plain" }],
    });
    await refused(send("q", "a"), "GeneralError", "The SessionId was not set");
    await refused(takeOne(receiver("q")), "GeneralError", "non-sessionful");
    await refused(nextSession("plain"), "GeneralError", "does not require sessions");
  });
});

describe("a held session", () => {
  test("an abandoned message comes next, and dead letters need no session", async () => {
    const { send, session, receiver } = await useSessions({ maxDeliveryCount: 2 });
    await send("q", ...inSessions("A1", "A2"));
    const held = await session("q", "A");
    for (const deliveryCount of range(2)) {
      const message = await takeOne(held);
      expect(message).toMatchObject({ body: "A1", deliveryCount });
      await held.abandonMessage(message);
    }
    expect((await takeOne(held)).body).toBe("A2");
    const dead = await takeOne(receiver("q", { subQueueType: "deadLetter" }));
    expect(dead).toMatchObject({ body: "A1", sessionId: "A" });
  });

  test("closing frees its messages without counting; the end of its lock counts", async () => {
    const { send, session, clock } = await useSessions();
    await send("q", ...inSessions("A1", "A2"));
    const closed = await session("q", "A");
    await take(closed, 2);
    await closed.close();
    const expired = await session("q", "A");
    expect(await takeOne(expired)).toMatchObject({ body: "A1", deliveryCount: 0 });
    await clock.advance(MINUTE);
    expect(await take(await session("q", "A"), 2)).toMatchObject([
      { body: "A1", deliveryCount: 1 },
      { body: "A2", deliveryCount: 0 },
    ]);
  });

  test("a waiting receiver hears that the lock is lost, and the state is then closed to it", async () => {
    const busway = await useSessions();
    const held = await busway.session("q", "A");
    const call = await (await useAmqp(busway)).management("q");
    await refused(call("get-session-state", { "session-id": "A" }), "com.microsoft:session-lock-lost");
    const waiting = refused(takeOne(held), "SessionLockLost");
    await held.getSessionState();
    await busway.clock.advance(MINUTE);
    await waiting;
  });

  test("a handler that only renews for six minutes can still complete", async () => {
    const { send, session, clock, fromNow, counts } = await useSessions();
    await send("q", ...inSessions("A1"));
    const held = await session("q", "A");
    const message = await takeOne(held);
    for (const _ of range(12)) {
      await clock.advance(30 * SECOND);
      expect(await held.renewSessionLock()).toEqual(fromNow(MINUTE));
    }
    await held.completeMessage(message);
    expect(await counts("q")).toMatchObject({ total: 0 });
  });

  test("its state outlives messages and holders, uses the quota, and can be cleared", async () => {
    const { session, admin } = await useSessions();
    const size = async () => (await admin.getQueueRuntimeProperties("q")).sizeInBytes;
    const first = await session("q", "A");
    expect(await first.getSessionState()).toBeNull();
    await first.setSessionState({ step: 2 });
    await first.close();
    expect(await size()).toBe('{"step":2}'.length);
    expect(await (await session("q", "B")).getSessionState()).toBeNull();
    const second = await session("q", "A");
    await refused(second.setSessionState(Buffer.alloc(1024 * 1024 + 1)), "MessageSizeExceeded");
    expect(await second.getSessionState()).toEqual({ step: 2 });
    await second.setSessionState(null);
    expect(await second.getSessionState()).toBeNull();
  });

  test("it peeks and fetches its own messages only", async () => {
    const { send, session, peek } = await useSessions();
    await send("q", ...inSessions("A1", "B1", "A2"));
    const [a, b] = [await session("q", "A"), await session("q", "B")];
    const message = await takeOne(a);
    await a.deferMessage(message);
    expect(bodies(await a.peekMessages(10))).toEqual(["A1", "A2"]);
    await refused(b.receiveDeferredMessages(message.sequenceNumber), "MessageNotFound");
    const [deferred] = await a.receiveDeferredMessages(message.sequenceNumber);
    await a.completeMessage(deferred);
    expect(bodies(await peek("q"))).toEqual(["B1", "A2"]);
  });

  test("one expired message expires all of its session, once a receiver listens", async () => {
    const { send, session, clock, counts, deadLetters } = await useSessions({
      deadLetteringOnMessageExpiration: true,
    });
    await send("q", { body: "A1", sessionId: "A", timeToLive: SECOND }, ...inSessions("A2", "B1"));
    await clock.advance(MINUTE);
    expect(await counts("q")).toMatchObject({ active: 3 });
    const waiting = takeOne(await session("q", "A"));
    await eventually(async () => bodies(await deadLetters("q"))).toEqual(["A1", "A2"]);
    await send("q", ...inSessions("A3"));
    expect((await waiting).body).toBe("A3");
  });

  test("receive-and-delete and processors keep its order", async () => {
    const { send, session, counts } = await useSessions();
    await send("q", ...inSessions(...range(20).flatMap((at) => [`A${at}`, `B${at}`])));
    const deleting = await session("q", "A", { receiveMode: "receiveAndDelete" });
    expect(bodies(await take(deleting, 20))).toEqual(range(20).map((at) => `A${at}`));
    const seen = [];
    (await session("q", "B")).subscribe({
      processMessage: async ({ body }) => void seen.push(body),
      processError: async ({ error }) => void seen.push(error),
    });
    await eventually(() => counts("q")).toMatchObject({ total: 0 });
    expect(seen).toEqual(range(20).map((at) => `B${at}`));
  });
});

test("a session subscription dead-letters a copy without a session, unless a rule gives it one", async () => {
  const subscriptions = [
    { name: "strict", requiresSession: true },
    { name: "given", requiresSession: true, rules: [{ name: "r", action: "SET sys.SessionId = 'S'" }] },
  ];
  const { send, nextSession, deadLetters } = await useMessaging({ topics: [{ name: "t", subscriptions }] });
  await send("t", "a");
  expect(await deadLetters("t/strict")).toMatchObject([
    { body: "a", deadLetterReason: "Session id is null." },
  ]);
  expect(await takeOne(await nextSession("t/given"))).toMatchObject({ body: "a", sessionId: "S" });
});

test("sessions are listed if they have messages or state, or by when their state changed, in pages", async () => {
  const busway = await useSessions();
  const { send, session, clock, fromNow } = busway;
  await send("q", ...inSessions("C1", "A1", "B1", "A2"));
  await (await session("q", "old")).setSessionState(1);
  await clock.advance(2 * SECOND);
  await (await session("q", "new")).setSessionState(1);
  const call = await (await useAmqp(busway)).management("q");
  const list = (time, skip, top) => call("get-message-sessions", { "last-updated-time": time, skip, top });
  const everything = new Date(253402300800000);
  expect(await list(everything, 0, 2)).toEqual({ status: 200, "sessions-ids": ["A", "B"], skip: 2 });
  expect(await list(everything, 2, 2)).toEqual({ status: 200, "sessions-ids": ["C", "new"], skip: 4 });
  expect(await list(everything, 5, 2)).toEqual({ status: 204 });
  expect(await list(everything, 1, 1)).toMatchObject({ "sessions-ids": ["B"] });
  expect(await list(fromNow(-SECOND), 0, 10)).toMatchObject({ "sessions-ids": ["new"] });

  await call("batch-delete-messages", {
    "message-count": 9,
    "enqueued-time-utc": fromNow(0),
    "session-id": "A",
  });
  expect(await list(everything, 0, 9)).toMatchObject({ "sessions-ids": ["B", "C", "new", "old"] });
});
