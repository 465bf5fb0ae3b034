/** The values that rules compute with. They keep the .NET types by which Azure evaluates. */

import type { AmqpValue } from "../../amqp/values.ts";
import type { Decimal } from "./decimal.ts";

/** A number while it is a safe integer and a bigint beyond, so that equal integers are `===`. */
export type Whole = number | bigint;

/** Named as in AMQP. A `char` is an integer in C#, and holds its code here. */
export const INTEGER_RANGES = {
  byte: { min: -128, max: 127 },
  ubyte: { min: 0, max: 255 },
  short: { min: -32_768, max: 32_767 },
  ushort: { min: 0, max: 65_535 },
  char: { min: 0, max: 65_535 },
  int: { min: -(2 ** 31), max: 2 ** 31 - 1 },
  uint: { min: 0, max: 2 ** 32 - 1 },
  long: { min: -(2n ** 63n), max: 2n ** 63n - 1n },
  ulong: { min: 0, max: 2n ** 64n - 1n },
} as const;

export type IntegerType = keyof typeof INTEGER_RANGES;
export type IntegerValue = { readonly type: IntegerType; readonly value: Whole };
export type RealValue = { readonly type: "float" | "double"; readonly value: number };
export type DecimalValue = { readonly type: "decimal"; readonly value: Decimal };
export type NumericValue = IntegerValue | RealValue | DecimalValue;
/** In .NET's ticks of 100 ns; for a date, since the year 1 in UTC. */
export type TimeValue = { readonly type: "dateTime" | "dateTimeOffset" | "timeSpan"; readonly value: bigint };

export type TypedValue =
  | NumericValue
  | TimeValue
  | { readonly type: "guid" | "uri" | "state"; readonly value: string }
  | { readonly type: "binary"; readonly value: Buffer }
  /** Anything else that a message carries. It can be tested for and copied, and no more. */
  | { readonly type: "opaque"; readonly value: AmqpValue };

export type Value = null | boolean | string | TypedValue;
/** `undefined` is SQL's unknown, which a missing user property gives. Null is an ordinary value. */
export type Result = Value | undefined;
export type Truth = boolean | undefined;

export type ValueType = "null" | "boolean" | "string" | TypedValue["type"];

/** Each type's name in .NET, and its C# keyword where it has one. */
const TYPE_NAMES: Readonly<Record<ValueType, readonly [runtime: string, keyword?: string]>> = {
  null: ["System.Object", "<null>"],
  boolean: ["System.Boolean", "bool"],
  string: ["System.String", "string"],
  byte: ["System.SByte", "sbyte"],
  ubyte: ["System.Byte", "byte"],
  short: ["System.Int16", "short"],
  ushort: ["System.UInt16", "ushort"],
  char: ["System.Char", "char"],
  int: ["System.Int32", "int"],
  uint: ["System.UInt32", "uint"],
  long: ["System.Int64", "long"],
  ulong: ["System.UInt64", "ulong"],
  float: ["System.Single", "float"],
  double: ["System.Double", "double"],
  decimal: ["System.Decimal", "decimal"],
  dateTime: ["System.DateTime"],
  dateTimeOffset: ["System.DateTimeOffset"],
  timeSpan: ["System.TimeSpan"],
  guid: ["System.Guid"],
  uri: ["System.Uri"],
  state: ["Microsoft.ServiceBus.Messaging.MessageState"],
  binary: ["System.Byte[]", "byte[]"],
  opaque: ["System.Object", "object"],
};

export function valueType(value: Value): ValueType {
  if (value === null) return "null";
  if (typeof value === "object") return value.type;
  return typeof value === "string" ? "string" : "boolean";
}

/** The name that conversion errors use. */
export function runtimeName(type: ValueType): string {
  return TYPE_NAMES[type][0];
}

/** The name that operator errors use. */
export function operandName(value: Value): string {
  const [runtime, keyword] = TYPE_NAMES[valueType(value)];
  return keyword ?? runtime;
}

export function isTyped(value: Result): value is TypedValue {
  return typeof value === "object" && value !== null;
}

export function isIntegerType(type: ValueType): type is IntegerType {
  return type in INTEGER_RANGES;
}

export function isInteger(value: Value): value is IntegerValue {
  return isTyped(value) && isIntegerType(value.type);
}

export function isReal(value: Value): value is RealValue {
  return isTyped(value) && (value.type === "double" || value.type === "float");
}

export function isNumeric(value: Value): value is NumericValue {
  return isInteger(value) || isReal(value) || valueType(value) === "decimal";
}

export function isDate(value: Value): value is TimeValue & { readonly type: "dateTime" | "dateTimeOffset" } {
  return isTyped(value) && (value.type === "dateTime" || value.type === "dateTimeOffset");
}

export function isTimeSpan(value: Value): value is TimeValue & { readonly type: "timeSpan" } {
  return isTyped(value) && value.type === "timeSpan";
}

/**
 * The number in a value of the types that literals have and SDKs usually send. Promotion changes no such
 * number, so operators can take a short way with them.
 */
export function plainNumber(value: Result): number | undefined {
  if (!isTyped(value) || typeof value.value !== "number") return undefined;
  const { type } = value;
  return type === "int" || type === "long" || type === "uint" || type === "double" ? value.value : undefined;
}

export function toWhole(value: bigint): Whole {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

export function fits(type: IntegerType, value: Whole): boolean {
  // Spares the usual result of arithmetic a comparison with bigints.
  if (type === "long" && typeof value === "number") return true;
  const { min, max } = INTEGER_RANGES[type];
  return value >= min && value <= max;
}
