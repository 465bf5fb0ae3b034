/** Azure's rules for names. */

import { resourceErrors } from "../errors/resources.ts";
import { DEFAULT_RULE } from "../rules/description.ts";
import { readText } from "./fields.ts";
import { pathKey } from "./paths.ts";
import { QUOTAS } from "./quotas/table.ts";

/** It is a label of a host name, so no quota changes this. */
const NAMESPACE_LENGTH_MAX = 50;

/** How long a name may be is for its quota to say. `lengthMax` is Azure's, for the refusal of an empty one. */
function readFilledName(property: string, value: unknown, lengthMax: number): string {
  const name = readText(property, value);
  if (name.length === 0) throw wrongLength(property, name, lengthMax);
  return name;
}

export function wrongLength(property: string, name: string, lengthMax: number) {
  return resourceErrors.invalidName(property, name, `have from 1 to ${lengthMax} characters`);
}

function checkCharacters(property: string, name: string, allowed: RegExp): void {
  if (!allowed.test(name)) throw resourceErrors.nameCharacters(property, name);
  if (/^[^a-z0-9]|[^a-z0-9]$/i.test(name)) {
    throw resourceErrors.invalidName(property, name, "begin and end with a letter or a digit");
  }
}

/** Of a queue or a topic, which may hold slashes. */
export function readPathName(property: string, value: unknown): string {
  const name = readFilledName(property, value, QUOTAS.pathLength.defaults.Premium);
  checkCharacters(property, name, /^[\w./-]+$/);
  // URLs collapse such segments, so no client could address the entity.
  if (/\/\.{0,2}\//.test(name)) {
    throw resourceErrors.invalidName(property, name, "have no empty, '.' or '..' segment between slashes");
  }
  if (/\/subscriptions(\/|$)/i.test(name)) {
    throw resourceErrors.invalidName(property, name, "not hold '/Subscriptions', which addresses a topic's");
  }
  return name;
}

/** Of a subscription or an authorization rule. */
export function readName(value: unknown): string {
  const name = readFilledName("name", value, QUOTAS.nameLength.defaults.Premium);
  checkCharacters("name", name, /^[\w.-]+$/);
  return name;
}

export function readRuleName(value: unknown): string {
  const isDefault = typeof value === "string" && pathKey(value) === pathKey(DEFAULT_RULE.name);
  return isDefault ? DEFAULT_RULE.name : readName(value);
}

/** Azure wants six characters or more, but people's emulator files have shorter names. */
export function readNamespaceName(value: unknown): string {
  const name = readFilledName("name", value, NAMESPACE_LENGTH_MAX);
  if (name.length > NAMESPACE_LENGTH_MAX) throw wrongLength("name", name, NAMESPACE_LENGTH_MAX);
  if (/^[a-z]([a-z0-9-]*[a-z0-9])?$/i.test(name)) return name;
  const rule = "hold only letters, digits and hyphens, begin with a letter and end with a letter or a digit";
  throw resourceErrors.invalidName("name", name, rule);
}

/** Refuses a name that siblings share. */
export class UniqueNames {
  readonly #taken = new Set<string>();
  readonly #others: string;

  /** `others` names the siblings in the refusal, as in "another rule". */
  constructor(others: string) {
    this.#others = others;
  }

  claim<Named extends { readonly name: string }>(named: Named): Named {
    const key = pathKey(named.name);
    if (this.#taken.has(key)) throw resourceErrors.repeatedName(named.name, this.#others);
    this.#taken.add(key);
    return named;
  }
}
