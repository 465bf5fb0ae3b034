import { expect, test } from "vitest";
import { hostApiOf, receiveOne, useKit } from "./support.ts";

const story = (bus, messageId) => bus.trace(messageId).map(({ entity, text }) => `${entity}: ${text}`);

test("a trace gives the rules that matched, each delivery, and why the message was dead-lettered", async () => {
  const subscriptions = [
    {
      name: "urgent",
      maxDeliveryCount: 2,
      rules: [
        { name: "high", filter: "priority > 5" },
        { name: "sale", filter: { subject: "sale" } },
        { name: "no", filter: "1 = 0" },
      ],
    },
    { name: "all", forwardTo: "other" },
    { name: "none", rules: [{ name: "low", filter: "priority < 5" }] },
  ];
  const { bus, send, receiver } = await useKit({ topics: [{ name: "events", subscriptions }] });
  const startMs = bus.clock.now();
  await send("events", { messageId: "m", body: 1, subject: "sale", applicationProperties: { priority: 9 } });
  await bus.waitForSent("other");
  const urgent = receiver("events", "urgent");
  await urgent.abandonMessage(await receiveOne(urgent));
  await urgent.renewMessageLock(await receiveOne(urgent));
  await bus.clock.advance("5m");
  await hostApiOf(bus)("POST", "/namespaces/busway/messages/events%2Fsubscriptions%2Furgent/resubmit");

  expect(story(bus, "m")).toMatchInlineSnapshot(`
    [
      "events: Sent.",
      "events/Subscriptions/urgent: Matched the rules high, sale.",
      "events/Subscriptions/all: Matched the rule $Default.",
      "other: Forwarded from events/Subscriptions/all.",
      "events/Subscriptions/urgent: Delivered, attempt 1.",
      "events/Subscriptions/urgent: Abandoned.",
      "events/Subscriptions/urgent: Delivered, attempt 2.",
      "events/Subscriptions/urgent: Its lock was renewed.",
      "events/Subscriptions/urgent: Its lock ran out.",
      "events/Subscriptions/urgent: Dead-lettered: MaxDeliveryCountExceeded (Message could not be consumed after 2 delivery attempts.)",
      "events/Subscriptions/urgent: Resubmitted from the dead-letter queue.",
    ]
  `);
  expect(bus.trace("m").find(({ event }) => event === "deadLettered")).toMatchObject({
    time: new Date(startMs + 60_000).toISOString(),
    reason: "MaxDeliveryCountExceeded",
    deliveryCount: 2,
  });
  expect(bus.trace("unknown")).toEqual([]);
});

test("it explains a message that never arrives", async () => {
  const queues = [
    { name: "other" },
    { name: "once", requiresDuplicateDetection: true, deadLetteringOnMessageExpiration: true },
  ];
  const { bus, client, send, steps } = await useKit({ queues });
  const inOneSecond = new Date(bus.clock.now() + 1000);
  await send("events", { messageId: "unwanted", body: 1 });
  await send("once", { messageId: "twice", body: 1, timeToLive: 1000, scheduledEnqueueTimeUtc: inOneSecond });
  await send("once", { messageId: "twice", body: 2 });
  const sender = client.createSender("other");
  await sender.cancelScheduledMessages(
    await sender.scheduleMessages({ messageId: "cancelled", body: 1 }, inOneSecond),
  );
  await send("other", { messageId: "purged", body: 1 });
  await hostApiOf(bus)("POST", "/namespaces/busway/messages/other/purge");
  await bus.clock.advance(2000);

  expect(story(bus, "unwanted")).toEqual([
    "events: Sent.",
    "events: Dropped: no subscription's rule matched.",
  ]);
  expect(steps("twice")).toEqual(["sent", "duplicate", "activated", "expired", "deadLettered"]);
  expect(story(bus, "twice")[0]).toBe(`once: Sent, and scheduled for ${inOneSecond.toISOString()}.`);
  expect(steps("cancelled")).toEqual(["sent", "cancelled"]);
  expect(steps("purged")).toEqual(["sent", "deleted"]);
});

test("a message that came without an id is traced by the one that it was given", async () => {
  const { bus, send, receiver, steps } = await useKit();
  await send("orders", { body: 1 }, { body: 2 });
  const { messageId } = await receiveOne(receiver("orders", { receiveMode: "receiveAndDelete" }));
  expect(steps(messageId)).toEqual(["sent", "delivered", "completed"]);
  expect(bus.trace()).toHaveLength(4);
});

test("the record is bounded: the oldest events make room, and a timeout says so", async () => {
  const { bus, rest, steps } = await useKit();
  const body = Buffer.alloc(1_000_000);
  const post = async (MessageId) =>
    (await rest("POST", "/orders/messages", { body, properties: { MessageId } })).status;
  for (let id = 0; id < 35; id++) expect(await post(`m${id}`)).toBe(201);
  expect([steps("m0"), steps("m34")]).toEqual([[], ["sent"]]);
  expect(bus.trace().length * body.length).toBeLessThanOrEqual(32 * 2 ** 20);
  await expect(bus.waitForSent("orders", { messageId: "m0" }, { timeoutMs: 0 })).rejects.toThrow(
    "oldest 2 events",
  );
  expect(await bus.messages("orders", { messageId: "m0" })).toHaveLength(1);
});
