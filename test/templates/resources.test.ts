import { expect, onTestFinished, test } from "vitest";
import { estateOf } from "../../src/host/estate.ts";
import { startHost } from "../../src/host/host.ts";
import { ResourceManager } from "../../src/templates/arm/resource-manager.ts";

const PROVIDERS = "/subscriptions/any/resourceGroups/retail/providers";
const SHOP = `${PROVIDERS}/Microsoft.ServiceBus/namespaces/shop`;
const EDGE = `${PROVIDERS}/Microsoft.Relay/namespaces/edge`;
const rights = { properties: { rights: ["Send"] } };
const profiles = [{ name: "always", capacity: { minimum: 1, maximum: 1, default: 1 }, rules: [] }];

/** One of each type, each after its parent. */
const RESOURCES = [
  [SHOP, { sku: { name: "Premium" } }],
  [`${SHOP}/authorizationRules/app`, rights],
  [`${SHOP}/ipFilterRules/office`, { properties: { ipMask: "10.0.0.0/8", action: "Accept" } }],
  [`${SHOP}/queues/eu~Orders`, { properties: { maxSizeInMegabytes: 0 } }],
  [`${SHOP}/queues/eu~Orders/authorizationRules/app`, rights],
  [EDGE, {}],
  [`${EDGE}/authorizationRules/app`, rights],
  [`${EDGE}/hybridConnections/eu~Printer`, { properties: { userMetadata: "second floor" } }],
  [`${EDGE}/hybridConnections/eu~Printer/authorizationRules/app`, rights],
  [`${SHOP}/topics/events`, {}],
  [`${SHOP}/topics/events/authorizationRules/app`, rights],
  [`${SHOP}/topics/events/subscriptions/all`, {}],
  [
    `${SHOP}/topics/events/subscriptions/all/rules/eu`,
    { properties: { correlationFilter: { label: "eu" } } },
  ],
  [
    `${PROVIDERS}/Microsoft.Insights/autoscaleSettings/scale`,
    { properties: { targetResourceUri: SHOP, profiles } },
  ],
];

async function useResources() {
  const host = await startHost({ clock: "manual" });
  onTestFinished(() => host.close());
  const manager = new ResourceManager(estateOf(host.namespaces, host.addresses));
  for (const [id, body] of RESOURCES)
    expect(await manager.put(id, body)).toMatchObject({ isNew: true, resource: { id } });
  return manager;
}

test("every type can be put, got, listed, put back as it was read, and deleted", async () => {
  const manager = await useResources();
  for (const [id] of RESOURCES.toReversed()) {
    const resource = manager.get(id);
    expect(manager.get(id.toLowerCase()).name).toBe(resource.name);
    expect(manager.list(id.replace(/\/[^/]+$/, ""))).toContainEqual(resource);
    expect(await manager.put(id, resource)).toEqual({ resource, isNew: false, warnings: [] });
    expect([await manager.delete(id), await manager.delete(id), manager.find(id)]).toEqual([
      true,
      false,
      undefined,
    ]);
  }
});

test("regenerating a key leaves the other, and putting the rule again leaves both", async () => {
  const manager = await useResources();
  const id = `${SHOP}/queues/eu~Orders/authorizationRules/app`;
  const before = manager.listKeys(id);
  const after = await manager.regenerateKey(id, "primaryKey");
  expect(after.primaryKey).not.toBe(before.primaryKey);
  expect(after.secondaryKey).toBe(before.secondaryKey);
  expect(after.primaryConnectionString).toContain("EntityPath=eu/Orders");
  await manager.put(id, { properties: { rights: ["Listen"] } });
  expect(manager.listKeys(id)).toEqual(after);
});

test("an id reaches only its own group and kind", async () => {
  const manager = await useResources();
  expect(await manager.delete(SHOP.replace("retail", "other"))).toBe(false);
  expect(await manager.delete(`${SHOP}/queues/events`)).toBe(false);
  await expect(manager.put(SHOP.replace("retail", "other"), {})).rejects.toMatchObject({ status: 409 });
  expect(manager.groupsInUse()).toEqual(["busway", "retail"]);
});
