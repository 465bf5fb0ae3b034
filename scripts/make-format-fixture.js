/**
 * Writes test/store/fixtures/format-N, a small data folder of the present format with a record of each kind.
 * Run it, after a build, when the format's version rises. A released format's fixture is never made again.
 */

import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { ServiceBusClient } from "@azure/service-bus";
import { ServiceBusAdministrationClient } from "service-bus-next";
import { startBusway } from "../dist/index.js";

const FAR_FUTURE = new Date("2200-01-01T00:00:00Z");
const data = fs.mkdtempSync(join(tmpdir(), "busway-format-"));
const bus = await startBusway({ data, clock: "manual" });
const client = new ServiceBusClient(bus.connectionString);
const message = (id, fields) => ({ messageId: id, body: id, ...fields });

async function makeEntities() {
  const admin = new ServiceBusAdministrationClient(bus.connectionString);
  await admin.createQueue("orders", { requiresDuplicateDetection: true, maxDeliveryCount: 7 });
  await admin.createQueue("large", { maxMessageSizeInKilobytes: 4096 });
  await admin.createQueue("carts", { requiresSession: true });
  await admin.createTopic("news");
  const filter = { sqlExpression: "colour = 'red'" };
  await admin.createSubscription("news", "red", { defaultRuleOptions: { name: "red", filter } });
  await bus.createNamespace({ name: "tunnels", hybridConnections: [{ name: "site", userMetadata: "kept" }] });
}

async function leaveMessages() {
  const sender = client.createSender("orders");
  const receiver = client.createReceiver("orders", { maxAutoLockRenewalDurationInMs: 0 });
  await sender.sendMessages(
    ["abandoned", "dead", "deferred", "completed", "active"].map((id) => message(id)),
  );
  const [abandoned, dead, deferred, completed] = await receiver.receiveMessages(4);
  await receiver.abandonMessage(abandoned, { note: "again" });
  await receiver.deadLetterMessage(dead, { deadLetterReason: "bad", deadLetterErrorDescription: "very" });
  await receiver.deferMessage(deferred);
  await receiver.completeMessage(completed);
  await sender.scheduleMessages(message("scheduled"), FAR_FUTURE);
  await client.createSender("large").sendMessages({ body: Buffer.alloc(1_100_000, "large") });
  await client.createSender("carts").sendMessages(message("apple", { sessionId: "ann" }));
  await (await client.acceptSession("carts", "ann")).setSessionState("one apple");
  await client
    .createSender("news")
    .sendMessages(message("red", { applicationProperties: { colour: "red" } }));
}

async function deployAutoscale() {
  const template = { name: "main.json", content: fs.readFileSync("examples/autoscale/main.json", "utf8") };
  const response = await fetch(`${bus.url}/$busway/deployments`, {
    method: "POST",
    headers: { authorization: `Bearer ${bus.adminToken}`, "content-type": "application/json" },
    body: JSON.stringify({ template }),
  });
  if (!response.ok) throw new Error(await response.text());
}

await makeEntities();
await leaveMessages();
await deployAutoscale();
await client.close();
await bus.clock.advance(120_000);
await bus.close();

const version = fs.readFileSync(join(data, "format-version"), "utf8").trim();
const fixture = `test/store/fixtures/format-${version}`;
fs.mkdirSync(fixture, { recursive: true });
fs.copyFileSync(join(data, "format-version"), join(fixture, "format-version"));
fs.writeFileSync(
  join(fixture, "data.mdb.gz"),
  gzipSync(fs.readFileSync(join(data, "data.mdb")), { level: 9 }),
);
fs.rmSync(data, { recursive: true });
console.log(`Wrote ${fixture}.`);
