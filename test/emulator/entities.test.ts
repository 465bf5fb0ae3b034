import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { startBusway } from "../../src/index.ts";
import { readConfigFile } from "../../src/templates/config-file.ts";
import { emulatorNamespaces } from "../../src/templates/emulator-entities.ts";
import { temporaryFolder } from "../auth/support.ts";
import { faultyStore, peekBodies, send, useHost } from "../host/support.ts";
import { useClient } from "../support/busway.ts";
import { writeConfig } from "./support.ts";

async function useEmulator(options = {}, surroundings = {}) {
  const host = await useHost({ emulator: true, ...options }, surroundings);
  const { defaultNamespace } = host;
  const find = (path) => defaultNamespace.broker.admin.find(path)?.description;
  return {
    ...host,
    find,
    description: defaultNamespace.description,
    client: useClient(host.connectionString()),
  };
}

test("with no file it has the emulator's entities, whose rules choose as there", async () => {
  const { client, description, find } = await useEmulator();
  expect([description.name, find("queue.1").maxDeliveryCount]).toEqual(["sbemulatorns", 3]);
  await client.createSender("topic.1").sendMessages([
    { body: "json", contentType: "application/json" },
    { body: "property", applicationProperties: { prop1: "value1" } },
    { body: "sql", messageId: "123456", applicationProperties: { userProp1: "value1" } },
  ]);
  const peek = (number) => client.createReceiver("topic.1", `subscription.${number}`).peekMessages(9);
  expect(await Promise.all([1, 2, 3, 4].map(peek))).toMatchObject([
    [{ body: "json" }],
    [{ body: "property" }],
    [{ body: "json" }, { body: "property" }, { body: "sql" }],
    [{ body: "sql", to: "Entity" }],
  ]);
});

test("what a file leaves out takes the emulator's default, and Azure's without the option", async () => {
  const config = writeConfig({
    Name: "shop",
    Queues: [
      { Name: "plain" },
      { Name: "set", Properties: { MaxDeliveryCount: 10, DefaultMessageTimeToLive: "P14D" } },
    ],
    Topics: [{ Name: "t", Subscriptions: [{ Name: "s" }] }],
  });
  const { find } = await useEmulator({ config });
  const sending = { defaultMessageTimeToLive: "PT1H", duplicateDetectionHistoryTimeWindow: "PT20S" };
  expect(["plain", "set", "t", "t/Subscriptions/s", "queue.1"].map(find)).toMatchObject([
    { ...sending, maxDeliveryCount: 3 },
    { maxDeliveryCount: 10, defaultMessageTimeToLive: "P14D" },
    sending,
    { maxDeliveryCount: 3, defaultMessageTimeToLive: "PT1H" },
    undefined,
  ]);
  expect((await useEmulator({ config, emulator: false })).find("plain").maxDeliveryCount).toBe(10);
});

test("a namespace may have a one-letter name and no entities", async () => {
  const { description, find } = await useEmulator({ config: writeConfig({ Name: "n" }) });
  expect([description.name, find("queue.1")]).toEqual(["n", undefined]);
});

test("entities come in any order, and ~ in their names stands for /", async () => {
  const config = writeConfig({
    Topics: [{ Subscriptions: [{ Name: "s", ForwardTo: "eu~first" }], Name: "Shop.Contracts~OrderPlaced" }],
    Queues: [{ Name: "eu/first", ForwardTo: "eu~last" }, { Name: "eu~last" }],
    Name: "shop",
  });
  const { connectionString } = await useEmulator({ config });
  await send(connectionString(), "Shop.Contracts/OrderPlaced", "placed");
  await expect.poll(() => peekBodies(connectionString(), "eu/last")).toEqual(["placed"]);

  await expect(startBusway({ config })).rejects.toThrow(/Config\.json:\d+:\d+: .*eu~last/);
  const twice = writeConfig({ Name: "shop", Queues: [{ Name: "a/b" }, { Name: "a~b" }] });
  await expect(startBusway({ emulator: true, config: twice })).rejects.toThrow(
    /Config\.json:11:\d+: .*'a\/b'/,
  );
});

test("a rule as Aspire writes it", async () => {
  const CorrelationFilter = { Label: "order", RequiresPreprocessing: true };
  const Rules = [{ Name: "r", Properties: { FilterType: "Correlation", CorrelationFilter } }];
  const file = writeConfig({
    Name: "messaging",
    Queues: [],
    Topics: [{ Name: "t", Properties: {}, Subscriptions: [{ Name: "s", Rules }] }],
  });
  const [{ entities }] = await readConfigFile(file);
  expect(entities[1].rules).toMatchObject([{ filter: { kind: "correlation", label: "order" } }]);
});

