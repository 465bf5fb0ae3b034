/** Each way to connect, with a real client against a whole Busway. */

import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { parseServiceBusConnectionString } from "@azure/service-bus";
import rhea from "rhea";
import { expect, onTestFinished, test } from "vitest";
import { callHostApi, overWebSocket } from "../auth/support.ts";
import { useBusway } from "../support/busway.ts";

test("a program that trusts the authority works over TLS, with a token credential and over WebSocket", async () => {
  const { bus, connectionString } = await useBusway();
  const env = {
    ...process.env,
    NODE_EXTRA_CA_CERTS: bus.caFile,
    CONNECTION_STRING: connectionString.replace(";UseDevelopmentEmulator=true", ""),
    HOST: `localhost:${bus.port}`,
    TOKEN: (await callHostApi(bus, "busway/tokens", { role: "Owner" })).token,
  };
  const program = fileURLToPath(new URL("fixtures/round-trip.mjs", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [program], { env, timeout: 25_000 });
  expect(stdout).toBe("tls\ncredential\nwebsocket\n");
});

test("a message larger than any WebSocket message may be makes the round trip", async () => {
  const { bus, newClient } = await useBusway({ queues: [{ name: "q", maxMessageSizeInKilobytes: 8192 }] });
  const client = newClient(overWebSocket(bus));
  const body = Buffer.alloc(5 * 1024 * 1024, "pattern");
  await client.createSender("q").sendMessages({ body });
  const [message] = await client.createReceiver("q").receiveMessages(1);
  expect(body.equals(message.body)).toBe(true);
});

test("a generic AMQP client signs in over TLS with a rule's name and key", async () => {
  const { bus, connectionString, client } = await useBusway({ queues: [{ name: "q" }] });
  const { sharedAccessKeyName: username, sharedAccessKey } =
    parseServiceBusConnectionString(connectionString);
  const connect = (password) => {
    const tls = { transport: "tls", host: "localhost", port: bus.port, ca: readFileSync(bus.caFile) };
    const connection = rhea.create_container().connect({ ...tls, username, password, reconnect: false });
    onTestFinished(() => connection.close());
    return connection.on("disconnected", () => {});
  };

  const sender = connect(sharedAccessKey).open_sender("q");
  await once(sender, "sendable");
  sender.send({ body: "from rhea" });
  await once(sender, "accepted");
  expect(await client.createReceiver("q").receiveMessages(1)).toMatchObject([{ body: "from rhea" }]);

  const [{ error }] = await once(connect("wrong"), "connection_error");
  expect(error.condition).toBe("amqp:unauthorized-access");
});
