/** Real nodes on one database, and a plain TCP balancer in front of them. */

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { ServiceBusAdministrationClient, ServiceBusClient } from "@azure/service-bus";
import { onTestFinished } from "vitest";
import { signSas } from "../../../src/auth/sas.ts";
import { keyOf } from "../../host/support.ts";
import { spawnBusway } from "../../support/command.ts";
import { sql } from "./postgres.ts";

export const NO_RETRIES = { retryOptions: { maxRetries: 0, timeoutInMs: 15_000 } };

/** Resolves to what it printed, once it is ready. */
export async function useNode(databaseUrl, name, args = []) {
  const flags = ["serve", "--json", "--port", "0", "--node-name", name, ...args];
  const { child, ended } = spawnBusway(flags, { env: { BUSWAY_POSTGRES_URL: databaseUrl } });
  const [line] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    ended.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);
  const signal = (signalName) => void child.kill(signalName);
  const health = async () => (await fetch(`${node.url}/health`)).status;
  const node = { ...JSON.parse(line), name, signal, ended, health };
  return node;
}

/** The name of the live node that has the lease, as the database sees it. The default namespace is the first. */
export async function ownerIn(databaseUrl, keyspaceId = 1) {
  const text = `SELECT details->>'name' AS name FROM busway.leases JOIN busway.nodes ON id = node
    WHERE keyspace = $1 AND expires_at > now()`;
  return (await sql(databaseUrl, text, [keyspaceId]))[0]?.name;
}

export function useClient(connectionString, options = NO_RETRIES) {
  const client = new ServiceBusClient(connectionString, options);
  // After a failure the SDK may wait a minute for a node that is gone.
  onTestFinished(() => Promise.race([client.close(), setTimeout(1_000)]));
  return client;
}

export function adminOf({ connectionString, caFile }) {
  return new ServiceBusAdministrationClient(connectionString, {
    ...NO_RETRIES,
    tlsOptions: { ca: readFileSync(caFile) },
  });
}

export function signatureOf(connectionString) {
  const rule = { keyName: "RootManageSharedAccessKey", key: keyOf(connectionString) };
  return signSas({ ...rule, resource: "sb://localhost/", expiresAtMs: Date.now() + 3_600_000 });
}

export function onPort(connectionString, port) {
  return connectionString.replace(/:\d+;/, `:${port};`);
}

/** Takes the nodes in turn, and passes over those that refuse. */
export async function useBalancer(nodes) {
  const links = new Set();
  let turn = 0;

  async function dial() {
    const first = turn++ % nodes.length;
    for (const node of [...nodes.slice(first), ...nodes.slice(0, first)]) {
      const socket = connect({ port: node.port, host: "127.0.0.1", noDelay: true });
      if (await once(socket, "connect").catch(() => false)) return socket;
    }
  }

  const server = createServer({ noDelay: true }, async (near) => {
    near.on("error", () => {});
    const far = await dial();
    if (!far) return near.destroy();
    links.add(far);
    far.on("error", () => {}).on("close", () => near.destroySoon());
    near.on("close", () => far.destroy());
    near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    for (const far of links) far.destroy();
  });

  return { connectionString: onPort(nodes[0].connectionString, server.address().port) };
}
