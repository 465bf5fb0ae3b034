import { expect, test } from "vitest";
import { peekBodies, send } from "../host/support.ts";
import { all, groupId, namesOf, namespaceId, premium, useArm } from "./support.ts";

const ROOT = "RootManageSharedAccessKey";
const HOME = ["busway", "busway"];
const refusal = (statusCode, code) => ({ statusCode, code });

test("a namespace made through the SDK carries messages, and goes with its deletion", async () => {
  const { namespaces, queues } = (await useArm()).serviceBus;
  const made = await namespaces.beginCreateOrUpdateAndWait("busway", "shop", premium(2));
  expect(made).toMatchObject({
    id: namespaceId("shop"),
    sku: { capacity: 2 },
    provisioningState: "Succeeded",
  });

  await queues.createOrUpdate("busway", "shop", "orders", { lockDuration: "PT30S" });
  const { primaryConnectionString } = await namespaces.listKeys("busway", "shop", ROOT);
  await send(primaryConnectionString, "orders", "first");
  const queue = await queues.get("busway", "shop", "orders");
  expect(queue).toMatchObject({ lockDuration: "PT30S", countDetails: { activeMessageCount: 1 } });

  await namespaces.beginDeleteAndWait("busway", "shop");
  await expect(namespaces.get("busway", "shop")).rejects.toMatchObject(refusal(404, "ResourceNotFound"));
  await namespaces.beginDeleteAndWait("busway", "shop");
});

test("a patch changes what it names and keeps the rest", async () => {
  const { namespaces } = (await useArm()).serviceBus;
  await namespaces.beginCreateOrUpdateAndWait("busway", "shop", {
    ...premium(2),
    zoneRedundant: true,
    tags: { a: "1" },
  });
  const tagged = await namespaces.update("busway", "shop", { tags: { b: "2" } });
  expect([tagged.tags, tagged.sku.capacity, tagged.zoneRedundant]).toEqual([{ b: "2" }, 2, true]);
  const resized = await namespaces.update("busway", "shop", { sku: { name: "Premium", capacity: 8 } });
  expect([resized.tags, resized.sku.capacity, resized.location]).toEqual([{ b: "2" }, 8, "westeurope"]);
});

test("patches that arrive together all take effect", async () => {
  const { rest } = await useArm({ queues: [{ name: "orders" }] });
  const id = `${namespaceId()}/queues/orders`;
  const changes = [{ lockDuration: "PT10S" }, { MaxDeliveryCount: 3 }, { enableBatchedOperations: false }];
  await Promise.all(changes.map((properties) => rest("PATCH", id, { properties })));
  const { properties } = (await rest("GET", id)).body;
  expect(properties).toMatchObject({
    lockDuration: "PT10S",
    maxDeliveryCount: 3,
    enableBatchedOperations: false,
  });
});

test("namespaces are listed by group and by subscription, and their names are taken everywhere", async () => {
  const { serviceBus, rest } = await useArm();
  const { namespaces } = serviceBus;
  await rest("PUT", groupId("other"), { location: "westeurope" });
  await namespaces.beginCreateOrUpdateAndWait("other", "shop", premium(1));

  expect(namesOf(await all(namespaces.list()))).toEqual(["busway", "shop"]);
  expect(namesOf(await all(namespaces.listByResourceGroup("OTHER")))).toEqual(["shop"]);
  const reasonFor = async (name) => (await namespaces.checkNameAvailability({ name })).reason;
  expect(await Promise.all(["Shop", "free", "no way"].map(reasonFor))).toEqual([
    "NameInUse",
    "None",
    "InvalidName",
  ]);
  const again = namespaces.beginCreateOrUpdateAndWait("busway", "shop", premium(1));
  await expect(again).rejects.toMatchObject(refusal(409, "Conflict"));
});

test("a subscription's rules choose its messages", async () => {
  const { serviceBus, client } = await useArm();
  const { topics, subscriptions, rules } = serviceBus;
  await topics.createOrUpdate(...HOME, "events", {});
  await subscriptions.createOrUpdate(...HOME, "events", "large", { maxDeliveryCount: 2 });
  await rules.createOrUpdate(...HOME, "events", "large", "over", {
    sqlFilter: { sqlExpression: "size > 5" },
  });

  const messages = [1, 9].map((size) => ({ body: size, applicationProperties: { size } }));
  await client.createSender("events").sendMessages(messages);
  const received = await client.createReceiver("events", "large").peekMessages(9);
  expect(received.map(({ body }) => body)).toEqual([9]);
  expect(namesOf(await all(rules.listBySubscriptions(...HOME, "events", "large")))).toEqual(["over"]);

  await rules.delete(...HOME, "events", "large", "over");
  await subscriptions.delete(...HOME, "events", "large");
  expect((await topics.get(...HOME, "events")).subscriptionCount).toBe(0);
});

