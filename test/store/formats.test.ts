/** A data folder of every format opens whole. scripts/make-format-fixture.js says what each holds. */

import fs from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Registry } from "../../src/host/registry.ts";
import { verifyFolder } from "../../src/host/verify/verify.ts";
import { startBusway } from "../../src/index.ts";
import { FORMAT_VERSION } from "../../src/store/data-folder.ts";
import { openLmdbStore } from "../../src/store/lmdb-store.ts";
import { temporaryFolder } from "../auth/support.ts";
import { hostApi } from "../host/support.ts";
import { useBusway } from "../support/busway.ts";

const VERSIONS = Array.from({ length: FORMAT_VERSION }, (_, at) => at + 1);

function unpack(version) {
  const fixture = join(import.meta.dirname, `fixtures/format-${version}`);
  const folder = temporaryFolder();
  fs.copyFileSync(join(fixture, "format-version"), join(folder, "format-version"));
  fs.writeFileSync(join(folder, "data.mdb"), gunzipSync(fs.readFileSync(join(fixture, "data.mdb.gz"))));
  return folder;
}

/** The ports that its namespaces were given may be taken here. */
async function forgetPorts(folder) {
  const store = await openLmdbStore(folder);
  const registry = await Registry.open(store);
  await registry.save((await registry.readNamespaces()).map((record) => ({ ...record, port: undefined })));
  await store.close();
}

async function expectWhole(data) {
  await forgetPorts(data);
  const { bus, client } = await useBusway({ data });
  const peek = (...source) => client.createReceiver(...source).peekMessages(10);
  expect(await peek("orders")).toMatchObject([
    { body: "abandoned", applicationProperties: { note: "again" } },
    { body: "deferred", state: "deferred" },
    { body: "active", state: "active" },
    { body: "scheduled", state: "scheduled", scheduledEnqueueTimeUtc: new Date("2200-01-01T00:00:00Z") },
  ]);
  expect(await peek("orders", { subQueueType: "deadLetter" })).toMatchObject([{ deadLetterReason: "bad" }]);
  expect(await peek("news", "red")).toMatchObject([{ body: "red" }]);
  const [large] = await client
    .createReceiver("large", { receiveMode: "receiveAndDelete" })
    .receiveMessages(1);
  expect(large.body.equals(Buffer.alloc(1_100_000, "large"))).toBe(true);
  const cart = await client.acceptNextSession("carts");
  expect(await cart.getSessionState()).toBe("one apple");
  expect(await cart.receiveMessages(1)).toMatchObject([{ body: "apple" }]);

  const get = async (path) => JSON.stringify((await hostApi(bus)("GET", path)).body);
  expect(await get("/namespaces/busway/queues/orders")).toContain('"maxDeliveryCount":7');
  expect(await get("/namespaces/busway/topics/news/subscriptions/red/rules")).toContain("colour = 'red'");
  expect(await get("/deployments")).toContain('"state":"Succeeded"');
  expect(await get("/template")).toMatch(/"userMetadata":"kept"/);
  expect(await get("/template")).toMatch(/autoscaleSettings/i);
}

test.each(VERSIONS)("a folder of format %i is sound, and opens whole", async (version) => {
  const folder = unpack(version);
  expect(await verifyFolder(folder, undefined)).toMatchObject({ isSound: true });
  await expectWhole(folder);
});

test("saving a sound folder loses nothing", async () => {
  const copy = temporaryFolder();
  await verifyFolder(unpack(FORMAT_VERSION), copy);
  await expectWhole(copy);
});

test("a newer format is refused untouched, by a start and by verify", async () => {
  const data = unpack(FORMAT_VERSION);
  fs.writeFileSync(join(data, "format-version"), `${FORMAT_VERSION + 1}\n`);
  const snapshot = () =>
    fs.readdirSync(data).map((name) => [name, fs.readFileSync(join(data, name), "base64")]);
  const before = snapshot();
  await expect(startBusway({ data })).rejects.toThrow("Upgrade Busway");
  await expect(verifyFolder(data, undefined)).rejects.toThrow("Upgrade Busway");
  expect(snapshot()).toEqual(before);
});
