/**
 * Reading untrusted input. XML, command lines and templates carry everything as text, so numbers and
 * booleans may be text. Keys and choices ignore case, and null counts as left out, as in Resource Manager.
 */

import { capitalized, type InputPath, oneOf, ResourceError, resourceErrors } from "../errors/resources.ts";
import { closestChoice } from "./suggestions.ts";

export type Fields<Key extends string = string> = Partial<Record<Key, unknown>>;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Runs `read` on the part of an input at `path`, so that a refusal carries its whole path. */
export function readAt<Result>(path: InputPath, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof ResourceError ? error.within(path) : error;
  }
}

/** The keys that one kind of object may have. */
export class Shape<Key extends string> {
  /** With its article, as in "a queue". */
  readonly what: string;
  readonly #keys: readonly Key[];
  readonly #keysBySpelling = new Map<string, Key>();

  constructor(what: string, keys: readonly Key[], aliases: Readonly<Record<string, NoInfer<Key>>> = {}) {
    this.what = what;
    this.#keys = keys;
    const spellings = [...keys.map((key) => [key, key] as const), ...Object.entries(aliases)];
    for (const [spelling, key] of spellings) {
      // The usual two forms are found without changing their case, which counts in a file of thousands.
      for (const form of [spelling, capitalized(spelling), spelling.toLowerCase()]) {
        this.#keysBySpelling.set(form, key);
      }
    }
  }

  /** Adds the input's values to `fields` under their proper keys. Any other key is refused, unless `onUnknown` takes it. */
  read(
    input: unknown,
    fields: Fields<Key> = {},
    onUnknown?: (spelling: string, value: unknown) => void,
  ): Fields<Key> {
    if (!isObject(input)) throw resourceErrors.notAnObject(this.what, input);
    for (const spelling of Object.keys(input)) {
      const value = input[spelling];
      if (value === undefined) continue;
      const key = this.#keysBySpelling.get(spelling) ?? this.#keysBySpelling.get(spelling.toLowerCase());
      if (key === undefined) {
        if (!onUnknown) throw resourceErrors.unknownProperty(spelling, this.what, this.#cure(spelling));
        onUnknown(spelling, value);
      }
      if (key === undefined || value === null) continue;
      if (fields[key] !== undefined) throw resourceErrors.repeatedProperty(spelling);
      fields[key] = value;
    }
    return fields;
  }

  required(fields: Fields<Key>, key: Key): unknown {
    if (fields[key] === undefined) throw resourceErrors.missingProperty(key, this.what);
    return fields[key];
  }

  #cure(spelling: string): string {
    const keys = spelling === capitalized(spelling) ? this.#keys.map(capitalized) : this.#keys;
    const closest = closestChoice(spelling, keys);
    return closest ? `Did you mean '${closest}'?` : `Remove it, or use ${oneOf(keys)}.`;
  }
}

export function readText(property: string, value: unknown): string {
  if (typeof value !== "string") throw resourceErrors.invalidValue(property, value, "text, in quotes");
  return value;
}

export function readBoolean(property: string, value: unknown): boolean {
  if (typeof value === "boolean") return value;
  const text = typeof value === "string" ? value.trim().toLowerCase() : undefined;
  if (text !== "true" && text !== "false")
    throw resourceErrors.invalidValue(property, value, "true or false");
  return text === "true";
}

export function readOptionalText(name: string, value: unknown): string | undefined {
  return value === undefined ? undefined : readText(name, value);
}

export function readInteger(property: string, value: unknown): number {
  const isDigits = typeof value === "string" && /^[+-]?\d+$/.test(value.trim());
  const number = isDigits || typeof value === "bigint" ? Number(value) : value;
  if (typeof number === "number" && Number.isInteger(number)) return number;
  throw resourceErrors.invalidValue(property, value, "a whole number");
}

export function readBetween(
  name: string,
  value: unknown,
  min: number,
  max = Number.MAX_SAFE_INTEGER,
): number {
  const number = readInteger(name, value);
  if (number < min || number > max) throw resourceErrors.invalidValue(name, number, `from ${min} to ${max}`);
  return number;
}

export function readChoice<Choice extends string>(
  property: string,
  value: unknown,
  choices: readonly Choice[],
): Choice {
  const text = typeof value === "string" ? value.trim().toLowerCase() : "";
  const choice = choices.find((known) => known.toLowerCase() === text);
  if (choice !== undefined) return choice;
  throw resourceErrors.invalidValue(property, value, oneOf(choices));
}

/** A list that is left out is empty. */
export function readList<Item>(
  property: string,
  value: unknown,
  readItem: (item: unknown, index: number) => Item,
): Item[] {
  if (value === undefined) return [];
  if (!Array.isArray(value)) throw resourceErrors.notAList(property, value);
  return Array.from(value, (item, index) => readAt([property, index], () => readItem(item, index)));
}

/** The properties with the changes laid over them. Keys ignore case, and null asks for the default. */
export function withChanges(properties: object, changes: object): Record<string, unknown> {
  const changed = new Set(Object.keys(changes).map((key) => key.toLowerCase()));
  const kept = Object.entries(properties).filter(([key]) => !changed.has(key.toLowerCase()));
  return { ...Object.fromEntries(kept), ...changes };
}
