import { expect, test } from "vitest";
import { faultyStore, useHost } from "../host/support.ts";
import {
  changed,
  child,
  namespace,
  queue,
  sqlRule,
  template,
  useDeployments,
  useFiles,
} from "../templates/support.ts";
import { failureOf, useQuotas } from "./support.ts";

const key = (name) => child("authorizationRules", name, { rights: ["Send"] });
const configOf = (Queues) => ({ UserConfig: { Namespaces: [{ Name: "shop", Queues }] } });

test("a template that lowers every quota below what it declares still deploys, and changes only the tags", async () => {
  const { deploy } = await useDeployments();
  const shop = (tags) =>
    template([
      namespace("shop", { sku: { name: "Standard" }, tags }),
      queue("shop/orders", { maxSizeInMegabytes: 10_240, defaultMessageTimeToLive: "P30D" }),
      child("topics", "shop/news"),
      child("topics/subscriptions", "shop/news/audit"),
      sqlRule("shop/news/audit/large", "total > 100"),
      key("shop/send"),
    ]);
  await deploy(shop({ "busway.entitySizeQuota": "20GB" }));
  const lowered = shop({
    "busway.entitySizeQuota": "1MB",
    "busway.entityQuota": 0,
    "busway.subscriptionQuota": 0,
    "busway.sqlFilterQuota": 0,
    "busway.authorizationRuleQuota": 1,
    "busway.pathLengthQuota": 1,
    "busway.nameLengthQuota": 1,
    "busway.expressionLengthQuota": 3,
    "busway.timeToLiveQuota": "1s",
  });
  expect(changed(await deploy(lowered))).toEqual(["Modify shop"]);
  expect(changed(await deploy(lowered))).toEqual([]);
});

test("a Config.json still starts once a quota is below what it declares", async () => {
  const config = useFiles().write("Config.json", configOf([{ Name: "orders", MaxSizeInMegabytes: 10_240 }]));
  const store = faultyStore();
  const first = await useHost({ config }, { store });
  for (const size of ["20GB", "1GB"]) {
    const tags = { "busway.entitySizeQuota": size, "busway.entityQuota": 0 };
    await first.namespaces.update("shop", { revise: ({ name }) => ({ name, tier: "Standard", tags }) });
  }
  await first.close();

  const { namespaces } = await useHost({ config }, { store });
  expect(namespaces.get("shop").broker.admin.find("orders").description.maxSizeInMegabytes).toBe(10_240);
});

test("a Config.json past a quota is not told to run a command that would not help it", async () => {
  const config = useFiles().write("Config.json", configOf([{ Name: "q".repeat(261) }]));
  await expect(useHost({ config })).rejects.toThrow('raise it with the tag "busway.pathLengthQuota": "400"');
});

test("a template keeps the quotas, the pack and the prices that it does not name, and `default` removes one", async () => {
  const { deploy, call, show } = await useDeployments();
  const shop = (tags) => template([namespace("shop", { tags })]);
  await deploy(shop({ team: "sales", stage: "test" }));
  await call("PATCH", "/namespaces/shop", { connectionQuota: 20, connectionPack: 5 });
  await call("PATCH", "/namespaces/shop/usage/prices", { unitHour: 2 });
  expect(changed(await deploy(shop({ team: "sales", stage: "test" })))).toEqual([]);

  await deploy(shop({ team: "default", "Busway.ConnectionPack": "Default" }));
  expect((await show("shop")).tags).toEqual({
    team: "default",
    "busway.connectionQuota": "20",
    "busway.price.unitHour": "2",
  });
});

test.each([
  [{ "busway.price.unitHuor": "1" }, "No price is named by the tag 'busway.price.unitHuor'"],
  [{ "busway.price.unitHour": "1,200" }, "must be an amount"],
])("the price %j is refused when it is deployed, not when the bill is read", async (tags, text) => {
  const { deploy } = await useDeployments();
  const refusal = await failureOf(deploy(template([namespace("shop", { tags })])));
  expect(refusal.message).toMatch(/^main\.json:\d+:\d+: /);
  expect(refusal.message).toContain(text);
});

test("what a quota refuses of a namespace's keys or of a template is listed and logged", async () => {
  const { set, refused, must, call, warnings } = await useQuotas();
  await set("authorization-rules", 1);
  await set("entities", 0);
  await refused("POST", "/keys", { name: "send", rights: ["Send"] });
  for (const resource of [key("busway/send"), queue("busway/extra")]) {
    const content = JSON.stringify(template([resource]));
    await call("POST", "/deployments", { template: { name: "main.json", content } });
  }
  expect((await must("GET", "/quotas")).refusals).toMatchObject([
    { quota: "entities", count: 1 },
    { quota: "authorization-rules", count: 2 },
  ]);
  expect(warnings.filter((text) => text.startsWith("A request was refused."))).toHaveLength(2);
});
