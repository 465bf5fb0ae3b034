/** What the config files and `--tier` say of namespaces themselves, apart from their entities. */

import { newKey } from "../auth/secrets.ts";
import type { UnitPool } from "../capacity/units/pool.ts";
import type { NamespaceDescription } from "../resources/descriptions.ts";
import { DEFAULT_TIER, describeNamespace } from "../resources/namespace.ts";
import { pathKey } from "../resources/paths.ts";
import { type Configuration, declaredFor } from "./configuration.ts";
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

/** Moves the default namespace and the declared ones to the tier that is asked for: all of them, or none. */
export async function applyDeclaredTier(
  namespaces: Namespaces,
  { declared, tier }: Configuration,
): Promise<void> {
  if (tier === undefined) return;
  const moved = namespaces
    .list()
    .filter((namespace) => declaredFor(namespace, declared).length > 0)
    .map(({ description }) => description)
    .filter((description) => description.kind !== "Relay" && description.tier !== tier)
    .map((description) => describeNamespace({ ...description, tier, units: undefined }, newKey, description));
  namespaces.checkChanges(moved);
  for (const description of moved) await namespaces.update(description.name, { revise: () => description });
}
