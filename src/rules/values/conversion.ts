/** What SET does to fit a value to a property's existing type, after .NET's `Convert.ChangeType`. */

import { type RuleFailure, ruleFailures } from "../../errors/rules.ts";
import { type Decimal, parseDecimal, roundDecimal } from "./decimal.ts";
import { parseGuid, parseReal, parseWhole, toText } from "./text.ts";
import { parseDate, parseTimeSpan } from "./ticks.ts";
import {
  fits,
  type IntegerType,
  isDate,
  isInteger,
  isIntegerType,
  isNumeric,
  isReal,
  type NumericValue,
  runtimeName,
  toWhole,
  type Value,
  type ValueType,
  valueType,
  type Whole,
} from "./value.ts";

const RANGE_NAMES: Readonly<Record<IntegerType, string>> = {
  byte: "a signed byte",
  ubyte: "an unsigned byte",
  short: "an Int16",
  ushort: "a UInt16",
  char: "a character",
  int: "an Int32",
  uint: "a UInt32",
  long: "an Int64",
  ulong: "a UInt64",
};

export function convert(value: Value, type: ValueType): Value {
  if (value === null || type === "null" || type === valueType(value)) return value;
  if (type === "string") return toText(value);
  const converted = typeof value === "string" ? fromText(value, type) : fromTyped(value, type);
  if (converted === undefined) {
    throw ruleFailures.invalidCast(runtimeName(valueType(value)), runtimeName(type));
  }
  return converted;
}

export function convertToGuid(text: string): string {
  return parseGuid(text.trim()) ?? fail(ruleFailures.notAGuid());
}

function fail(failure: RuleFailure): never {
  throw failure;
}

function fromText(untrimmed: string, type: ValueType): Value | undefined {
  if (type === "char") {
    return untrimmed.length === 1 ? { type, value: untrimmed.charCodeAt(0) } : fail(ruleFailures.notAChar());
  }
  const text = untrimmed.trim();
  if (isIntegerType(type)) return toInteger(type, parseWhole(text) ?? fail(ruleFailures.notANumber()));
  switch (type) {
    case "boolean":
      if (!/^(true|false)$/i.test(text)) throw ruleFailures.notRecognized("Boolean");
      return text.toLowerCase() === "true";
    case "float":
    case "double":
      return toReal(type, parseReal(text) ?? fail(ruleFailures.notANumber()));
    case "decimal":
      return { type, value: parseDecimal(text) };
    case "dateTime":
    case "dateTimeOffset":
      return { type, value: parseDate(text) ?? fail(ruleFailures.notRecognized("DateTime")) };
    case "timeSpan":
      return { type, value: parseTimeSpan(text) ?? fail(ruleFailures.notRecognized("TimeSpan")) };
    case "guid":
      return { type, value: convertToGuid(text) };
    case "uri":
      // A .NET receiver throws on a described URI that is not absolute.
      return URL.canParse(text) ? { type, value: text } : fail(ruleFailures.notRecognized("Uri"));
    default:
      return undefined;
  }
}

function fromTyped(value: Value, type: ValueType): Value | undefined {
  if (isDate(value) && (type === "dateTime" || type === "dateTimeOffset"))
    return { type, value: value.value };
  const number: Value = typeof value === "boolean" ? { type: "int", value: Number(value) } : value;
  if (!isNumeric(number)) return undefined;
  // Characters convert to and from integers only.
  if (type === "char" && !isInteger(value)) return undefined;
  if (isIntegerType(type)) return toInteger(type, round(number));
  if (number.type === "char") return undefined;
  if (type === "decimal") return { type, value: toDecimal(number) };
  if (type === "float" || type === "double") return toReal(type, toNumber(number));
  return type === "boolean" ? toNumber(number) !== 0 : undefined;
}

function toInteger(type: IntegerType, value: Whole | undefined): Value {
  if (value === undefined || !fits(type, value)) throw ruleFailures.outOfRange(RANGE_NAMES[type]);
  return { type, value };
}

function toReal(type: "float" | "double", value: number): Value {
  return { type, value: type === "float" ? Math.fround(value) : value };
}

function toDecimal(number: NumericValue): Decimal {
  if (isReal(number) && !Number.isFinite(number.value)) throw ruleFailures.outOfRange("a Decimal");
  return parseDecimal(toText(number));
}

export function toNumber(number: NumericValue): number {
  return Number(number.type === "decimal" ? toText(number) : number.value);
}

/** Halves go to the even neighbour. Undefined for infinities and NaN. */
function round(number: NumericValue): Whole | undefined {
  if (number.type === "decimal") return toWhole(roundDecimal(number.value));
  if (!isReal(number)) return number.value;
  if (!Number.isFinite(number.value)) return undefined;
  const isHalf = Math.abs(number.value % 1) === 0.5;
  return toWhole(BigInt(isHalf ? 2 * Math.round(number.value / 2) : Math.round(number.value)));
}