test("a queue's key opens it until the key is regenerated", async () => {
  const { queues } = (await useArm({ queues: [{ name: "orders" }] })).serviceBus;
  await queues.createOrUpdateAuthorizationRule(...HOME, "orders", "till", { rights: ["Send"] });
  const before = await queues.listKeys(...HOME, "orders", "till");
  await send(before.primaryConnectionString, "orders", "paid");

  const after = await queues.regenerateKeys(...HOME, "orders", "till", { keyType: "PrimaryKey" });
  expect(after.secondaryKey).toBe(before.secondaryKey);
  await send(after.primaryConnectionString, "orders", "paid");
  const stale = send(before.primaryConnectionString, "orders", "late");
  await expect(stale).rejects.toMatchObject({ code: "UnauthorizedAccess" });
});

test.each(["eu/orders", "eu~orders"])("the queue %s is the one with a slash in its name", async (name) => {
  const { serviceBus, connectionString } = await useArm();
  expect((await serviceBus.queues.createOrUpdate(...HOME, name, {})).name).toBe("eu~orders");
  await send(connectionString, "eu/orders", "hello");
  expect(await peekBodies(connectionString, "eu/orders")).toEqual(["hello"]);
});

test("a list is paged, and deleting while listing skips nothing", async () => {
  const names = Array.from({ length: 105 }, (_, index) => `q${String(index).padStart(3, "0")}`);
  const { queues } = (await useArm({ queues: names.map((name) => ({ name })) })).serviceBus;
  const pages = await all(queues.listByNamespace(...HOME).byPage());
  expect(pages.map(namesOf)).toEqual([names.slice(0, 100), names.slice(100)]);

  const seen = [];
  for await (const { name } of queues.listByNamespace(...HOME, { skip: 98, top: 2 })) {
    seen.push(name);
    await queues.delete(...HOME, name);
  }
  expect(seen).toEqual(names.slice(98));
});

test("network rules are set, and Resource Manager stays open to mend them", async () => {
  const { serviceBus, connectionString } = await useArm({ queues: [{ name: "orders" }] });
  const { namespaces } = serviceBus;
  const ipRules = [{ ipMask: "192.0.2.0/24", action: "Allow" }];
  await namespaces.createOrUpdateNetworkRuleSet(...HOME, { defaultAction: "Deny", ipRules });
  expect((await namespaces.getNetworkRuleSet(...HOME)).ipRules).toEqual(ipRules);
  await expect(send(connectionString, "orders", "early")).rejects.toThrow(/Ip has been prevented/);

  await namespaces.createOrUpdateNetworkRuleSet(...HOME, { defaultAction: "Allow" });
  await send(connectionString, "orders", "late");
});

test("refusals have Resource Manager's codes, and name the property", async () => {
  const { serviceBus, rest } = await useArm();
  const { queues } = serviceBus;
  await expect(queues.get("nowhere", "busway", "q")).rejects.toMatchObject(
    refusal(404, "ResourceGroupNotFound"),
  );
  const orphan = queues.createOrUpdate("busway", "absent", "q", {});
  await expect(orphan).rejects.toMatchObject(refusal(404, "ParentResourceNotFound"));

  const { status, body } = await rest("PUT", `${namespaceId()}/queues/q`, {
    properties: { lockDuration: "PT9M" },
  });
  expect([status, body.error.code, body.error.target]).toEqual([
    400,
    "BadRequest",
    "properties.lockDuration",
  ]);
});

test("what Busway lacks is listed as empty, and cannot be made", async () => {
  const { disasterRecoveryConfigs, operations } = (await useArm()).serviceBus;
  expect(await all(disasterRecoveryConfigs.list(...HOME))).toEqual([]);
  await expect(disasterRecoveryConfigs.createOrUpdate(...HOME, "alias", {})).rejects.toThrow(
    /no resources of/,
  );
  expect(namesOf(await all(operations.list()))).toContain("Microsoft.ServiceBus/namespaces/queues/write");
});
