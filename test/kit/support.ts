import { createHmac } from "node:crypto";
import { useBusway } from "../support/busway.ts";

export const ENTITIES = {
  queues: [
    { name: "orders", maxDeliveryCount: 3, lockDuration: "PT30S" },
    { name: "other" },
    { name: "chats", requiresSession: true },
  ],
  topics: [
    {
      name: "events",
      subscriptions: [
        {
          name: "urgent",
          rules: [
            { name: "high", filter: "priority > 5" },
            { name: "sale", filter: { subject: "sale" } },
          ],
        },
        { name: "relay", forwardTo: "other", rules: [{ name: "low", filter: "priority = 1" }] },
      ],
    },
  ],
};

export async function useKit(options = {}) {
  const used = await useBusway({ faults: true, ...ENTITIES, ...options });
  const { bus, client } = used;
  const send = (entity, ...messages) => client.createSender(entity).sendMessages(messages);
  const receiver = (...address) => {
    const settings = typeof address.at(-1) === "object" ? address.pop() : {};
    return client.createReceiver(...address, { maxAutoLockRenewalDurationInMs: 0, ...settings });
  };
  const bodies = async (entity) => (await bus.messages(entity)).map(({ body }) => body);
  const steps = (messageId) => bus.trace(messageId).map(({ event }) => event);
  return { ...used, send, receiver, bodies, steps, rest: restOf(bus) };
}

export async function receiveOne(receiver) {
  const [message] = await receiver.receiveMessages(1, { maxWaitTimeInMs: 5000 });
  if (!message) throw new Error("No message came.");
  return message;
}

function restOf({ url, connectionString }) {
  const key = /SharedAccessKey=([^;]+)/.exec(connectionString)[1];
  const [resource, expiry] = [encodeURIComponent(url), Math.floor(Date.now() / 1000) + 3600];
  const signature = createHmac("sha256", key).update(`${resource}\n${expiry}`).digest("base64");
  const authorization = `SharedAccessSignature sr=${resource}&sig=${encodeURIComponent(signature)}&se=${expiry}&skn=RootManageSharedAccessKey`;
  return (method, path, { properties = {}, ...options } = {}) => {
    const headers = { authorization, brokerProperties: JSON.stringify(properties) };
    return fetch(new URL(path, url), { method, headers, ...options });
  };
}

export function hostApiOf({ url, adminToken }) {
  return async (method, path, body = undefined) => {
    const headers = {
      authorization: `Bearer ${adminToken}`,
      ...(body && { "content-type": "application/json" }),
    };
    const response = await fetch(`${url}/$busway${path}`, {
      method,
      headers,
      body: body && JSON.stringify(body),
    });
    return { status: response.status, body: await response.json() };
  };
}
