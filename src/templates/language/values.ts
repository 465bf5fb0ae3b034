/** The values of the template language: JSON, whose keys ignore case and whose integers have 64 bits. */

import { shown } from "../../errors/resources.ts";
import { isObject } from "../../resources/fields.ts";

export type JsonObject = Readonly<Record<string, unknown>>;

/** A larger object gets an index, as do the template's own: a loop looks into them many times. None changes. */
const SEARCHED_KEYS_MAX = 64;
const SPELLINGS = new WeakMap<JsonObject, Map<string, string>>();

export function sameText(left: string, right: string): boolean {
  return left.toLowerCase() === right.toLowerCase();
}

/** The key as the object spells it. */
export function keyIn(object: JsonObject, name: string): string | undefined {
  if (Object.hasOwn(object, name)) return name;
  const known = SPELLINGS.get(object);
  if (known) return known.get(name.toLowerCase());

  const keys = Object.keys(object);
  const isFromFile = Object.getPrototypeOf(object) === null;
  if (isFromFile || keys.length > SEARCHED_KEYS_MAX)
    SPELLINGS.set(object, new Map(keys.map((key) => [key.toLowerCase(), key])));
  return keys.findLast((key) => key.length === name.length && sameText(key, name));
}

/** Undefined for what is absent or null, and for a value that is no object. */
export function member(value: unknown, name: string): unknown {
  if (!isObject(value)) return undefined;
  const key = keyIn(value, name);
  return key === undefined ? undefined : (value[key] ?? undefined);
}

/** Later entries win, and a key keeps its first spelling. */
export function objectOf(entries: Iterable<readonly [string, unknown]>): JsonObject {
  const byName = new Map<string, readonly [string, unknown]>();
  for (const [key, value] of entries) {
    const name = key.toLowerCase();
    byName.set(name, [byName.get(name)?.[0] ?? key, value]);
  }
  return Object.fromEntries(byName.values());
}

export function isInteger(value: unknown): value is number | bigint {
  return typeof value === "bigint" || Number.isInteger(value);
}

/** A number wherever one is exact. */
export function narrowed(integer: bigint): number | bigint {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

export function toJson(value: unknown): string {
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map(toJson).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value ?? null);
  const members = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${toJson(item)}`);
  return `{${members.join(",")}}`;
}

/** As `string()` writes it. */
export function toText(value: unknown): string {
  if (typeof value === "string") return value;
  if (typeof value === "boolean") return value ? "True" : "False";
  return value === null ? "" : toJson(value);
}

/** The same for equal values, whatever the order of their keys. */
export function fingerprint(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(fingerprint)}]`;
  if (!isObject(value)) return toJson(value);
  const members = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${fingerprint(item)}`);
  return `{${members.sort()}}`;
}

export function areEqual(left: unknown, right: unknown): boolean {
  if (typeof left !== "object" || typeof right !== "object") return left === right;
  return fingerprint(left) === fingerprint(right);
}

/** A value in a refusal. */
export function described(value: unknown): string {
  if (value === undefined) return "missing";
  return typeof value === "string" ? `the text ${shown(value)}` : shown(value);
}
