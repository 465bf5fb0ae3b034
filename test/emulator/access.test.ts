import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { startBusway } from "../../src/index.ts";
import { temporaryFolder } from "../auth/support.ts";
import { http, openAmqp, peekBodies, send } from "../host/support.ts";
import { useBusway, useClient } from "../support/busway.ts";
import { runBusway } from "../support/command.ts";
import { emulatorString } from "./support.ts";

const useEmulator = async (options = {}) =>
  (await useBusway({ emulator: true, queues: [{ name: "orders" }], ...options })).bus;

describe("credentials", () => {
  test("the connection string is the emulator's, in each form that harnesses write", async () => {
    const { port, connectionString } = await useEmulator();
    expect(`${connectionString};`).toBe(emulatorString(port));
    const forms = [
      emulatorString(port),
      emulatorString(port, { host: "127.0.0.1" }),
      emulatorString(port, { rest: "/" }),
      emulatorString(port, { key: "any other key" }),
      `${emulatorString(port)}EntityPath=orders`,
    ];
    await Promise.all(forms.map((form, index) => send(form, "orders", index)));
    expect((await peekBodies(connectionString, "orders")).sort()).toEqual([0, 1, 2, 3, 4]);
  });

  test("without the option, that string is refused", async () => {
    const { port } = await useEmulator({ emulator: false });
    await expect(send(emulatorString(port), "orders", 1)).rejects.toMatchObject({
      code: "UnauthorizedAccess",
    });
    expect((await http(port, "GET", "/$busway/namespaces")).status).toBe(401);
    expect((await http(port, "POST", "/orders/messages", { body: "x" })).status).toBe(401);
  });

  test.each([
    ["any password", {}],
    ["no credential", { username: "anonymous", password: undefined }],
  ])("AMQP takes %s, under a service's name", async (_, options) => {
    const { port, connectionString } = await useEmulator();
    const connection = await openAmqp(port, connectionString, { hostname: "sb-emulator", ...options });
    const sender = connection.open_sender("orders");
    await once(sender, "sendable");
    sender.send({ body: "plain" });
    await once(sender, "accepted");
    connection.close();
    expect(await peekBodies(connectionString, "orders")).toEqual(["plain"]);
  });

  test("every HTTP API answers with no token", async () => {
    const { port } = await useEmulator();
    const headers = { host: "servicebus.default.svc.cluster.local:5300" };
    expect((await http(port, "POST", "/orders/messages", { body: "x", headers })).status).toBe(201);
    expect((await http(port, "GET", "/orders?api-version=2021-05", { headers })).body).toContain(
      "<QueueDescription",
    );
    for (const path of [
      "/_portal/",
      "/$busway/namespaces",
      "/metrics",
      "/subscriptions?api-version=2022-12-01",
    ]) {
      expect([path, (await http(port, "GET", path)).status]).toEqual([path, 200]);
    }
  });

  test("an option that promises protection is refused", async () => {
    await expect(startBusway({ emulator: true, openidIssuer: "https://id.example" })).rejects.toThrow(
      "--openid-issuer would protect nothing",
    );
  });
});

describe("browsers", () => {
  const statusOf = async (port, method, path, headers) =>
    (await http(port, method, path, { headers })).status;

  test("a foreign origin, and a foreign host on the portal, are still refused", async () => {
    const { port, connectionString } = await useEmulator();
    const origin = "https://other.example";
    expect(await statusOf(port, "POST", "/orders/messages", { origin })).toBe(403);
    expect(await statusOf(port, "GET", "/$busway/namespaces", { origin })).toBe(403);
    for (const path of ["/_portal/", "/$busway/namespaces", "/subscriptions?api-version=2022-12-01"]) {
      expect([path, await statusOf(port, "GET", path, { host: "other.example" })]).toEqual([path, 401]);
    }
    expect(await peekBodies(connectionString, "orders")).toEqual([]);
  });

  test("a page whose own name points here reads nothing, though it sends no origin", async () => {
    const { port } = await useEmulator({ aliases: ["bus.example"] });
    for (const path of ["/orders?api-version=2021-05", "/$Resources/Queues", "/metrics"]) {
      const statusAt = (host) => statusOf(port, "GET", path, { host });
      for (const host of ["other.example", "other.example.:5300", "a!b.other.example", "test.other.example"])
        expect([path, host, await statusAt(host)]).toEqual([path, host, 401]);
      for (const host of ["bus.example", "sb-emulator:5300", "host.docker.internal", "10.1.2.3", "[::1]:80"])
        expect([path, host, await statusAt(host)]).toEqual([path, host, 200]);
    }
    expect(await statusOf(port, "GET", "/health", { host: "other.example" })).toBe(200);
  });

  test("a page whose own name points here reaches no message", async () => {
    const { port } = await useEmulator({ aliases: ["bus.test"] });
    const pageAt = (host) => ({ host, origin: `http://${host}` });
    expect(await statusOf(port, "DELETE", "/orders/messages/head?timeout=0", pageAt("other.example"))).toBe(
      403,
    );
    expect(await statusOf(port, "POST", "/orders/messages", pageAt("bus.test:5300"))).toBe(201);

    async function upgradeAt(host) {
      const socket = new WebSocket(`ws://127.0.0.1:${port}/$servicebus/websocket`, "amqp", {
        headers: pageAt(host),
      });
      await once(socket, "open");
      socket.close();
    }
    await expect(upgradeAt("other.example")).rejects.toThrow("403");
    // Python's WebSocket client repeats the host as its origin.
    await upgradeAt("sb-emulator");
  });
});

