/** Clients that come, do one kind of work and go. Each takes back all that it sends, and says how many. */

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { ServiceBusClient } from "@azure/service-bus";
import { expect } from "vitest";
import { WebSocket } from "ws";
import { signSas } from "../../../src/auth/sas.ts";
import { http, keyOf, openAmqp } from "../../host/support.ts";
import { NO_RETRIES } from "../../http/support.ts";
import { receiveAll, sendAll } from "../support/traffic.ts";

const WAIT = { maxWaitTimeInMs: 30_000 };
const NO_RENEWAL = { maxAutoLockRenewalDurationInMs: 0 };

export async function createEntities({ admin }) {
  for (const name of ["bulk", "waves", "large", "settling", "timed", "rest", "dropped", "links"]) {
    await admin.createQueue(name, { lockDuration: "PT5S", maxMessageSizeInKilobytes: 4096 });
  }
  await admin.createQueue("unique", {
    requiresDuplicateDetection: true,
    duplicateDetectionHistoryTimeWindow: "PT20S",
  });
  await admin.createQueue("carts", { requiresSession: true });
  await admin.createQueue("forwarded");
  await admin.createTopic("news");
  const defaultRuleOptions = { name: "red", filter: { sqlExpression: "colour = 'red'" } };
  await admin.createSubscription("news", "red", { defaultRuleOptions });
  await admin.createSubscription("news", "all", { forwardTo: "forwarded" });
  await admin.createSubscription("news", "unread", { defaultMessageTimeToLive: "PT5S" });
}

const newMessages = (count, fields = {}) =>
  Array.from({ length: count }, () => ({ messageId: randomUUID(), body: "x".repeat(300), ...fields }));

async function withSdk({ connectionString }, work, options = {}) {
  const client = new ServiceBusClient(connectionString, { ...NO_RETRIES, ...options });
  try {
    return await work(client);
  } finally {
    await client.close();
  }
}

/** Completes as many as were sent, and they must be the same ones. */
async function takeBack(receiver, sent) {
  const ids = [];
  while (ids.length < sent.length) {
    const messages = await receiver.receiveMessages(sent.length - ids.length, WAIT);
    expect(messages).not.toEqual([]);
    await Promise.all(messages.map((message) => receiver.completeMessage(message)));
    ids.push(...messages.map(({ messageId }) => messageId));
  }
  expect(ids.sort()).toEqual(sent.map(({ messageId }) => messageId).sort());
  return ids.length;
}

/** Everything is stored before anything is received. */
async function backlog(server, queue, count, size, options = {}) {
  const connection = await openAmqp(server.port, server.connectionString, options);
  const ids = Array.from({ length: count }, (_, id) => id);
  await sendAll(connection, queue, ids, size);
  expect(await receiveAll(connection, queue, count)).toEqual(ids);
  connection.close();
  return count;
}

