/** One namespace of a `Config.json` or a template, read so that any number of copies can be made of it. */

import { newKey } from "../auth/secrets.ts";
import type { NewSetting, SavedSetting } from "../autoscale/contract.ts";
import { namespaceUri, withNamespace } from "../autoscale/setting/resource-uri.ts";
import { BuswayError } from "../errors/busway-error.ts";
import { resourceErrors } from "../errors/resources.ts";
import { templateErrors } from "../errors/templates.ts";
import { testingErrors } from "../errors/testing.ts";
import type { EntityDeclaration, NamespaceDescription, Tier } from "../resources/descriptions.ts";
import { type Fields, isObject, readChoice, readOptionalText, readText } from "../resources/fields.ts";
import type { HybridConnectionDescription } from "../resources/hybrid-connection.ts";
import { DEFAULT_TIER, describeNamespace, TIERS } from "../resources/namespace.ts";
import { entityPath, pathKey } from "../resources/paths.ts";
import { retier } from "../resources/retier.ts";
import { Draft } from "../templates/arm/draft.ts";
import type { Estate } from "../templates/arm/estate.ts";
import { readConfig } from "../templates/config-file.ts";
import { namespacesOf } from "../templates/deployment/at-start.ts";
import { planDeployment } from "../templates/deployment/deploy.ts";
import type { Document } from "../templates/deployment/source.ts";

type Sources = Fields<"config" | "parameters" | "params" | "from">;

interface Original {
  readonly description: NamespaceDescription;
  readonly declarations: readonly EntityDeclaration[];
  readonly hybridConnections?: readonly HybridConnectionDescription[];
  readonly setting?: SavedSetting | undefined;
}

export class Blueprint {
  readonly #original: Original;
  /** The tier that was asked for, or else the original's. */
  readonly #tier: Tier;

  constructor(sources: Sources, wantedTier: unknown, estate: Estate, isEmulator: boolean) {
    const tier = wantedTier === undefined ? undefined : readChoice("tier", wantedTier, TIERS);
    const config = documentOf("config", sources.config);
    const originals = asRefusal(() => readOriginals(config, sources, { tier, estate, isEmulator }));
    this.#original = choose(config.name, originals, readOptionalText("from", sources.from));
    this.#tier = tier ?? this.#original.description.tier;
  }

  get hybridConnections(): readonly HybridConnectionDescription[] {
    return this.#original.hybridConnections ?? [];
  }

  /** The original's, under those that were given. */
  propertiesWith(given: Fields): Fields {
    const { tier, units, tags, ...others } = this.#original.description;
    const allTags = isObject(given.tags) ? { ...tags, ...given.tags } : (given.tags ?? tags);
    return { ...others, tier, units: tier === this.#tier ? units : undefined, ...given, tags: allTags };
  }

  /** Where both declare an entity, `own` holds. */
  entitiesFor(namespace: NamespaceDescription, own: readonly EntityDeclaration[]): EntityDeclaration[] {
    const { description: original, declarations } = this.#original;
    const fitted = declarations.map(({ description, rules }) => {
      return { description: retier(description, original.tier, namespace), rules };
    });
    const byPath = [...fitted, ...own].map((one) => [pathKey(entityPath(one.description)), one] as const);
    return [...new Map(byPath).values()];
  }

  /** Named after the copy, since no two settings of a resource group may share a name. */
  settingFor(namespace: NamespaceDescription): NewSetting | undefined {
    const saved = this.#original.setting;
    if (!saved || namespace.tier !== "Premium") return undefined;
    const retarget = (key: string, value: unknown) =>
      key.endsWith("ResourceUri") ? withNamespace(String(value), namespaceUri(namespace)) : value;
    return { ...saved, name: `${namespace.name}-autoscale`, setting: mapValues(saved.setting, retarget) };
  }
}

function mapValues<Value>(value: Value, change: (key: string, value: unknown) => unknown): Value {
  if (Array.isArray(value)) return value.map((item) => mapValues(item, change)) as Value;
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, part]) => [
    key,
    part && change(key, mapValues(part, change)),
  ]);
  return Object.fromEntries(entries);
}

/** A file's text, its parsed JSON, or either as the `content` of a named file. Never a path. */
function documentOf(property: string, input: unknown): Document {
  const file = isObject(input) && "content" in input ? input : { name: property, content: input };
  const name = readText("name", file.name ?? property);
  const { content } = file;
  if (typeof content === "string") return { name, content, isGenerated: file.isGenerated === true };
  if (!isObject(content)) throw resourceErrors.notAnObject(`'${property}'`, content);
  return { name, content: JSON.stringify(content), isGenerated: true };
}

/** At the start, a fault in a file stops the server. Here it is the caller's bad request. */
function asRefusal<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof BuswayError && error.kind === "setup"
      ? new BuswayError("argument", error.message)
      : error;
  }
}

function readOriginals(
  config: Document,
  { parameters, params = {} }: Sources,
  { tier = DEFAULT_TIER, estate, isEmulator }: { tier?: Tier; estate: Estate; isEmulator: boolean },
): Original[] {
  if (!isObject(params)) throw resourceErrors.notAnObject("the parameters' values", params);
  const content = readConfig(config, tier, isEmulator);
  if (Array.isArray(content)) {
    if (parameters !== undefined || Object.keys(params).length > 0)
      throw templateErrors.parametersWithoutTemplate();
    return content.map(({ name, entities }) => {
      return { description: describeNamespace({ name, tier }, newKey), declarations: entities };
    });
  }

  const input = {
    template: config,
    parameters: parameters === undefined ? undefined : documentOf("parameters", parameters),
    values: params,
  };
  const named = namespacesOf(input);
  // It is planned as if the host were empty, so that it cannot touch a namespace of the same name.
  const draft = new Draft(
    { ...estate, list: () => [], find: () => undefined, check() {} },
    { isOfTemplate: true },
  );
  for (const { isDeclared, ...namespace } of named) {
    if (!isDeclared)
      draft.add(describeNamespace({ ...namespace, tier: namespace.kind ? undefined : tier }, newKey));
  }
  planDeployment(draft, input);
  return named.flatMap(({ name }) => draft.find(name) ?? []);
}

function choose(source: string, originals: readonly Original[], name: string | undefined): Original {
  const [first] = originals;
  if (!first) throw testingErrors.noNamespaceIn(source);
  if (name === undefined) return first;
  const named = originals.find(({ description }) => pathKey(description.name) === pathKey(name));
  if (named) return named;
  throw testingErrors.unknownSourceNamespace(
    source,
    name,
    originals.map(({ description }) => description.name),
  );
}
