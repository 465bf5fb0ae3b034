import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { POLL_MS } from "../../src/host/file-watch.ts";
import { startBusway } from "../../src/index.ts";
import { ManualClock } from "../../src/time/manual-clock.ts";
import { temporaryFolder } from "../auth/support.ts";
import { peekBodies, send, useHost } from "../host/support.ts";
import { useClient } from "../support/busway.ts";
import { configText, writeConfig } from "./support.ts";

const queues = (...names) => names.map((name) => (typeof name === "string" ? { Name: name } : name));
const shop = (...names) => ({ Name: "shop", Queues: queues(...names) });

async function useWatched(config, options = {}) {
  const realClock = new ManualClock(Date.now());
  const logged = [];
  const note = (fields, text) => logged.push({ ...fields, text });
  const log = { debug() {}, info: note, warn: note, error: note };
  const host = await useHost({ emulator: true, watch: true, config, log, ...options }, { realClock });
  return {
    ...host,
    realClock,
    find: (path, name = "shop") => host.namespaces.get(name).broker.admin.find(path)?.description,
    /** Lets a change settle, and gives what was logged about it. */
    async settle(polls = 2) {
      logged.length = 0;
      await realClock.advance(polls * POLL_MS);
      return logged.map(({ text }) => text).join("\n");
    },
  };
}

test("a change is applied, and messages, locks and receivers carry on", async () => {
  const file = writeConfig(shop("orders", "old"));
  const { connectionString, find, settle } = await useWatched(file);
  await send(connectionString(), "old", "kept");
  await send(connectionString(), "orders", "locked");
  const receiver = useClient(connectionString()).createReceiver("orders");
  const [locked] = await receiver.receiveMessages(1);

  const billing = { Name: "billing", Queues: queues("invoices") };
  writeFileSync(file, configText(shop({ Name: "orders", MaxDeliveryCount: 7 }, "eu~new"), billing));
  expect(await settle()).toMatch(/no longer declared stay.*\n.*is applied/);
  expect(find("orders").maxDeliveryCount).toBe(7);
  expect(find("eu/new").maxDeliveryCount).toBe(3);
  await receiver.completeMessage(locked);
  await send(connectionString("billing"), "invoices", "new");
  expect(await peekBodies(connectionString(), "old")).toEqual(["kept"]);
  expect(await settle(10)).toBe("");
});

describe("however the file is saved", () => {
  test("by renaming, again and again", async () => {
    const file = writeConfig(shop());
    const { find, settle } = await useWatched(file);
    for (const name of ["a", "b", "c"]) {
      writeFileSync(`${file}.tmp`, configText(shop(name)));
      renameSync(`${file}.tmp`, file);
      await settle();
      expect(find(name)).toBeDefined();
    }
  });

  test("by deleting, emptying and writing, of which only the end counts", async () => {
    const file = writeConfig(shop());
    const { find, settle } = await useWatched(file);
    rmSync(file);
    expect(await settle(1)).toBe("");
    writeFileSync(file, "");
    expect(await settle(1)).toBe("");
    writeFileSync(file, configText(shop("orders")));
    expect(await settle()).toBe("The changed configuration is applied.");
    expect(find("orders")).toBeDefined();
  });

  test.skipIf(process.platform === "win32")("by swapping a link, as Kubernetes does", async () => {
    const volume = temporaryFolder();
    function publish(version) {
      mkdirSync(join(volume, version));
      writeFileSync(join(volume, version, "Config.json"), configText(shop(version)));
      symlinkSync(version, join(volume, "next"));
      renameSync(join(volume, "next"), join(volume, "data"));
    }
    publish("v1");
    symlinkSync("data/Config.json", join(volume, "Config.json"));
    const { find, settle } = await useWatched(join(volume, "Config.json"));
    publish("v2");
    await settle();
    expect(find("v2")).toBeDefined();
  });
});

test("a broken edit changes nothing, is reported once, and can be mended", async () => {
  const billing = (queue) => ({ Name: "billing", Queues: queues(queue) });
  const file = writeConfig(shop("orders"), billing("invoices"));
  const { find, names, settle } = await useWatched(file);
  const added = { Name: "added" };
  const edits = [
    [configText(shop("new")).slice(0, -3), /Config\.json:\d+:\d+: An object is not closed/],
    [
      configText(shop("new", { Name: "orders", LockDuration: "5 minutes" })),
      /:\d+:\d+: .*Did you mean 'PT5M'/,
    ],
    [
      configText(shop("new"), added, billing({ Name: "invoices", RequiresSession: true })),
      /'invoices' cannot be applied/,
    ],
    [configText(added, shop("new")), /The first namespace is 'added', but 'shop' is running/],
    [undefined, /The file does not exist/],
  ];
  for (const [text, refusal] of edits) {
    if (text === undefined) rmSync(file);
    else writeFileSync(file, text);
    const logged = await settle(5);
    expect(logged).toMatch(/^The changed configuration is not applied\. [^\n]+$/);
    expect(logged).toMatch(refusal);
    expect({ names: names(), queue: find("new") }).toEqual({ names: ["billing", "shop"], queue: undefined });
  }
  writeFileSync(file, configText(shop("new")));
  await settle();
  expect(find("new")).toBeDefined();
});

test("taking a subscription's last rule out brings the default back", async () => {
  const withRules = (Rules) => ({
    Name: "shop",
    Topics: [{ Name: "t", Subscriptions: [{ Name: "s", Rules }] }],
  });
  const file = writeConfig(withRules([{ Name: "few", SqlFilter: { SqlExpression: "total > 9" } }]));
  const { defaultNamespace, settle } = await useWatched(file);
  writeFileSync(file, configText(withRules([])));
  await settle();
  const rules = defaultNamespace.broker.admin.listRules("t/Subscriptions/s", { skip: 0, top: 9 });
  expect(rules.map(({ rule }) => rule.name)).toEqual(["$Default"]);
});

test("a template and its parameters are watched too", async () => {
  const template = join(temporaryFolder(), "main.json");
  const parameters = join(dirname(template), "parameters.json");
  const type = "Microsoft.ServiceBus/namespaces";
  const resources = [
    { type, apiVersion: "2024-01-01", name: "shop", location: "westeurope", sku: { name: "Standard" } },
    {
      type: `${type}/queues`,
      apiVersion: "2024-01-01",
      name: "[concat('shop/', parameters('queue'))]",
      dependsOn: ["shop"],
    },
  ];
  const nameQueue = (value) =>
    writeFileSync(parameters, JSON.stringify({ parameters: { queue: { value } } }));
  writeFileSync(
    template,
    JSON.stringify({ contentVersion: "1.0.0.0", parameters: { queue: { type: "string" } }, resources }),
  );
  nameQueue("first");
  const { find, settle } = await useWatched(template, { parameters });
  nameQueue("second");
  await settle();
  expect([find("first")?.name, find("second")?.name]).toEqual(["first", "second"]);
});

test("the stop ends the watch, and there must be a file", async () => {
  const file = writeConfig(shop());
  const { close, settle } = await useWatched(file);
  await close();
  writeFileSync(file, "broken");
  expect(await settle()).toBe("");
  await expect(startBusway({ emulator: true, watch: true })).rejects.toThrow("--watch has no file to watch");
});
