import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { useAmqp } from "../messaging/amqp-client.ts";
import { selector, useJms } from "./support.ts";

const counts = (messages) => messages.map(({ body, delivery_count }) => [body, delivery_count]);
const numbered = (count) =>
  Array.from({ length: count }, (_, n) => ({ body: n, application_properties: { n } }));
const coloured = (...colours) =>
  colours.map((colour) => ({ body: colour, application_properties: { colour } }));
const RED = { filter: selector("colour = 'red'") };

test("only the capabilities that are implemented are offered", async () => {
  const { jms } = await useJms();
  expect(jms.connection.offered_capabilities).toEqual(["DELAYED_DELIVERY", "SHARED-SUBS"]);
});

describe("what a consumer has not settled", () => {
  test.each([
    ["closes its link", 0, (_, consumer) => consumer.close()],
    ["closes its connection", 0, ({ connection }) => connection.close()],
    ["loses its connection", 1, ({ connection }) => connection.socket.destroy()],
  ])("returns at once when it %s, with a delivery count of %i", async (_, count, leave) => {
    const { jms, newJms } = await useJms();
    await jms.send("orders", "a");
    const leaver = await newJms();
    const consumer = await leaver.queueConsumer("orders");
    await consumer.next();
    const waiting = (await jms.queueConsumer("orders")).next();
    await leave(leaver, consumer);
    expect(counts([await waiting])).toEqual([["a", count]]);
  });

  test("stays locked behind a link that is not JMS's", async () => {
    const { jms } = await useJms();
    await jms.send("orders", "a");
    const receiver = await jms.consumer({ address: "orders" });
    await receiver.next();
    await receiver.close();
    expect(await (await jms.queueConsumer("orders")).bodies()).toEqual([]);
  });

  test.each([
    ["a rollback", (coordinator, id) => coordinator.rollBack(id)],
    [
      "a commit that fails",
      async (coordinator, id, amqp) => {
        await expect((await amqp.sender("orders")).send({ body: "b", ttl: 0 }, id)).rejects.toThrow(
          "TimeToLive",
        );
        await expect(coordinator.commit(id)).rejects.toMatchObject({ code: "amqp:transaction:rollback" });
      },
    ],
    ["the loss of the coordinator", (coordinator) => coordinator.link.close()],
  ])("waits for its transaction, and returns after %s", async (_, end) => {
    const busway = await useJms();
    const amqp = await useAmqp(busway);
    await busway.jms.send("orders", "a");
    const receiver = await amqp.receiver("orders", {
      source: { address: "orders", capabilities: ["queue"] },
    });
    const coordinator = await amqp.coordinator();
    const id = await coordinator.begin();
    await (await receiver.next()).settle("accepted", id);
    receiver.link.close();
    await once(receiver.link, "receiver_close");

    const other = await busway.jms.queueConsumer("orders");
    expect(await other.bodies()).toEqual([]);
    await end(coordinator, id, amqp);
    expect(counts([await other.next()])).toEqual([["a", 1]]);
  });
});

test("a message that is given up on is dead-lettered, unless it has expired", async () => {
  const { jms, clock } = await useJms();
  await jms.send("orders", { body: "expired", ttl: 1000 }, "poison");
  const messages = await (await jms.queueConsumer("orders")).drain();
  await clock.advance(1000);
  for (const { delivery } of messages) delivery.modified({ undeliverable_here: true });
  const deadLetters = await jms.queueConsumer("orders/$DeadLetterQueue");
  expect(await deadLetters.next()).toMatchObject({
    body: "poison",
    application_properties: { DeadLetterReason: "JmsUndeliverable" },
  });
  expect(await deadLetters.bodies()).toEqual([]);
  expect(await jms.browse("orders")).toEqual([]);
});

