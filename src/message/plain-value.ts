/** AMQP's many types, reduced to the few that headers, JSON and terminals can show. */

import { type AmqpValue, asText, type Described, double, isTagged, long, timestamp } from "../amqp/values.ts";
import { DOTNET_DESCRIPTORS } from "../rules/values/amqp.ts";
import { decodeDecimal, formatDecimal } from "../rules/values/decimal.ts";
import { dateToUnixMs } from "../rules/values/ticks.ts";
import { TIME_MS_MAX } from "./annotations.ts";

/** Every integer is a `bigint` and every fraction a `number`, so that a filter sees the type that was meant. */
export type PlainValue = null | boolean | string | bigint | number | Date | Buffer;

const TICKS_PER_SECOND = 10_000_000;
const EARLIEST_MS = Date.parse("0001-01-01T00:00:00.000Z");

/** A timestamp may lie beyond any `Date`, so it is held to the years that Azure can write. */
export function toDate(timeMs: number): Date {
  return new Date(Math.min(Math.max(timeMs, EARLIEST_MS), TIME_MS_MAX));
}

export function fromPlainValue(value: PlainValue): AmqpValue {
  if (typeof value === "bigint") return long(value);
  if (typeof value === "number") return double(value);
  if (value instanceof Date) return timestamp(value.getTime());
  return value;
}

/** A list, array or map becomes its JSON text. */
export function toPlainValue(value: AmqpValue): PlainValue {
  if (!isTagged(value)) return value;
  switch (value.type) {
    case "ubyte":
    case "ushort":
    case "uint":
    case "byte":
    case "short":
    case "int":
      return BigInt(value.value);
    case "timestamp":
      return toDate(value.value);
    case "decimal32":
    case "decimal64":
    case "decimal128": {
      const decimal = decodeDecimal(value.value);
      return decimal ? Number(formatDecimal(decimal)) : Number.NaN;
    }
    case "described":
      return toPlainValue(undescribe(value));
    case "list":
    case "array":
    case "map":
      return toJson(value);
    default:
      return value.value;
  }
}

/** .NET describes a `DateTimeOffset` and a `TimeSpan` as ticks; they become a time and a number of seconds. */
function undescribe({ descriptor, value }: Described): AmqpValue {
  if (!isTagged(value) || value.type !== "long") return value;
  switch (asText(descriptor)) {
    case DOTNET_DESCRIPTORS.dateTimeOffset:
      return timestamp(dateToUnixMs(value.value));
    case DOTNET_DESCRIPTORS.timeSpan:
      return double(Number(value.value) / TICKS_PER_SECOND);
    default:
      return value;
  }
}

/** A time is ISO 8601 and binary is base64. */
export function plainText(value: PlainValue): string {
  if (value instanceof Date) return value.toISOString();
  return Buffer.isBuffer(value) ? value.toString("base64") : String(value);
}

/** JSON in which a 64-bit integer keeps every digit, which `JSON.stringify` cannot write. */
export function plainJson(value: PlainValue): string {
  if (typeof value === "bigint") return String(value);
  if (value instanceof Date || Buffer.isBuffer(value)) return JSON.stringify(plainText(value));
  return JSON.stringify(value);
}

export function toJson(value: AmqpValue): string {
  if (!isTagged(value)) return plainJson(value);
  switch (value.type) {
    case "described":
      return toJson(undescribe(value));
    case "list":
    case "array":
      return `[${value.items.map(toJson).join(",")}]`;
    case "map":
      return `{${value.entries.map(([key, item]) => `${jsonKey(key)}:${toJson(item)}`).join(",")}}`;
    default:
      return plainJson(toPlainValue(value));
  }
}

/** Only the type of a compound key is shown: quoting its JSON would double the text at each level of nesting. */
function jsonKey(key: AmqpValue): string {
  if (isTagged(key) && key.type === "described") return jsonKey(undescribe(key));
  if (isTagged(key) && !("value" in key)) return `"${key.type}"`;
  return JSON.stringify(plainText(toPlainValue(key)));
}
