/** What a namespace's keys guard over HTTP: Atom, REST and Relay. */

import { randomUUID } from "node:crypto";
import rhea from "rhea";
import { expect } from "vitest";
import { WebSocket } from "ws";
import { ATOM_ROUTES } from "../../src/api/atom/administer.ts";
import { parseTarget } from "../../src/api/atom/target.ts";
import { RELAY_ACTIONS } from "../../src/api/relay/serve.ts";
import { REST_ROUTES } from "../../src/api/rest/operation.ts";
import { DOOR_ROUTES } from "../../src/host/http/door-routes.ts";
import { entry } from "../http/support.ts";
import { dial, respond } from "../relay/support.ts";
import { connectWith } from "./amqp-client.ts";

const AUDIT = "events/Subscriptions/audit";
const SPARE = "events/Subscriptions/spare";
const RULE = entry("RuleDescription", '<Filter i:type="TrueFilter"/><Name>spare</Name>');

/** By kind of target: its path, the entity that it lies in, and what is put there. */
const ATOM_TARGETS = {
  namespace: ["$namespaceinfo", ""],
  entities: ["$Resources/Queues", ""],
  hybridConnections: ["$Resources/HybridConnections", ""],
  entity: [SPARE, "events", entry("SubscriptionDescription")],
  subscriptions: ["events/Subscriptions", "events"],
  rules: [`${AUDIT}/Rules`, "events", RULE],
  rule: [`${AUDIT}/Rules/spare`, "events", RULE],
};

const LOCK = `orders/messages/1/${randomUUID()}`;
/** The right, the path, and the status that shows that the operation ran. */
const REST_OPERATIONS = {
  send: ["Send", "orders/messages", [201]],
  peekLock: ["Listen", "orders/messages/head", [201, 204]],
  receiveAndDelete: ["Listen", "orders/messages/head", [200, 204]],
  complete: ["Listen", LOCK, [404]],
  unlock: ["Listen", LOCK, [404]],
  renew: ["Listen", LOCK, [404]],
};

/** The spare entity or rule comes and goes as credentials get through. */
const ATOM_STATUSES = { GET: [200, 404], PUT: [201, 409], DELETE: [200, 404] };

function outcomeOf(status, admitting, refusing = [401]) {
  if (admitting.includes(status)) return "admitted";
  return refusing.includes(status) ? "refused" : `status ${status}`;
}

/** The door's own routes give nothing away, or lead on to a table that is walked. */
export async function doorOperations(world) {
  expect(Object.keys(DOOR_ROUTES)).toEqual(["health", "preflight", "amqpWebSocket", "relayWebSocket"]);
  expect((await world.request("GET", "/health")).body).toEqual({ status: "healthy" });
  const headers = { "access-control-request-method": "GET" };
  expect(await world.request("OPTIONS", "/orders", undefined, { headers })).toMatchObject({
    status: 204,
    body: "",
  });

  const connect = rhea.websocket_connect(WebSocket);
  const url = `ws://127.0.0.1:${world.port}/$servicebus/websocket`;
  async function attempt(token) {
    const client = await connectWith(world.port, token, ["", "o", "orders"], {
      connection_details: connect(url, ["amqp"]),
    });
    const refusal = await client.sender("orders").then(
      () => undefined,
      ({ code }) => code,
    );
    return refusal === "amqp:unauthorized-access" ? "refused" : (refusal ?? "admitted");
  }
  return [{ name: "AMQP over WebSocket", keys: world.messaging, right: "Send", entity: "orders", attempt }];
}

