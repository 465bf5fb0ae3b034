/** The real process on LMDB, ended by SIGKILL. That spares the page cache, so it is no test of power loss. */

import { once } from "node:events";
import rhea from "rhea";
import { ServiceBusAdministrationClient } from "service-bus-next";
import { expect, test } from "vitest";
import { temporaryFolder } from "../auth/support.ts";
import { configFile, openAmqp } from "../host/support.ts";
import { NO_RETRIES } from "../http/support.ts";
import { useClient } from "../support/busway.ts";
import { useServe } from "../support/command.ts";
import { bodyOf } from "./rig.ts";

const ROUNDS = 3;
const COMPLETIONS_PER_ROUND = 500;
const UNCONFIRMED_MAX = 300;
const BODY_BYTES = 700;

/** Sends and completes at once, and kills the server while both are in full flow. */
async function loadAndKill(server, told) {
  const connection = await openAmqp(server.port, server.connectionString);
  const sender = connection.open_sender("orders");
  const receiver = connection.open_receiver({ source: "orders", autoaccept: false, rcv_settle_mode: 1 });
  const ids = new Map();
  let unconfirmed = 0;
  const sendMore = () => {
    for (; unconfirmed < UNCONFIRMED_MAX && sender.sendable(); unconfirmed++) {
      const id = told.nextId++;
      ids.set(sender.send({ message_id: String(id), body: bodyOf(id, BODY_BYTES) }), id);
    }
  };
  sender.on("sendable", sendMore).on("accepted", ({ delivery }) => {
    told.accepted.push(ids.get(delivery));
    unconfirmed--;
    sendMore();
  });
  receiver.on("message", ({ message, delivery }) => {
    const id = Number(message.message_id);
    if (told.completed.has(id)) told.returned.push(id);
    // The rest stay locked, and leave their blocks sparse.
    if (id % 5 === 0) return;
    ids.set(delivery, id);
    told.mayBeCompleted.add(id);
    delivery.update(false, rhea.message.accepted().described());
  });
  const target = told.completed.size + COMPLETIONS_PER_ROUND;
  let stopped: Promise<unknown> | undefined;
  receiver.on("settled", ({ delivery }) => {
    told.completed.add(ids.get(delivery));
    if (told.completed.size >= target) stopped ??= server.stop("SIGKILL");
  });
  await once(connection, "disconnected");
  await stopped;
}

/** Everything up to a marker, which is sent last. */
async function drain(server) {
  const connection = await openAmqp(server.port, server.connectionString);
  connection.open_sender("orders").once("sendable", ({ sender }) => sender.send({ body: "end" }));
  const messages = [];
  await new Promise((resolve) => {
    connection.open_receiver({ source: "orders", snd_settle_mode: 1 }).on("message", ({ message }) => {
      if (message.body === "end") resolve(undefined);
      else messages.push({ id: Number(message.message_id), body: message.body });
    });
  });
  connection.close();
  return messages;
}

test("under load, every accepted message survives in order, and no confirmed completion returns", async () => {
  const args = ["--data", temporaryFolder(), "--config", configFile({ busway: ["orders"] })];
  const told = { nextId: 0, accepted: [], returned: [], completed: new Set(), mayBeCompleted: new Set() };
  for (let round = 0; round < ROUNDS; round++) await loadAndKill(await useServe(args), told);
  const messages = await drain(await useServe(args));

  const ids = messages.map(({ id }) => id);
  const present = new Set(ids);
  expect(told.completed.size).toBeGreaterThanOrEqual(ROUNDS * COMPLETIONS_PER_ROUND);
  expect(told.accepted.filter((id) => !present.has(id) && !told.mayBeCompleted.has(id))).toEqual([]);
  expect([...told.returned, ...ids.filter((id) => told.completed.has(id))]).toEqual([]);
  expect(ids).toEqual([...present].sort((left, right) => left - right));
  expect(messages.filter(({ id, body }) => !body.equals(bodyOf(id, BODY_BYTES)))).toEqual([]);
});

test("counts of deliveries, dead letters, deferrals, schedules, states, ids and rules survive", async () => {
  const args = ["--data", temporaryFolder()];
  const before = await useServe(args);
  const admin = new ServiceBusAdministrationClient(before.connectionString, NO_RETRIES);
  await admin.createQueue("orders", { requiresDuplicateDetection: true });
  await admin.createQueue("carts", { requiresSession: true });
  await admin.createTopic("news");
  await admin.createSubscription("news", "red", {
    defaultRuleOptions: { name: "red", filter: { sqlExpression: "colour = 'red'" } },
  });
  const message = (id) => ({ messageId: id, body: id });
  let client = useClient(before.connectionString);
  let sender = client.createSender("orders");
  let receiver = client.createReceiver("orders", { maxAutoLockRenewalDurationInMs: 0 });
  await sender.sendMessages(["abandoned", "dead", "deferred", "completed", "locked"].map(message));
  const [abandoned, dead, deferred, completed] = await receiver.receiveMessages(5);
  await receiver.abandonMessage(abandoned, { note: "again" });
  await receiver.deadLetterMessage(dead, { deadLetterReason: "bad", deadLetterErrorDescription: "very" });
  await receiver.deferMessage(deferred);
  await receiver.completeMessage(completed);
  const tomorrow = new Date(Date.now() + 86_400_000);
  await sender.scheduleMessages(message("scheduled"), tomorrow);
  await (await client.acceptSession("carts", "ann")).setSessionState("two apples");
  await before.stop("SIGKILL");

  client = useClient((await useServe(args)).connectionString);
  sender = client.createSender("orders");
  receiver = client.createReceiver("orders", { receiveMode: "receiveAndDelete" });
  await sender.sendMessages(["completed", "new"].map(message));
  expect(await receiver.receiveMessages(3)).toMatchObject([
    { body: "abandoned", deliveryCount: 1, applicationProperties: { note: "again" } },
    { body: "locked", deliveryCount: 0 },
    { body: "new" },
  ]);
  expect(await receiver.receiveDeferredMessages(deferred.sequenceNumber)).toMatchObject([
    { body: "deferred" },
  ]);
  expect(await receiver.peekMessages(10)).toMatchObject([
    { body: "scheduled", state: "scheduled", scheduledEnqueueTimeUtc: tomorrow },
  ]);
  expect(
    await client.createReceiver("orders", { subQueueType: "deadLetter" }).peekMessages(10),
  ).toMatchObject([{ body: "dead", deadLetterReason: "bad", deadLetterErrorDescription: "very" }]);
  expect(await (await client.acceptSession("carts", "ann")).getSessionState()).toBe("two apples");
  const coloured = (colour) => ({ body: colour, applicationProperties: { colour } });
  await client.createSender("news").sendMessages(["blue", "red"].map(coloured));
  expect(await client.createReceiver("news", "red").peekMessages(10)).toMatchObject([{ body: "red" }]);
});
