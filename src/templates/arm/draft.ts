/** The host's namespaces as they will be. Changes gather here, and touch nothing until they are committed. */

import { relayResourceErrors } from "../../errors/relay-resources.ts";
import { templateErrors } from "../../errors/templates.ts";
import type { NamespaceDescription } from "../../resources/descriptions.ts";
import { pathKey } from "../../resources/paths.ts";
import { groupOf } from "../../resources/placement.ts";
import { sameText } from "../language/values.ts";
import type { Estate } from "./estate.ts";
import { isWithin } from "./kinds/kind.ts";
import { NamespaceDraft } from "./namespace-draft.ts";
import type { ResourceRef } from "./resource-id.ts";

export class Draft {
  readonly estate: Estate;
  /** Otherwise it is of a single request, which replaces its resource whole. */
  readonly isOfTemplate: boolean;
  readonly #namespaces = new Map<string, NamespaceDraft>();

  constructor(estate: Estate, { isOfTemplate = false } = {}) {
    this.isOfTemplate = isOfTemplate;
    this.estate = estate;
  }

  /** Those that have been read or changed. */
  get opened(): NamespaceDraft[] {
    return [...this.#namespaces.values()];
  }

  all(): NamespaceDraft[] {
    for (const { description } of this.estate.list()) this.find(description.name);
    return this.opened;
  }

  /** In whichever group. */
  find(name: string): NamespaceDraft | undefined {
    const live = this.#namespaces.has(pathKey(name)) ? undefined : this.estate.find(name);
    if (live) this.#namespaces.set(pathKey(name), new NamespaceDraft(live.description, live));
    return this.#namespaces.get(pathKey(name));
  }

  add(description: NamespaceDescription): void {
    this.#namespaces.set(pathKey(description.name), new NamespaceDraft(description));
  }

  /** The namespace that the resource is, or is in. */
  namespaceOf({ names: [name = ""], resourceGroup, type }: ResourceRef): NamespaceDraft | undefined {
    const namespace = this.find(name);
    if (!namespace || !isWithin(namespace.description, type)) return undefined;
    return sameText(groupOf(namespace.description), resourceGroup) ? namespace : undefined;
  }

  /** As `namespaceOf`, for a change. A namespace of that name in another group, or of the other kind, is refused. */
  claim(ref: ResourceRef): NamespaceDraft | undefined {
    const namespace = this.find(ref.names[0] ?? "");
    if (!namespace || this.namespaceOf(ref)) return namespace;
    const { description } = namespace;
    if (isWithin(description, ref.type))
      throw templateErrors.inOtherGroup(description.name, groupOf(description));
    throw relayResourceErrors.otherKind(description.name, description.kind ?? "Service Bus");
  }

  parentOf(ref: ResourceRef): NamespaceDraft {
    const namespace = this.namespaceOf(ref) ?? this.claim(ref);
    if (!namespace) throw templateErrors.noParent("namespace", ref.names[0] ?? "");
    return namespace;
  }
}