describe("a tier", () => {
  const large = Buffer.alloc(300 * 1024);

  test("brings its limits and its features, to every namespace of the file", async () => {
    const Queues = [{ Name: "orders", EnableExpress: true }];
    const config = writeConfig({ Name: "shop", Queues }, { Name: "billing", Queues });
    const { connectionString, namespaces } = await useEmulator({ config, tier: "standard" });
    expect(namespaces.list().map(({ description }) => description.tier)).toEqual(["Standard", "Standard"]);
    await expect(send(connectionString(), "orders", large)).rejects.toMatchObject({
      code: "MessageSizeExceeded",
    });
    await send((await useEmulator()).connectionString(), "queue.1", large);
  });

  test("Basic has the default queue alone, and refuses a topic with its place", async () => {
    const { find } = await useEmulator({ tier: "Basic" });
    expect([find("queue.1").name, find("topic.1")]).toEqual(["queue.1", undefined]);
    const config = writeConfig({ Name: "shop", Topics: [{ Name: "events" }] });
    await expect(startBusway({ config, tier: "Basic" })).rejects.toThrow(/Config\.json:7:\d+: .*Basic/);
    await expect(startBusway({ tier: "Gold" })).rejects.toThrow(/'Gold'.*Premium/);
  });

  test("moves a stored namespace with its messages, and stays when it is left out", async () => {
    const store = faultyStore();
    const first = await useEmulator({}, { store });
    await send(first.connectionString(), "queue.1", "kept");
    await first.close();
    for (const tier of ["Standard", undefined]) {
      const { description, connectionString, close } = await useEmulator({ tier }, { store });
      expect(description.tier).toBe("Standard");
      expect(await peekBodies(connectionString(), "queue.1")).toEqual(["kept"]);
      await close();
    }
  });

  test("moves nothing in a start that is refused", async () => {
    const store = faultyStore();
    const shop = (settings = {}) => ({ Name: "shop", Queues: [{ Name: "orders", ...settings }] });
    const stored = writeConfig(shop(), { Name: "zoo", Topics: [{ Name: "events" }] });
    await (await useHost({ config: stored }, { store })).close();
    const template = join(temporaryFolder(), "main.json");
    const namespace = { type: "Microsoft.ServiceBus/namespaces", apiVersion: "2024-01-01", name: "shop" };
    writeFileSync(
      template,
      JSON.stringify({ resources: [{ ...namespace, location: "westeurope", sku: { name: "Premium" } }] }),
    );

    for (const [config, tier, cause] of [
      [writeConfig(shop({ RequiresSession: true })), "Standard", /RequiresSession/i],
      [template, "Standard", "but --tier is Standard"],
      [writeConfig(shop(), { Name: "zoo" }), "Basic", "events"],
    ]) {
      await expect(useEmulator({ config, tier }, { store })).rejects.toThrow(cause);
      const { namespaces, close } = await useHost({ config: stored }, { store });
      expect(namespaces.list().map(({ description }) => description.tier)).toEqual(["Premium", "Premium"]);
      await close();
    }
  });

  test("must agree with a template's sku", async () => {
    const config = join(temporaryFolder(), "main.json");
    const namespace = { type: "Microsoft.ServiceBus/namespaces", apiVersion: "2024-01-01", name: "shop" };
    writeFileSync(
      config,
      JSON.stringify({ resources: [{ ...namespace, location: "westeurope", sku: { name: "Standard" } }] }),
    );
    expect((await useEmulator({ config, tier: "Standard" })).description.tier).toBe("Standard");
    await expect(startBusway({ config, tier: "Premium" })).rejects.toThrow(
      "makes 'shop' Standard, but --tier is Premium",
    );
  });
});

const samples = fileURLToPath(new URL("../../../shared/samples/emulator-configs/", import.meta.url));

describe.skipIf(!existsSync(samples))("public files, where ../shared/samples has them", () => {
  const outcomes = {
    "01-microsoft-default.json": ["topic.1/Subscriptions/subscription.4", { lockDuration: "PT1M" }],
    "04-bom-flat-mixed-case.json": [
      "particular.monitoring",
      { name: "Particular.Monitoring", maxDeliveryCount: 10 },
    ],
    "05-namespaceconfig-wrong-shape.json": /:6:5: .* Did you mean 'Namespaces'\?/,
    "07-testcontainers-custom-queue.json": ["custom-queue.1", { maxDeliveryCount: 3 }],
    "09-sessions.json": ["contoso/Subscriptions/products", { requiresSession: true, maxDeliveryCount: 10 }],
    "10-minimal-names-only.json": ["mytopic/Subscriptions/mysubscription", { maxDeliveryCount: 3 }],
    "17-foreign-camelcase-forwardto.json": /:1:1: This file has no 'UserConfig'\. Lay it out as/,
  };

  test("each is served, or refused with its place and a suggestion", async () => {
    for (const name of readdirSync(samples).filter((name) => name.endsWith(".json"))) {
      const [started, outcome] = [useEmulator({ config: join(samples, name) }), outcomes[name]];
      if (outcome instanceof RegExp) await expect(started).rejects.toThrow(outcome);
      else expect((await started).find(outcome[0])).toMatchObject(outcome[1]);
    }
  });

  test("the built-in entities equal Microsoft's default file", async () => {
    expect(emulatorNamespaces("Premium")).toEqual(
      await readConfigFile(join(samples, "01-microsoft-default.json")),
    );
  });
});
