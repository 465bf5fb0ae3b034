/** With `node:test`: one handler for the file, and a reset between tests. Run `node --test orders.node.js`. */

import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { ServiceBusClient } from "@azure/service-bus";
import { startBusway } from "busway";
import { startBilling } from "./orders.js";

const bus = await startBusway({ config: `${import.meta.dirname}/Config.json`, clock: "manual" });
const client = new ServiceBusClient(bus.connectionString);
const orders = client.createSender("orders");
startBilling(client);

beforeEach(() => bus.reset());
after(async () => {
  await client.close();
  await bus.close();
});

test("a batch of orders is invoiced", async () => {
  await orders.sendMessages([1, 2, 3].map((id) => ({ body: { id, total: 10 } })));
  await bus.waitForIdle({ entities: ["orders"] });
  const invoices = await bus.messages("events/subscriptions/audit");
  assert.deepEqual(
    invoices.map(({ body }) => body.order),
    [1, 2, 3],
  );
});

test("a renewal is invoiced after a week", async () => {
  const inOneWeek = new Date(bus.clock.now() + 7 * 24 * 60 * 60 * 1000);
  await orders.scheduleMessages({ messageId: "renewal", body: { id: 4, total: 10 } }, inOneWeek);
  await bus.clock.advance("6d");
  assert.deepEqual(await bus.messages("events/subscriptions/audit"), []);

  await bus.clock.advance("1d");
  await bus.waitForCompleted("orders", { messageId: "renewal" });
  assert.deepEqual(
    bus.trace("renewal").map(({ event }) => event),
    ["sent", "activated", "delivered", "completed"],
  );
});
