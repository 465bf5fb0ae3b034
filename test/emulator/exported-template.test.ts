import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../auth/support.ts";
import { peekBodies } from "../host/support.ts";
import { useBusway } from "../support/busway.ts";

const NAMESPACE = "parameters('namespaces_shop_prod_name')";

/** As Azure's portal exports it: named by a parameter, with a location, and with its defaults spelt out. */
function exported(type, path, properties) {
  return {
    type: `Microsoft.ServiceBus/namespaces/${type}`,
    apiVersion: "2024-01-01",
    name: `[concat(${NAMESPACE}, '/${path}')]`,
    location: "westeurope",
    dependsOn: [`[resourceId('Microsoft.ServiceBus/namespaces', ${NAMESPACE})]`],
    properties,
  };
}

const EXPORT = {
  contentVersion: "1.0.0.0",
  parameters: { namespaces_shop_prod_name: { type: "String", defaultValue: "shop-prod" } },
  resources: [
    { type: "Microsoft.Web/sites", apiVersion: "2023-12-01", name: "storefront", location: "West Europe" },
    {
      type: "Microsoft.ServiceBus/namespaces",
      apiVersion: "2024-01-01",
      name: `[${NAMESPACE}]`,
      location: "West Europe",
      sku: { name: "Standard", tier: "Standard" },
    },
    exported("queues", "review", { maxMessageSizeInKilobytes: 256, status: "Active" }),
    exported("topics", "orders", { defaultMessageTimeToLive: "P10675199DT2H48M5.4775807S" }),
    exported("topics/subscriptions", "orders/large", { isClientAffine: false, forwardTo: "review" }),
    exported("topics/subscriptions/rules", "orders/large/over-100", {
      action: {},
      filterType: "SqlFilter",
      sqlFilter: { sqlExpression: "total > 100", compatibilityLevel: 20 },
    }),
  ],
};

test("a template exported from production gives its entities, rules and forwarding, and lists the rest", async () => {
  const config = join(temporaryFolder(), "template.json");
  writeFileSync(config, JSON.stringify(EXPORT));
  const logged = [];
  const note = (_fields, text) => logged.push(text);
  const log = { debug() {}, info: note, warn: note, error: note };
  const { client, connectionString } = await useBusway({ emulator: true, config, log });

  const order = (total) => ({ body: total, applicationProperties: { total } });
  await client.createSender("orders").sendMessages([order(5), order(500)]);
  await expect.poll(() => peekBodies(connectionString, "review")).toEqual([500]);
  expect(logged).toContainEqual(expect.stringContaining("Skipped Microsoft.Web/sites 'storefront'"));
  await expect(peekBodies(connectionString, "queue.1")).rejects.toMatchObject({
    code: "MessagingEntityNotFound",
  });
});
