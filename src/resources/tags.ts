/** A namespace's tags. What Azure has no field for is kept in them, so that one template serves both. */

import { resourceErrors } from "../errors/resources.ts";
import type { Tags } from "./descriptions.ts";
import { isObject, readText } from "./fields.ts";

const COUNT_MAX = 50;
const NAME_LENGTH_MAX = 512;
const VALUE_LENGTH_MAX = 256;

/** Names ignore case, as in Resource Manager. */
export function tagValue(tags: Tags | undefined, name: string): string | undefined {
  const wanted = name.toLowerCase();
  return Object.entries(tags ?? {}).find(([key]) => key.toLowerCase() === wanted)?.[1];
}

/** The value that undoes one of Busway's own settings. */
export function isReset(value: unknown): boolean {
  return value === null || String(value).trim().toLowerCase() === "default";
}

export function isOwnTag(name: string): boolean {
  return /^busway\./i.test(name);
}

/** `given` replaces the tags, but Busway's own settings stay until it names them. */
export function keepingOwnTags(current: Tags | undefined, given: Tags) {
  const kept = Object.entries(current ?? {}).filter(([name]) => isOwnTag(name));
  const changes = Object.entries(given).map(([name, value]) => [
    name,
    isOwnTag(name) && isReset(value) ? null : value,
  ]);
  return withTags(Object.fromEntries(kept), Object.fromEntries(changes));
}

/** Sets some tags and keeps the rest. Null removes one, and undefined leaves it. */
export function withTags(tags: Tags | undefined, changes: Readonly<Record<string, unknown>>) {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  const changed = new Set(given.map(([name]) => name.toLowerCase()));
  const kept = Object.entries(tags ?? {}).filter(([name]) => !changed.has(name.toLowerCase()));
  return Object.fromEntries([...kept, ...given.filter(([, value]) => value !== null)]);
}

/** By Resource Manager's rules, which also turn a number or a boolean into text. */
export function readTags(input: unknown): Tags {
  if (!isObject(input)) throw resourceErrors.notAnObject("tags", input);
  const entries = Object.entries(input).filter(([, value]) => value !== undefined && value !== null);
  if (entries.length > COUNT_MAX) {
    throw resourceErrors.invalidValue("tags", entries.length, `at most ${COUNT_MAX} tags`);
  }
  const names = new Set<string>();
  const tags = entries.map(([name, value]) => {
    if (name.length === 0 || name.length > NAME_LENGTH_MAX || hasForbidden(name)) {
      const rule = `have from 1 to ${NAME_LENGTH_MAX} characters, and none of < > % & \\ ? /`;
      throw resourceErrors.invalidName(name, name, rule);
    }
    if (names.has(name.toLowerCase())) throw resourceErrors.repeatedProperty(name);
    names.add(name.toLowerCase());
    const isScalar = typeof value === "number" || typeof value === "boolean";
    const text = isScalar ? String(value) : readText(name, value);
    if (text.length > VALUE_LENGTH_MAX) {
      throw resourceErrors.invalidValue(name, text, `at most ${VALUE_LENGTH_MAX} characters long`);
    }
    return [name, text] as const;
  });
  return Object.fromEntries(tags);
}

/** Azure's own `hidden-link:/subscriptions/...` tags hold a resource id, and are in exported templates. */
function hasForbidden(name: string): boolean {
  return /\p{Cc}/u.test(name) || (!/^hidden-/i.test(name) && /[<>%&\\?/]/.test(name));
}
