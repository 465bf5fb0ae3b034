import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { ServiceBusAdministrationClient } from "service-bus-next";
import { expect, test } from "vitest";
import { payloadOf } from "../../src/amqp/payload.ts";
import { int, long, stringMap } from "../../src/amqp/values.ts";
import { readIncoming } from "../../src/message/incoming-message.ts";
import { parseAddress } from "../../src/resources/paths.ts";
import { QUOTAS } from "../../src/resources/quotas/table.ts";
import { encodeMessage } from "../amqp/frames.ts";
import { temporaryFolder } from "../auth/support.ts";
import { faultyStore, http, useHost } from "../host/support.ts";
import { useClient } from "../support/busway.ts";
import { child, namespace, template, useDeployments } from "../templates/support.ts";
import { failureOf, useQuotas } from "./support.ts";

const topics = [{ name: "t", subscriptions: [{ name: "s" }] }];
const RULES = "/topics/t/subscriptions/s/rules";

const post =
  (path, body) =>
  ({ refused }) =>
    refused("POST", path, body);
const send =
  (message) =>
  ({ newClient }) =>
    newClient()
      .createSender("q")
      .sendMessages(message)
      .then(
        () => undefined,
        (error) => error.message,
      );
const text = (length) => "x".repeat(length);

/** The quota, a limit that refuses the attempt, the attempt, and Azure's words. */
test.each([
  ["entities", 2, post("/queues", { name: "new" }), "maximum number of queues and topics"],
  ["partitioned-entities", 0, post("/queues", { name: "new", enablePartitioning: true }), "partitioned"],
  [
    "subscriptions",
    1,
    post("/topics/t/subscriptions", { name: "new" }),
    "number of subscriptions for the topic",
  ],
  ["sql-filters", 1, post(RULES, { name: "r", filter: "a = 1" }), "number of SQL filters"],
  [
    "correlation-filters",
    0,
    post(RULES, { name: "r", filter: { label: "a" } }),
    "number of correlation filters",
  ],
  ["authorization-rules", 1, post("/keys", { name: "app", rights: ["Send"] }), "at most 1 authorization"],
  ["path-length", 260, post("/queues", { name: text(261) }), "from 1 to 260 characters"],
  ["name-length", 50, post(RULES, { name: text(51) }), "from 1 to 50 characters"],
  [
    "expression-length",
    1024,
    post(RULES, { name: "r", filter: "a = 1".padEnd(1025) }),
    "filter statement is 1025",
  ],
  [
    "expression-length",
    1024,
    post(RULES, { name: "r", action: "SET a = 1".padEnd(1025) }),
    "action statement is 1025",
  ],
  [
    "action-expressions",
    32,
    post(RULES, { name: "r", action: "SET a = 1;".repeat(33) }),
    "has 33 statements",
  ],
  ["entity-size", "80GB", post("/queues", { name: "new", maxSizeInMegabytes: 102_400 }), "must be one of"],
  ["entity-size", "1KB", send({ body: text(2000) }), "The maximum entity size has been reached"],
  ["namespace-size", "1KB", send({ body: text(2000) }), "maximum size has been reached"],
  ["message-size", "1KB", send({ body: text(2000) }), "exceeds the limit (1024 bytes)"],
  [
    "property-size",
    "32KB",
    send({ body: 1, applicationProperties: { a: text(33_000) } }),
    "an application property",
  ],
  [
    "properties-size",
    "1KB",
    send({ body: 1, applicationProperties: { a: text(2000) } }),
    "message's properties",
  ],
  ["id-length", 8, send({ body: 1, messageId: text(9) }), "MessageId exceeds the limit of 8"],
])(
  "%s at %s refuses by name, and its command lets the same attempt through",
  async (name, limit, attempt, words) => {
    const server = await useQuotas({ topics });
    await server.set(name, limit);
    const refusal = await attempt(server);
    expect(refusal).toContain(words);
    const cure = new RegExp(
      `Quota '${name}': limit .*\\. Raise it with: busway quota set ${name} (\\S+) -n busway$`,
    );
    expect(refusal).toMatch(cure);
    expect((await server.must("GET", "/queues/q")).counts.total).toBe(0);
    await server.set(name, cure.exec(refusal)[1]);
    expect(await attempt(server)).toBeUndefined();
  },
);

