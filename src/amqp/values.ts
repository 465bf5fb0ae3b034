/** AMQP 1.0 values (part 1) in a form that keeps every type exact through a round trip. */

export type NumberType = "ubyte" | "ushort" | "uint" | "byte" | "short" | "int" | "float" | "double";
export type DecimalType = "decimal32" | "decimal64" | "decimal128";

export type TaggedScalar =
  | { readonly type: NumberType; readonly value: number }
  | { readonly type: "long" | "ulong"; readonly value: bigint }
  /** Milliseconds since the Unix epoch. */
  | { readonly type: "timestamp"; readonly value: number }
  /** A uuid is lower-case text with hyphens; a char is one code point. */
  | { readonly type: "symbol" | "uuid" | "char"; readonly value: string }
  /** The IEEE 754 bytes as they were sent. */
  | { readonly type: DecimalType; readonly value: Buffer };

export interface AmqpList {
  readonly type: "list";
  readonly items: readonly AmqpValue[];
}

export interface AmqpMap {
  readonly type: "map";
  readonly entries: readonly MapEntry[];
}

export interface AmqpArray {
  readonly type: "array";
  readonly itemType: AmqpType;
  /** Present when the items share a descriptor; the items themselves are then bare. */
  readonly descriptor?: AmqpValue;
  readonly items: readonly AmqpValue[];
}

export interface Described {
  readonly type: "described";
  readonly descriptor: AmqpValue;
  readonly value: AmqpValue;
}

export type MapEntry = readonly [key: AmqpValue, value: AmqpValue];
export type Tagged = TaggedScalar | AmqpList | AmqpMap | AmqpArray | Described;
/** Null, booleans, strings and binaries stand for themselves; every other type carries a tag. */
export type AmqpValue = null | boolean | string | Buffer | Tagged;
export type AmqpType = "null" | "boolean" | "string" | "binary" | Tagged["type"];

export const ubyte = (value: number): TaggedScalar => ({ type: "ubyte", value });
export const uint = (value: number): TaggedScalar => ({ type: "uint", value });
export const int = (value: number): TaggedScalar => ({ type: "int", value });
export const double = (value: number): TaggedScalar => ({ type: "double", value });
export const long = (value: number | bigint): TaggedScalar => ({ type: "long", value: BigInt(value) });
export const ulong = (value: number | bigint): TaggedScalar => ({ type: "ulong", value: BigInt(value) });
export const timestamp = (value: number): TaggedScalar => ({ type: "timestamp", value });
export const symbol = (value: string): TaggedScalar => ({ type: "symbol", value });
export const uuid = (value: string): TaggedScalar => ({ type: "uuid", value });
export const list = (items: readonly AmqpValue[]): AmqpList => ({ type: "list", items });
export const map = (entries: readonly MapEntry[]): AmqpMap => ({ type: "map", entries });

export function array(itemType: AmqpType, items: readonly AmqpValue[]): AmqpArray {
  return { type: "array", itemType, items };
}

export function described(code: number | bigint, value: AmqpValue): Described {
  return { type: "described", descriptor: ulong(code), value };
}

export function stringMap(fields: Readonly<Record<string, AmqpValue>>): AmqpMap {
  return map(Object.entries(fields));
}

export function symbolMap(fields: Readonly<Record<string, AmqpValue>>): AmqpMap {
  return map(Object.entries(fields).map(([key, value]) => [symbol(key), value]));
}

export function isTagged(value: AmqpValue | undefined): value is Tagged {
  return typeof value === "object" && value !== null && "type" in value;
}

export function typeOf(value: AmqpValue): AmqpType {
  if (value === null) return "null";
  if (typeof value === "boolean") return "boolean";
  if (typeof value === "string") return "string";
  return isTagged(value) ? value.type : "binary";
}

/** A string or a symbol: clients use either where the other is meant. */
export function asText(value: AmqpValue | undefined): string | undefined {
  if (typeof value === "string") return value;
  return isTagged(value) && value.type === "symbol" ? value.value : undefined;
}

/** An integer of any width, or a timestamp. */
export function asInteger(value: AmqpValue | undefined): number | undefined {
  if (!isTagged(value) || !("value" in value)) return undefined;
  if (typeof value.value === "bigint") return Number(value.value);
  return typeof value.value === "number" && Number.isInteger(value.value) ? value.value : undefined;
}

/** The items of a list or an array. */
export function asItems(value: AmqpValue | undefined): readonly AmqpValue[] | undefined {
  return isTagged(value) && "items" in value ? value.items : undefined;
}

/** A map's entries by the text of their keys. Anything but a map gives none. */
export function asFields(value: AmqpValue | undefined): Map<string, AmqpValue> {
  const fields = new Map<string, AmqpValue>();
  if (!isTagged(value) || value.type !== "map") return fields;
  for (const [key, item] of value.entries) {
    const name = asText(key);
    if (name !== undefined) fields.set(name, item);
  }
  return fields;
}
