import { join } from "node:path";
import { expect, test } from "vitest";
import { startBusway } from "../../src/index.ts";
import { namespace, queue, template, useDeployments, useFiles } from "./support.ts";

const parameters = { name: { type: "string" }, tier: { type: "string", defaultValue: "Premium" } };
const shop = (properties = {}) =>
  template(
    [
      namespace("[parameters('name')]", { sku: { name: "[parameters('tier')]" } }),
      queue("[concat(parameters('name'), '/orders')]", properties),
      { type: "Microsoft.Authorization/locks", name: "keep" },
    ],
    { parameters },
  );

test("a template's first namespace is the default, and what is not enforced is logged", async () => {
  const { write } = useFiles();
  const warnings = [];
  const log = { debug() {}, info() {}, error() {}, warn: (_fields, text) => warnings.push(text) };
  const file = write("dev.json", { parameters: { name: { value: "shop" } } });
  const { client, call } = await useDeployments({
    config: write("main.json", shop()),
    parameters: file,
    log,
  });
  await client.createSender("orders").sendMessages({ body: 1 });
  expect(await call("GET", "/namespaces")).toMatchObject([{ name: "shop", isDefault: true, units: 1 }]);
  expect(warnings).toEqual([expect.stringContaining("Not enforced on 'keep'")]);
});

test("templates share the parameters, and apply after a Config.json", async () => {
  const { write } = useFiles();
  const config = [
    write("main.json", shop({ forwardTo: "audit" })),
    write("more.json", template([queue("shop/extra"), queue("other/alone")])),
    write("Config.json", { UserConfig: { Namespaces: [{ Name: "shop", Queues: [{ Name: "audit" }] }] } }),
  ];
  const { call, show } = await useDeployments({ config, params: { name: "shop", tier: "Standard" } });
  const queues = await call("GET", "/namespaces/shop/queues");
  expect(queues.map(({ name, maxMessageSizeInKilobytes }) => [name, maxMessageSizeInKilobytes])).toEqual([
    ["audit", 256],
    ["extra", 256],
    ["orders", 256],
  ]);
  expect(await show("other")).toMatchObject({ tier: "Premium" });
  await expect(startBusway({ config, params: { name: "shop", nme: "x" } })).rejects.toThrow(
    "No template has the parameter 'nme'",
  );
  await expect(startBusway({ config: config[2], params: { name: "shop" } })).rejects.toThrow(
    "no template takes them",
  );
});

test("a restart keeps messages and units, and a faulty template leaves the data as it was", async () => {
  const { folder, write } = useFiles();
  const data = join(folder, "data");
  const options = { data, config: write("main.json", shop()), params: { name: "shop" } };
  const first = await useDeployments(options);
  await first.client.createSender("orders").sendMessages({ body: 1 });
  await first.call("PATCH", "/namespaces/shop", { units: 4 });
  await first.client.close();
  await first.bus.close();

  const faulty = write("faulty.json", shop({ lockDuration: "long" }));
  await expect(startBusway({ data, config: faulty, params: { name: "other" } })).rejects.toThrow(
    /faulty\.json:\d+:\d+: /,
  );

  const { call } = await useDeployments(options);
  expect(await call("GET", "/namespaces")).toMatchObject([{ name: "shop", units: 4 }]);
  expect(await call("GET", "/namespaces/shop/queues")).toMatchObject([{ counts: { active: 1 } }]);
});

test("a start logs what its template takes back of the changes made since the last", async () => {
  const { folder, write } = useFiles();
  const warnings = [];
  const log = { debug() {}, info() {}, error() {}, warn: (_fields, text) => warnings.push(text) };
  const resources = [namespace("shop", { sku: { name: "Premium", capacity: 2 } }), queue("shop/orders")];
  const options = { data: join(folder, "data"), config: write("main.json", template(resources)), log };
  const first = await useDeployments(options);
  expect(warnings).toEqual([]);
  await first.call("PATCH", "/namespaces/shop", { units: 4 });
  await first.bus.close();

  await useDeployments(options);
  expect(warnings).toEqual(["The template changed Microsoft.ServiceBus/namespaces 'shop': sku.capacity."]);
});
