/** Takes a resource id apart. */

import { templateErrors } from "../../errors/templates.ts";
import { type Group, groupId, providerPath, segmentsOf } from "../language/ids.ts";

export interface ResourceRef extends Group {
  /** As in `Microsoft.ServiceBus/namespaces/queues`. */
  readonly type: string;
  /** One for each level of the type. A collection lacks the last. */
  readonly names: readonly string[];
}

/** In any letter case, and with any number of slashes in a row. The id may be a collection's. */
export function parseResourceId(id: string): ResourceRef {
  const [subscriptions, subscriptionId = "", groups, resourceGroup = "", providers, provider, ...levels] =
    segmentsOf(id);
  const keywords = `${subscriptions}/${groups}/${providers}`.toLowerCase();
  if (keywords !== "subscriptions/resourcegroups/providers" || levels.length === 0)
    throw templateErrors.badId(id);
  return {
    subscriptionId,
    resourceGroup,
    type: [provider, ...levels.filter((_, index) => index % 2 === 0)].join("/"),
    names: levels.filter((_, index) => index % 2 === 1),
  };
}

export function idOf(ref: ResourceRef): string {
  return groupId(ref) + providerPath(ref.type, ref.names.join("/"));
}

/** A slash would part the levels of an id, so Resource Manager writes it as a tilde. */
export const toEntityName = (name = "") => name.replaceAll("~", "/");
export const fromEntityName = (name: string) => name.replaceAll("/", "~");
