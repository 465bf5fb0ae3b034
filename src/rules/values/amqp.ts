/** Between a message's AMQP values and the values that rules compute with. */

import {
  type AmqpValue,
  asText,
  type Described,
  isTagged,
  long,
  symbol,
  timestamp,
  uuid,
} from "../../amqp/values.ts";
import { decodeDecimal, encodeDecimal128 } from "./decimal.ts";
import { clampDate, dateFromUnixMs, dateToUnixMs } from "./ticks.ts";
import { isTyped, toWhole, type Value } from "./value.ts";

/** How the .NET SDK describes the types that AMQP lacks. */
export const DOTNET_DESCRIPTORS = {
  timeSpan: "com.microsoft:timespan",
  dateTimeOffset: "com.microsoft:datetime-offset",
  uri: "com.microsoft:uri",
} as const;

export function fromAmqp(amqp: AmqpValue): Value {
  if (typeof amqp !== "object" || amqp === null) return amqp;
  if (!isTagged(amqp)) return { type: "binary", value: amqp };
  switch (amqp.type) {
    case "ubyte":
    case "ushort":
    case "uint":
    case "byte":
    case "short":
    case "int":
    case "float":
    case "double":
      return amqp;
    case "long":
    case "ulong":
      return { type: amqp.type, value: toWhole(amqp.value) };
    case "symbol":
      return amqp.value;
    case "uuid":
      return { type: "guid", value: amqp.value };
    case "char":
      return { type: "char", value: amqp.value.codePointAt(0) ?? 0 };
    case "timestamp":
      return { type: "dateTime", value: clampDate(dateFromUnixMs(amqp.value)) };
    case "decimal32":
    case "decimal64":
    case "decimal128": {
      const value = decodeDecimal(amqp.value);
      return value === undefined ? { type: "opaque", value: amqp } : { type: "decimal", value };
    }
    case "described":
      return fromDescribed(amqp);
    default:
      return { type: "opaque", value: amqp };
  }
}

function fromDescribed(described: Described): Value {
  const name = asText(described.descriptor);
  const inner = described.value;
  if (name === DOTNET_DESCRIPTORS.uri && typeof inner === "string") return { type: "uri", value: inner };
  if (isTagged(inner) && inner.type === "long") {
    if (name === DOTNET_DESCRIPTORS.timeSpan) return { type: "timeSpan", value: inner.value };
    if (name === DOTNET_DESCRIPTORS.dateTimeOffset)
      return { type: "dateTimeOffset", value: clampDate(inner.value) };
  }
  return { type: "opaque", value: described };
}

export function toAmqp(value: Value): AmqpValue {
  if (!isTyped(value)) return value;
  switch (value.type) {
    case "long":
    case "ulong":
      return { type: value.type, value: BigInt(value.value) };
    case "char":
      return { type: "char", value: String.fromCodePoint(Number(value.value)) };
    case "decimal":
      return { type: "decimal128", value: encodeDecimal128(value.value) };
    case "dateTime":
      return timestamp(dateToUnixMs(value.value));
    case "dateTimeOffset":
    case "timeSpan":
      return {
        type: "described",
        descriptor: symbol(DOTNET_DESCRIPTORS[value.type]),
        value: long(value.value),
      };
    case "uri":
      return { type: "described", descriptor: symbol(DOTNET_DESCRIPTORS.uri), value: value.value };
    case "guid":
      return uuid(value.value);
    case "state":
    case "binary":
    case "opaque":
      return value.value;
    default:
      return { type: value.type, value: Number(value.value) };
  }
}
