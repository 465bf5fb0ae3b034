/** Writes namespaces as a template that deploys back to the same state. */

import { hostErrors } from "../errors/host.ts";
import { describeEntity } from "../resources/entity.ts";
import { groupOf } from "../resources/placement.ts";
import { DEFAULT_RULE } from "../rules/description.ts";
import type { Draft } from "./arm/draft.ts";
import { autoscaleSettingKind } from "./arm/kinds/autoscale-setting.ts";
import { ENTITY_TYPES } from "./arm/kinds/entity.ts";
import { NAMESPACE_TYPE, type ResourceKind } from "./arm/kinds/kind.ts";
import { namespaceKind } from "./arm/kinds/namespace.ts";
import { ipFilterRuleKind } from "./arm/kinds/network.ts";
import { ruleKind, writeRule } from "./arm/kinds/rule.ts";
import { KINDS } from "./arm/kinds/table.ts";
import type { NamespaceDraft } from "./arm/namespace-draft.ts";
import { type Located, notFound, plain } from "./arm/reading.ts";
import { type ResourceRef, toEntityName } from "./arm/resource-id.ts";
import { escaped } from "./language/expression.ts";
import type { Group } from "./language/ids.ts";
import { AZURE_RESOURCES_MAX } from "./language/limits.ts";
import { areEqual, type JsonObject, member, sameText } from "./language/values.ts";

export interface ExportedTemplate {
  readonly template: JsonObject;
  /** What a template cannot say exactly. */
  readonly warnings: readonly string[];
}

const SCHEMA = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#";
const API_VERSIONS = new Map([
  [autoscaleSettingKind, "2022-10-01"],
  [ipFilterRuleKind, "2018-01-01-preview"],
]);
const USUAL_API_VERSION = "2024-01-01";

const quoted = (text: string) => `'${text.replaceAll("'", "''")}'`;
const childrenOf = ({ type }: ResourceKind) =>
  KINDS.filter((kind) => kind.type.replace(/\/[^/]+$/, "") === type);

/** Users' text stays text, however much it looks like an expression. */
function literal(value: unknown): unknown {
  if (typeof value === "string") return escaped(value);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(literal);
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [escaped(key), literal(part)]));
}

class NamespaceExport {
  readonly resources: JsonObject[] = [];
  readonly warnings: string[] = [];
  readonly #draft: Draft;
  readonly #namespace: NamespaceDraft;
  /** An expression for the namespace's name. */
  readonly #name: string;

  constructor(draft: Draft, namespace: NamespaceDraft, nameExpression: string) {
    this.#draft = draft;
    this.#namespace = namespace;
    this.#name = nameExpression;
  }

  addAll(subscriptionId: string): void {
    const { description, setting } = this.#namespace;
    const ref = {
      subscriptionId,
      resourceGroup: groupOf(description),
      type: NAMESPACE_TYPE,
      names: [description.name],
    };
    this.#addTree({ kind: namespaceKind, ref }, []);
    if (setting)
      this.#addSetting({ ...ref, resourceGroup: setting.resourceGroup, names: [setting.name] }, ref);
  }

