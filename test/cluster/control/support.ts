import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { restClient } from "../../arm/support.ts";
import { temporaryFolder } from "../../auth/support.ts";
import { hostApi } from "../../host/support.ts";
import { commandFor } from "../../support/command.ts";
import { useNode } from "../support/cluster.ts";
import { useDatabase } from "../support/postgres.ts";

const TYPE = "Microsoft.ServiceBus/namespaces";

/** A node, with the host API, Resource Manager and the command line aimed at it. `ask` expects success. */
export async function useOperatedNode(databaseUrl, name, args = []) {
  const node = await useNode(databaseUrl, name, args);
  const api = hostApi(node);
  async function ask(method, path, body = undefined) {
    const reply = await api(method, path, body);
    expect(reply.status, JSON.stringify(reply.body)).toBeLessThan(300);
    return reply.body;
  }
  return { ...node, api, ask, arm: restClient(node.port, node.adminToken), command: commandFor(node) };
}

/** `one` serves the default namespace, and `two` the namespace `orders`, of one unit and with a queue `jobs`. */
export async function useTwoOwners(args = []) {
  const databaseUrl = await useDatabase();
  const one = await useOperatedNode(databaseUrl, "one", args);
  const two = await useOperatedNode(databaseUrl, "two", args);
  const orders = await one.ask("POST", "/namespaces", {
    name: "orders",
    units: 1,
    queues: [{ name: "jobs" }],
  });
  expect(await ownersSeenBy(one)).toEqual({ busway: "one", orders: "two" });
  return { databaseUrl, one, two, orders };
}

export async function ownersSeenBy(node) {
  const { namespaces } = await node.ask("GET", "/cluster");
  return Object.fromEntries(namespaces.map(({ name, node }) => [name, node]));
}

export function templateFile(resources, outputs = {}) {
  const file = join(temporaryFolder(), "main.json");
  writeFileSync(file, JSON.stringify({ resources, outputs }));
  return file;
}

export function namespaceResource(name, capacity, tier = "Premium") {
  return {
    type: TYPE,
    apiVersion: "2024-01-01",
    name,
    location: "westeurope",
    sku: { name: tier, capacity },
  };
}

/** The type is what follows the namespace's, as in `topics/subscriptions`. */
export function childResource(type, name, properties = {}) {
  return { type: `${TYPE}/${type}`, apiVersion: "2024-01-01", name, properties };
}
