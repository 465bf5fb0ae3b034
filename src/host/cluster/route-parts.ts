/** What the routes of every protocol share. */

import type { Gateway } from "../gateway.ts";
import type { Owner, Site } from "../http/site.ts";
import type { Greeting } from "./greetings.ts";
import type { Links } from "./links.ts";
import type { Locator } from "./locator.ts";
import type { Membership } from "./membership.ts";

export interface RouteParts {
  readonly nodeId: string;
  readonly gateway: Gateway;
  readonly links: Links<Greeting>;
  readonly locator: Locator;
  readonly membership: Membership;
}

/** Undefined if there is no such namespace, which the protocol then says in its own words. */
export function addressee({ addresses }: Site, owner: Owner, host: string | undefined) {
  try {
    return addresses.namespaceAt(owner, host);
  } catch {
    return undefined;
  }
}

export function namespaceIn({ namespaces }: Site, keyspaceId: number | undefined) {
  if (keyspaceId === undefined) return undefined;
  return namespaces.list().find(({ record }) => record.keyspaceId === keyspaceId);
}
