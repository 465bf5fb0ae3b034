/** A client of any protocol is served through a node that does not own its namespace. */

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { hostApi, http, keyOf, openAmqp, peekBodies, send } from "../../host/support.ts";
import { adminOf, NO_RETRIES, onPort, ownerIn, signatureOf, useClient, useNode } from "../support/cluster.ts";
import { useDatabase } from "../support/postgres.ts";

/** `a` owns the default namespace. */
async function useTwoNodes(argsOfB = []) {
  const url = await useDatabase();
  const a = await useNode(url, "a");
  const b = await useNode(url, "b", argsOfB);
  await adminOf(b).createQueue("orders");
  const headers = { authorization: signatureOf(a.connectionString) };
  return { url, a, b, headers };
}

async function closed(connection) {
  connection.close();
  await once(connection, "connection_close");
}

test("AMQP, plain, in TLS and in a WebSocket, with a message of many frames", async () => {
  const { url, a, b } = await useTwoNodes();
  expect(keyOf(b.connectionString)).toBe(keyOf(a.connectionString));
  const large = "x".repeat(900_000);
  await send(b.connectionString, "orders", large);

  class PlainWebSocket extends WebSocket {
    constructor(_url, protocols) {
      super(`ws://127.0.0.1:${b.port}/$servicebus/websocket`, protocols);
    }
  }
  const client = useClient(b.connectionString, {
    ...NO_RETRIES,
    webSocketOptions: { webSocket: PlainWebSocket },
  });
  await client.createSender("orders").sendMessages({ body: "by WebSocket" });

  const tls = { transport: "tls", servername: "localhost", ca: readFileSync(b.caFile) };
  const connection = await openAmqp(b.port, b.connectionString, tls);
  const sender = connection.open_sender("orders");
  await once(sender, "sendable");
  sender.send({ body: "by TLS" });
  await once(sender, "accepted");
  await closed(connection);

  expect(await peekBodies(b.connectionString, "orders")).toEqual([large, "by WebSocket", "by TLS"]);
  expect(await ownerIn(url)).toBe("a");
});

test("a wrong password, and a protocol that is not AMQP 1.0, are refused as by one server", async () => {
  const { b } = await useTwoNodes();
  await expect(openAmqp(b.port, b.connectionString, { password: "wrong" })).rejects.toThrow(/authenticate/);
  const socket = connect(b.port, "127.0.0.1").end("AMQP\x00\x00\x09\x01");
  expect(Buffer.concat(await socket.toArray()).toString()).toBe("AMQP\x03\x01\x00\x00");
});

test("REST keeps the case of properties, and a long poll ends with its client", async () => {
  const { b, headers } = await useTwoNodes();
  const abandoned = new AbortController();
  const poll = (signal) =>
    fetch(`${b.url}/orders/messages/head?timeout=30`, { method: "DELETE", headers, signal });
  const waiting = poll(abandoned.signal);
  // A request that went the same way afterwards has been answered, so the poll has reached the owner.
  await adminOf(b).getQueue("orders");
  abandoned.abort();
  await expect(waiting).rejects.toThrow("aborted");
  await adminOf(b).getQueue("orders");

  const sent = await http(b.port, "POST", "/orders/messages", {
    body: "hello",
    headers: { ...headers, OrderKind: '"Rush"' },
  });
  expect(sent.status).toBe(201);
  const [message] = await useClient(b.connectionString).createReceiver("orders").peekMessages(1);
  expect(message.applicationProperties).toEqual({ OrderKind: "Rush" });
  const received = await poll();
  expect([await received.text(), received.headers.get("OrderKind")]).toEqual(["hello", '"Rush"']);
});

test("the owner sees the client's address, scheme and host, and believes no header that a client wrote", async () => {
  const { a, b, headers } = await useTwoNodes(["--trusted-proxy", "127.0.0.2"]);
  const connection = await openAmqp(b.port, b.connectionString, {
    connection_details: () => ({
      connect: (_port, _host, _options, done) =>
        connect({ port: b.port, host: "127.0.0.1", localAddress: "127.0.0.7" }, done),
    }),
  });
  const { body } = await hostApi(a)("GET", "/namespaces/busway/connections");
  expect(body.groups.map(({ address }) => address)).toEqual(["127.0.0.7"]);
  await closed(connection);

  const forwarded = { ...headers, "x-forwarded-proto": "https", "x-forwarded-host": "bus.example.com" };
  const idFrom = async (localAddress) => {
    const answer = await http(b.port, "GET", "/orders?api-version=2021-05", {
      headers: forwarded,
      localAddress,
    });
    return /<id>([^<]*)\/orders/.exec(answer.body)[1];
  };
  expect(await idFrom("127.0.0.2")).toBe("https://bus.example.com");
  expect(await idFrom("127.0.0.1")).toBe(`http://127.0.0.1:${b.port}`);
});

test("a further namespace is reached by its name on a shared port, and on its own port", async () => {
  const { url, a, b } = await useTwoNodes();
  const made = await hostApi(a)("POST", "/namespaces", { name: "sales", queues: [{ name: "leads" }] });
  const { connectionString } = made.body;
  await expect.poll(() => ownerIn(url, 2)).toBe("b");

  await send(connectionString, "leads", "on its own port");
  for (const { port } of [a, b]) {
    const headers = { host: "sales.localhost", authorization: signatureOf(connectionString) };
    expect((await http(port, "POST", "/leads/messages", { body: '"by name"', headers })).status).toBe(201);
    const named = { hostname: "sales.localhost", sasl_init_hostname: "sales.localhost" };
    await closed(await openAmqp(port, connectionString, named));
    await expect(send(onPort(connectionString, port), "orders", "x")).rejects.toThrow(/signature/i);
  }
  expect(await peekBodies(connectionString, "leads")).toEqual(["on its own port", "by name", "by name"]);
});

test("a Relay listener on one node meets a sender on another", async () => {
  const { a, b } = await useTwoNodes();
  const made = await hostApi(a)("POST", "/namespaces", {
    name: "tunnels",
    hybridConnections: [{ name: "hc" }],
  });
  const token = encodeURIComponent(signatureOf(made.body.connectionString));
  function dial(port, path) {
    const socket = new WebSocket(`ws://127.0.0.1:${port}${path}`, { headers: { host: "tunnels.localhost" } });
    onTestFinished(() => socket.terminate());
    return socket;
  }

  for (const [one, other] of [
    [a, b],
    [b, a],
  ]) {
    const listener = dial(one.port, `/$hc/hc?sb-hc-action=listen&sb-hc-token=${token}`);
    await once(listener, "open");
    const sender = dial(other.port, `/$hc/hc?sb-hc-action=connect&sb-hc-token=${token}`);
    const { pathname, search } = new URL(JSON.parse((await once(listener, "message"))[0]).accept.address);
    const accepted = dial(one.port, pathname + search);
    await Promise.all([once(sender, "open"), once(accepted, "open")]);
    sender.send("hello");
    expect(String((await once(accepted, "message"))[0])).toBe("hello");
    listener.close();
    await once(listener, "close");
  }
});
