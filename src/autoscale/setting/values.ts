/** The kinds of value that recur in a setting. */

import { settingErrors } from "../../errors/autoscale.ts";
import { resourceErrors } from "../../errors/resources.ts";
import type { Duration } from "../../resources/descriptions.ts";
import { durationMs, parseDuration } from "../../resources/duration.ts";
import { isObject, readAt, readInteger, readList, readText } from "../../resources/fields.ts";
import { suggestDuration } from "../../resources/suggestions.ts";
import type { TextMap } from "./setting.ts";

const TEXT_CHARACTERS_MAX = 2048;

export function readShortText(property: string, value: unknown): string {
  const text = readText(property, value);
  if (text.length > TEXT_CHARACTERS_MAX) throw settingErrors.tooLong(property, TEXT_CHARACTERS_MAX);
  return text;
}

export function readName(property: string, value: unknown): string {
  const text = readShortText(property, value);
  if (text.trim() === "") throw resourceErrors.invalidValue(property, value, "text that is not empty");
  return text;
}

export function readIntegerIn(property: string, value: unknown, min: number, max: number): number {
  const number = readInteger(property, value);
  if (number < min || number > max) throw resourceErrors.invalidValue(property, value, `${min} to ${max}`);
  return number;
}

export function readNumber(property: string, value: unknown): number {
  const isNumeric = typeof value === "string" && /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i.test(value);
  const number = isNumeric || typeof value === "bigint" ? Number(value) : value;
  if (typeof number === "number" && Number.isFinite(number)) return number;
  throw resourceErrors.invalidValue(property, value, "a number, such as 75 or 0.5");
}

export function readDuration(property: string, value: unknown, min: Duration, max: Duration): Duration {
  const text = readShortText(property, value).trim().toUpperCase();
  const ms = parseDuration(text);
  if (ms !== undefined && ms >= durationMs(min) && ms <= durationMs(max)) return text;
  // P5M is five months, which no one means here.
  const suggestion =
    ms === undefined || /^P\d+M$/.test(text) ? suggestDuration(text.replace(/^P/, "")) : undefined;
  throw resourceErrors.invalidValue(
    property,
    value,
    `an ISO 8601 duration from ${min} to ${max}`,
    suggestion,
  );
}

export function readBoundedList<Item>(
  property: string,
  value: unknown,
  [min, max]: readonly [number, number],
  readItem: (item: unknown) => Item,
): Item[] {
  if (Array.isArray(value) && (value.length < min || value.length > max)) {
    throw settingErrors.listLength(property, value.length, min, max);
  }
  return readList(property, value, readItem);
}

export function readTextMap(property: string, value: unknown, entriesMax: number): TextMap {
  if (value === undefined) return {};
  return readAt([property], () => {
    if (!isObject(value)) throw resourceErrors.notAnObject("names with their values", value);
    const entries = Object.entries(value);
    if (entries.length > entriesMax) throw settingErrors.tooManyEntries(property, entries.length, entriesMax);
    const asText = (item: unknown) => (typeof item === "object" ? (item ?? "") : String(item));
    return Object.fromEntries(entries.map(([key, item]) => [key, readShortText(key, asText(item))]));
  });
}

/** For spreading: an optional property that is left out gets no key. */
export function optional<Key extends string, Value>(
  key: Key,
  value: unknown,
  read: (key: Key, value: unknown) => Value,
): { [Name in Key]?: Value } {
  return value === undefined ? {} : ({ [key]: read(key, value) } as { [Name in Key]: Value });
}

/** Lets a reader of an object be used where a reader of a property is wanted. */
export function nested<Value>(read: (input: unknown) => Value): (key: string, value: unknown) => Value {
  return (key, value) => readAt([key], () => read(value));
}
