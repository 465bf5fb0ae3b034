import type { EntityDescription, NamespaceDescription, Tier } from "../resources/descriptions.ts";
import { describeEntity } from "../resources/entity.ts";

/**
 * An entity described for one tier, as it is in a namespace of another. What stood at the old tier's default
 * takes the new tier's; a chosen value that the new tier lacks is refused.
 */
export function retier(entity: EntityDescription, from: Tier, to: NamespaceDescription): EntityDescription {
  if (from === to.tier) return entity;
  const identity = {
    name: entity.name,
    ...(entity.kind === "subscription" && { topicName: entity.topicName }),
  };
  const defaults = new Map(Object.entries(describeEntity(entity.kind, identity, from)));
  const chosen = Object.entries(entity).filter(([property, value]) => defaults.get(property) !== value);
  const input = { ...Object.fromEntries(chosen), ...identity };
  return describeEntity(entity.kind, input, to.tier, { namespaceName: to.name });
}
