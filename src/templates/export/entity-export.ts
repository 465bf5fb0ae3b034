/** What an export says of queues, topics and subscriptions. */

import { readEntityForm } from "../../resources/entity.ts";
import { pathKey } from "../../resources/paths.ts";
import type { EntityKind } from "../../resources/properties.ts";
import { ENTITY_TYPES, pathOf } from "../arm/kinds/entity.ts";
import type { NamespaceDraft } from "../arm/namespace-draft.ts";
import { fromEntityName, type ResourceRef } from "../arm/resource-id.ts";
import { type JsonObject, member } from "../language/values.ts";

const FORWARDING_PROPERTIES = ["forwardTo", "forwardDeadLetteredMessagesTo"];

export class EntityExport {
  readonly #namespace: NamespaceDraft;
  readonly #warn: (text: string) => void;
  /** The forwarding targets that each entity has been made to wait for, by path in lower case. */
  readonly #awaited = new Map<string, string[]>();

  constructor(namespace: NamespaceDraft, warn: (text: string) => void) {
    this.#namespace = namespace;
    this.#warn = warn;
  }

  /** Azure needs a forwarding target to be deployed first. `needed` lists those. */
  write(
    kind: EntityKind,
    ref: ResourceRef,
    all: JsonObject,
  ): { properties: JsonObject; needed: ResourceRef[] } {
    const path = pathOf(kind, ref);
    const properties = this.#withoutDefaults(kind, all);
    const needed: ResourceRef[] = [];
    for (const property of FORWARDING_PROPERTIES.filter((name) => properties.has(name))) {
      const target = this.#namespace.entity(String(properties.get(property)));
      if (!target) {
        this.#warn(`The ${property} of '${path}' is left out, as its target no longer exists.`);
        properties.delete(property);
      } else if (this.#mayAwait(pathKey(path), pathKey(target.name))) {
        const names = [this.#namespace.description.name, fromEntityName(target.name)];
        needed.push({ ...ref, type: ENTITY_TYPES[target.kind], names });
      }
    }
    return { properties: Object.fromEntries(properties), needed };
  }

  /** This keeps a template short, and lets it change tiers. */
  #withoutDefaults(kind: EntityKind, all: JsonObject): Map<string, unknown> {
    const identity = { name: "x", topicName: kind === "subscription" ? "x" : undefined };
    const defaults = readEntityForm(kind, identity, this.#namespace.description.tier);
    return new Map(Object.entries(all).filter(([key, value]) => value !== member(defaults, key)));
  }

  /** Queues may forward in a circle, but a template's resources may not depend in one. */
  #mayAwait(source: string, target: string): boolean {
    const reached = new Set([target]);
    for (const path of reached) {
      for (const next of this.#awaited.get(path) ?? []) reached.add(next);
    }
    const awaited = this.#awaited.get(source) ?? [];
    if (reached.has(source) || awaited.includes(target)) return false;
    this.#awaited.set(source, [...awaited, target]);
    return true;
  }
}