export function atomOperations({ request, messaging, relaying, relay }) {
  function operation(name, keys, method, [path, entity, content], to = undefined) {
    async function attempt(token) {
      const body = method === "PUT" ? content : undefined;
      const { status } = await request(method, `/${path}?api-version=2021-05`, token, { body, to });
      return outcomeOf(status, ATOM_STATUSES[method]);
    }
    return { name: `Atom ${method} ${name}`, keys, right: "Manage", entity, attempt };
  }
  const hybridConnection = ["spare", "", entry("HybridConnectionDescription")];
  return Object.entries(ATOM_ROUTES).flatMap(([kind, handlers]) => {
    expect(parseTarget(ATOM_TARGETS[kind][0]).kind).toBe(kind);
    return Object.keys(handlers).flatMap((method) => [
      operation(kind, messaging, method, ATOM_TARGETS[kind]),
      ...(kind === "entity"
        ? [operation("hybrid connection", relaying, method, hybridConnection, relay.port)]
        : []),
    ]);
  });
}

export function restOperations({ request, messaging }) {
  return REST_ROUTES.map(([method, pattern, kind]) => {
    const [right, path, statuses] = REST_OPERATIONS[kind];
    expect(`/${path}`).toMatch(pattern);
    const attempt = async (token) =>
      outcomeOf((await request(method, `/${path}?timeout=0`, token)).status, statuses);
    return { name: `REST ${kind}`, keys: messaging, right, entity: "orders", attempt };
  });
}

export async function relayOperations({ relay, relaying, sign }) {
  const key = sign(relaying.rules.Manage, "");
  const listener = await relay.listen({ key });
  let invitation = {};
  listener.on("message", (data) => {
    const { accept, request } = JSON.parse(data);
    if (invitation.resolve) invitation.resolve((accept ?? request).address);
    else if (accept) dial(accept.address);
    else respond(listener, request);
  });

  const statusOf = async (socket) => {
    const { status } = await socket.answer;
    socket.close();
    await socket.closed;
    return outcomeOf(status, [101], [401, 403]);
  };
  const byKey = (name, right, attempt) => ({
    name: `Relay ${name}`,
    keys: relaying,
    right,
    entity: "hc",
    attempt,
  });
  const handshake =
    (action) =>
    (token = "") =>
      statusOf(relay.client(action, { key: token }));
  const inQuery =
    (action) =>
    (token = "") =>
      statusOf(relay.client(action, { key: "", query: `sb-hc-token=${encodeURIComponent(token)}&` }));
  const http =
    (header) =>
    async (token = "") =>
      outcomeOf(
        (await relay.request("/hc/x", { key: "", headers: { [header]: token } })).status,
        [200],
        [401, 403],
      );

  /** No token opens a rendezvous, but only the address that the listener was given. */
  function rendezvous(action, startSender) {
    const guessed = `ws://127.0.0.1:${relay.port}/$hc/hc?sb-hc-action=${action}`;
    const wrong = () => ({
      "no secret": guessed,
      "a guessed secret": `${guessed}&sb-hc-secret=${"a".repeat(64)}`,
      "a key in its place": `${guessed}&sb-hc-token=${encodeURIComponent(key)}`,
    });
    async function right() {
      const address = await new Promise((resolve) => {
        invitation = { resolve };
        startSender();
      });
      invitation = {};
      return { "its address": address };
    }
    return { name: `Relay ${action}`, keys: { wrong, right }, attempt: (url) => statusOf(dial(url)) };
  }

  const actions = {
    connect: [
      byKey("connect", "Send", handshake("connect")),
      byKey("connect by query", "Send", inQuery("connect")),
    ],
    accept: [rendezvous("accept", () => relay.client("connect", { key }))],
    request: [rendezvous("request", () => relay.startRequest("/hc", { key }).end())],
    // Last, since a listener that is leaving could be given a sender.
    listen: [
      byKey("listen", "Listen", handshake("listen")),
      byKey("listen by query", "Listen", inQuery("listen")),
    ],
  };
  expect(Object.keys(actions).sort()).toEqual([...RELAY_ACTIONS.keys()].sort());
  return [
    byKey("HTTP", "Send", http("ServiceBusAuthorization")),
    byKey("HTTP by Authorization", "Send", http("Authorization")),
    ...Object.values(actions).flat(),
  ];
}
