/** Whatever a credential has opened ends with it: each way of losing one, against each thing that can be open. */

import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { DEFAULT_SUBSCRIPTION_ID } from "../../src/resources/placement.ts";
import { entry } from "../http/support.ts";
import { respond } from "../relay/support.ts";
import { connectWith } from "./amqp-client.ts";
import { useWorld } from "./world.ts";

const UNAUTHORIZED = { code: "amqp:unauthorized-access" };

/** Each gives a token with every right on the entity, and the change that ends it. */
const LOSSES = {
  "a namespace's key is rotated": (world, keys) => [
    world.sign(keys.rules.Manage, ""),
    "POST",
    "keys/Manage/rotate",
  ],
  "a namespace's key is deleted": (world, keys) => [
    world.sign(keys.rules.Manage, ""),
    "DELETE",
    "keys/Manage",
  ],
  "an entity's key is rotated": (world, keys, entity) => [
    world.sign(keys.ownRule(entity), entity),
    "POST",
    `keys/own/rotate?entity=${entity}`,
  ],
  "an entity's key is deleted": (world, keys, entity) => [
    world.sign(keys.ownRule(entity), entity),
    "DELETE",
    `keys/own?entity=${entity}`,
  ],
  "bearer tokens are revoked": async (_world, keys) => [
    await keys.bearer({ role: "Owner" }),
    "DELETE",
    "tokens",
  ],
};

/** A request whose head the server has read and admitted, and whose body is yet to come. */
async function begin(port, method, path, headers, body) {
  const all = { ...headers, "content-length": Buffer.byteLength(body) };
  const request = httpRequest({ host: "127.0.0.1", port, method, path, headers: all, agent: false });
  const status = once(request, "response").then(async ([response]) => {
    await text(response);
    return response.statusCode;
  });
  await new Promise((resolve) => request.write(body.slice(0, 1), resolve));
  return () => {
    request.end(body.slice(1));
    return status;
  };
}

/** Resolves once a receive is waiting. */
function watchWaits({ messaging }) {
  const { messaging: operations } = messaging.namespace.broker;
  const receive = operations.receive.bind(operations);
  return new Promise((resolve) => {
    operations.receive = (...inputs) => {
      resolve(undefined);
      return receive(...inputs);
    };
  });
}

const bodiesIn = async ({ api }, address) =>
  (await api("POST", `/namespaces/$current/messages/${address}/peek`, { count: 10 })).map(({ body }) => body);

test.each(Object.entries(LOSSES))("when %s, all that it opened ends", async (_name, lose) => {
  const world = await useWorld();
  const { port, api, messaging, relaying, relay } = world;
  const [token, method, path] = await lose(world, messaging, "orders");
  const [relayToken, , relayPath] = await lose(world, relaying, "hc");
  const authorization = { authorization: token };
  const client = await connectWith(port, token, ["orders"]);
  const sender = await client.sender("orders");
  const manage = await client.management("orders");
  const coordinator = await client.coordinator();

  await sender.send({ body: "held" });
  const receiver = await client.receiver("orders");
  const held = await receiver.next();
  const [sending, settling] = [await coordinator.begin(), await coordinator.begin()];
  await sender.send({ body: "in a transaction" }, sending);
  await held.settle("accepted", settling);
  receiver.link.add_credit(10);
  const consumer = await client.attach("receiver", {
    source: { address: "orders", capabilities: ["queue"] },
  });
  const detached = [receiver.link, consumer].map((link) => once(link, "receiver_error"));

  const finishSend = await begin(port, "POST", "/orders/messages", authorization, "slow");
  const update = entry("QueueDescription", "<MaxDeliveryCount>3</MaxDeliveryCount>");
  const finishUpdate = await begin(port, "PUT", "/orders", { ...authorization, "if-match": "*" }, update);
  const waiting = watchWaits(world);
  const received = world.request("DELETE", "/orders/messages/head?timeout=60", token);
  await waiting;
  const listener = await relay.listen({ key: relayToken });
  const joined = await relay.join(listener, { key: relayToken });

  await api(method, `/namespaces/$current/${path}`);
  await api(method, `/namespaces/bridge/${relayPath}`);
  await api("POST", "/namespaces/$current/messages/orders/send", { body: "later" });

  await Promise.all(detached);
  expect([receiver.link.error.condition, consumer.error.condition]).toEqual([
    UNAUTHORIZED.code,
    UNAUTHORIZED.code,
  ]);
  await expect(sender.send({ body: "too late" })).rejects.toMatchObject(UNAUTHORIZED);
  await expect(manage("peek-message", {})).rejects.toMatchObject(UNAUTHORIZED);
  await expect(coordinator.commit(sending)).rejects.toMatchObject(UNAUTHORIZED);
  await expect(coordinator.commit(settling)).rejects.toMatchObject(UNAUTHORIZED);
  expect([await finishSend(), await finishUpdate(), (await received).status]).toEqual([401, 401, 401]);
  expect(await bodiesIn(world, "orders")).toEqual(["held", "later"]);
  for (const socket of [listener, joined.sender, joined.accepted])
    expect((await socket.closed).code).toBe(1008);
});

