/** The shared access keys of a namespace, queue or topic. */

import { resourceErrors } from "../errors/resources.ts";
import type { AuthorizationRule, Right } from "./descriptions.ts";
import { type Fields, readChoice, readList, Shape } from "./fields.ts";
import { readName, UniqueNames } from "./names.ts";

export const RIGHTS: readonly Right[] = ["Listen", "Send", "Manage"];

const RULE = new Shape("an authorization rule", ["name", "rights", "primaryKey", "secondaryKey"]);

function readRights(value: unknown): Right[] {
  const rights = new Set(readList("rights", value, (item) => readChoice("rights", item, RIGHTS)));
  if (rights.size === 0) throw resourceErrors.noRights();
  if (rights.has("Manage") && rights.size < RIGHTS.length) throw resourceErrors.manageAlone();
  return [...rights];
}

function readKey(fields: Fields, property: "primaryKey" | "secondaryKey", newKey?: () => string): string {
  const key = fields[property] ?? "";
  if (key === "" && newKey) return newKey();
  // The .NET SDK cannot read an entity that has a key of any other form.
  if (typeof key !== "string" || !/^[A-Za-z0-9+/]{43}=$/.test(key)) throw resourceErrors.invalidKey(property);
  return key;
}

/** Keys that are left out come from `newKey`. Without it they are required. */
export function readAuthorizationRules(value: unknown, newKey?: () => string): AuthorizationRule[] {
  const names = new UniqueNames("another authorization rule");
  return readList("authorizationRules", value, (input) => {
    const fields = RULE.read(input);
    return names.claim({
      name: readName(RULE.required(fields, "name")),
      rights: readRights(RULE.required(fields, "rights")),
      primaryKey: readKey(fields, "primaryKey", newKey),
      secondaryKey: readKey(fields, "secondaryKey", newKey),
    });
  });
}
