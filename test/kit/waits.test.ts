import { describe, expect, test } from "vitest";
import { receiveOne, useKit } from "./support.ts";

const NOW = { timeoutMs: 0 };
const failureOf = (waiting) =>
  waiting.then(
    () => "It did not time out.",
    ({ kind, message }) => `${kind}: ${message}`,
  );

describe("waiting", () => {
  test("a wait finds what happens later, and what happened before it, though the message has gone", async () => {
    const { bus, send, receiver } = await useKit();
    const completed = bus.waitForCompleted("orders", { body: { id: 2 } });
    await send("orders", { body: { id: 1 } }, { body: { id: 2, total: 5 }, subject: "paid" });
    const orders = receiver("orders");
    for (let left = 2; left > 0; left--) await orders.completeMessage(await receiveOne(orders));

    expect(await completed).toMatchObject({
      entity: "orders",
      subject: "paid",
      sequenceNumber: 2,
      body: { total: 5 },
    });
    expect(await bus.messages("orders")).toEqual([]);
    expect((await bus.waitForSent("orders", { subject: "paid" }, NOW)).body.total).toBe(5);
    const both = await bus.waitFor({ event: "completed", entity: "orders", count: 2, ...NOW });
    expect(both.map(({ body }) => body.id)).toEqual([1, 2]);
  });

  test("a send is seen at its topic, its subscription and where it is forwarded; a dead letter with its reason", async () => {
    const { bus, send, receiver } = await useKit();
    await send(
      "events",
      { body: "low", applicationProperties: { priority: 1 } },
      { body: "sale", subject: "sale" },
    );
    for (const entity of ["events", "events/subscriptions/relay", "other"])
      await bus.waitForSent(entity, { body: "low" });
    await expect(bus.waitForSent("events/subscriptions/urgent", { body: "low" }, NOW)).rejects.toThrow(
      "saw 0",
    );

    const urgent = receiver("events", "urgent");
    await urgent.deadLetterMessage(await receiveOne(urgent), {
      deadLetterReason: "Bad",
      deadLetterErrorDescription: "Very",
    });
    const dead = { body: "sale", deadLetterReason: "Bad", deadLetterErrorDescription: "Very" };
    expect(await bus.waitForDeadLettered("events")).toMatchObject(dead);
    expect(await bus.deadLetters("events/subscriptions/urgent")).toMatchObject([dead]);
  });

  test("a wait that spans a reset counts nothing from before it", async () => {
    const { bus, send } = await useKit();
    await send("orders", { body: "old" });
    const waiting = bus.waitFor({ event: "sent", entity: "orders", count: 2 });
    await bus.reset();
    await send("orders", { body: 1 }, { body: 2 });
    expect((await waiting).map(({ body }) => body)).toEqual([1, 2]);
  });

  test("a match that would fit anything is refused, and an id may be a number", async () => {
    const { bus, send } = await useKit();
    await send("orders", { body: { id: 1 }, messageId: 7, correlationId: 8 });
    for (const match of [async () => false, { body: async () => false }, { body: Promise.resolve(2) }]) {
      await expect(bus.waitForSent("orders", match)).rejects.toThrow("must answer at once");
    }
    for (const match of [new Map([["body", 2]]), { applicationProperties: new Map([["n", 2]]) }]) {
      await expect(bus.messages("orders", match)).rejects.toThrow("a Map or a Set");
    }
    expect(await bus.messages("orders", { messageId: 7, correlationId: 8 })).toHaveLength(1);
    expect(await bus.messages("orders", { messageId: 8 })).toEqual([]);
  });

  test("matches", async () => {
    const { bus, send } = await useKit();
    const [binary, time] = [Buffer.of(0xff, 0), new Date(bus.clock.now() + 1000)];
    await send(
      "orders",
      {
        messageId: "json",
        body: { lines: [{ sku: "a", count: 2 }], note: null },
        applicationProperties: { n: 5 },
      },
      { messageId: "text", body: Buffer.from("42"), subject: "order-paid" },
      { messageId: "binary", body: binary, scheduledEnqueueTimeUtc: time },
    );
    const cases = [
      [undefined, ["json", "text", "binary"]],
      [{ body: { lines: [{ sku: "a" }] } }, ["json"]],
      [{ body: { lines: [] } }, []],
      [{ body: { constructor: expect.anything() } }, []],
      [{ body: { lines: [{ count: (count) => count > 1 }] } }, ["json"]],
      [{ body: 42 }, ["text"]],
      [{ body: "42" }, ["text"]],
      [{ body: Buffer.from("42") }, ["text"]],
      [{ body: binary }, ["binary"]],
      [{ subject: /^order-/g }, ["text"]],
      [{ subject: null }, ["json", "binary"]],
      [{ applicationProperties: { n: expect.any(Number) } }, ["json"]],
      [{ applicationProperties: { n: "5" } }, []],
      [{ scheduledEnqueueTime: time }, ["binary"]],
      [expect.objectContaining({ state: "scheduled" }), ["binary"]],
      [({ sequenceNumber }) => sequenceNumber > 1, ["text", "binary"]],
    ];
    for (const [match, ids] of cases) {
      expect(
        (await bus.messages("orders", match)).map(({ messageId }) => messageId),
        String(ids),
      ).toEqual(ids);
    }
    await expect(bus.waitForSent("orders", { subjet: "x" })).rejects.toThrow("Did you mean 'subject'?");
    const deep = Array.from({ length: 100 }).reduce((inner) => ({ inner }), {});
    await expect(bus.messages("orders", { body: deep })).rejects.toThrow("at most 64 levels");
  });

  test("a timeout says what was seen instead", async () => {
    const { bus, send, receiver } = await useKit();
    expect(await failureOf(bus.waitForSent("ordres", undefined, NOW))).toMatchInlineSnapshot(`
      "timeout: Waited 0 ms for a message to be sent at 'ordres', and saw 0.
      There is no entity named 'ordres'. Did you mean 'orders'?
      No message has moved in this namespace since its start or its last reset."
    `);
    await send(
      "orders",
      { messageId: "a", subject: "placed", body: 1 },
      { messageId: "b", subject: "paid", body: 2 },
    );
    const orders = receiver("orders");
    await orders.completeMessage(await receiveOne(orders));
    await orders.deadLetterMessage(await receiveOne(orders), {
      deadLetterReason: "No\u001b[2J",
      deadLetterErrorDescription: "card",
    });
    expect(
      await failureOf(bus.waitForCompleted("orders", { subject: "paid" }, { timeoutMs: 10 })),
    ).toMatchInlineSnapshot(`
      "timeout: Waited 10 ms for a message like { subject: 'paid' } to be completed at 'orders', and saw 0.
      Other messages completed there:
        { messageId: 'a', subject: 'placed', body: 1 }
      What happened to such messages:
        'b' at orders: Sent.
        'b' at orders: Delivered, attempt 1.
        'b' at orders: Dead-lettered: No\\u001b[2J (card)"
    `);
  });

  test("idle means nothing active or locked, whatever is scheduled, deferred or dead", async () => {
    const { bus, send, receiver, client } = await useKit();
    const later = new Date(bus.clock.now() + 1000);
    await send(
      "orders",
      { body: "deferred" },
      { messageId: "m", body: "locked" },
      { body: "later", scheduledEnqueueTimeUtc: later },
    );
    const orders = receiver("orders");
    await orders.deferMessage(await receiveOne(orders));
    const locked = await receiveOne(orders);
    expect(await failureOf(bus.waitForIdle(NOW))).toContain(
      "orders holds 2. The first is locked: { messageId: 'm'",
    );
    await bus.waitForIdle({ entities: ["other", "events"], quietMs: 0 });

    const idle = bus.waitForIdle({ quietMs: 5 });
    await send("other", { body: "next step" });
    await orders.deadLetterMessage(locked);
    const handled = [];
    client.createReceiver("other").subscribe({
      processMessage: async ({ body }) => void handled.push(body),
      processError: async () => {},
    });
    await idle;
    expect(handled).toEqual(["next step"]);
  });

  test("a wait ends with its namespace, and needs the record", async () => {
    const { bus } = await useKit();
    const namespace = await bus.createNamespace();
    const ended = expect(namespace.waitForSent("orders", {}, { timeoutMs: 300_000 })).rejects.toThrow(
      "stopping",
    );
    await namespace.delete();
    await ended;
    const { bus: untraced } = await useKit({ trace: false });
    await expect(untraced.waitForSent("orders")).rejects.toThrow("--trace");
    expect(await untraced.messages("orders")).toEqual([]);
  });
});

describe("looking", () => {
  test("every message is listed whole, and none is touched", async () => {
    const { bus, client, receiver } = await useKit({
      queues: [{ name: "orders", maxMessageSizeInKilobytes: 4096 }],
      topics: [],
    });
    const [sender, large] = [client.createSender("orders"), "x".repeat(1_500_000)];
    await sender.sendMessages(Array.from({ length: 1001 }, (_, body) => ({ body })));
    await sender.sendMessages({ messageId: "large", body: Buffer.from(large) });
    const listed = await bus.messages("orders");
    expect(listed.map(({ body }) => body)).toEqual([...Array(1001).keys(), large]);
    expect(await receiveOne(receiver("orders"))).toMatchObject({ body: 0, deliveryCount: 0 });
    expect(await bus.waitForSent("orders", { messageId: "large" }, NOW)).toMatchObject({ body: undefined });
  });
});