export const visits = {
  bulk(server, random) {
    const tls = { transport: "tls", servername: "localhost", ca: readFileSync(server.caFile) };
    return backlog(server, "bulk", 200, 1024, random.pick([{}, tls]));
  },

  large: (server, random) => backlog(server, "large", 1, 1_100_000 + random.below(1_500_000)),

  wave: (server) => backlog(server, "waves", 1000, 16_000),

  settling: (server) =>
    withSdk(server, async (client) => {
      const sent = newMessages(3);
      await client.createSender("settling").sendMessages(sent);
      const receiver = client.createReceiver("settling", NO_RENEWAL);
      const next = async () => (await receiver.receiveMessages(1, WAIT))[0];
      const [deferred, dead, abandoned] = [await next(), await next(), await next()];
      await receiver.deferMessage(deferred);
      await receiver.deadLetterMessage(dead);
      await receiver.renewMessageLock(abandoned);
      await receiver.abandonMessage(abandoned, { again: true });
      await receiver.completeMessage((await receiver.receiveDeferredMessages(deferred.sequenceNumber))[0]);
      await takeBack(receiver, [abandoned]);
      await takeBack(client.createReceiver("settling", { subQueueType: "deadLetter" }), [dead]);
      return sent.length;
    }),

  sessions: (server) =>
    withSdk(server, async (client) => {
      const sessionId = randomUUID();
      const sent = newMessages(10, { sessionId });
      await client.createSender("carts").sendMessages(sent);
      const receiver = await client.acceptNextSession("carts", NO_RENEWAL);
      await receiver.setSessionState("open");
      await takeBack(receiver, sent);
      await receiver.setSessionState(null);
      return sent.length;
    }),

  topic(server) {
    async function work(client) {
      const red = newMessages(5, { applicationProperties: { colour: "red" } });
      const sent = [...red, ...newMessages(5)];
      await client.createSender("news").sendMessages(sent);
      await takeBack(client.createReceiver("news", "red"), red);
      return takeBack(client.createReceiver("forwarded"), sent);
    }
    const webSocketConstructorOptions = { ca: readFileSync(server.caFile) };
    return withSdk(server, work, { webSocketOptions: { webSocket: WebSocket, webSocketConstructorOptions } });
  },

  timed: (server) =>
    withSdk(server, async (client) => {
      const sender = client.createSender("timed");
      const sent = newMessages(5);
      await sender.scheduleMessages(sent, new Date(Date.now() + 200));
      const later = await sender.scheduleMessages(newMessages(5), new Date(Date.now() + 86_400_000));
      await sender.cancelScheduledMessages(later);
      return takeBack(client.createReceiver("timed"), sent);
    }),

  duplicates: (server) =>
    withSdk(server, async (client) => {
      const sender = client.createSender("unique");
      const sent = newMessages(20);
      await sender.sendMessages(sent);
      await sender.sendMessages(sent);
      return takeBack(client.createReceiver("unique"), sent);
    }),

  async rest({ port, connectionString }) {
    const resource = `http://localhost:${port}/`;
    const key = { keyName: "RootManageSharedAccessKey", key: keyOf(connectionString) };
    const headers = { authorization: signSas({ resource, ...key, expiresAtMs: Date.now() + 60_000 }) };
    const body = randomUUID();
    await http(port, "POST", "/rest/messages", { headers, body });
    expect((await http(port, "DELETE", "/rest/messages/head", { headers })).body).toBe(body);
    return 1;
  },

  /** Vanishes while it holds a lock, and others never finish their first words. */
  async rude(server) {
    const first = await openAmqp(server.port, server.connectionString);
    await sendAll(first, "dropped", [7], 100);
    await once(first.open_receiver({ source: "dropped", autoaccept: false }), "message");
    first.socket.resetAndDestroy();
    for (const words of ["", "AMQP\x03\x01\x00\x00", "POST /rest/messages HTTP/1.1\r\n", "\x16\x03\x01"]) {
      const socket = connect(server.port, "127.0.0.1").on("error", () => {});
      await new Promise((resolve) => socket.write(words, resolve));
      socket.destroy();
    }
    const second = await openAmqp(server.port, server.connectionString);
    expect(await receiveAll(second, "dropped", 1)).toEqual([7]);
    second.close();
    return 1;
  },

  /** New links on a connection that stays for the whole run. */
  async links({ lasting }) {
    for (let id = 0; id < 5; id++) {
      await sendAll(lasting, "links", [id], 100);
      expect(await receiveAll(lasting, "links", 1)).toEqual([id]);
    }
    return 5;
  },

  /** Each has a new name, and is deleted with a message in it. */
  async entity(server) {
    const name = randomUUID();
    await server.admin.createQueue(name);
    await sendAll(server.lasting, name, [1], 5000);
    await server.admin.deleteQueue(name);
    return 1;
  },

  async namespace({ api }) {
    const name = `n${randomUUID()}`;
    const { body } = await api("POST", "/namespaces", { name, units: 1 });
    await api("POST", `/namespaces/${name}/queues`, { name: "bulk" });
    const count = await backlog(body, "bulk", 20, 1024);
    expect((await api("DELETE", `/namespaces/${name}`)).status).toBeLessThan(300);
    return count;
  },

  async operator({ api, admin }) {
    for (const path of ["/namespaces", "/namespaces/busway/queues", "/namespaces/busway/connections"]) {
      expect((await api("GET", path)).status).toBe(200);
    }
    await admin.getQueueRuntimeProperties("bulk");
    return 0;
  },
};
