/** A queue's, topic's or subscription's XML, as input for the resource model. */

import { atomErrors } from "../../errors/http.ts";
import { capitalized } from "../../errors/resources.ts";
import type { AuthorizationRule } from "../../resources/descriptions.ts";
import { pathKey } from "../../resources/paths.ts";
import { type EntityKind, type PropertyName, propertyNames } from "../../resources/properties.ts";
import type { XmlElement } from "./xml-reader.ts";

/** Every SDK may send these as false. Accepting true would promise what does not happen. */
const UNSUPPORTED_FLAGS = ["IsAnonymousAccessible", "FilteringMessagesBeforePublishing"];

export function descriptionName(kind: EntityKind): string {
  return `${capitalized(kind)}Description`;
}

export function findKind(content: XmlElement, kinds: readonly EntityKind[]): EntityKind {
  const [kind, another] = kinds.filter((candidate) => content.optional(descriptionName(candidate)));
  if (kind && !another) return kind;
  throw atomErrors.missingElement(`one ${kinds.map(descriptionName).join(" or ")}`, content.name);
}

/** Counts, times and unknown elements are passed over: clients send back what they have read. */
export function readProperties(
  kind: EntityKind,
  description: XmlElement,
  previousRules: readonly AuthorizationRule[],
): Partial<Record<PropertyName, unknown>> {
  for (const flag of UNSUPPORTED_FLAGS) {
    if (/^\s*(true|1)\s*$/i.test(description.optional(flag)?.text ?? "")) {
      throw atomErrors.unsupportedProperty(flag);
    }
  }

  const properties: Partial<Record<PropertyName, unknown>> = {};
  for (const name of propertyNames(kind)) {
    const found = description.optional(capitalized(name));
    if (!found) continue;
    properties[name] =
      name === "authorizationRules"
        ? found.all("AuthorizationRule").map((rule) => readAuthorizationRule(rule, previousRules))
        : found.text;
  }
  return properties;
}

/** A rule that is sent without a key keeps the one it has: changing its rights must not lock its users out. */
export function readAuthorizationRule(
  rule: XmlElement,
  previousRules: readonly AuthorizationRule[],
): unknown {
  const name = rule.required("KeyName").text;
  const previous = previousRules.find((known) => pathKey(known.name) === pathKey(name));
  const rights = rule.required("Rights").all("AccessRights");
  return {
    name,
    rights: rights.map(({ text }) => text),
    primaryKey: rule.optional("PrimaryKey")?.text.trim() || previous?.primaryKey,
    secondaryKey: rule.optional("SecondaryKey")?.text.trim() || previous?.secondaryKey,
  };
}