test("an alias gets a certificate from the exported authority, and opens the portal", async () => {
  const exportCa = join(temporaryFolder(), "certs", "ca.crt");
  const { port } = await useEmulator({ aliases: ["ServiceBus", "app"], exportCa });
  const ca = readFileSync(exportCa, "utf8");
  expect(ca).not.toContain("PRIVATE KEY");
  const portalAt = (host) => http(port, "GET", "/_portal/", { ca, servername: host, headers: { host } });
  expect((await portalAt("servicebus")).status).toBe(200);
  expect((await portalAt("localhost")).status).toBe(200);
  await expect(portalAt("other")).rejects.toMatchObject({ code: "ERR_TLS_CERT_ALTNAME_INVALID" });
  expect((await http(port, "GET", "/_portal/", { headers: { host: "other.app" } })).status).toBe(401);
});

describe("~ in an address stands for /", () => {
  const entities = {
    queues: [{ name: "eu/orders" }],
    topics: [{ name: "shop/events", subscriptions: [{ name: "all" }] }],
  };

  test("for senders, receivers, management requests and dead letters", async () => {
    const client = useClient((await useEmulator(entities)).connectionString);
    await client.createSender("shop~events").sendMessages({ body: "one" });
    const receiver = client.createReceiver("shop~events", "all");
    const [message] = await receiver.receiveMessages(1);
    await receiver.renewMessageLock(message);
    await receiver.deadLetterMessage(message);
    for (const topic of ["shop~events", "shop/events"]) {
      const deadLetters = client.createReceiver(topic, "all", { subQueueType: "deadLetter" });
      expect(await deadLetters.peekMessages(1)).toMatchObject([{ body: "one" }]);
    }
  });

  test("over HTTP, escaped or not", async () => {
    const { port, connectionString } = await useEmulator(entities);
    const body = `<entry xmlns="http://www.w3.org/2005/Atom"><content type="application/xml">
      <QueueDescription xmlns="http://schemas.microsoft.com/netservices/2010/10/servicebus/connect">
      <ForwardTo>sb://localhost/eu~orders</ForwardTo></QueueDescription></content></entry>`;
    const created = await http(port, "PUT", "/eu~inbox?api-version=2021-05", { body });
    expect(created.body).toContain(">eu/inbox</title>");
    expect((await http(port, "POST", "/eu%7Einbox/messages", { body: '"two"' })).status).toBe(201);
    await expect.poll(() => peekBodies(connectionString, "eu/orders")).toEqual(["two"]);
  });

  test("on the command line, which needs no token either", async () => {
    const { url, port } = await useEmulator(entities);
    const run = (...args) => runBusway(args, { env: { BUSWAY_URL: url } });
    expect(await run("queue", "create", "eu~new", "--forward-to", "eu~orders")).toMatchObject({ code: 0 });
    const { body } = await http(port, "GET", "/$busway/namespaces/busway/queues/eu~new");
    expect(body).toMatchObject({ name: "eu/new", forwardTo: "eu/orders" });

    const guarded = await useEmulator({ emulator: false });
    const { stderr } = await runBusway(["queue", "list"], { env: { BUSWAY_URL: guarded.url } });
    expect(stderr).toContain("Set BUSWAY_TOKEN");
  });

  test("in the test kit", async () => {
    const bus = await useEmulator({ ...entities, faults: true });
    const fault = bus.faults.add({ kind: "delay", delayMs: 1, entity: "eu~orders" });
    await send(bus.connectionString, "eu~orders", "one");
    expect(fault).toMatchObject({ entity: "eu/orders", hits: 1 });
    expect(await bus.waitForSent("eu~orders")).toMatchObject({ body: "one" });
    expect(await bus.messages("eu~orders")).toHaveLength(1);
    expect(await bus.deadLetters("shop~events/subscriptions/all")).toEqual([]);
    await expect(bus.waitForIdle({ entities: ["eu~orders"], timeoutMs: 0 })).rejects.toThrow(
      "eu/orders holds 1",
    );
  });

  test("only under the option", async () => {
    const { connectionString } = await useEmulator({ ...entities, emulator: false });
    await expect(send(connectionString, "eu~orders", 1)).rejects.toMatchObject({
      code: "MessagingEntityNotFound",
    });
  });
});