  #addTree({ kind, ref }: Located, dependsOn: readonly string[]): void {
    const body = kind.get(this.#draft, ref);
    if (!body) throw notFound(ref);
    const { location, tags, sku, identity, properties } = body;
    const isUnplaced = kind === namespaceKind && this.#namespace.description.location === undefined;
    this.#add(kind, ref, dependsOn, {
      ...(literal({ location, tags, sku, properties: this.#chosen(kind, properties) }) as JsonObject),
      ...(isUnplaced && { location: "[resourceGroup().location]" }),
      identity: identity && { type: identity.type },
    });
    for (const child of childrenOf(kind)) this.#addChildren(child, ref);
  }

  #addChildren(kind: ResourceKind, parent: ResourceRef): void {
    const refOf = (name: string) => ({ ...parent, type: kind.type, names: [...parent.names, name] });
    const names = kind.list(this.#draft, { ...parent, type: kind.type }) ?? [];
    let dependsOn = [this.#idOf(parent)];
    if (kind === ruleKind && names.length === 0) {
      const path = toEntityName(parent.names.slice(1).join("/"));
      this.warnings.push(
        `'${path}' has no rule, which no template can say. It gets one that matches nothing.`,
      );
      const properties = writeRule({ ...DEFAULT_RULE, filter: { kind: "false" } });
      this.#add(kind, refOf(DEFAULT_RULE.name), dependsOn, { properties });
    }
    for (const name of names) {
      if (name.includes("$") && name !== DEFAULT_RULE.name) {
        this.warnings.push(`'${name}' is left out, as a JMS client made it for itself.`);
        continue;
      }
      this.#addTree({ kind, ref: refOf(name) }, dependsOn);
      // The first of these that matches decides, so their order must hold.
      if (kind === ipFilterRuleKind) dependsOn = [this.#idOf(refOf(name))];
    }
  }

  /** Leaves out an entity's defaults, which makes a template short and lets it change tiers. */
  #chosen(kind: ResourceKind, properties: JsonObject): JsonObject {
    const entityKind = (["queue", "topic", "subscription"] as const).find(
      (one) => ENTITY_TYPES[one] === kind.type,
    );
    if (!entityKind) return properties;
    const identity = { name: "x", topicName: entityKind === "subscription" ? "x" : undefined };
    const defaults = describeEntity(entityKind, identity, this.#namespace.description.tier);
    return Object.fromEntries(
      Object.entries(properties).filter(([key, value]) => !areEqual(value, member(defaults, key))),
    );
  }

  #addSetting(ref: ResourceRef, namespaceRef: ResourceRef): void {
    const { name, location, tags, properties } = autoscaleSettingKind.get(this.#draft, ref) ?? { name: "" };
    const namespaceId = this.#idOf(namespaceRef);
    const ownId = new RegExp(
      `^.*/providers/${NAMESPACE_TYPE}/${this.#namespace.description.name}(/.*)?$`,
      "i",
    );
    // Ids of the namespace follow it to wherever the template is deployed.
    const body = JSON.parse(JSON.stringify(literal({ name, location, tags, properties })), (key, value) => {
      const [whole, below] = (/ResourceUri$/.test(key) && ownId.exec(value)) || [];
      if (whole === undefined) return value;
      return below ? `[concat(${namespaceId.slice(1, -1)}, ${quoted(below)})]` : namespaceId;
    });
    const { type } = autoscaleSettingKind;
    const apiVersion = API_VERSIONS.get(autoscaleSettingKind);
    const target = { targetResourceUri: namespaceId };
    this.resources.push({
      type,
      apiVersion,
      ...body,
      dependsOn: [namespaceId],
      properties: { ...body.properties, ...target },
    });
  }

  #add(
    kind: ResourceKind,
    { names: [, ...below] }: ResourceRef,
    dependsOn: readonly string[],
    body: JsonObject,
  ): void {
    this.resources.push({
      type: kind.type,
      apiVersion: API_VERSIONS.get(kind) ?? USUAL_API_VERSION,
      name:
        below.length === 0 ? `[${this.#name}]` : `[concat(${this.#name}, ${quoted(`/${below.join("/")}`)})]`,
      dependsOn: dependsOn.length === 0 ? undefined : dependsOn,
      ...body,
    });
  }

  #idOf({ type, names: [, ...below] }: ResourceRef): string {
    return `[resourceId(${[quoted(type), this.#name, ...below.map(quoted)].join(", ")})]`;
  }
}

/** One namespace's name is the parameter `namespaceName`, so that the template can also make a copy. */
export function exportTemplate(
  draft: Draft,
  group: Group,
  namespaceNames?: readonly string[],
): ExportedTemplate {
  const namespaces =
    namespaceNames?.map((name) => draft.find(name) ?? unknownNamespace(name)) ??
    draft.all().filter(({ description }) => sameText(groupOf(description), group.resourceGroup));
  const [only] = namespaces.length === 1 ? namespaces : [];
  const exports = namespaces.map((namespace) => {
    const name = only ? "parameters('namespaceName')" : quoted(namespace.description.name);
    const one = new NamespaceExport(draft, namespace, name);
    one.addAll(group.subscriptionId);
    return one;
  });

  const resources = exports.flatMap((one) => one.resources);
  const warnings = exports.flatMap((one) => one.warnings);
  if (resources.length > AZURE_RESOURCES_MAX) {
    warnings.push(`Azure itself takes at most ${AZURE_RESOURCES_MAX} resources in one template.`);
  }
  const parameters = only ? { namespaceName: { type: "string", defaultValue: only.description.name } } : {};
  return { template: plain({ $schema: SCHEMA, contentVersion: "1.0.0.0", parameters, resources }), warnings };
}

function unknownNamespace(name: string): never {
  throw hostErrors.unknownNamespace(name);
}
