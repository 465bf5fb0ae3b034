/** Gathers what the config files and the caller declare into one list of namespaces. */

import { newKey } from "../auth/secrets.ts";
import type { Administration } from "../broker/contract.ts";
import { startErrors } from "../errors/host.ts";
import { ResourceError } from "../errors/resources.ts";
import { templateErrors } from "../errors/templates.ts";
import { declareEntities } from "../resources/declarations.ts";
import type { EntityDeclaration, EntityDescription, Tier } from "../resources/descriptions.ts";
import { checkEntityChange } from "../resources/entity-change.ts";
import { DEFAULT_TIER } from "../resources/namespace.ts";
import { entityPath, pathKey } from "../resources/paths.ts";
import { retier } from "../resources/retier.ts";
import type { Estate, LiveNamespace } from "../templates/arm/estate.ts";
import type { StartTemplates } from "../templates/deployment/at-start.ts";
import type { Document } from "../templates/deployment/source.ts";
import type { HostedNamespace } from "./hosted-namespace.ts";
import type { Settings } from "./settings.ts";

/** The entities that one source declares for one namespace, described for its `tier`. */
export interface Declared {
  /** A file's name, for refusals. */
  readonly source: string;
  /** Undefined for the default namespace, whatever its name. */
  readonly name: string | undefined;
  readonly entities: readonly EntityDeclaration[];
  /** Left out, it is the default one. */
  readonly tier?: Tier;
  /** What it starts with if it is new, when that is not the usual. */
  readonly units?: number;
  readonly kind?: "Relay";
}

export interface Configuration {
  /** In the order in which they apply: the files, then the caller's own entities. */
  readonly declared: readonly Declared[];
  /** These apply last. Their namespaces are among the declared ones, without entities. */
  readonly templates: StartTemplates | undefined;
  /** What the operator asks for, for the default namespace and the declared ones. */
  readonly tier?: Tier;
}

type Sources = Pick<Settings, "configFiles" | "parametersFile" | "parameterValues" | "entities"> & {
  readonly tier?: Tier;
  readonly isEmulator?: boolean;
};

async function readTemplates(
  documents: readonly Document[],
  { parametersFile, parameterValues: values }: Sources,
) {
  if (documents.length === 0) {
    if (parametersFile === undefined && Object.keys(values).length === 0) return undefined;
    throw templateErrors.parametersWithoutTemplate();
  }
  const { readDocument } = await import("../templates/files.ts");
  const { StartTemplates } = await import("../templates/deployment/at-start.ts");
  const parameters = parametersFile === undefined ? undefined : await readDocument(parametersFile);
  return new StartTemplates(documents, { parameters, values });
}

export async function readConfiguration(sources: Sources): Promise<Configuration> {
  const { tier, isEmulator } = sources;
  const files = [];
  for (const source of sources.configFiles) {
    const { readConfigFile } = await import("../templates/config-file.ts");
    files.push({ source, content: await readConfigFile(source, tier, isEmulator) });
  }
  if (isEmulator && files.length === 0 && !sources.entities.queues && !sources.entities.topics) {
    const { emulatorNamespaces } = await import("../templates/emulator-entities.ts");
    files.push({ source: "--emulator", content: emulatorNamespaces(tier ?? DEFAULT_TIER) });
  }
  const documents = files.flatMap(({ content }) => (Array.isArray(content) ? [] : content));
  const templates = await readTemplates(documents, sources);

  const declared = files.flatMap(({ source, content }): Declared[] => {
    if (Array.isArray(content)) return content.map((namespace) => ({ source, tier, ...namespace }));
    return (templates?.namespacesOf(content) ?? []).map(({ name, kind, isDeclared }) => {
      return { source, name, kind, entities: [], units: isDeclared ? 1 : undefined };
    });
  });
  const entities = declareEntities(sources.entities, tier ?? DEFAULT_TIER, { newKey });
  declared.push({ source: "startBusway()", name: undefined, entities, tier });
  return { declared, templates, tier };
}

/** A namespace that may not exist yet, and then has no broker. */
export type PlannedNamespace = Pick<HostedNamespace, "description" | "isDefault"> & {
  readonly broker?: { readonly admin: Pick<Administration, "find"> };
};

export function declaredFor(
  { description, isDefault }: PlannedNamespace,
  declared: readonly Declared[],
): Declared[] {
  return declared.filter(({ name }) =>
    name === undefined ? isDefault : pathKey(name) === pathKey(description.name),
  );
}

/** Plans and checks the entities of each namespace, as it is described here, and the templates over them. */
export function planConfiguration(
  estate: Estate,
  namespaces: readonly PlannedNamespace[],
  { declared, templates, tier }: Configuration,
) {
  const plans = namespaces.map(({ description, isDefault }) => {
    const { broker, quotas } = estate.find(description.name) as LiveNamespace;
    const entities = planEntities({ description, isDefault, broker }, declared);
    if (entities.length > 0) broker.admin.checkCounts(entities, quotas.forPlan(description));
    return { description, broker, entities };
  });
  templates?.plan(estate, plans, tier);
  return plans.filter(({ entities }) => entities.length > 0);
}

/**
 * What to apply to the namespace, checked against what it holds. Where two sources declare an entity the
 * later one holds, as if each were applied in turn.
 */
export function planEntities(
  namespace: PlannedNamespace,
  declared: readonly Declared[],
): EntityDeclaration[] {
  const planned = new Map<string, EntityDeclaration>();
  const find = (path: string) =>
    (planned.get(pathKey(path)) ?? namespace.broker?.admin.find(path))?.description;

  for (const { source, entities, tier = DEFAULT_TIER } of declaredFor(namespace, declared)) {
    const siblings = new Map(entities.map(({ description }) => [keyOf(description), description]));
    const findTarget = (path: string) => siblings.get(pathKey(path)) ?? find(path);
    for (const entity of entities) {
      const key = keyOf(entity.description);
      try {
        const previous = find(key);
        const description = retier(entity.description, tier, namespace.description, previous);
        checkEntityChange(description, { previous, find: findTarget });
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
