/** What the SDK can and cannot do with each kind of credential. */

import { parseServiceBusConnectionString, ServiceBusClient } from "@azure/service-bus";
import { describe, expect, onTestFinished, test } from "vitest";
import { signSas } from "../../src/auth/sas.ts";
import { useBusway, useClient } from "../support/busway.ts";
import { callHostApi, overWebSocket, startIssuer } from "./support.ts";

const ROOT = "RootManageSharedAccessKey";
const SENDER_KEY = Buffer.alloc(32, 1).toString("base64");
const LISTENER_KEY = Buffer.alloc(32, 2).toString("base64");
const authorizationRules = [
  { name: "sender", rights: ["Send"], primaryKey: SENDER_KEY },
  { name: "listener", rights: ["Listen"], primaryKey: LISTENER_KEY },
];

async function setUp(options) {
  const queues = [{ name: "orders", authorizationRules }, { name: "orders/eu" }, { name: "other" }];
  const started = await useBusway({ queues, ...options });
  const { bus, connectionString } = started;
  const rootKey = parseServiceBusConnectionString(connectionString).sharedAccessKey;
  const withFields = (fields, port = bus.port) =>
    useClient(`Endpoint=sb://localhost:${port};${fields};UseDevelopmentEmulator=true`);
  const sign = (path, changes) => {
    const terms = { keyName: ROOT, key: rootKey, expiresAtMs: Date.now() + 3_600_000, ...changes };
    return signSas({ resource: `sb://localhost/${path}`, ...terms });
  };
  return {
    ...started,
    rootKey,
    sign,
    withKey: (name, key, port) => withFields(`SharedAccessKeyName=${name};SharedAccessKey=${key}`, port),
    withSas: (path, changes) => withFields(`SharedAccessSignature=${sign(path, changes)}`),
    withToken(token, port = bus.port) {
      const credential = { getToken: async () => ({ token, expiresOnTimestamp: Date.now() + 3_600_000 }) };
      const settings = { retryOptions: { maxRetries: 0 }, ...overWebSocket(bus) };
      const client = new ServiceBusClient(`localhost:${port}`, credential, settings);
      onTestFinished(() => client.close());
      return client;
    },
  };
}

/** Which of the operations succeed. Each of the others must be refused as unauthorized. */
async function abilities(client, queue = "orders") {
  const receiver = client.createReceiver(queue);
  const operations = {
    send: () => client.createSender(queue).sendMessages({ body: "x" }),
    receive: () => receiver.receiveMessages(1, { maxWaitTimeInMs: 1 }),
    peek: () => receiver.peekMessages(1),
  };
  const allowed = [];
  for (const [name, operation] of Object.entries(operations)) {
    await operation().then(
      () => allowed.push(name),
      (error) => expect(error, name).toMatchObject({ code: "UnauthorizedAccess" }),
    );
  }
  return allowed;
}

const ALL = ["send", "receive", "peek"];

