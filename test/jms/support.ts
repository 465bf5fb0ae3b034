/** A client that attaches as Qpid JMS does. */

import { once } from "node:events";
import { parseServiceBusConnectionString } from "@azure/service-bus";
import rhea from "rhea";
import { onTestFinished } from "vitest";
import { useBusway } from "../support/busway.ts";

export const selector = (text) => rhea.filter.selector(text);
export const durable = { durable: 2, distribution_mode: "copy" };

/** Resolves when the link is attached, and throws its refusal. */
function opened(link, terminusName) {
  const role = link.is_receiver() ? "receiver" : "sender";
  return new Promise((resolve, reject) => {
    link.on(`${role}_open`, () => link[terminusName]?.address && resolve(link));
    link.on(`${role}_error`, () => reject(new Error(`${link.error.condition}: ${link.error.description}`)));
  });
}

async function closed(link, isClosing = true) {
  if (isClosing) link.close();
  else link.detach();
  await once(link, link.is_receiver() ? "receiver_close" : "sender_close");
}

export async function connect(port, connectionString, options = {}) {
  const { sharedAccessKeyName: username, sharedAccessKey: password } =
    parseServiceBusConnectionString(connectionString);
  const settings = { host: "localhost", port, username, password, reconnect: false, tcp_no_delay: true };
  const connection = rhea.create_container().connect({ ...settings, container_id: "app", ...options });
  connection.on("disconnected", () => {}).on("connection_error", () => {});
  onTestFinished(() => connection.close());
  await once(connection, "connection_open");

  async function producer(target) {
    const link = await opened(connection.open_sender({ target }), "target");
    async function send(...messages) {
      if (!link.sendable()) await once(link, "sendable");
      let left = messages.length;
      const accepted = new Promise((resolve) =>
        link.on("accepted", () => --left === 0 && resolve(undefined)),
      );
      for (const message of messages) link.send(typeof message === "string" ? { body: message } : message);
      await accepted;
      link.removeAllListeners("accepted");
    }
    return { address: link.target.address, send, close: () => closed(link) };
  }

  async function consumer(source, linkOptions = {}) {
    const linkSettings = { source, credit_window: 0, autoaccept: false, ...linkOptions };
    const link = await opened(connection.open_receiver(linkSettings), "source");
    const arrived = [];
    link.on("message", ({ message, delivery }) => arrived.push({ ...message, delivery }));
    /** All that the broker has for this link now. */
    async function drain(credit = 2000) {
      link.drain = true;
      link.add_credit(credit);
      await once(link, "receiver_drained");
      link.drain = false;
      // rhea reports the end of a drain before the messages that came with it.
      await new Promise(setImmediate);
      return arrived.splice(0);
    }
    async function next() {
      link.add_credit(1);
      await once(link, "message");
      return arrived.shift();
    }
    const bodies = async () => (await drain()).map(({ body }) => body);
    return { address: link.source.address, link, drain, next, bodies, close: () => closed(link) };
  }

  async function unsubscribe(name, isClosing = true) {
    const link = connection.open_receiver({ name, credit_window: 0 });
    link.local.attach.source = null;
    await closed(await opened(link, "source"), isClosing);
  }

  return {
    connection,
    producer,
    consumer,
    unsubscribe,
    queueConsumer: (address, source = {}, linkOptions = {}) =>
      consumer({ address, capabilities: ["queue"], ...source }, linkOptions),
    subscriber: (name, source = {}) =>
      consumer({ address: "events", capabilities: ["topic"], ...source }, { name }),
    browse: async (address, source = {}) => {
      const copying = { address, capabilities: ["queue"], distribution_mode: "copy", ...source };
      return (await consumer(copying, { snd_settle_mode: 1 })).bodies();
    },
    send: async (address, ...messages) => (await producer({ address })).send(...messages),
  };
}

/** A Busway with the queue `orders` and the topic `events`, unless the options say otherwise. */
export async function useJms(options = {}) {
  const busway = await useBusway({ queues: [{ name: "orders" }], topics: [{ name: "events" }], ...options });
  const { bus, connectionString } = busway;
  async function host(method, path, body = undefined) {
    const response = await fetch(new URL(`/$busway/namespaces/$current/${path}`, bus.url), {
      method,
      headers: {
        authorization: `Bearer ${bus.adminToken}`,
        ...(body && { "content-type": "application/json" }),
      },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }
  const names = async (path) => (await host("GET", path)).map(({ name }) => name);
  const newJms = (connectOptions = {}) => connect(bus.port, connectionString, connectOptions);
  async function withRights(rights, connectOptions = {}) {
    const { primaryKey } = await host("POST", "keys", { name: "limited", rights });
    return newJms({ username: "limited", password: primaryKey, ...connectOptions });
  }
  return { ...busway, jms: await newJms(), newJms, withRights, names };
}
