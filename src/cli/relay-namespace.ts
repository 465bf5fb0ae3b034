/** Which Relay namespace a command means. The default namespace is seldom one. */

import type { NamespaceView } from "../api/host/namespace-view.ts";
import type { HybridConnectionView } from "../api/host/relay-routes.ts";
import { BuswayError, type ErrorKind } from "../errors/busway-error.ts";
import { exposeErrors } from "../errors/expose.ts";
import type { Client } from "./client.ts";
import { namespacePath } from "./commands/support.ts";

const FIRST_NAMESPACE = "relay";

interface Wanted {
  /** Of the hybrid connection. */
  readonly name: string;
  readonly namespace?: string;
  readonly mayCreate?: boolean;
}

export function hybridPath(namespace: string, name?: string): string {
  const collection = `${namespacePath(namespace)}/hybrid-connections`;
  return name === undefined ? collection : `${collection}/${encodeURIComponent(name)}`;
}

/** For `catch`: that one kind of refusal gives undefined. */
export const sparing = (kind: ErrorKind) => (error: unknown) => {
  if (error instanceof BuswayError && error.kind === kind) return undefined;
  throw error;
};

export async function relayNamespaces(client: Client): Promise<string[]> {
  const namespaces = await client.list<NamespaceView>("/namespaces");
  return namespaces.filter(({ kind }) => kind === "Relay").map(({ name }) => name);
}

export function findHybridConnection(client: Client, namespace: string, name: string) {
  return client.call<HybridConnectionView>("GET", hybridPath(namespace, name)).catch(sparing("notFound"));
}

/** The one that is named, or the only one, or the only one that has the hybrid connection. */
export async function chooseRelayNamespace(
  client: Client,
  { name, namespace, mayCreate }: Wanted,
): Promise<string> {
  if (namespace !== undefined) return namespace;
  const names = await relayNamespaces(client);
  if (names.length === 1) return names[0] as string;
  if (names.length === 0) {
    if (!mayCreate) throw exposeErrors.noRelayNamespace();
    // Another command may be making it at this moment.
    await client
      .call("POST", "/namespaces", { name: FIRST_NAMESPACE, kind: "Relay" })
      .catch(sparing("alreadyExists"));
    return FIRST_NAMESPACE;
  }

  const found = await Promise.all(names.map((candidate) => findHybridConnection(client, candidate, name)));
  const [holder, another] = found.flatMap((connection) => connection?.namespace ?? []);
  if (holder === undefined || another !== undefined) throw exposeErrors.severalRelayNamespaces(names);
  return holder;
}