test("revoking bearer tokens spares keys, later tokens and other namespaces", async () => {
  const { api, request, sign, messaging, relaying, relay } = await useWorld();
  const elsewhere = await relaying.bearer({ role: "Owner" });
  await api("DELETE", "/namespaces/$current/tokens");
  for (const token of [sign(messaging.rules.Send, ""), await messaging.bearer({ role: "Sender" })])
    expect((await request("POST", "/orders/messages", token)).status).toBe(201);
  await relay.listen({ key: elsewhere });
});

test("when the admin token is rotated, the requests that it began get nothing", async () => {
  const world = await useWorld();
  const { host, port, api, call } = world;
  const headers = { authorization: `Bearer ${host.adminToken.current}`, "content-type": "application/json" };
  const group = `/subscriptions/${DEFAULT_SUBSCRIPTION_ID}/resourceGroups/late?api-version=2024-01-01`;
  const finishGroup = await begin(port, "PUT", group, headers, '{"location":"here"}');
  const finishQueue = await begin(
    port,
    "POST",
    "/$busway/namespaces/$current/queues",
    headers,
    '{"name":"late"}',
  );
  const waiting = watchWaits(world);
  const received = call("POST", "/namespaces/$current/messages/orders/receive", { waitMs: 10_000 });
  await waiting;

  await api("POST", "/admin-token/rotate");
  await api("POST", "/namespaces/$current/messages/orders/send", { body: "later" });
  expect([await finishGroup(), await finishQueue(), (await received).status]).toEqual([401, 401, 401]);
  const [message] = await api("POST", "/namespaces/$current/messages/orders/receive", {});
  expect(message.body).toBe("later");
});

test("a listener never sees a token of the namespace's, and does see the application's own", async () => {
  const { api, relay, relaying, sign, request } = await useWorld();
  await api("POST", "/namespaces/bridge/hybrid-connections", {
    name: "open",
    requiresClientAuthorization: false,
  });
  const owner = await relaying.bearer({ role: "Owner" });
  const listener = await relay.listen({ path: "open", key: owner });
  async function seenOf(authorization) {
    const answer = relay.request("/open", { key: "", headers: { authorization } });
    const { request } = await listener.nextJson();
    respond(listener, request);
    await answer;
    return request.requestHeaders.authorization;
  }
  expect(await seenOf(owner)).toBeUndefined();
  expect(await seenOf(sign(relaying.rules.Manage, ""))).toBeUndefined();
  expect(await seenOf("Bearer a.b.c")).toBe("Bearer a.b.c");
  const described = await request("GET", "/open?api-version=2021-05", owner, { to: relay.port });
  expect(described.body).toContain("<HybridConnectionDescription");
});

test("a stranger is refused in the same words whether or not the entity exists", async () => {
  const { port, request } = await useWorld();
  const { attach } = await connectWith(port, undefined);
  const refusals = async (address) => {
    const links = [
      attach("sender", { target: { address } }),
      attach("receiver", { source: { address } }),
      attach("receiver", { source: { address: `${address}/$management` } }),
      attach("receiver", { source: { address, capabilities: ["topic"] } }),
    ];
    const texts = await Promise.all(links.map((link) => link.catch(({ message }) => message)));
    const { status } = await request("GET", `/${address}?api-version=2021-05`);
    return [status, ...texts.map((one) => one.replace(address, "NAME"))];
  };
  expect(await refusals("events")).toEqual(await refusals("missing"));
  expect(await refusals("orders")).toEqual(await refusals("missing"));
});