describe("keys and signatures", () => {
  test("a wrong key, an unknown rule and an expired signature can do nothing", async () => {
    const { withKey, withSas, rootKey } = await setUp();
    expect(await abilities(withKey(ROOT, SENDER_KEY))).toEqual([]);
    expect(await abilities(withKey("nobody", rootKey))).toEqual([]);
    expect(await abilities(withSas("", { expiresAtMs: Date.now() - 1000 }))).toEqual([]);
  });

  test("a queue's key has its rule's rights, on that queue alone", async () => {
    const { withKey } = await setUp();
    expect(await abilities(withKey("sender", SENDER_KEY))).toEqual(["send"]);
    expect(await abilities(withKey("listener", LISTENER_KEY))).toEqual(["receive", "peek"]);
    expect(await abilities(withKey("sender", SENDER_KEY), "other")).toEqual([]);
    expect(await abilities(withKey("sender", SENDER_KEY), "orders/eu")).toEqual([]);
  });

  test("a signature for one queue opens no other, and outlives a week of the broker's time", async () => {
    const { withSas, clock } = await setUp();
    const client = withSas("orders");
    await clock.advance(7 * 86_400_000);
    expect(await abilities(client)).toEqual(ALL);
    expect(await abilities(client, "other")).toEqual([]);
  });

  test("a key opens no other namespace", async () => {
    const { bus, withKey, rootKey } = await setUp();
    const { port } = await bus.createNamespace({ name: "second", queues: [{ name: "orders" }] });
    expect(await abilities(withKey(ROOT, rootKey, port))).toEqual([]);
  });

  test.each([
    ["namespace", ROOT, ""],
    ["queue", "sender", "?entity=orders"],
  ])("a %s's rotated key stops an open sender", async (_, name, query) => {
    const { bus, withKey, rootKey } = await setUp();
    const sender = withKey(name, name === ROOT ? rootKey : SENDER_KEY).createSender("orders");
    await sender.sendMessages({ body: "before" });
    await callHostApi(bus, `busway/keys/${name}/rotate${query}`);
    // A transfer that gets no outcome leaves the SDK waiting for a minute.
    const sent = sender.sendMessages({ body: "after" }, { abortSignal: AbortSignal.timeout(5_000) });
    await expect(sent).rejects.toMatchObject({ code: "UnauthorizedAccess" });
  });

  test.each([
    ["namespace", ROOT, ""],
    ["queue", "listener", "?entity=orders"],
  ])("a %s's rotated key stops a receiver that is only waiting", async (_, name, query) => {
    const { bus, withKey, rootKey, client } = await setUp();
    const receiver = withKey(name, name === ROOT ? rootKey : LISTENER_KEY).createReceiver("orders");
    await client.createSender("orders").sendMessages({ body: "first" });
    await receiver.receiveMessages(1);
    const refusal = receiver.receiveMessages(1, { maxWaitTimeInMs: 5_000 }).catch((error) => error);
    await callHostApi(bus, `busway/keys/${name}/rotate${query}`);
    expect(await refusal).toMatchObject({ code: "UnauthorizedAccess" });
  });

  test("a rotated key refuses every send of a burst, and a peek on an open link", async () => {
    const { bus, client } = await setUp();
    const [sender, receiver] = [client.createSender("orders"), client.createReceiver("orders")];
    const calls = (options) => [
      ...[1, 2, 3].map((body) => sender.sendMessages({ body }, options)),
      receiver.peekMessages(1, options),
    ];
    await Promise.all(calls({}));
    await callHostApi(bus, `busway/keys/${ROOT}/rotate`);
    const results = await Promise.allSettled(calls({ abortSignal: AbortSignal.timeout(5_000) }));
    expect(results.map(({ reason }) => reason?.code)).toEqual(Array(4).fill("UnauthorizedAccess"));
  });

  test("a queue's key may sign the whole URL of a REST call, as Azure's samples do", async () => {
    const { bus, sign } = await setUp();
    const headers = { authorization: sign("orders/messages", { keyName: "sender", key: SENDER_KEY }) };
    const response = await fetch(`${bus.url}/orders/messages`, { method: "POST", headers, body: "x" });
    expect(response.status).toBe(201);
  });
});

describe("token credentials", () => {
  test("Busway's token has its role, on its entity, in its namespace", async () => {
    const { bus, withToken } = await setUp();
    const { port } = await bus.createNamespace({ name: "second", queues: [{ name: "orders" }] });
    const issue = async (request) => (await callHostApi(bus, "busway/tokens", request)).token;
    const receiver = withToken(await issue({ role: "Receiver", entity: "orders" }));
    expect(await abilities(withToken(await issue({ role: "Sender" })))).toEqual(["send"]);
    expect(await abilities(receiver)).toEqual(["receive", "peek"]);
    expect(await abilities(receiver, "other")).toEqual([]);
    expect(await abilities(withToken(await issue({ role: "Owner" }), port))).toEqual([]);
  });

  test("a token does not open a later namespace of the same name", async () => {
    const { bus, withToken } = await setUp();
    const namespace = { name: "second", queues: [{ name: "orders" }] };
    await bus.createNamespace(namespace);
    const { token } = await callHostApi(bus, "second/tokens", { role: "Owner" });
    await bus.deleteNamespace("second");
    expect(await abilities(withToken(token, (await bus.createNamespace(namespace)).port))).toEqual([]);
  });

  test("an OpenID issuer's token works until it expires", async () => {
    const issuer = await startIssuer();
    const { withToken } = await setUp({ openidIssuer: issuer.url });
    const roles = ["Azure Service Bus Data Owner"];
    expect(await abilities(withToken(await issuer.sign({ roles })))).toEqual(ALL);
    expect(await abilities(withToken(await issuer.sign({ roles, exp: 1 })))).toEqual([]);
  });
});
