import { on, once } from "node:events";
import { request as httpRequest } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { signSas } from "../../src/auth/sas.ts";
import { useServer } from "../amqp/raw-client.ts";
import { hostApi } from "../host/support.ts";

export const HOUR_MS = 3_600_000;

const HYBRID_CONNECTIONS = [
  {
    name: "hc",
    authorizationRules: [
      { name: "listen", rights: ["Listen"] },
      { name: "send", rights: ["Send"] },
    ],
  },
  { name: "open", requiresClientAuthorization: false },
];

/** A `ws` client whose messages wait until they are asked for. */
export function dial(url, { protocols = [], ...options } = {}) {
  const socket = new WebSocket(url, protocols, options);
  onTestFinished(() => socket.terminate());
  const messages = on(socket, "message");
  socket.on("error", () => {});
  const next = async () => (await messages.next()).value[0];
  return Object.assign(socket, {
    next,
    nextJson: async () => JSON.parse(await next()),
    sendJson: (message) => socket.send(JSON.stringify(message)),
    /** Resolves once the relay has read all that was sent before. */
    settled: () => {
      socket.ping();
      return once(socket, "pong");
    },
    /** The answer to its handshake. */
    answer: new Promise((resolve) => {
      socket.on("open", () => resolve({ status: 101 }));
      socket.on("unexpected-response", (_, { statusCode, statusMessage, headers }) =>
        resolve({ status: statusCode, reason: statusMessage, headers }),
      );
    }),
    closed: new Promise((resolve) => {
      socket.on("close", (code, reason) => resolve({ code, reason: String(reason) }));
    }),
  });
}

export async function opened(socket) {
  expect(await socket.answer).toEqual({ status: 101 });
  return socket;
}

/** A Relay namespace on manual clocks, with `hc`, which needs a token, and `open`, which does not. */
export async function useRelay(fields = {}, options = {}, surroundings = {}) {
  const logged = [];
  const note = (...entry) => logged.push(JSON.stringify(entry));
  const log = { info: note, warn: note, error: ({ err }) => expect.soft(err).toBeUndefined() };
  const { host, realClock, clock } = await useServer({ log, ...options }, surroundings);
  const call = hostApi({ port: host.sharedPorts[0], adminToken: host.adminToken.current });
  const created = await call("POST", "/namespaces", {
    name: "bridge",
    hybridConnections: HYBRID_CONNECTIONS,
    ...fields,
  });
  expect(created.body.error).toBeUndefined();
  const namespace = host.namespaces.get("bridge");
  const { port } = namespace;

  const token = (keyName = "", { path = "", lifeMs = 24 * HOUR_MS } = {}) => {
    const own = namespace.hybridConnections
      .find("hc")
      ?.authorizationRules.find(({ name }) => name === keyName);
    const rule = own ?? namespace.description.authorizationRules[0];
    const resource = `http://localhost/${path || (own ? "hc" : "")}`;
    return signSas({
      resource,
      keyName: rule.name,
      key: rule.primaryKey,
      expiresAtMs: realClock.now() + lifeMs,
    });
  };
  const client = (action, { path = "hc", query = "", key = token(), headers = {}, ...rest } = {}) =>
    dial(`ws://127.0.0.1:${port}/$hc/${path}?${query}sb-hc-action=${action}`, {
      headers: { ...(key && { ServiceBusAuthorization: key }), ...headers },
      ...rest,
    });

  /** `reply` resolves at the response's head, and `whole()` at its end. */
  function startRequest(path, { key = token(), headers = {}, ...rest } = {}) {
    const all = { ...(key && { ServiceBusAuthorization: key }), ...headers };
    const request = httpRequest({ host: "127.0.0.1", port, path, agent: false, headers: all, ...rest });
    request.on("error", () => {});
    const reply = new Promise((resolve) => request.on("response", resolve));
    const whole = async () => {
      const response = await reply;
      const { statusCode: status, statusMessage: reason, headers } = response;
      return { status, reason, headers, body: await buffer(response) };
    };
    return Object.assign(request, { reply, whole });
  }

  return {
    ...{ host, namespace, port, realClock, clock, logged, token, client, startRequest },
    api: async (method, path, body?) => (await call(method, `/namespaces/bridge${path}`, body)).body,
    listen: (clientOptions = {}) => opened(client("listen", clientOptions)),
    request: (path, { body = undefined, ...rest } = {}) => startRequest(path, rest).end(body).whole(),
    /** A sender, and the listener's socket to it. */
    async join(listener, clientOptions = {}) {
      const sender = client("connect", clientOptions);
      const { accept } = await listener.nextJson();
      const accepted = await opened(dial(accept.address));
      return { sender: await opened(sender), accepted, accept };
    },
  };
}

export function respond(socket, { id }, fields = {}, body = undefined) {
  socket.sendJson({ response: { requestId: id, statusCode: 200, body: body !== undefined, ...fields } });
  if (body !== undefined) socket.send(Buffer.from(body));
}