test("the quotas on one request hold on the wire", async () => {
  const { root, set, host, token, must } = await useQuotas();
  await Promise.all([set("peek-messages", 2), set("delete-messages", 2), set("http-message-size", "1KB")]);
  const headers = { authorization: token("http://localhost/") };
  const postBody = (body) => http(host.sharedPorts[0], "POST", "/q/messages", { headers, body });
  expect((await postBody(text(1025))).body).toMatch(/Quota (&apos;|')http-message-size/);
  for (let count = 0; count < 3; count++) await postBody(text(1024));

  const request = await (await root()).node("q/$management");
  const ask = (operation, fields) => request({ operation: `com.microsoft:${operation}` }, stringMap(fields));
  const peeked = await ask("peek-message", { "from-sequence-number": long(0), "message-count": int(9) });
  expect(peeked.body.messages.items).toHaveLength(2);
  const deleted = await ask("batch-delete-messages", {
    "message-count": int(3),
    "enqueued-time-utc": long(2 ** 50),
  });
  expect(deleted.statusDescription).toContain("Quota 'delete-messages': limit 2, this one 3.");
  expect((await must("GET", "/queues/q")).counts.total).toBe(3);
});

test("a batch and a transaction are refused whole", async () => {
  const { host, set, must } = await useQuotas();
  await Promise.all([set("batch-size", "1KB"), set("transaction-messages", 1)]);
  const { broker } = host.defaultNamespace;
  const address = parseAddress("q");
  const encoded = [600, 600].map((length) => encodeMessage({ value: text(length) }));
  await expect(broker.messaging.send(address, encoded)).rejects.toThrow("Quota 'batch-size': limit 1 KB");

  const messages = encoded.flatMap((bytes) => readIncoming(payloadOf(bytes)));
  const transaction = broker.beginTransaction();
  expect(() => transaction.send({ route: broker.sender(address).route, messages })).toThrow(
    "Cannot send more than 1 messages in a single transaction. Quota 'transaction-messages'",
  );
  await expect(transaction.commit()).rejects.toThrow("rolled back");
  expect((await must("GET", "/queues/q")).counts.total).toBe(0);
});

test("what is over a lowered quota stays, and can be changed, received and deleted", async () => {
  const { set, must, newClient, quota } = await useQuotas({ topics });
  await must("POST", "/queues", { name: "lengthy" });
  await must("POST", "/keys", { name: "application", rights: ["Send"] });
  const client = newClient();
  await client.createSender("lengthy").sendMessages({ body: text(5000), messageId: text(20) });
  const lowered = { entities: 0, subscriptions: 0, sqlFilters: 0, pathLength: 1, nameLength: 1, idLength: 1 };
  const sizes = { authorizationRules: 1, entitySize: "1KB", namespaceSize: "1KB", messageSize: "1KB" };
  for (const [name, limit] of Object.entries({ ...lowered, ...sizes })) await set(name, limit);

  await must("PATCH", "/queues/lengthy", { maxDeliveryCount: 3 });
  await must("PATCH", `${RULES}/$Default`, { filter: "a = 1" });
  await must("POST", "/keys/application/rotate");
  const [message] = await client.createReceiver("lengthy").receiveMessages(1);
  expect(message.body).toHaveLength(5000);
  expect((await quota("namespace-size")).use).toBeGreaterThan(5000);
  await must("DELETE", "/queues/lengthy");
  expect((await quota("namespace-size")).use).toBe(0);
  expect((await quota("entities")).use).toBe(2);
});

test("a lowered time to live caps new messages only", async () => {
  const { set, newClient, clock } = await useQuotas();
  const client = newClient();
  const sender = client.createSender("q");
  await sender.sendMessages({ body: "old" });
  await set("time-to-live", "1min");
  await sender.sendMessages({ body: "new" });
  await clock.advance(61_000);
  expect((await client.createReceiver("q").peekMessages(9)).map(({ body }) => body)).toEqual(["old"]);
});

test("the limits, and the session states and bytes held against them, outlast a restart", async () => {
  const store = faultyStore();
  const first = await useHost({}, { store });
  const tags = { "busway.sessionStateQuota": 1, owner: "me" };
  await first.namespaces.create({ name: "shop", tags, queues: [{ name: "q", requiresSession: true }] });
  const setState = async (host, sessionId, state) => {
    const client = useClient(host.connectionString("shop"));
    const session = await client.acceptSession("q", sessionId);
    await session.setSessionState(state).finally(() => client.close());
  };
  await setState(first, "a", "one");
  const { namespaceSize } = first.namespaces.get("shop").broker.quotaUses();
  await first.close();

  const second = await useHost({}, { store });
  expect(second.namespaces.get("shop").broker.quotaUses()).toMatchObject({
    namespaceSize,
    entities: { use: 1 },
  });
  await expect(setState(second, "b", "two")).rejects.toThrow("Quota 'session-states': limit 1, in use 1.");
  await setState(second, "a", "changed");
});

test("the server's quota on namespaces is set through any of them", async () => {
  const { call } = await useQuotas();
  await call("POST", "/namespaces", { name: "second" });
  await call("PATCH", "/namespaces/second/quotas/namespaces", { limit: 2 });
  const { status, body } = await call("POST", "/namespaces", { name: "third" });
  expect([status, body.error.message]).toEqual([403, expect.stringMatching(/in use 2.*set namespaces 4$/)]);
});

test("Premium's entities and size follow its units", async () => {
  const { must, quota } = await useQuotas();
  await must("PATCH", "", { units: 2 });
  expect(await quota("entities")).toMatchObject({ limit: 2000, use: 1, setBy: "Premium tier, 2 units" });
  expect((await quota("namespace-size")).limit).toBe(2 * 2 ** 40);
  await must("PATCH", "", { tier: "standard" });
  expect(await quota("entities")).toMatchObject({ limit: 10_000, setBy: "Standard tier" });
});

test("a 20 MB body comes back from a Premium queue that allows it, and the refusal says how to allow it", async () => {
  const { newClient, command } = await useQuotas();
  const body = randomBytes(20 * 2 ** 20);
  const client = newClient();
  const { code, message } = await failureOf(client.createSender("q").sendMessages({ body }));
  expect(code).toBe("MessageSizeExceeded");
  await command.json(/Raise it with: busway (queue update .*)$/.exec(message)[1].split(" "));
  await client.createSender("q").sendMessages({ body });
  const [received] = await client.createReceiver("q").receiveMessages(1);
  expect(body.equals(received.body)).toBe(true);
});

test("300 KB is too large for Standard, until its quota is raised", async () => {
  const { must, set, newClient } = await useQuotas();
  await must("PATCH", "", { tier: "Standard" });
  const client = newClient();
  const message = { body: Buffer.alloc(300 * 1024) };
  const sender = client.createSender("q");
  expect(await failureOf(sender.sendMessages(message))).toMatchObject({
    code: "MessageSizeExceeded",
    message: expect.stringContaining("busway quota set message-size 512KB -n busway"),
  });
  await set("message-size", "512KB");
  await expect(sender.sendMessages(message)).rejects.toThrow("create a new sender");
  await client.createSender("q").sendMessages(message);
});

test("Basic has scheduling, and no topics, sessions, transactions or long lives", async () => {
  const { must, refused, set, newClient, host } = await useQuotas();
  await must("PATCH", "", { tier: "Basic" });
  const sender = newClient().createSender("q");
  expect(await sender.scheduleMessages({ body: 1 }, new Date(Date.now() + 60_000))).toHaveLength(1);
  const lasting = { name: "n", defaultMessageTimeToLive: "P15D" };
  for (const [path, body] of [
    ["/topics", { name: "n" }],
    ["/queues", { name: "n", requiresSession: true }],
    ["/queues", lasting],
  ]) {
    expect(await refused("POST", path, body)).toContain("the namespace 'busway' is using the 'Basic' Tier");
  }
  expect(() => host.defaultNamespace.broker.beginTransaction()).toThrow("'Basic' tier");
  await set("time-to-live", "P30D");
  await must("POST", "/queues", lasting);
});

test("250 queues are listed once each, and extreme settings are read back unchanged", async () => {
  const settings = { maxDeliveryCount: 2147483647, defaultMessageTimeToLive: "P14D" };
  const queues = Array.from({ length: 250 }, (_, index) => ({ name: `q${1000 + index}`, ...settings }));
  const { connectionString } = await useQuotas({ queues });
  const listed = [];
  for await (const queue of new ServiceBusAdministrationClient(connectionString).listQueues())
    listed.push(queue);
  expect(listed).toMatchObject(queues);
});

test("an entity is warned of at 80% of what it may hold, once, and so is a limit lowered onto its use", async () => {
  const { set, must, warnings, quota } = await useQuotas();
  await set("entity-size", "10KB");
  const sendKilobytes = (count) => must("POST", "/messages/q/send", { body: text(count * 1024) });
  await sendKilobytes(7);
  expect(warnings).toEqual([]);
  await sendKilobytes(1);
  await sendKilobytes(1);
  expect(warnings).toEqual([expect.stringMatching(/^'q' uses 8\d% of its quota 'entity-size'/)]);
  await must("DELETE", "/quotas/entity-size");
  expect(await quota("entity-size")).toMatchObject({
    usedBy: "q",
    entityLimit: 2 ** 30,
    limit: 80 * 2 ** 30,
  });
  await set("entities", 1);
  expect(warnings.at(-1)).toContain("uses 100% of its quota 'entities'");
});

test("the highest lengths that can be set work on disk", async () => {
  const { set, must } = await useQuotas({ data: join(temporaryFolder(), "data") });
  const highest = ["pathLength", "nameLength", "idLength", "expressionLength"];
  for (const name of highest) await set(name, QUOTAS[name].max);
  const [topic, subscription] = [text(QUOTAS.pathLength.max), text(QUOTAS.nameLength.max)];
  const id = "€".repeat(QUOTAS.idLength.max);
  const filter = `0 < 1${"+1".repeat((QUOTAS.expressionLength.max - 6) / 2)}`;
  await must("POST", "/topics", { name: topic, requiresDuplicateDetection: true, enablePartitioning: true });
  const rules = [{ name: subscription, filter }];
  await must("POST", `/topics/${topic}/subscriptions`, { name: subscription, requiresSession: true, rules });

  await must("POST", `/messages/${topic}/send`, { body: "far", messageId: id, sessionId: id });
  const address = encodeURIComponent(`${topic}/Subscriptions/${subscription}`);
  expect(await must("POST", `/messages/${address}/receive`, { sessionId: id })).toMatchObject([
    { messageId: id },
  ]);
});

test("a template's tags set the quotas that its own resources are held to", async () => {
  const { deploy, show } = await useDeployments();
  const ipRules = ["127.0.0.1", "::1"].map((ipMask) => ({ ipMask }));
  const shop = (networkRuleQuota) =>
    template([
      namespace("shop", {
        tags: { "busway.networkRuleQuota": networkRuleQuota, "busway.connectionQuota": 9 },
      }),
      child("networkRuleSets", "shop/default", { ipRules }),
    ]);
  await expect(deploy(shop(1))).rejects.toThrow("Quota 'network-rules': limit 1, in use 0.");
  await deploy(shop(2));
  expect(await show("shop")).toMatchObject({ connectionQuota: 9 });
});
