/** The values in a rule's parameters and correlation properties, which are stored as XML Schema text. */

import { type AmqpValue, typeOf } from "../amqp/values.ts";
import { ruleErrors } from "../errors/rules.ts";
import type { RuleValue } from "./description.ts";
import { fromAmqp, toAmqp } from "./values/amqp.ts";
import { toNumber } from "./values/conversion.ts";
import { parseGuid, parseReal, parseWhole, toText } from "./values/text.ts";
import { formatIsoDate, formatXmlDuration, parseIsoDate, parseXmlDuration } from "./values/ticks.ts";
import { fits, isTyped, type Value } from "./values/value.ts";

const BOOLEANS = new Map([
  ["true", true],
  ["1", true],
  ["false", false],
  ["0", false],
]);

const SPECIAL_DOUBLES = new Map([
  ["INF", Number.POSITIVE_INFINITY],
  ["-INF", Number.NEGATIVE_INFINITY],
  // The JS administration client writes them as JavaScript does.
  ["Infinity", Number.POSITIVE_INFINITY],
  ["-Infinity", Number.NEGATIVE_INFINITY],
  ["NaN", Number.NaN],
]);

/** Throws a BuswayError when the text is not of its type. */
export function parseRuleValue({ type, value }: RuleValue): Value {
  const parsed = type === "string" ? value : parseTyped(type, value.trim());
  if (parsed === undefined) throw ruleErrors.invalidValue(value, type);
  return parsed;
}

function parseTyped(type: Exclude<RuleValue["type"], "string">, text: string): Value | undefined {
  switch (type) {
    case "boolean":
      return BOOLEANS.get(text.toLowerCase());
    case "int":
    case "long": {
      const value = parseWhole(text);
      return value !== undefined && fits(type, value) ? { type, value } : undefined;
    }
    case "double":
      return typed(type, SPECIAL_DOUBLES.get(text) ?? parseReal(text));
    case "dateTime":
      return typed(type, parseIsoDate(text));
    case "duration":
      return typed("timeSpan", parseXmlDuration(text));
    case "guid":
      return typed(type, parseGuid(text));
  }
}

function typed<Type extends string, Inner>(type: Type, value: Inner | undefined) {
  return value === undefined ? undefined : { type, value };
}

/** A date becomes a timestamp, and a duration the described value that .NET uses. */
export function toAmqpValue(ruleValue: RuleValue): AmqpValue {
  return toAmqp(parseRuleValue(ruleValue));
}

/**
 * The nearest type that a rule can hold, such that a correlation filter matches the value it was made from.
 * Throws a BuswayError for null, binaries, collections and a ulong beyond the range of a long.
 */
export function toRuleValue(amqp: AmqpValue): RuleValue {
  const value = fromAmqp(amqp);
  if (typeof value === "string") return { type: "string", value };
  if (typeof value === "boolean") return { type: "boolean", value: String(value) };
  if (!isTyped(value)) throw ruleErrors.unsupportedValue("null");
  switch (value.type) {
    case "byte":
    case "ubyte":
    case "short":
    case "ushort":
    case "int":
      return { type: "int", value: toText(value) };
    case "uint":
    case "long":
    case "ulong":
      if (!fits("long", value.value)) break;
      return { type: "long", value: toText(value) };
    case "float":
    case "double":
    case "decimal":
      return { type: "double", value: String(toNumber(value)).replace("Infinity", "INF") };
    case "char":
    case "uri":
      return { type: "string", value: toText(value) };
    case "guid":
      return { type: "guid", value: value.value };
    case "dateTime":
    case "dateTimeOffset":
      return { type: "dateTime", value: formatIsoDate(value.value) };
    case "timeSpan":
      return { type: "duration", value: formatXmlDuration(value.value) };
  }
  throw ruleErrors.unsupportedValue(typeOf(amqp));
}
