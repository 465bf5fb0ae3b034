/** What a setting's `targetResourceUri` and `metricResourceUri` name. */

import type { NamespaceDescription } from "../../resources/descriptions.ts";
import { DEFAULT_SUBSCRIPTION_ID, groupOf } from "../../resources/placement.ts";

export interface BusResource {
  readonly namespaceName: string;
  /** A queue or topic, or `topic/subscriptions/name`. */
  readonly entityPath?: string;
}

const BUS_URI =
  /\/providers\/Microsoft\.ServiceBus\/namespaces\/([^/]+)(?:\/(?:queues|topics)\/([^/]+(?:\/subscriptions\/[^/]+)?))?\/?$/i;

/** Undefined for a resource of another service. The subscription and the group make no difference here. */
export function parseBusUri(uri: string): BusResource | undefined {
  const [, namespaceName, entity] = BUS_URI.exec(uri.trim()) ?? [];
  if (namespaceName === undefined) return undefined;
  // Resource Manager writes the slashes of an entity's name as tildes.
  return { namespaceName, entityPath: entity?.replaceAll("~", "/") };
}

/** The namespace that a setting scales, or undefined if it scales something else or does not say. */
export function targetNamespace({
  targetResourceUri,
}: {
  readonly targetResourceUri?: string;
}): string | undefined {
  const target = parseBusUri(targetResourceUri ?? "");
  return target?.entityPath === undefined ? target?.namespaceName : undefined;
}

export function namespaceUri(namespace: Pick<NamespaceDescription, "name" | "resourceGroup">): string {
  const group = `/subscriptions/${DEFAULT_SUBSCRIPTION_ID}/resourceGroups/${groupOf(namespace)}`;
  return `${group}/providers/Microsoft.ServiceBus/namespaces/${namespace.name}`;
}

/** The same entity, or none, in the namespace that has the other URI. */
export function withNamespace(uri: string, otherUri: string): string {
  return uri.replace(/^.*?\/providers\/Microsoft\.ServiceBus\/namespaces\/[^/]+/is, () => otherUri);
}
