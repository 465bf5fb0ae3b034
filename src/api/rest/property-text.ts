/** How the text of a header or a JSON field gives an application property its type, and the reverse. */

import { type PlainValue, plainJson } from "../../message/plain-value.ts";

const INTEGER = /^[+-]?\d{1,19}$/;
const DOUBLE = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const HTTP_DATE = /^[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT$/;

/** A date in HTTP's form, or else the text itself. */
export function stringOrDate(text: string): string | Date {
  if (!HTTP_DATE.test(text)) return text;
  const date = new Date(text);
  return date.toUTCString() === text ? date : text;
}

export function unquotedValue(text: string): PlainValue {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  if (INTEGER.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text)) return BigInt(text);
  return DOUBLE.test(text) && Number.isFinite(Number(text)) ? Number(text) : text;
}

export function headerValue(text: string): PlainValue {
  if (!/^".*"$/s.test(text)) return unquotedValue(text);
  try {
    return stringOrDate(JSON.parse(text));
  } catch {
    // Callers often put quotes around a value without escaping what is in it.
    return text.slice(1, -1);
  }
}

export function propertyJson(value: PlainValue): string {
  if (value instanceof Date) return JSON.stringify(value.toUTCString());
  if (typeof value === "number" && !Number.isFinite(value)) return JSON.stringify(String(value));
  return plainJson(value);
}
