/** With Vitest: one Busway for the file, and a namespace for each test. Run `npx vitest run` in this folder. */

import { ServiceBusClient } from "@azure/service-bus";
import { startBusway } from "busway";
import { afterAll, test as base, expect } from "vitest";
import { startBilling } from "./orders.js";

const bus = await startBusway({ faults: true });
afterAll(() => bus.close());

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  async namespace({}, use) {
    const namespace = await bus.createNamespace({ config: `${import.meta.dirname}/Config.json` });
    await use(namespace);
    await namespace.delete();
  },
  async order({ namespace }, use) {
    const client = new ServiceBusClient(namespace.connectionString, { retryOptions: { maxRetries: 0 } });
    startBilling(client);
    await use((body) => client.createSender("orders").sendMessages({ body }));
    await client.close();
  },
});

test("an order is invoiced", async ({ namespace, order }) => {
  await order({ id: 1, total: 30 });
  const invoice = await namespace.waitForSent("events", { subject: "invoiced" });
  expect(invoice.body).toEqual({ order: 1, total: 30 });
});

test("an order without a total is dead-lettered", async ({ namespace, order }) => {
  await order({ id: 2 });
  const dead = await namespace.waitForDeadLettered("orders", { body: { id: 2 } });
  expect(dead.deadLetterReason).toBe("NoTotal");
});

test("an order that is delivered twice is invoiced once", async ({ namespace, order }) => {
  namespace.faults.add({ kind: "duplicateDelivery", entity: "orders" });
  await order({ id: 3, total: 30 });
  await namespace.waitFor({ event: "completed", entity: "orders", count: 2 });
  expect(await namespace.messages("events/subscriptions/audit")).toHaveLength(1);
});

test("an order is tried again while the topic is busy", async ({ namespace, order }) => {
  const busy = namespace.faults.add({ kind: "serverBusy", entity: "events", operation: "send", count: 2 });
  await order({ id: 4, total: 30 });
  const completed = await namespace.waitForCompleted("orders");
  expect([busy.hits, completed.deliveryCount]).toEqual([2, 2]);
});
