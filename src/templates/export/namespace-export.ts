/** One namespace, and all that it holds, as a template's resources. */

import { DEFAULT_SUBSCRIPTION_ID, groupOf } from "../../resources/placement.ts";
import { DEFAULT_RULE } from "../../rules/description.ts";
import type { Draft } from "../arm/draft.ts";
import { autoscaleSettingKind } from "../arm/kinds/autoscale-setting.ts";
import { entityKindOf, pathOf } from "../arm/kinds/entity.ts";
import { NAMESPACE_TYPE, namespaceTypeOf, type ResourceBody, type ResourceKind } from "../arm/kinds/kind.ts";
import { namespaceKind, relayNamespaceKind } from "../arm/kinds/namespace.ts";
import { ipFilterRuleKind } from "../arm/kinds/network.ts";
import { ruleKind, writeRule } from "../arm/kinds/rule.ts";
import { KINDS } from "../arm/kinds/table.ts";
import type { NamespaceDraft } from "../arm/namespace-draft.ts";
import { type Located, notFound } from "../arm/reading.ts";
import type { ResourceRef } from "../arm/resource-id.ts";
import type { JsonObject } from "../language/values.ts";
import { EntityExport } from "./entity-export.ts";
import { literal, type NameWriter, quoted, writeLocation } from "./writing.ts";

const API_VERSIONS = new Map([
  [autoscaleSettingKind, "2022-10-01"],
  [ipFilterRuleKind, "2018-01-01-preview"],
]);
const USUAL_API_VERSION = "2024-01-01";

function childrenOf({ type }: ResourceKind): ResourceKind[] {
  return KINDS.filter((kind) => kind.type.replace(/\/[^/]+$/, "") === type);
}

export class NamespaceExport {
  readonly resources: JsonObject[] = [];
  readonly warnings: string[] = [];
  readonly parameters: Record<string, JsonObject> = {};
  readonly #draft: Draft;
  readonly #writer: NameWriter;
  readonly #entities: EntityExport;

  constructor(draft: Draft, namespace: NamespaceDraft, writer: NameWriter) {
    this.#draft = draft;
    this.#writer = writer;
    this.#entities = new EntityExport(namespace, (text) => this.warnings.push(text));

    const { description, setting } = namespace;
    const group = { subscriptionId: DEFAULT_SUBSCRIPTION_ID, resourceGroup: groupOf(description) };
    const ref = { ...group, type: namespaceTypeOf(description), names: [description.name] };
    this.#addTree({ kind: description.kind === "Relay" ? relayNamespaceKind : namespaceKind, ref }, []);
    if (!setting) return;
    if (description.tier !== "Premium") {
      this.warnings.push(`The autoscale setting '${setting.name}' is left out, as only Premium scales.`);
      return;
    }
    const { resourceGroup, name } = setting;
    this.#addSetting({ ...group, resourceGroup, type: autoscaleSettingKind.type, names: [name] }, ref);
  }

  #addTree(located: Located, earlier: readonly ResourceRef[]): void {
    const { kind, ref } = located;
    const body = this.#read(located);
    const entityKind = entityKindOf(kind);
    const { properties = body.properties, needed = [] } = entityKind
      ? this.#entities.write(entityKind, ref, body.properties)
      : {};
    this.resources.push(this.#write(located, { ...body, properties }, [...earlier, ...needed]));
    for (const child of childrenOf(kind)) this.#addChildren(child, ref);
  }

  #addChildren(kind: ResourceKind, parent: ResourceRef): void {
    const refOf = (name: string) => ({ ...parent, type: kind.type, names: [...parent.names, name] });
    const names = kind.list(this.#draft, { ...parent, type: kind.type }) ?? [];
    if (kind === ruleKind && names.length === 0) this.#addEmptyRule(refOf(DEFAULT_RULE.name), parent);

    let earlier = parent;
    for (const name of names) {
      if (name.includes("$") && name !== DEFAULT_RULE.name) {
        this.warnings.push(`'${name}' is left out, as a JMS client made it for itself.`);
        continue;
      }
      this.#addTree({ kind, ref: refOf(name) }, [earlier]);
      // The first of these that matches decides, so their order must hold.
      if (kind === ipFilterRuleKind) earlier = refOf(name);
    }
  }

  #addEmptyRule(ref: ResourceRef, subscription: ResourceRef): void {
    const path = pathOf("subscription", subscription);
    this.warnings.push(`'${path}' has no rule, which no template can say. It gets one that matches nothing.`);
    const body = { ...DEFAULT_RULE, properties: writeRule({ ...DEFAULT_RULE, filter: { kind: "false" } }) };
    this.resources.push(this.#write({ kind: ruleKind, ref }, body, [subscription]));
  }

  /** Any part of a webhook's URL after the host may be its secret, so whoever deploys the template gives it. */
  #webhookParameter(url: string, { names: [namespaceName] }: ResourceRef): string {
    const name = `webhook${Object.keys(this.parameters).length + 1}_${namespaceName}`;
    const description = `The URL of a webhook at ${URL.canParse(url) ? new URL(url).origin : "an unknown host"}`;
    this.parameters[name] = { type: "securestring", metadata: { description } };
    this.warnings.push(`${description} is left out. Give it as the parameter '${name}'.`);
    return `[parameters(${quoted(name)})]`;
  }

  /** The namespace's ids follow it to wherever the template is deployed. */
  #addSetting(ref: ResourceRef, namespace: ResourceRef): void {
    const located = { kind: autoscaleSettingKind, ref };
    const body = this.#read(located);
    const ownId = new RegExp(`/providers/${NAMESPACE_TYPE}/${namespace.names[0]}(/.*)?$`, "i");
    const properties = JSON.parse(JSON.stringify(literal(body.properties)), (key, value) => {
      if (key === "serviceUri") return this.#webhookParameter(value, namespace);
      const match = key === "metricResourceUri" ? ownId.exec(value) : null;
      return match ? this.#writer.id(namespace, match[1]) : value;
    });
    this.resources.push({
      ...this.#write(located, body, [namespace]),
      ...literal({ name: body.name }),
      properties: { ...properties, targetResourceUri: this.#writer.id(namespace) },
    });
  }

  #read({ kind, ref }: Located): ResourceBody {
    const body = kind.get(this.#draft, ref);
    if (!body) throw notFound(ref);
    return body;
  }

  #write({ kind, ref }: Located, body: ResourceBody, earlier: readonly ResourceRef[]): JsonObject {
    const { location, tags, sku, identity, properties } = body;
    return {
      type: kind.type,
      apiVersion: API_VERSIONS.get(kind) ?? USUAL_API_VERSION,
      name: this.#writer.name(ref),
      location: writeLocation(location),
      dependsOn: earlier.length === 0 ? undefined : earlier.map((other) => this.#writer.id(other)),
      ...literal({ tags, sku, identity: identity && { type: identity.type }, properties }),
    };
  }
}
