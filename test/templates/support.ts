import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ServiceBusAdministrationClient } from "service-bus-next";
import { onTestFinished } from "vitest";
import { useBusway } from "../support/busway.ts";

export const NAMESPACES = "Microsoft.ServiceBus/namespaces";

export const template = (resources, rest = {}) => ({ contentVersion: "1.0.0.0", ...rest, resources });
export const namespace = (name, rest = {}) => ({ type: NAMESPACES, name, sku: { name: "Premium" }, ...rest });
export const child = (type, name, properties = {}, rest = {}) => ({
  type: `${NAMESPACES}/${type}`,
  name,
  properties,
  ...rest,
});
export const queue = (name, properties = {}, rest = {}) => child("queues", name, properties, rest);
export const sqlRule = (name, sqlExpression) =>
  child("topics/subscriptions/rules", name, { filterType: "SqlFilter", sqlFilter: { sqlExpression } });

export function module(name, inner, parameters = {}, rest = {}) {
  const properties = { expressionEvaluationOptions: { scope: "inner" }, parameters, template: inner };
  return { type: "Microsoft.Resources/deployments", name, properties, ...rest };
}

export function setting(name, namespaceName, capacity, rest = {}) {
  const targetResourceUri = `[resourceId('${NAMESPACES}', '${namespaceName}')]`;
  const properties = { targetResourceUri, profiles: [{ name: "always", capacity, rules: [] }], ...rest };
  return { type: "Microsoft.Insights/autoscaleSettings", name, properties };
}

/** Writes files into a folder that lasts as long as the calling test. */
export function useFiles() {
  const folder = mkdtempSync(join(tmpdir(), "busway-templates-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const write = (name, content, options = {}) => {
    const path = join(folder, name);
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content, null, 2), options);
    return path;
  };
  return { folder, write };
}

/** A server, and its host API's routes for templates. A refusal is thrown with the server's words. */
export async function useDeployments(options = {}) {
  const busway = await useBusway(options);
  const { url, adminToken } = busway.bus;
  async function call(method, path, body = undefined) {
    const headers = {
      authorization: `Bearer ${adminToken}`,
      ...(body && { "content-type": "application/json" }),
    };
    const reply = await fetch(`${url}/$busway${path}`, {
      method,
      headers,
      body: body && JSON.stringify(body),
    });
    const result = await reply.json();
    if (!reply.ok) throw Object.assign(new Error(result.error.message), { status: reply.status });
    return result;
  }
  const send =
    (path) =>
    (content, rest = {}) => {
      const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
      return call("POST", path, { template: { name: "main.json", content: text }, ...rest });
    };
  const show = (name) => call("GET", `/namespaces/${name}`);
  return {
    ...busway,
    call,
    show,
    deploy: send("/deployments"),
    whatIf: send("/deployments/what-if"),
    adminOf: async (name) => new ServiceBusAdministrationClient((await show(name)).connectionString),
  };
}

/** What a deployment changes, a line each. */
export function changed({ changes }) {
  return changes
    .filter(({ changeType }) => changeType !== "NoChange")
    .map((one) => `${one.changeType} ${one.name}`);
}
