/** Gathers what the config files and the caller declare into one list of namespaces. */

import { newKey } from "../auth/secrets.ts";
import { startErrors } from "../errors/host.ts";
import { ResourceError } from "../errors/resources.ts";
import { declareEntities } from "../resources/declarations.ts";
import type { EntityDeclaration, EntityDescription } from "../resources/descriptions.ts";
import { checkEntityChange } from "../resources/entity-change.ts";
import type { EntitiesInput } from "../resources/inputs.ts";
import { DEFAULT_TIER } from "../resources/namespace.ts";
import { entityPath, pathKey } from "../resources/paths.ts";
import { retier } from "../resources/retier.ts";
import type { HostedNamespace } from "./hosted-namespace.ts";

/** The entities that one source declares for one namespace, described for the default tier. */
export interface Declared {
  /** A file's name, for refusals. */
  readonly source: string;
  /** Undefined for the default namespace, whatever its name. */
  readonly name: string | undefined;
  readonly entities: readonly EntityDeclaration[];
}

/** In the order in which they apply: the files, then the caller's own entities. */
export async function readConfiguration(files: readonly string[], own: EntitiesInput): Promise<Declared[]> {
  const declared: Declared[] = [];
  for (const source of files) {
    const { readConfigFile } = await import("../templates/config-file.ts");
    for (const namespace of await readConfigFile(source)) declared.push({ source, ...namespace });
  }
  const entities = declareEntities(own, DEFAULT_TIER, { newKey });
  return [...declared, { source: "startBusway()", name: undefined, entities }];
}

/**
 * What to apply to the namespace, checked against what it holds. Where two sources declare an entity the
 * later one holds, as if each were applied in turn.
 */
export function planEntities(namespace: HostedNamespace, declared: readonly Declared[]): EntityDeclaration[] {
  const planned = new Map<string, EntityDeclaration>();
  const find = (path: string) =>
    (planned.get(pathKey(path)) ?? namespace.broker.admin.find(path))?.description;
  const isForNamespace = ({ name }: Declared) =>
    name === undefined ? namespace.isDefault : pathKey(name) === pathKey(namespace.description.name);

  for (const { source, entities } of declared.filter(isForNamespace)) {
    const siblings = new Map(entities.map(({ description }) => [keyOf(description), description]));
    const findTarget = (path: string) => siblings.get(pathKey(path)) ?? find(path);
    for (const entity of entities) {
      const key = keyOf(entity.description);
      try {
        const description = retier(entity.description, DEFAULT_TIER, namespace.description);
        checkEntityChange(description, { previous: find(key), find: findTarget });
        const rules = entity.rules ?? planned.get(key)?.rules;
        planned.set(key, { description, rules });
      } catch (error) {
        if (!(error instanceof ResourceError)) throw error;
        throw startErrors.configRefused(source, entityPath(entity.description), error.reason);
      }
    }
  }
  return [...planned.values()];
}

function keyOf(description: EntityDescription): string {
  return pathKey(entityPath(description));
}
