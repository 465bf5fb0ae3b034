/** What a change of tier makes of a namespace's entities. */

import { hostErrors } from "../errors/host.ts";
import { ResourceError } from "../errors/resources.ts";
import type {
  EntityDeclaration,
  EntityDescription,
  NamespaceDescription,
  Tier,
} from "../resources/descriptions.ts";
import { entityPath } from "../resources/paths.ts";
import { retier } from "../resources/retier.ts";
import type { Administration, EntityInfo } from "./contract.ts";

type Listing = Pick<Administration, "list" | "listSubscriptions">;

export function allEntities(admin: Listing): EntityInfo[] {
  const all = { skip: 0, top: Infinity };
  const topics = admin.list("topic", all);
  const subscriptions = topics.flatMap((topic) => admin.listSubscriptions(topic.description.name, all));
  return [...admin.list("queue", all), ...topics, ...subscriptions];
}

/** Every entity as it will be in the new tier. Throws if one cannot be had there. */
export function entitiesForTier(
  { broker }: { readonly broker: { readonly admin: Listing } },
  tier: Tier,
  next: NamespaceDescription,
): EntityDeclaration[] {
  function refit(entity: EntityDescription): EntityDeclaration {
    try {
      return { description: retier(entity, tier, next) };
    } catch (error) {
      if (!(error instanceof ResourceError)) throw error;
      throw hostErrors.unfitForTier(entityPath(entity), next.tier, error.reason);
    }
  }
  return allEntities(broker.admin).map(({ description }) => refit(description));
}
