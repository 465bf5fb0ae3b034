/** The templates that `--config` names. They are checked together before the start changes anything. */

import { emulatorErrors } from "../../errors/emulator.ts";
import { templateErrors } from "../../errors/templates.ts";
import type { Log } from "../../log.ts";
import type { EntityDeclaration, NamespaceDescription, Tier } from "../../resources/descriptions.ts";
import { readNamespaceName } from "../../resources/names.ts";
import { pathKey } from "../../resources/paths.ts";
import type { Change } from "../arm/changes.ts";
import { commitDraft } from "../arm/commit.ts";
import { Draft } from "../arm/draft.ts";
import type { Estate } from "../arm/estate.ts";
import { NAMESPACE_TYPES, RELAY_TYPE } from "../arm/kinds/kind.ts";
import { findKind } from "../arm/kinds/table.ts";
import { parseResourceId } from "../arm/resource-id.ts";
import { ifKnown } from "../language/evaluate.ts";
import { visitOffline } from "../offline.ts";
import { type Deployment, planDeployment } from "./deploy.ts";
import { type Document, Source, type TemplateInput } from "./source.ts";

export interface NamedNamespace {
  readonly name: string;
  readonly kind: "Relay" | undefined;
  readonly resourceGroup: string;
  /** False if the template has only things within it. */
  readonly isDeclared: boolean;
}

/** What other sources have planned for a namespace, and will apply first. */
export interface EarlierPlan {
  readonly description: NamespaceDescription;
  readonly entities: readonly EntityDeclaration[];
}

export function namespacesOf(input: TemplateInput): NamedNamespace[] {
  const found = new Map<string, NamedNamespace>();
  visitOffline(input, { needs: () => false, allowsMissingParameters: false }, (resource) => {
    const type = NAMESPACE_TYPES.find((one) => findKind(resource.type)?.type.startsWith(one));
    const id = type && ifKnown(() => resource.id);
    if (type === undefined || id === undefined) return;
    const kind = type === RELAY_TYPE ? "Relay" : undefined;
    const { names, resourceGroup } = parseResourceId(id);
    const name = readNamespaceName(names[0]);
    const isDeclared = resource.is(type);
    if (isDeclared || !found.has(pathKey(name)))
      found.set(pathKey(name), { name, kind, resourceGroup, isDeclared });
  });
  return [...found.values()];
}

/** It gives no values, since one may be a secret. */
function describeOverride({ type, name, after, delta }: Change): string {
  if (!after) return `The template deleted ${type} '${name}'.`;
  return `The template changed ${type} '${name}': ${delta.map(({ path }) => path).join(", ")}.`;
}

export class StartTemplates {
  readonly #namespaces = new Map<Document, NamedNamespace[]>();
  readonly #inputs: readonly TemplateInput[];
  #planned: { draft: Draft; reports: Deployment[] } | undefined;

  /** Each template takes those of the parameters that it declares. */
  constructor(templates: readonly Document[], parameters: Omit<TemplateInput, "template">) {
    const sharesParameters = templates.length > 1;
    this.#inputs = templates.map((template) => ({ ...parameters, template, sharesParameters }));
    const [unused = [], ...others] = this.#inputs.map((input) => new Source(input).passedOver);
    const stray = unused.find((name) => others.every((names) => names.includes(name)));
    if (stray !== undefined) throw templateErrors.unusedParameter(stray);
    for (const input of this.#inputs) this.#namespaces.set(input.template, namespacesOf(input));
  }

  /** In the template's order. The host makes these before the templates are planned. */
  namespacesOf(template: Document): readonly NamedNamespace[] {
    return this.#namespaces.get(template) ?? [];
  }

  /** `tier` is the one that the operator asks for, which no template may contradict. */
  plan(estate: Estate, earlier: readonly EarlierPlan[], tier?: Tier): void {
    const draft = new Draft(estate, { isOfTemplate: true });
    for (const { description, entities } of earlier) {
      const namespace = draft.find(description.name);
      if (namespace?.description.tier !== description.tier) namespace?.revise(description);
      namespace?.declare(entities);
    }
    for (const { name, resourceGroup } of [...this.#namespaces.values()].flat()) {
      const namespace = draft.find(name);
      namespace?.revise({ resourceGroup, ...namespace.description });
    }
    this.#planned = { draft, reports: this.#inputs.map((input) => planDeployment(draft, input).report) };
    for (const { name, kind } of [...this.#namespaces.values()].flat()) {
      const planned = draft.find(name)?.description.tier;
      if (tier && planned && !kind && planned !== tier)
        throw emulatorErrors.otherTierInTemplate(name, planned, tier);
    }
  }

  /** `newNames` are the namespaces that this start made, in which nothing is anyone's earlier choice. */
  async commit(log: Log, newNames: readonly string[]): Promise<void> {
    if (!this.#planned) return;
    const { draft, reports } = this.#planned;
    await commitDraft(draft);
    const isNew = ({ name }: Change) =>
      newNames.some((other) => pathKey(other) === pathKey(name.replace(/\/.*/, "")));
    for (const { name: template, changes, skipped, unenforced, warnings } of reports) {
      for (const change of changes) {
        if (change.before && change.changeType !== "NoChange" && !isNew(change))
          log.warn({ template }, describeOverride(change));
      }
      for (const { type, name, reason } of skipped)
        log.info({ template }, `Skipped ${type} '${name}'. ${reason}`);
      for (const { name, message } of unenforced)
        log.warn({ template }, `Not enforced on '${name}': ${message}`);
      for (const { name, message } of warnings) log.warn({ template }, `'${name}': ${message}`);
    }
  }
}
