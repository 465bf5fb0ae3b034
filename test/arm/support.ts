import { readFileSync } from "node:fs";
import { MonitorClient } from "@azure/arm-monitor";
import { ServiceBusManagementClient } from "@azure/arm-servicebus";
import { http } from "../host/support.ts";
import { useBusway } from "../support/busway.ts";

export const SUBSCRIPTION_ID = "5b1c6a52-7a0e-4c57-9d54-0f6e3c1d2a99";
export const SUBSCRIPTION = `/subscriptions/${SUBSCRIPTION_ID}`;
export const MINUTE_MS = 60_000;

export const groupId = (name = "busway") => `${SUBSCRIPTION}/resourceGroups/${name}`;
export const namespaceId = (name = "busway", group = "busway") =>
  `${groupId(group)}/providers/Microsoft.ServiceBus/namespaces/${name}`;
export const deploymentId = (name, group = "busway") =>
  `${groupId(group)}/providers/Microsoft.Resources/deployments/${name}`;

export const premium = (capacity) => ({ location: "westeurope", sku: { name: "Premium", capacity } });
export const namesOf = (resources) => resources.map(({ name }) => name);

export async function all(pages) {
  const items = [];
  for await (const item of pages) items.push(item);
  return items;
}

/** Plain HTTP, for what neither SDK has. A body that is no string is sent as JSON. */
export function restClient(port, token) {
  return (method, path, body = undefined, headers = {}) => {
    const version = path.includes("api-version")
      ? ""
      : `${path.includes("?") ? "&" : "?"}api-version=2024-01-01`;
    return http(port, method, path.replaceAll(" ", "%20") + version, {
      body: typeof body === "object" ? JSON.stringify(body) : body,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers },
    });
  };
}

/** A server, and both management SDKs over TLS with retries off. */
export async function useArm(options = {}) {
  const busway = await useBusway(options);
  const { port, adminToken, caFile } = busway.bus;
  const credential = {
    getToken: async () => ({ token: adminToken, expiresOnTimestamp: Date.now() + 3_600_000 }),
  };
  const clientOptions = {
    endpoint: `https://localhost:${port}`,
    tlsOptions: { ca: readFileSync(caFile) },
    retryOptions: { maxRetries: 0 },
  };
  return {
    ...busway,
    serviceBus: new ServiceBusManagementClient(credential, SUBSCRIPTION_ID, clientOptions),
    monitor: new MonitorClient(credential, SUBSCRIPTION_ID, clientOptions),
    rest: restClient(port, adminToken),
  };
}

/** Scales out by one size while more than five messages wait. */
export function backlogSetting(namespaceName, { maximum = "4", ...rest } = {}) {
  const target = namespaceId(namespaceName);
  const metricTrigger = {
    metricName: "ActiveMessages",
    metricResourceUri: target,
    timeGrain: "PT1M",
    statistic: "Average",
    timeWindow: "PT5M",
    timeAggregation: "Last",
    operator: "GreaterThan",
    threshold: 5,
  };
  const scaleAction = {
    direction: "Increase",
    type: "ServiceAllowedNextValue",
    value: "1",
    cooldown: "PT5M",
  };
  const capacity = { minimum: "1", maximum, default: "1" };
  const profiles = [{ name: "always", capacity, rules: [{ metricTrigger, scaleAction }] }];
  return { location: "westeurope", enabled: true, targetResourceUri: target, profiles, ...rest };
}
