import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import rhea from "rhea";
import { onTestFinished } from "vitest";
import { startHost } from "../../src/host/host.ts";
import { MemoryStore } from "../../src/store/memory-store.ts";
import { temporaryFolder } from "../auth/support.ts";
import { useClient } from "../support/busway.ts";

/** Always dials loopback: `headers.host` says which name the client believes it has dialled. */
export async function http(port, method, path, { body = undefined, ca = undefined, ...options } = {}) {
  const request = ca ? secureRequest : plainRequest;
  const outgoing = request({ host: "127.0.0.1", port, method, path, ca, agent: false, ...options });
  const [response] = await once(outgoing.on("error", () => {}).end(body), "response");
  const content = await text(response);
  const isJson = content !== "" && response.headers["content-type"]?.includes("json");
  return {
    status: response.statusCode,
    headers: response.headers,
    body: isJson ? JSON.parse(content) : content,
  };
}

/** Calls the host API as its administrator. */
export function hostApi({ port, adminToken }, { headers = {}, ...options } = {}) {
  return (method, path, body = undefined) =>
    http(port, method, `/$busway${path}`, {
      ...options,
      body: body && JSON.stringify(body),
      headers: {
        authorization: `Bearer ${adminToken}`,
        ...(body && { "content-type": "application/json" }),
        ...headers,
      },
    });
}

/** Takes queues by namespace, each a name or the emulator's description. */
export function configFile(namespaces) {
  const file = join(temporaryFolder(), "Config.json");
  const Namespaces = Object.entries(namespaces).map(([Name, queues]) => ({
    Name,
    Queues: queues.map((queue) => (typeof queue === "string" ? { Name: queue } : queue)),
  }));
  writeFileSync(file, JSON.stringify({ UserConfig: { Namespaces } }));
  return file;
}

export async function send(connectionString, entity, body) {
  const client = useClient(connectionString);
  await client.createSender(entity).sendMessages({ body });
  await client.close();
}

export async function peekBodies(connectionString, queue) {
  const client = useClient(connectionString);
  const messages = await client.createReceiver(queue).peekMessages(100);
  await client.close();
  return messages.map(({ body }) => body);
}

export function keyOf(connectionString) {
  return /SharedAccessKey=([^;]+)/.exec(connectionString)[1];
}

/** An AMQP connection to loopback that signs in with the root key. Rejects if it is refused. */
export async function openAmqp(port, connectionString, options = {}) {
  const connection = rhea.create_container().connect({
    host: "127.0.0.1",
    port,
    username: "RootManageSharedAccessKey",
    password: keyOf(connectionString),
    reconnect: false,
    ...options,
  });
  await new Promise((resolve, reject) => {
    connection.on("connection_open", resolve);
    for (const event of ["connection_error", "protocol_error", "disconnected"]) {
      connection.on(event, ({ error }) => reject(error ?? new Error(event)));
    }
  });
  return connection;
}

/** A port that is held until `release` is called or the test ends. */
export async function holdPort(port = 0) {
  const server = createServer();
  await once(server.listen(port, "127.0.0.1"), "listening");
  const release = () => new Promise((resolve) => server.close(resolve));
  onTestFinished(release);
  return { port: server.address().port, release };
}

export async function freePort() {
  const { port, release } = await holdPort();
  await release();
  return port;
}

/** A store that outlives its hosts, and whose operations can be made to fail. */
export function faultyStore() {
  const inner = new MemoryStore();
  const store = {
    /** Is told of each `open`, `commit`, `committed` and `drop`, and may throw or delay it. */
    before: (_operation, _keyspaceId) => {},
    async open(id) {
      await store.before("open", id);
      const keyspace = await inner.open(id);
      return {
        get: (keys) => keyspace.get(keys),
        range: (range) => keyspace.range(range),
        async commit(writes) {
          await store.before("commit", id);
          await keyspace.commit(writes);
          await store.before("committed", id);
        },
      };
    },
    async drop(id) {
      await store.before("drop", id);
      await inner.drop(id);
    },
    async close() {},
    fail(...operations) {
      store.before = (operation) => {
        if (operations.includes(operation)) throw new Error("The disk is gone.");
      };
    },
    isEmpty: async (id) =>
      (await (await inner.open(id)).range({ from: "", to: "\xff\xff", limit: 1 })).length === 0,
  };
  return store;
}

/** A host on a store of the test's choice. */
export async function useHost(options, surroundings) {
  const host = await startHost(options, surroundings);
  onTestFinished(() => host.close());
  const connectionString = (name = host.defaultNamespace.description.name) =>
    host.addresses.connectionStringOf(host.namespaces.get(name));
  const names = () => host.namespaces.list().map(({ description }) => description.name);
  return { ...host, port: host.sharedPorts[0], connectionString, names };
}
