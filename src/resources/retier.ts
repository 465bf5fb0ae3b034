import type { EntityDescription, NamespaceDescription, Tier } from "./descriptions.ts";
import { readEntityForm } from "./entity.ts";
import { checkEntitySettings } from "./quotas/declaration-checks.ts";
import { Quotas } from "./quotas/quotas.ts";

const QUOTAS_OF = new WeakMap<NamespaceDescription, Quotas>();

/** Made once for all of a namespace's entities. */
function quotasOf(namespace: NamespaceDescription): Quotas {
  const quotas = QUOTAS_OF.get(namespace) ?? new Quotas(namespace);
  QUOTAS_OF.set(namespace, quotas);
  return quotas;
}

/**
 * An entity described for one tier, as it is in a namespace of another. What stood at the old tier's default
 * takes the new tier's; a chosen value that the new tier lacks is refused, unless the `stored` entity has it already.
 */
export function retier(
  entity: EntityDescription,
  from: Tier,
  to: NamespaceDescription,
  stored?: EntityDescription,
): EntityDescription {
  if (from === to.tier) return entity;
  const identity = {
    name: entity.name,
    ...(entity.kind === "subscription" && { topicName: entity.topicName }),
  };
  const defaults = new Map(Object.entries(readEntityForm(entity.kind, identity, from)));
  const chosen = Object.entries(entity).filter(([property, value]) => defaults.get(property) !== value);
  const input = { ...Object.fromEntries(chosen), ...identity };
  const refitted = readEntityForm(entity.kind, input, to.tier, { namespaceName: to.name });
  checkEntitySettings(quotasOf(to), refitted, stored);
  return refitted;
}
