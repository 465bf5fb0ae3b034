import { describe, expect, test, vi } from "vitest";
import { useAmqp } from "../messaging/amqp-client.ts";
import { receiveOne, useKit } from "./support.ts";

const DELAY_MS = 60;
const FOREVER_MS = 3_600_000;
/** The SDK notices a send that went with its connection only by its timeout. */
const RETRYING = { retryOptions: { maxRetries: 5, retryDelayInMs: 1, timeoutInMs: 300 } };

async function elapsedMs(work) {
  const startMs = Date.now();
  await work();
  // The broker reads the time once a turn, so its timers may seem to start a little early.
  return Date.now() - startMs + 5;
}

describe("choosing what is struck", () => {
  test("faults exist only where they were asked for at the start", async () => {
    const { bus } = await useKit({ faults: undefined });
    expect(() => bus.faults.add({ kind: "serverBusy" })).toThrow(/Faults are off.*--faults/);
  });

  test("one strikes its entity and operation, so many times", async () => {
    const { bus, send, receiver, bodies } = await useKit();
    const fault = bus.faults.add({ kind: "serverBusy", entity: "ORDERS", operation: "send", count: 2 });
    await send("other", { body: "elsewhere" });
    await receiver("orders").peekMessages(1);
    expect(fault).toMatchObject({ entity: "orders", hits: 0, isActive: true });

    for (const body of [1, 2])
      await expect(send("orders", { body })).rejects.toMatchObject({ code: "ServiceBusy" });
    await send("orders", { body: 3 });
    expect(fault).toMatchObject({ hits: 2, isActive: false });
    expect(await bodies("orders")).toEqual([3]);
  });

  test("one lasts for a time by the brokers' clock, or until it is removed", async () => {
    const { bus, send } = await useKit();
    bus.faults.add({ kind: "quotaExceeded", durationMs: 10_000 });
    await bus.clock.advance(9_999);
    await expect(send("orders", { body: 1 })).rejects.toMatchObject({ code: "QuotaExceeded" });
    await bus.clock.advance(1);
    await send("orders", { body: 2 });

    const lasting = bus.faults.add({ kind: "quotaExceeded" });
    await expect(send("other", { body: 3 })).rejects.toMatchObject({ code: "QuotaExceeded" });
    lasting.remove();
    await send("other", { body: 4 });
    expect(bus.faults.list().map(({ hits }) => hits)).toEqual([1]);
  });

  test("a topic stands for its subscriptions, and another namespace is left alone", async () => {
    const { bus, receiver, send } = await useKit();
    (await bus.createNamespace({ queues: [{ name: "orders" }] })).faults.add({ kind: "serverBusy" });
    bus.faults.add({ kind: "serverBusy", entity: "events", operation: "peek" });
    await expect(receiver("events", "urgent").peekMessages(1)).rejects.toMatchObject({ code: "ServiceBusy" });
    await send("orders", { body: 1 });
  });

  test.each([
    [{ kind: "busy" }, /must be serverBusy, /],
    [{ kind: "serverBusy", entity: "ordres" }, /Did you mean 'orders'/],
    [{ kind: "lockLost", operation: "send" }, /cannot strike 'send'/],
    [{ kind: "delay" }, /DelayMs' is missing/],
    [{ kind: "serverBusy", delayMs: 5 }, /Only a fault of the kind 'delay'/],
    [{ kind: "serverBusy", count: 0 }, /from 1/],
    [{ kind: "serverBusy", times: 2 }, /times/],
    [{ kind: "lostAcknowledgement", entity: "events/subscriptions/urgent" }, /Name its topic/],
  ])("%j is refused, since it could never strike as meant", async (fault, refusal) => {
    const { bus } = await useKit();
    expect(() => bus.faults.add(fault)).toThrow(refusal);
  });
});

describe("over AMQP", () => {
  test("server-busy refuses each operation, and changes nothing", async () => {
    const { bus, client, send, receiver, bodies } = await useKit();
    await send("orders", { body: 1 });
    const [sender, orders] = [client.createSender("orders"), receiver("orders")];
    const session = await client.acceptSession("chats", "a");
    const message = await receiveOne(orders);
    const attempts = {
      send: () => sender.scheduleMessages({ body: 2 }, new Date()),
      cancel: () => sender.cancelScheduledMessages(message.sequenceNumber),
      receive: () => receiver("other", { receiveMode: "receiveAndDelete" }).receiveMessages(1),
      renewLock: () => orders.renewMessageLock(message),
      sessionState: () => session.setSessionState("x"),
      abandon: () => orders.abandonMessage(message),
    };
    await send("other", { body: "kept" });
    for (const [operation, attempt] of Object.entries(attempts)) {
      bus.faults.add({ kind: "serverBusy", operation, count: 1 });
      await expect(attempt(), operation).rejects.toMatchObject({ code: "ServiceBusy" });
    }
    expect(await bus.messages("orders")).toMatchObject([{ body: 1, state: "locked" }]);
    expect(await bodies("other")).toEqual(["kept"]);
  });

  test("a refused send keeps the rest of its transaction from committing", async () => {
    const kit = await useKit();
    const amqp = await useAmqp(kit);
    const [sender, { begin, commit }] = [await amqp.sender("orders"), await amqp.coordinator()];
    const id = await begin();
    await sender.send({ body: 1 }, id);
    kit.bus.faults.add({ kind: "serverBusy", count: 1 });
    await expect(sender.send({ body: 2 }, id)).rejects.toThrow("throttled");
    await expect(commit(id)).rejects.toMatchObject({ code: "amqp:transaction:rollback" });
    expect(await kit.bodies("orders")).toEqual([]);
  });

  test("a lost lock fails the settlement, and the message comes again", async () => {
    const { bus, send, receiver, steps } = await useKit();
    await send("orders", { messageId: "m", body: 1 });
    const orders = receiver("orders");
    bus.faults.add({ kind: "lockLost", operation: "complete", count: 1 });
    await expect(orders.completeMessage(await receiveOne(orders))).rejects.toMatchObject({
      code: "MessageLockLost",
    });
    bus.faults.add({ kind: "lockLost", operation: "renewLock", count: 1 });
    await expect(orders.renewMessageLock(await receiveOne(orders))).rejects.toMatchObject({
      code: "MessageLockLost",
    });

    const again = await receiveOne(orders);
    await orders.completeMessage(again);
    expect(again.deliveryCount).toBe(2);
    const lost = ["delivered", "fault", "lockExpired"];
    expect(steps("m")).toEqual(["sent", ...lost, ...lost, "delivered", "completed"]);
  });

  test.each(["complete", "renewLock"])("in a session, %s loses the session's lock", async (operation) => {
    const { bus, client, send } = await useKit();
    await send("chats", { sessionId: "a", body: 1 });
    const session = await client.acceptSession("chats", "a");
    const message = await receiveOne(session);
    bus.faults.add({ kind: "lockLost", count: 1 });
    const attempt = operation === "complete" ? session.completeMessage(message) : session.renewSessionLock();
    await expect(attempt).rejects.toMatchObject({ code: "SessionLockLost" });
    expect(await receiveOne(await client.acceptSession("chats", "a"))).toMatchObject({
      body: 1,
      deliveryCount: 1,
    });
  });

  test("after a dropped connection, a sender that retries gets through", async () => {
    const { bus, newClient, bodies } = await useKit();
    const fault = bus.faults.add({ kind: "dropConnection", operation: "send", count: 1 });
    const sender = newClient(RETRYING).createSender("orders");
    await sender.sendMessages({ body: 1 });
    expect(fault.hits).toBe(1);
    expect(await bodies("orders")).toContain(1);
  });

  test("a subscriber whose connection is dropped loses no message", async () => {
    const { bus, send, newClient } = await useKit();
    await send("orders", { body: 1 });
    const fault = bus.faults.add({ kind: "dropConnection", operation: "receive", count: 1 });
    const received = [];
    newClient(RETRYING)
      .createReceiver("orders", { receiveMode: "receiveAndDelete" })
      .subscribe({
        processMessage: async ({ body }) => void received.push(body),
        processError: async () => {},
      });
    await vi.waitFor(() => expect(received).toEqual([1]), { timeout: 5000, interval: 5 });
    expect(fault.hits).toBe(1);
  });

  test("a delay holds sends, deliveries and settlements, and keeps their order", async () => {
    const { bus, client, receiver, bodies } = await useKit();
    const [sender, orders] = [client.createSender("orders"), receiver("orders")];
    await sender.createMessageBatch();
    const delayed = (operation) => bus.faults.add({ kind: "delay", operation, delayMs: DELAY_MS, count: 1 });

    delayed("send");
    const sendBoth = () => Promise.all([1, 2].map((body) => sender.sendMessages({ body })));
    expect(await elapsedMs(sendBoth)).toBeGreaterThanOrEqual(DELAY_MS);
    expect(await bodies("orders")).toEqual([1, 2]);

    await orders.completeMessage(await receiveOne(orders));
    delayed("receive");
    const receiving = receiveOne(orders);
    expect(await elapsedMs(() => receiving)).toBeGreaterThanOrEqual(DELAY_MS);
    const message = await receiving;
    delayed("complete");
    expect(await elapsedMs(() => orders.completeMessage(message))).toBeGreaterThanOrEqual(DELAY_MS);
    expect(await bodies("orders")).toEqual([]);
  });

  test("a receive that gives up during a delay ends empty, and takes nothing", async () => {
    const { bus, send, receiver } = await useKit();
    await send("orders", { body: 1 });
    bus.faults.add({ kind: "delay", operation: "receive", delayMs: FOREVER_MS });
    const orders = receiver("orders", { receiveMode: "receiveAndDelete" });
    expect(await orders.receiveMessages(1, { maxWaitTimeInMs: 20 })).toEqual([]);
    expect(await bus.messages("orders")).toMatchObject([{ state: "active", deliveryCount: 0 }]);
    await bus.reset();
    await send("orders", { body: 2 });
    expect((await receiveOne(orders)).body).toBe(2);
  });

  test("a reset refuses a send that a delay holds, so it cannot reach the next test", async () => {
    const { bus, send, bodies } = await useKit();
    const fault = bus.faults.add({ kind: "delay", delayMs: FOREVER_MS });
    const refused = expect(send("orders", { body: 1 })).rejects.toMatchObject({ code: "ServiceBusy" });
    await vi.waitFor(() => expect(fault.hits).toBe(1), { interval: 2 });
    await bus.reset();
    await refused;
    expect(await bodies("orders")).toEqual([]);
  });

  test.each(["peekLock", "receiveAndDelete"])(
    "a duplicate delivery brings each message twice in %s",
    async (receiveMode) => {
      const { bus, send, receiver, bodies } = await useKit({
        queues: [{ name: "orders", maxDeliveryCount: 1 }],
        topics: [],
      });
      bus.faults.add({ kind: "duplicateDelivery", entity: "orders" });
      await send("orders", { messageId: "m", body: 1 });
      const orders = receiver("orders", { receiveMode });
      const seen = [];
      for (let round = 0; round < 2; round++) {
        const message = await receiveOne(orders);
        if (receiveMode === "peekLock") await orders.completeMessage(message);
        seen.push([message.messageId, Number(message.sequenceNumber), message.deliveryCount]);
      }
      expect(seen).toEqual([
        ["m", 1, 0],
        ["m", 1, 1],
      ]);
      expect(await bodies("orders")).toEqual([]);
      expect(await bus.deadLetters("orders")).toEqual([]);
    },
  );

  test("a send that is never acknowledged is stored, and its retry is stored again", async () => {
    const { bus, newClient, bodies } = await useKit();
    const sender = newClient().createSender("orders");
    bus.faults.add({ kind: "lostAcknowledgement", count: 1 });
    const givenUp = new AbortController();
    const first = sender.sendMessages({ body: 1 }, { abortSignal: givenUp.signal }).then(
      () => "acknowledged",
      ({ name }) => name,
    );
    await bus.waitForSent("orders");
    await sender.sendMessages({ body: 1 });
    givenUp.abort();
    expect(await first).toBe("AbortError");
    expect(await bodies("orders")).toEqual([1, 1]);
  });
});

describe("over HTTP", () => {
  test("refusals have Azure's statuses, and a stranger uses up none", async () => {
    const { bus, rest } = await useKit();
    bus.faults.add({ kind: "serverBusy", count: 1 });
    bus.faults.add({ kind: "quotaExceeded", count: 1 });
    const statuses = [(await rest("POST", "/orders/messages", { headers: {} })).status];
    for (let round = 0; round < 3; round++) statuses.push((await rest("POST", "/orders/messages")).status);
    expect(statuses).toEqual([401, 503, 403, 201]);

    bus.faults.add({ kind: "serverBusy", operation: "administer", entity: "new", count: 1 });
    const read = () => rest("GET", "/new?api-version=2021-05");
    expect([(await read()).status, (await read()).status]).toEqual([503, 200]);
  });

  test("a lost lock, a duplicate and a delay strike a receiver", async () => {
    const { bus, rest, send, bodies } = await useKit();
    await send("orders", { body: 1 });
    const receiveAndComplete = async () => {
      const { headers } = await rest("POST", "/orders/messages/head?timeout=1");
      return (await rest("DELETE", headers.get("location"))).status;
    };
    bus.faults.add({ kind: "lockLost", count: 1 });
    bus.faults.add({ kind: "duplicateDelivery", count: 1 });
    expect([await receiveAndComplete(), await receiveAndComplete()]).toEqual([404, 200]);
    expect(await bodies("orders")).toEqual([1]);
    bus.faults.add({ kind: "delay", operation: "receive", delayMs: DELAY_MS });
    expect(await elapsedMs(receiveAndComplete)).toBeGreaterThanOrEqual(DELAY_MS);
    expect(await bodies("orders")).toEqual([]);
  });

  test("a dropped connection stores nothing, and a lost acknowledgement stores without a reply", async () => {
    const { bus, rest, bodies } = await useKit();
    bus.faults.add({ kind: "dropConnection", count: 1 });
    await expect(rest("POST", "/orders/messages", { body: "dropped" })).rejects.toThrow("fetch failed");

    bus.faults.add({ kind: "lostAcknowledgement", count: 1 });
    const unanswered = rest("POST", "/orders/messages", { body: "stored", signal: AbortSignal.timeout(150) });
    await expect(unanswered).rejects.toMatchObject({ name: "TimeoutError" });
    await bus.waitForSent("orders");
    expect(await bodies("orders")).toEqual(["stored"]);
  });
});