describe("a browser", () => {
  test("shows each message once, in order, and consumes none", async () => {
    const { jms } = await useJms();
    await jms.send("orders", ...numbered(600));
    const all = numbered(600).map(({ body }) => body);
    expect(await jms.browse("orders")).toEqual(all);
    expect(await jms.browse("orders", { filter: selector("n BETWEEN 598 AND 700") })).toEqual([598, 599]);
    expect(counts(await (await jms.queueConsumer("orders")).drain())).toEqual(all.map((n) => [n, 0]));
  });

  test("shows locked messages, and no scheduled or deferred one", async () => {
    const { jms, client, clock } = await useJms();
    const delayed = { body: "delayed", message_annotations: { "x-opt-delivery-time": clock.now() + 1000 } };
    await jms.send("orders", "deferred", "locked", delayed);
    const receiver = client.createReceiver("orders");
    const [first] = await receiver.receiveMessages(2);
    await receiver.deferMessage(first);
    expect(await jms.browse("orders")).toEqual(["locked"]);
    await clock.advance(1000);
    expect(await jms.browse("orders")).toEqual(["locked", "delayed"]);
  });

  test("goes on from where it was, and reads a queue with sessions", async () => {
    const { jms } = await useJms({ queues: [{ name: "orders", requiresSession: true }] });
    await jms.send("orders", { body: "a", group_id: "1" }, { body: "b", group_id: "2" });
    const browser = await jms.consumer(
      { address: "orders", distribution_mode: "copy" },
      { snd_settle_mode: 1 },
    );
    expect((await browser.next()).body).toBe("a");
    await jms.send("orders", { body: "c", group_id: "1" });
    expect(await browser.bodies()).toEqual(["b", "c"]);
  });
});

describe("a selector on a queue", () => {
  test("finds a match behind many others, and leaves those untouched", async () => {
    const { jms } = await useJms();
    await jms.send("orders", ...numbered(600), ...coloured("red"));
    expect(await (await jms.queueConsumer("orders", RED)).bodies()).toEqual(["red"]);
    const rest = await (await jms.queueConsumer("orders")).drain();
    expect(counts(rest)).toEqual(numbered(600).map(({ body }) => [body, 0]));
  });

  test("waits for a new match, and for one that another consumer lets go", async () => {
    const { jms, clock } = await useJms();
    const [first, second] = [await jms.queueConsumer("orders", RED), await jms.queueConsumer("orders", RED)];
    const waiting = first.next();
    await jms.send("orders", ...coloured("blue", "red"));
    expect((await waiting).body).toBe("red");
    expect(await second.bodies()).toEqual([]);
    await clock.advance(60_000);
    expect(counts([await second.next()])).toEqual([["red", 1]]);
  });

  test("never shares a message with a plain consumer that was about to get it", async () => {
    const { jms } = await useJms();
    const plain = await jms.queueConsumer("orders");
    await plain.drain();
    await jms.send("orders", ...coloured("blue", "red", "red"));
    const [kept, returned] = await (await jms.queueConsumer("orders", RED)).drain();
    kept.delivery.accept();
    await jms.browse("orders");
    returned.delivery.release();
    await jms.browse("orders");
    expect(await plain.bodies()).toEqual(["blue", "red"]);
  });

  test("counts as a use of an idle queue, up to when it closes", async () => {
    const { jms, clock, names } = await useJms({ queues: [{ name: "orders", autoDeleteOnIdle: "PT5M" }] });
    const consumer = await jms.queueConsumer("orders", RED);
    await clock.advance(590_000);
    await consumer.close();
    await clock.advance(299_000);
    expect(await names("queues")).toEqual(["orders"]);
    await clock.advance(1000);
    expect(await names("queues")).toEqual([]);
  });

  test("loses its link when the queue is deleted", async () => {
    const { jms } = await useJms();
    const owner = await jms.producer({ dynamic: true });
    const { link } = await jms.queueConsumer(owner.address, RED);
    await Promise.all([once(link, "receiver_error"), owner.close()]);
    expect(link.error.condition).toBe("amqp:not-found");
  });

  test.each([
    [selector("colour ="), "selector is not valid"],
    [{ "jms-selector": 5 }, "must be a string"],
    [{ "no-local": true }, "noLocal"],
    [{ ...RED.filter, "com.microsoft:session-filter": null }, "com.microsoft:session-filter"],
  ])("is refused when it cannot be applied (%#)", async (filter, cause) => {
    const { jms } = await useJms();
    await expect(jms.queueConsumer("orders", { filter })).rejects.toThrow(cause);
  });
});
