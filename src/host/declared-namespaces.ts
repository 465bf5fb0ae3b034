/** What the config files and `--tier` say of namespaces themselves, apart from their entities. */

import { newKey } from "../auth/secrets.ts";
import { entitiesForTier } from "../broker/refit.ts";
import type { UnitPool } from "../capacity/units/pool.ts";
import type { NamespaceDescription } from "../resources/descriptions.ts";
import { DEFAULT_TIER, describeNamespace } from "../resources/namespace.ts";
import { pathKey } from "../resources/paths.ts";
import type { LiveNamespace } from "../templates/arm/estate.ts";
import { type Configuration, declaredFor, planConfiguration } from "./configuration.ts";
import { estateOf } from "./estate.ts";
import type { Namespaces } from "./namespaces.ts";

/** A namespace that does not exist yet. If nobody chose its units, it takes fewer when the pool has no more. */
export function describeDeclared(
  name: string,
  { declared, tier = DEFAULT_TIER }: Configuration,
  pool: Pick<UnitPool, "largestFreeSize">,
): NamespaceDescription {
  const own = declared.filter((one) => pathKey(one.name ?? "") === pathKey(name));
  if (own.some(({ kind }) => kind === "Relay")) return describeNamespace({ name, kind: "Relay" }, newKey);
  const units = own.find((one) => one.units)?.units ?? pool.largestFreeSize ?? 1;
  return describeNamespace({ name, tier, units: tier === "Premium" ? units : undefined }, newKey);
}

/** Moves the default namespace and the declared ones to the tier that is asked for, unless anything will be refused. */
export async function applyDeclaredTier(namespaces: Namespaces, configuration: Configuration): Promise<void> {
  const { declared, tier } = configuration;
  if (tier === undefined) return;
  const planned = namespaces.list().map((namespace) => {
    const { description: current, isDefault } = namespace;
    const isMoved =
      current.tier !== tier && current.kind !== "Relay" && declaredFor(namespace, declared).length > 0;
    const description = isMoved
      ? describeNamespace({ ...current, tier, units: undefined }, newKey, current)
      : current;
    return { description, isDefault, isMoved };
  });
  const moved = planned.filter(({ isMoved }) => isMoved).map(({ description }) => description);
  if (moved.length === 0) return;

  namespaces.checkChanges(moved);
  await estateOf(namespaces, undefined).consult((estate) => {
    for (const description of moved) {
      const live = estate.find(description.name) as LiveNamespace;
      entitiesForTier(live, live.description.tier, description);
    }
    planConfiguration(estate, planned, configuration);
  });
  for (const description of moved) await namespaces.update(description.name, { revise: () => description });
}
