/** How one resource type maps to and from what Busway holds. */

import { ResourceError, resourceErrors, shown } from "../../../errors/resources.ts";
import type { NamespaceDescription } from "../../../resources/descriptions.ts";
import { type Fields, Shape } from "../../../resources/fields.ts";
import { closestChoice } from "../../../resources/suggestions.ts";
import { type JsonObject, sameText } from "../../language/values.ts";
import type { Draft } from "../draft.ts";
import type { ResourceRef } from "../resource-id.ts";

export interface ResourceBody {
  /** Its own, spelt as at its creation. */
  readonly name: string;
  readonly location?: string;
  readonly tags?: JsonObject;
  readonly sku?: JsonObject;
  readonly identity?: JsonObject;
  /** What a PUT can set. */
  readonly properties: JsonObject;
  /** The properties that only a GET has: counts, times and addresses. */
  readonly status?: JsonObject;
}

/** Hears what a PUT has to say besides refusing. */
export interface Notes {
  warn(text: string): void;
  /** A restriction that Azure would enforce, and Busway does not. */
  unenforced(text: string): void;
  /** Something else that the PUT changes. */
  alsoChanges(ref: ResourceRef): void;
}

export interface ResourceKind {
  readonly type: string;
  get(draft: Draft, ref: ResourceRef): ResourceBody | undefined;
  /** The names in a collection, as the host has them now. Undefined if its owner does not exist. */
  list(draft: Draft, collection: ResourceRef): string[] | undefined;
  /** Creates or replaces. A refusal's path starts at the top of the resource. */
  put(draft: Draft, ref: ResourceRef, body: JsonObject, notes: Notes): void;
  /** Takes effect at once. The resource exists. */
  delete(draft: Draft, ref: ResourceRef): Promise<unknown>;
}

export const NAMESPACE_TYPE = "Microsoft.ServiceBus/namespaces";
export const RELAY_TYPE = "Microsoft.Relay/namespaces";
export const NAMESPACE_TYPES = [NAMESPACE_TYPE, RELAY_TYPE];

export const namespaceTypeOf = ({ kind }: NamespaceDescription) =>
  kind === "Relay" ? RELAY_TYPE : NAMESPACE_TYPE;

/** Whether resources of this type, in its proper spelling, are or lie in such a namespace. */
export const isWithin = (description: NamespaceDescription, type: string) =>
  type.startsWith(namespaceTypeOf(description));

/**
 * The keys of one object in a resource. Azure passes over a key that it does not know, and so templates have
 * many. Here one that looks like a slip is refused, and any other is reported.
 */
export class Form<Key extends string> {
  readonly #shape: Shape<Key>;
  readonly #keys: readonly Key[];
  readonly #passedOver: readonly string[];

  /** `passedOver` are the keys that Azure itself writes, or once took. */
  constructor(what: string, keys: readonly Key[], passedOver: readonly string[] = []) {
    this.#shape = new Shape(what, keys);
    this.#keys = keys;
    this.#passedOver = passedOver;
  }

  read(input: unknown, notes: Notes): Fields<Key> {
    return this.#shape.read(input, {}, (spelling, value) => {
      if (value !== null) this.#passOver(spelling, notes);
    });
  }

  #passOver(spelling: string, notes: Notes): void {
    if (this.#passedOver.some((key) => sameText(key, spelling))) return;
    const closest = closestChoice(spelling, this.#keys);
    if (closest)
      throw resourceErrors.unknownProperty(spelling, this.#shape.what, `Did you mean '${closest}'?`);
    notes.warn(`${shown(spelling)} is not a property of ${this.#shape.what}, and has no effect.`);
  }
}

export const RESOURCE = new Form(
  "a resource",
  ["properties", "location", "tags", "sku", "identity", "apiVersion"],
  ["id", "name", "type", "kind", "systemData", "scale", "etag"],
);

/** Runs a check of a resource's name and properties together, and puts a refusal of the latter in its place. */
export function checkingProperties(check: () => void): void {
  try {
    check();
  } catch (error) {
    const isOfProperty = error instanceof ResourceError && error.path.length > 0 && error.path[0] !== "name";
    throw isOfProperty ? error.within(["properties"]) : error;
  }
}

export const isoTime = (timeMs: number | undefined) =>
  timeMs === undefined ? undefined : new Date(timeMs).toISOString();
