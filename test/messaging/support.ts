import Long from "long";
import { ServiceBusAdministrationClient } from "service-bus-next";
import { expect } from "vitest";
import { useBusway } from "../support/busway.ts";

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const bodies = (messages) => messages.map(({ body }) => body);
export const numbers = (messages) => messages.map(({ sequenceNumber }) => sequenceNumber.toNumber());
export const range = (count) => Array.from({ length: count }, (_, at) => at);

/** Waits for what the broker does by itself, such as forwarding. */
export const eventually = (read) => expect.poll(read, { interval: 5, timeout: 10_000 });

export async function refused(promise, code, text = "") {
  const error = await promise.then(
    () => new Error("It was not refused."),
    (reason) => reason,
  );
  expect({ code: error.code, message: error.message }, `${error.code}: ${error.message}`).toEqual({
    code,
    message: expect.stringContaining(text),
  });
}

/** Exactly that many, however the deliveries are spread over the SDK's batches. */
export async function take(receiver, count = 1) {
  const messages = [];
  while (messages.length < count) {
    const batch = await receiver.receiveMessages(count - messages.length, { maxWaitTimeInMs: 10_000 });
    if (batch.length === 0) throw new Error(`Only ${messages.length} of ${count} messages arrived.`);
    messages.push(...batch);
  }
  return messages;
}

export const takeOne = async (receiver) => (await take(receiver))[0];

/** Here a path is a queue's name, or `topic/subscription`. No lock is renewed unless a test asks. */
export async function useMessaging(options = {}) {
  const busway = await useBusway(options);
  const { bus, client, connectionString } = busway;
  const admin = new ServiceBusAdministrationClient(connectionString, { retryOptions: { maxRetries: 0 } });
  const senders = new Map();
  const sender = (path) => senders.get(path) ?? senders.set(path, client.createSender(path)).get(path);
  const settings = (more) => ({ maxAutoLockRenewalDurationInMs: 0, ...more });
  const receiver = (path, more = {}, from = client) =>
    from.createReceiver(...path.split("/"), settings(more));
  const peek = (path, more = {}) => receiver(path, more).peekMessages(250, { fromSequenceNumber: Long.ZERO });

  async function counts(path) {
    const [name, subscription] = path.split("/");
    const found = subscription
      ? await admin.getSubscriptionRuntimeProperties(name, subscription)
      : await admin.getQueueRuntimeProperties(name);
    return {
      active: found.activeMessageCount,
      scheduled: found.scheduledMessageCount,
      dead: found.deadLetterMessageCount,
      transferDead: found.transferDeadLetterMessageCount,
      total: found.totalMessageCount,
    };
  }

  /** Calls the host API about an address's messages. */
  async function act(action, address, body = {}) {
    const path = `namespaces/busway/messages/${encodeURIComponent(address)}/${action}`;
    const response = await fetch(`${bus.url}/$busway/${path}`, {
      method: "POST",
      headers: { authorization: `Bearer ${bus.adminToken}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    return response.json();
  }

  return {
    ...busway,
    admin,
    sender,
    receiver,
    peek,
    counts,
    act,
    /** One call for all. What is not an object is a body. */
    send(path, ...items) {
      const messages = items.map((item) => (typeof item === "object" ? item : { body: item }));
      return sender(path).sendMessages(messages.length === 1 ? messages[0] : messages);
    },
    deadLetters: (path) => peek(path, { subQueueType: "deadLetter" }),
    transferDeadLetters: (path) => peek(path, { subQueueType: "transferDeadLetter" }),
    session: (path, id, more = {}, from = client) =>
      from.acceptSession(...path.split("/"), id, settings(more)),
    nextSession: (path, from = client) => from.acceptNextSession(...path.split("/"), settings()),
    updateQueue: async (name, changes) => admin.updateQueue({ ...(await admin.getQueue(name)), ...changes }),
    fromNow: (durationMs) => new Date(busway.clock.now() + durationMs),
  };
}

/** A Busway with the one queue `q`. */
export const useQueue = (settings = {}) => useMessaging({ queues: [{ name: "q", ...settings }] });

/** A topic `fill` that makes 1,100 copies of a message. They share one body, but each counts in full. */
export function multiplier(subscription = {}) {
  const rules = range(1100).map((at) => ({ name: `r${at}`, action: "SET copy = 1" }));
  return { name: "fill", subscriptions: [{ name: "s", rules, ...subscription }] };
}

/** 1,100 of these are just over the smallest size that an entity can have. */
export const MEGABYTE_MESSAGE = { body: Buffer.alloc(1_000_000) };
