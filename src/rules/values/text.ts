/** Values as text and back, as .NET writes and reads them in its invariant culture. */

import { formatDecimal } from "./decimal.ts";
import { formatDate, formatTimeSpan } from "./ticks.ts";
import { isTyped, type RealValue, runtimeName, toWhole, type Value, type Whole } from "./value.ts";

const SIGNIFICANT_DIGITS = { float: 7, double: 15 } as const;
const GUID = /^([\da-f]{8})(-?)([\da-f]{4})\2([\da-f]{4})\2([\da-f]{4})\2([\da-f]{12})$/i;

export function toText(value: Value): string {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (!isTyped(value)) return value ?? "";
  switch (value.type) {
    case "float":
    case "double":
      return formatReal(value);
    case "decimal":
      return formatDecimal(value.value);
    case "char":
      return String.fromCodePoint(Number(value.value));
    case "dateTime":
      return formatDate(value.value);
    case "dateTimeOffset":
      return `${formatDate(value.value)} +00:00`;
    case "timeSpan":
      return formatTimeSpan(value.value);
    case "binary":
    case "opaque":
      return runtimeName(value.type);
    default:
      return String(value.value);
  }
}

/** .NET's general format: `0.3`, `1E+15`, `1E-05`. */
function formatReal({ type, value }: RealValue): string {
  if (!Number.isFinite(value)) return String(value);
  const digits = SIGNIFICANT_DIGITS[type];
  const rounded = value.toExponential(digits - 1);
  const [mantissa, exponentText] = rounded.split("e");
  const exponent = Number(exponentText);
  if (exponent > -5 && exponent < digits) return String(Number(rounded));
  return `${Number(mantissa)}E${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
}

export function parseWhole(text: string): Whole | undefined {
  if (!/^[+-]?\d+$/.test(text)) return undefined;
  // Reading a huge BigInt is slow, and any number this large is out of every range.
  const approximate = Number(text);
  return Math.abs(approximate) < 1e30 ? toWhole(BigInt(text)) : BigInt(Math.sign(approximate) * 1e30);
}

export function parseReal(text: string): number | undefined {
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : undefined;
}

/** With or without hyphens, braces or parentheses. The result is lower case with hyphens. */
export function parseGuid(text: string): string | undefined {
  const ends = `${text.at(0)}${text.at(-1)}`;
  const parts = GUID.exec(ends === "{}" || ends === "()" ? text.slice(1, -1) : text);
  if (parts === null) return undefined;
  const [, first, , ...rest] = parts;
  return [first, ...rest].join("-").toLowerCase();
}
