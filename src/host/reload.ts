/** Applies the config files again to a running host, for `--watch`. */

import { checkCounts } from "../broker/catalog-quotas.ts";
import { BuswayError } from "../errors/busway-error.ts";
import { emulatorErrors } from "../errors/emulator.ts";
import { groupBy } from "../group-by.ts";
import type { EntityDeclaration } from "../resources/descriptions.ts";
import { entityPath, pathKey } from "../resources/paths.ts";
import { Quotas } from "../resources/quotas/quotas.ts";
import { DEFAULT_RULE } from "../rules/description.ts";
import type { Estate } from "../templates/arm/estate.ts";
import type { Addresses } from "./addresses.ts";
import {
  type Configuration,
  type Declared,
  planConfiguration,
  planEntities,
  readConfiguration,
} from "./configuration.ts";
import { describeDeclared } from "./declared-namespaces.ts";
import { estateOf } from "./estate.ts";
import type { Namespaces } from "./namespaces.ts";
import type { Settings } from "./settings.ts";

export interface Reloadable {
  readonly settings: Settings;
  readonly namespaces: Namespaces;
  readonly addresses: Addresses;
}

/** The function that it returns logs its outcome, and never rejects. */
export function reloader(host: Reloadable, atStart: Configuration): () => Promise<void> {
  const { log } = host.settings;
  const estate = estateOf(host.namespaces, host.addresses);
  let applied = atStart.declared;
  return async () => {
    try {
      const configuration = await readConfiguration(host.settings);
      const declared = withDefaultRulesBack(configuration.declared, applied);
      await estate.exclusively(() => apply(host, estate, { ...configuration, declared }));
      const remaining = entitiesByKey(declared);
      const dropped = [...entitiesByKey(applied)].filter(([key]) => !remaining.has(key));
      applied = configuration.declared;
      if (dropped.length > 0) {
        const entities = dropped.map(([, { description }]) => entityPath(description));
        log.warn({ entities }, "Entities that are no longer declared stay, with their messages.");
      }
      log.info({}, "The changed configuration is applied.");
    } catch (err) {
      if (err instanceof BuswayError)
        log.error({}, `The changed configuration is not applied. ${err.message}`);
      else log.error({ err }, "The changed configuration is not applied.");
    }
  };
}

/** Everything is checked before anything changes. */
async function apply({ settings, namespaces }: Reloadable, estate: Estate, configuration: Configuration) {
  const { declared, templates } = configuration;
  // In a cluster, a file never chooses the default after the very first start.
  if (!settings.cluster) checkDefaultStays(namespaces, declared);
  const running = await estate.consult((consulted) =>
    planConfiguration(consulted, namespaces.list(), configuration),
  );
  const added = namesToCreate(namespaces, declared).map((name) => {
    const description = describeDeclared(name, configuration, namespaces.pool);
    const entities = planEntities({ description, isDefault: false }, declared);
    checkCounts(new Quotas(description), entities);
    return { description, entities };
  });
  namespaces.checkChanges(added.map(({ description }) => description));

  for (const { description, entities } of added) await namespaces.createDescribed(description, entities);
  for (const { broker, entities } of running) await broker.admin.apply(entities);
  await templates?.commit(settings.log, []);
}

/** Clients on the shared ports would go on reaching the old one, and see nothing of the change. */
function checkDefaultStays(namespaces: Namespaces, declared: readonly Declared[]): void {
  const first = declared.find(({ name }) => name !== undefined);
  if (first?.name === undefined || namespaces.find(first.name)?.isDefault) return;
  const running = namespaces.list().find(({ isDefault }) => isDefault);
  throw emulatorErrors.defaultNamespaceChanged(first.source, first.name, running?.description.name ?? "");
}

/** A template creates the namespaces that it declares by itself. */
function namesToCreate(namespaces: Namespaces, declared: readonly Declared[]): string[] {
  const names = declared.flatMap(({ name, units }) => (name && !units && !namespaces.find(name) ? name : []));
  return groupBy(names, pathKey).flatMap((spellings) => spellings.slice(0, 1));
}

function keyOf(namespaceName: string | undefined, { description }: EntityDeclaration): string {
  return pathKey(`${namespaceName ?? ""} ${entityPath(description)}`);
}

function entitiesByKey(declared: readonly Declared[]): Map<string, EntityDeclaration> {
  return new Map(declared.flatMap(({ name, entities }) => entities.map((one) => [keyOf(name, one), one])));
}

/** Declared without rules, a subscription keeps those that it has. But not those just taken out of the file. */
function withDefaultRulesBack(declared: readonly Declared[], applied: readonly Declared[]): Declared[] {
  const [before, after] = [entitiesByKey(applied), entitiesByKey(declared)];
  const hasLostRules = (key: string) => before.get(key)?.rules && !after.get(key)?.rules;
  return declared.map((one) => ({
    ...one,
    entities: one.entities.map((entity) =>
      hasLostRules(keyOf(one.name, entity)) ? { rules: [DEFAULT_RULE], ...entity } : entity,
    ),
  }));
}
