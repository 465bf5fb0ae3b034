/** Tries each way into a server, with the right credential and with none, and prints how each try ended. */

import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import rhea from "rhea";
import { WebSocket } from "ws";

const { host, port, caFile, adminToken, sas, key } = JSON.parse(process.argv[2]);
const TLS = { ca: readFileSync(caFile), servername: "localhost" };
const ADMIN = { authorization: `Bearer ${adminToken}` };
const AS_PROXY = { "x-forwarded-for": "127.0.0.1", "x-forwarded-proto": "https", host: "localhost" };

async function request(isSecure, method, path, headers = {}) {
  const options = { host, port, method, path, headers, agent: false, ...(isSecure && TLS) };
  const [response] = await once((isSecure ? https : http).request(options).end(), "response");
  response.resume();
  return response.statusCode;
}

function amqp(isSecure, password) {
  const options = { host, port, username: "RootManageSharedAccessKey", password, reconnect: false };
  const connection = rhea
    .create_container()
    .connect({ ...options, ...(isSecure && { transport: "tls", ...TLS }) });
  return new Promise((resolve) => {
    connection.on("connection_open", () => resolve("opened"));
    for (const event of ["connection_error", "protocol_error", "disconnected", "error"])
      connection.on(event, () => resolve("refused"));
  });
}

function webSocket(isSecure) {
  const socket = new WebSocket(
    `${isSecure ? "wss" : "ws"}://${host}:${port}/$servicebus/websocket`,
    "amqp",
    TLS,
  );
  return new Promise((resolve, reject) => {
    socket.on("open", () => resolve(101)).on("error", reject);
    socket.on("unexpected-response", (_request, { statusCode }) => resolve(statusCode));
  });
}

async function behindProxyHeader() {
  const socket = connect(port, host);
  await once(socket, "connect");
  const head = `GET /metrics HTTP/1.1\r\nHost: localhost\r\nAuthorization: ${ADMIN.authorization}\r\n\r\n`;
  socket.write(`PROXY TCP4 127.0.0.1 127.0.0.1 1 ${port}\r\n${head}`);
  return new Promise((resolve) => {
    socket.on("data", (answer) => resolve(Number(String(answer).split(" ")[1])));
    socket.on("error", () => {}).on("close", () => resolve("refused"));
  });
}

async function tryAll(isSecure) {
  const tries = {
    health: () => request(isSecure, "GET", "/health"),
    portal: () => request(isSecure, "GET", "/_portal/"),
    hostApi: () => request(isSecure, "GET", "/$busway/namespaces", ADMIN),
    hostApiAsStranger: () => request(isSecure, "GET", "/$busway/namespaces"),
    hostApiPosingAsProxy: () => request(isSecure, "GET", "/$busway/namespaces", { ...ADMIN, ...AS_PROXY }),
    resourceManager: () => request(isSecure, "GET", "/subscriptions?api-version=2022-12-01", ADMIN),
    metrics: () => request(isSecure, "GET", "/metrics", ADMIN),
    metricsAsStranger: () => request(isSecure, "GET", "/metrics"),
    send: () => request(isSecure, "POST", "/orders/messages", { authorization: sas }),
    sendAsStranger: () => request(isSecure, "POST", "/orders/messages"),
    webSocket: () => webSocket(isSecure),
    amqp: () => amqp(isSecure, key),
    amqpAsStranger: () => amqp(isSecure, "SAS_KEY_VALUE"),
  };
  const outcomes = {};
  for (const [name, attempt] of Object.entries(tries))
    outcomes[name] = await attempt().catch(({ code }) => code);
  return outcomes;
}

const proxyHeader = await behindProxyHeader().catch(({ code }) => code);
const outcomes = { plain: await tryAll(false), secure: await tryAll(true), proxyHeader };
process.stdout.write(JSON.stringify(outcomes), () => process.exit());
