/** Each kind of link and each management operation, as operations of the walk. */

import { once } from "node:events";
import rhea from "rhea";
import { expect, onTestFinished, vi } from "vitest";
import { LINK_KINDS } from "../../src/api/amqp/attach.ts";
import { OPERATIONS } from "../../src/api/amqp/management/node.ts";
import { connectWith } from "./amqp-client.ts";

const AUDIT = "events/Subscriptions/audit";
const AUDIENCES = ["", "o", "orders", "carts", "events"];
const DURABLE = { address: "events", capabilities: ["topic"], durable: 2 };

/** Written out, so that a change to the product's table cannot pass unseen. */
const MANAGEMENT_RIGHTS = {
  Send: ["schedule-message", "cancel-scheduled-message"],
  Listen: [
    ...["peek-message", "renew-lock", "receive-by-sequence-number", "update-disposition"],
    ...["batch-delete-messages", "add-rule", "remove-rule", "enumerate-rules"],
    ...["renew-session-lock", "get-session-state", "set-session-state", "get-message-sessions"],
  ],
};

const sender =
  (target, more = {}) =>
  (client) =>
    client.attach("sender", { target, ...more });
const receiver =
  (source, more = {}) =>
  (client) =>
    client.attach("receiver", { source, ...more });
const via = (destination) => ({ properties: { "com.microsoft:transfer-destination-address": destination } });
const unsubscribe = (client) =>
  client.attach("receiver", { name: "kept" }, (attach) => Object.assign(attach, { source: null }));

async function putToken(client, token = "") {
  const { link } = await client.sender("$cbs");
  const reply = await client.putToken(token, "orders");
  if (reply["status-code"] === 202) return link;
  const code = reply["status-code"] === 401 ? "amqp:unauthorized-access" : undefined;
  throw Object.assign(new Error(reply["status-description"]), { code });
}

async function sendInTransaction(client) {
  const coordinator = await client.coordinator();
  const id = await coordinator.begin();
  const { link, send } = await client.sender("orders");
  await send({ body: "joined" }, id);
  await coordinator.commit(id);
  return link;
}

/** By kind of link: what is tried, with the right that it needs and the entity on which it needs it. */
const LINKS = {
  token: { "put-token": ["Send", "orders", putToken] },
  coordinator: { "send in a transaction": ["Send", "orders", sendInTransaction] },
  temporary: {
    "temporary queue": ["Manage", "", sender({ dynamic: true, capabilities: ["temporary-queue"] })],
    "temporary topic": ["Manage", "", sender({ dynamic: true, capabilities: ["temporary-topic"] })],
    "dynamic receiver": ["Manage", "", receiver({ dynamic: true })],
  },
  unsubscriber: { unsubscribe: ["Manage", "events", unsubscribe] },
  management: {},
  jms: {
    producer: ["Send", "orders", sender({ address: "orders", capabilities: ["queue"] })],
    "producer that creates its queue": ["Manage", "", sender({ address: "made", capabilities: ["queue"] })],
    consumer: ["Listen", "orders", receiver({ address: "orders", capabilities: ["queue"] })],
    browser: ["Listen", "orders", receiver({ address: "orders", distribution_mode: "copy" })],
    selector: ["Listen", "orders", receiver({ address: "orders", filter: rhea.filter.selector("a = 1") })],
    "subscriber to a managed subscription": ["Listen", "events", receiver(DURABLE, { name: "audit" })],
    "subscriber that creates one": [
      "Manage",
      "events",
      receiver({ address: "events", capabilities: ["topic"] }),
    ],
  },
  entity: {
    "sender to a queue": ["Send", "orders", sender({ address: "orders" })],
    "sender to a topic": ["Send", "events", sender({ address: "events" })],
    "sender by way of another entity": ["Send", "", sender({ address: "o" }, via("orders"))],
    "sender by way of this entity": ["Send", "", sender({ address: "orders" }, via("o"))],
    receiver: ["Listen", "orders", receiver({ address: "orders" })],
    "dead-letter receiver": ["Listen", "orders", receiver({ address: "orders/$DeadLetterQueue" })],
    "subscription receiver": ["Listen", "events", receiver({ address: AUDIT })],
    "session receiver": [
      "Listen",
      "carts",
      receiver({ address: "carts", filter: { "com.microsoft:session-filter": "one" } }),
    ],
  },
};

export async function amqpOperations(world) {
  expect(Object.keys(LINKS)).toEqual(Object.keys(LINK_KINDS));
  const named = Object.values(MANAGEMENT_RIGHTS).flatMap((names) =>
    names.map((one) => `com.microsoft:${one}`),
  );
  expect(named.toSorted()).toEqual([...OPERATIONS.keys()].sort());
  onTestFinished(() => void vi.restoreAllMocks());

  const clients = new Map();
  async function clientOf(token) {
    const properties = { "com.microsoft:is-client-provider": true };
    if (!clients.has(token))
      clients.set(token, await connectWith(world.port, token, AUDIENCES, { properties }));
    return clients.get(token);
  }
  const owner = await clientOf(world.sign(world.messaging.rules.Manage, ""));
  (await receiver(DURABLE, { name: "kept" })(owner)).detach();
  await owner.sender("o");

  const spies = Object.fromEntries(Object.keys(LINK_KINDS).map((kind) => [kind, vi.spyOn(LINK_KINDS, kind)]));
  function linkOperation(kind, name, [right, entity, open]) {
    async function attempt(token) {
      const client = await clientOf(token);
      spies[kind].mockClear();
      const link = await open(client, token).catch((error) => ({ refusal: error }));
      // The kind took the link, or threw its refusal.
      expect(
        spies[kind].mock.results.some(({ value }) => value !== false),
        name,
      ).toBe(true);
      if (link.refusal) return outcomeOf(link.refusal, name);
      link.detach();
      await once(link, link.is_receiver() ? "receiver_close" : "sender_close");
      return "admitted";
    }
    // A token is taken whatever its rights. What it then allows is the rest of the walk.
    const takesAnyRight = kind === "token";
    return { name: `AMQP ${kind}: ${name}`, keys: world.messaging, right, entity, takesAnyRight, attempt };
  }

  function managementOperation(right, name) {
    const run = vi.spyOn(OPERATIONS.get(`com.microsoft:${name}`), "run");
    async function attempt(token) {
      const client = await clientOf(token);
      run.mockClear();
      client.node ??= client.management("orders");
      const error = await client.node.then((call) => call(name, {})).catch((thrown) => thrown);
      return run.mock.calls.length > 0 ? "admitted" : outcomeOf(error, name);
    }
    return { name: `AMQP management: ${name}`, keys: world.messaging, right, entity: "orders", attempt };
  }

  return [
    ...Object.entries(LINKS).flatMap(([kind, tries]) =>
      Object.entries(tries).map(([name, one]) => linkOperation(kind, name, one)),
    ),
    ...Object.entries(MANAGEMENT_RIGHTS).flatMap(([right, names]) =>
      names.map((name) => managementOperation(right, name)),
    ),
  ];
}

/** What the caller may not see, or may not create, is not found. */
function outcomeOf({ code, message }, name) {
  const hides = ["unsubscribe", "producer that creates its queue"].includes(name);
  return code === "amqp:unauthorized-access" || (hides && code === "amqp:not-found") ? "refused" : message;
}
