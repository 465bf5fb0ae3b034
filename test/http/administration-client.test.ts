import { readFileSync } from "node:fs";
import { ServiceBusAdministrationClient as HttpsClient } from "@azure/service-bus";
import { ServiceBusAdministrationClient as HttpClient } from "service-bus-next";
import { describe, expect, test } from "vitest";
import { useBusway } from "../support/busway.ts";
import { keyOf, NO_RETRIES } from "./support.ts";

const MAX = "P10675199DT2H48M5.4775807S";
const TOPIC = { topics: [{ name: "events", subscriptions: [{ name: "audit" }] }] };

async function all(iterator) {
  const items = [];
  for await (const item of iterator) items.push(item);
  return items;
}

describe.each([
  ["7.9.5 over HTTPS", HttpsClient, "https:"],
  ["7.10 over HTTP", HttpClient, "http:"],
])("the administration client %s", (_, Client, protocol) => {
  async function useAdmin(options = {}) {
    const busway = await useBusway(options);
    const tlsOptions = protocol === "https:" ? { ca: readFileSync(busway.bus.caFile) } : undefined;
    const newAdmin = (connectionString) => new Client(connectionString, { ...NO_RETRIES, tlsOptions });
    const withKey = (name, key) => {
      const credential = `SharedAccessKeyName=${name};SharedAccessKey=${key}`;
      return busway.connectionString.replace(/SharedAccessKeyName=[^;]*;SharedAccessKey=[^;]*/, credential);
    };
    return { ...busway, newAdmin, withKey, admin: newAdmin(busway.connectionString) };
  }

  test("reads the namespace", async () => {
    const { admin } = await useAdmin();
    const namespace = await admin.getNamespaceProperties();
    expect(namespace).toMatchObject({ name: "busway", messagingSku: "Premium", messagingUnits: 16 });
    expect(new URL(namespace._response.request.url).protocol).toBe(protocol);
  });

  test("creates a queue with Azure's defaults, which the messaging client uses with the same string", async () => {
    const { admin, client } = await useAdmin();
    expect(await admin.createQueue("Sales/orders")).toMatchObject({
      name: "Sales/orders",
      lockDuration: "PT1M",
      maxDeliveryCount: 10,
      maxSizeInMegabytes: 1024,
      defaultMessageTimeToLive: MAX,
      autoDeleteOnIdle: MAX,
      status: "Active",
      availabilityStatus: "Available",
    });
    const { accessedAt } = await admin.getQueueRuntimeProperties("sales/ORDERS");
    expect(accessedAt).toEqual(new Date("0001-01-01T00:00:00Z"));

    await client.createSender("Sales/orders").sendMessages({ body: "hello" });
    const [message] = await client.createReceiver("Sales/orders").receiveMessages(1);
    expect(message.body).toBe("hello");

    await admin.deleteQueue("Sales/orders");
    expect(await admin.queueExists("Sales/orders")).toBe(false);
  });

  test("reads every setting back unchanged, also after an update", async () => {
    const { admin } = await useAdmin();
    const common = {
      defaultMessageTimeToLive: "P14D",
      autoDeleteOnIdle: "PT1H",
      enableBatchedOperations: false,
      status: "Disabled",
      userMetadata: ` <b a="1">&amp; 'é😀' ]]> `,
    };
    const sending = {
      maxSizeInMegabytes: 2048,
      maxMessageSizeInKilobytes: 102_400,
      requiresDuplicateDetection: true,
      duplicateDetectionHistoryTimeWindow: "PT30S",
    };
    const receiving = {
      lockDuration: "PT45S",
      maxDeliveryCount: 2_147_483_647,
      requiresSession: true,
      deadLetteringOnMessageExpiration: true,
    };

    const queue = { ...common, ...sending, ...receiving };
    await admin.createQueue("q", queue);
    await admin.updateQueue({ ...(await admin.getQueue("q")), lockDuration: "PT2M" });
    expect(await admin.getQueue("q")).toMatchObject({ ...queue, lockDuration: "PT2M" });

    const topic = { ...common, ...sending, supportOrdering: false };
    await admin.createTopic("t", topic);
    await admin.updateTopic({ ...(await admin.getTopic("t")), status: "Active" });
    expect(await admin.getTopic("t")).toMatchObject({ ...topic, status: "Active" });

    const subscription = { ...common, ...receiving, deadLetteringOnFilterEvaluationExceptions: false };
    await admin.createSubscription("t", "s", subscription);
    await admin.updateSubscription({ ...(await admin.getSubscription("t", "s")), maxDeliveryCount: 2 });
    expect(await admin.getSubscription("T", "S")).toMatchObject({
      ...subscription,
      topicName: "t",
      subscriptionName: "s",
      maxDeliveryCount: 2,
    });
  });

  test("writes a partitioned queue back without changing its size", async () => {
    const { admin } = await useAdmin();
    const queue = await admin.createQueue("q", { enablePartitioning: true });
    expect((await admin.updateQueue(queue)).maxSizeInMegabytes).toBe(16_384);
  });

  test("pages through 250 queues, each once", async () => {
    const names = Array.from({ length: 250 }, (_, index) => `queue-${String(index).padStart(3, "0")}`);
    const { admin } = await useAdmin({ queues: names.map((name) => ({ name })), ...TOPIC });

    const pages = await all(admin.listQueues().byPage());
    expect(pages.map((page) => page.length)).toEqual([100, 100, 50]);
    expect(pages.flat().map(({ name }) => name)).toEqual(names);
    expect((await all(admin.listTopics())).map(({ name }) => name)).toEqual(["events"]);
  });

  test("pages through subscriptions and rules, and ends on a full page", async () => {
    const rules = ["r1", "r2", "r3"].map((name) => ({ name }));
    const subscriptions = ["a", "b", "c", "d"].map((name) => ({ name, rules }));
    const { admin } = await useAdmin({ topics: [{ name: "x/y", subscriptions }] });

    const pages = await all(admin.listSubscriptions("x/y").byPage({ maxPageSize: 2 }));
    expect(pages.map((page) => page.map((found) => found.subscriptionName).join(""))).toEqual(["ab", "cd"]);
    const rulePages = await all(admin.listRules("x/y", "a").byPage({ maxPageSize: 2 }));
    expect(rulePages.flat().map(({ name }) => name)).toEqual(["r1", "r2", "r3"]);
    expect(await all(admin.listQueues())).toEqual([]);
  });

  test("counts messages after send 3, schedule 1, dead-letter 1", async () => {
    const { admin, client, clock } = await useAdmin({ queues: [{ name: "q" }] });
    const sender = client.createSender("q");
    await sender.sendMessages([{ body: 1 }, { body: 2 }, { body: 3 }]);
    await sender.scheduleMessages({ body: 4 }, new Date(clock.now() + 60_000));
    const receiver = client.createReceiver("q");
    await receiver.deadLetterMessage((await receiver.receiveMessages(1))[0]);

    const runtime = await admin.getQueueRuntimeProperties("q");
    expect(runtime).toMatchObject({
      activeMessageCount: 2,
      scheduledMessageCount: 1,
      deadLetterMessageCount: 1,
      totalMessageCount: 4,
    });
    expect(runtime.sizeInBytes).toBeGreaterThan(0);
    expect(await all(admin.listQueuesRuntimeProperties())).toEqual([{ ...runtime }]);
  });

  test("a subscription's first rule replaces $Default and decides what it counts", async () => {
    const { admin, client } = await useAdmin(TOPIC);
    const defaultRuleOptions = { name: "red", filter: { sqlExpression: "colour = 'red'" } };
    await admin.createSubscription("events", "reds", { defaultRuleOptions });
    expect(await all(admin.listRules("events", "reds"))).toMatchObject([defaultRuleOptions]);
    expect(await all(admin.listRules("events", "audit"))).toMatchObject([{ name: "$Default" }]);

    const messages = ["red", "blue"].map((colour) => ({ body: colour, applicationProperties: { colour } }));
    await client.createSender("events").sendMessages(messages);
    expect(await all(admin.listSubscriptionsRuntimeProperties("events"))).toMatchObject([
      { subscriptionName: "audit", activeMessageCount: 2 },
      { subscriptionName: "reds", activeMessageCount: 1 },
    ]);
    expect((await admin.getTopicRuntimeProperties("events")).subscriptionCount).toBe(2);
  });

  test("creates, reads, updates and deletes rules with typed values", async () => {
    const { admin } = await useAdmin(TOPIC);
    const values = { text: " a<b ", number: 2.5, flag: true, time: new Date("2030-01-02T03:04:05.678Z") };
    const correlation = { subject: "s", correlationId: "c", to: "t", applicationProperties: values };
    await admin.createRule("events", "audit", "match", correlation);
    expect((await admin.getRule("events", "audit", "MATCH")).filter).toMatchObject(correlation);

    const filter = { sqlExpression: "size < @limit", sqlParameters: { "@limit": 10 } };
    const action = { sqlExpression: "SET tag = @tag", sqlParameters: { "@tag": "small" } };
    await admin.updateRule("events", "audit", { name: "match", filter, action });
    expect(await admin.getRule("events", "audit", "match")).toEqual({ name: "match", filter, action });

    await admin.deleteRule("events", "audit", "$Default");
    expect(await admin.ruleExists("events", "audit", "$Default")).toBe(false);
    expect(await admin.ruleExists("events", "audit", "match")).toBe(true);
  });

  test("sets forwarding, and keeps it through an update", async () => {
    const { admin, bus, client } = await useAdmin({ queues: [{ name: "to" }, { name: "dead/letters" }] });
    const queue = await admin.createQueue("from", {
      forwardTo: "to",
      forwardDeadLetteredMessagesTo: "dead/letters",
    });
    expect(await admin.updateQueue(queue)).toMatchObject({
      forwardTo: `${protocol}//localhost:${bus.port}/to`,
      forwardDeadLetteredMessagesTo: `${protocol}//localhost:${bus.port}/dead/letters`,
    });

    await client.createSender("from").sendMessages({ body: "forwarded" });
    expect((await client.createReceiver("to").receiveMessages(1))[0].body).toBe("forwarded");
  });

  test("an entity's keys open it alone, survive an update, and stop when removed", async () => {
    const { admin, newAdmin, withKey } = await useAdmin({ queues: [{ name: "other" }] });
    const rule = (keyName, accessRights, letter) => {
      const keys = { primaryKey: keyOf(letter), secondaryKey: keyOf(letter.toUpperCase()) };
      return { claimType: "SharedAccessKey", keyName, accessRights, ...keys };
    };
    const authorizationRules = [
      rule("owner", ["Manage", "Send", "Listen"], "a"),
      rule("sender", ["Send"], "b"),
    ];
    await admin.updateQueue({
      ...(await admin.createQueue("q", { authorizationRules })),
      maxDeliveryCount: 3,
    });

    const owner = newAdmin(withKey("owner", keyOf("A")));
    const queue = await owner.getQueue("q");
    expect(queue.authorizationRules).toEqual(authorizationRules);

    const refused = { code: "UnauthorizedRequestError" };
    await expect(newAdmin(withKey("sender", keyOf("b"))).getQueue("q")).rejects.toMatchObject(refused);
    await expect(owner.getQueue("other")).rejects.toMatchObject(refused);
    await expect(all(owner.listQueues())).rejects.toMatchObject(refused);
    await expect(owner.updateQueue({ ...queue, forwardTo: "other" })).rejects.toMatchObject(refused);

    await admin.updateQueue({ ...queue, authorizationRules: [] });
    await expect(owner.getQueue("q")).rejects.toMatchObject(refused);
  });

  test("gets Azure's errors, and nothing changes", async () => {
    const { admin } = await useAdmin({ queues: [{ name: "q" }], ...TOPIC });
    const queue = await admin.getQueue("q");
    const notFound = ["MessageEntityNotFoundError", ""];
    const exists = ["MessageEntityAlreadyExistsError", "SubCode=40900. Conflict."];
    const invalid = (text) => ["ServiceError", text];
    const cases = [
      [() => admin.getQueue("none"), notFound],
      [() => admin.getSubscription("events", "none"), notFound],
      [() => admin.getRule("events", "none", "r"), notFound],
      [() => admin.createSubscription("none", "s"), notFound],
      [() => admin.createSubscription("q", "s"), notFound],
      [() => admin.updateQueue({ ...queue, name: "none" }), notFound],
      [() => admin.deleteTopic("none"), notFound],
      [() => admin.deleteRule("events", "audit", "none"), notFound],
      [() => admin.createQueue("Q"), exists],
      [() => admin.createTopic("q"), exists],
      [() => admin.createRule("events", "audit", "$Default", { sqlExpression: "1=0" }), exists],
      [() => admin.createQueue("a*b"), invalid("contains character(s) that is not allowed by Service Bus")],
      [
        () => admin.createQueue("n", { lockDuration: "PT6M" }),
        invalid("SubCode=40000. The supplied lock time"),
      ],
      [() => admin.createQueue("n", { forwardTo: "none" }), invalid("SubCode=40400. The auto forwarding")],
      [
        () => admin.updateQueue({ ...queue, requiresSession: true }),
        invalid("existing Queue cannot be changed"),
      ],
      [
        () => admin.createRule("events", "audit", "r", { sqlExpression: "a ==" }),
        invalid("error parsing the SQL"),
      ],
      [
        () =>
          admin.createSubscription("events", "n", { defaultRuleOptions: { filter: { sqlExpression: "(" } } }),
        invalid("error parsing the SQL"),
      ],
    ];
    for (const [attempt, [code, text]] of cases) {
      await expect(attempt(), String(attempt)).rejects.toMatchObject({
        code,
        message: expect.stringContaining(text),
      });
    }

    expect(await all(admin.listQueues())).toEqual([{ ...queue }]);
    expect(await all(admin.listSubscriptions("events"))).toHaveLength(1);
    expect(await all(admin.listRules("events", "audit"))).toMatchObject([
      { filter: { sqlExpression: "1=1" } },
    ]);
  });
});
