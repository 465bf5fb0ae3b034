/** Whether a message is the one that a test means. */

import { types } from "node:util";
import { resourceErrors } from "../../errors/resources.ts";
import { testingErrors } from "../../errors/testing.ts";
import { isObject, Shape } from "../../resources/fields.ts";
import { PLAIN_FIELDS } from "./test-message.ts";
import type { TestMessage } from "./types.ts";

const DEPTH_MAX = 64;
const IDS: readonly (keyof TestMessage)[] = ["messageId", "correlationId"];

const MATCH = new Shape<keyof TestMessage>("a match", [
  ...PLAIN_FIELDS,
  "entity",
  "body",
  "bodyText",
  "applicationProperties",
  "sequenceNumber",
  "deliveryCount",
  "deadLetterReason",
  "deadLetterErrorDescription",
]);

export type Matcher = (message: TestMessage) => boolean;

/** A misspelt field is refused at once, since it could only ever time out. */
export function readMatch(match: unknown = {}): Matcher {
  if (typeof match === "function") return (message) => verdictOf(match(message));
  if (isAsymmetric(match)) return (message) => match.asymmetricMatch(message);
  if (!isObject(match)) throw resourceErrors.notAnObject(MATCH.what, match);
  checkKind(match);
  const patterns = Object.entries(match).map(([spelling, pattern]) => {
    // Read by itself, since a shape leaves out a null, and here that asks for a field to be absent.
    const [field] = Object.keys(MATCH.read({ [spelling]: true })) as [keyof TestMessage];
    checkPattern(pattern, 1);
    return { field, pattern };
  });
  return (message) => patterns.every(({ field, pattern }) => fieldFits(message, field, pattern));
}

function checkPattern(pattern: unknown, depth: number): void {
  if (typeof pattern !== "object" || pattern === null || pattern instanceof Uint8Array) return;
  checkKind(pattern);
  if (depth > DEPTH_MAX) throw testingErrors.matchTooDeep(DEPTH_MAX);
  for (const part of Object.values(pattern)) checkPattern(part, depth + 1);
}

/** These have no keys, and so would fit anything. */
function checkKind(pattern: unknown): void {
  if (types.isPromise(pattern)) throw testingErrors.matchIsAsync();
  if (types.isMap(pattern) || types.isSet(pattern)) throw testingErrors.matchIsCollection();
}

function verdictOf(answer: unknown): boolean {
  if (!types.isPromise(answer)) return Boolean(answer);
  // Its own failure would hide the cause.
  answer.catch(() => {});
  throw testingErrors.matchIsAsync();
}

function fieldFits(message: TestMessage, field: keyof TestMessage, pattern: unknown): boolean {
  if (fits(message[field], pattern)) return true;
  // The SDKs send numbers as ids too.
  if (IDS.includes(field) && typeof pattern === "number") return message[field] === String(pattern);
  // A text such as 42 reads as JSON, and bytes may happen to be UTF-8.
  if (field !== "body" || message.bodyText === undefined) return false;
  if (pattern instanceof Uint8Array) return Buffer.from(message.bodyText).equals(pattern);
  return (typeof pattern === "string" || pattern instanceof RegExp) && fits(message.bodyText, pattern);
}

function fits(value: unknown, pattern: unknown): boolean {
  if (pattern === undefined || pattern === null) return value === undefined || value === null;
  if (typeof pattern === "function") return verdictOf(pattern(value));
  if (isAsymmetric(pattern)) return pattern.asymmetricMatch(value);
  if (pattern instanceof RegExp) return typeof value === "string" && value.search(pattern) >= 0;
  if (pattern instanceof Uint8Array) return Buffer.isBuffer(value) && value.equals(pattern);
  if (pattern instanceof Date || value instanceof Date) return timeOf(value) === timeOf(pattern);
  if (Array.isArray(pattern)) {
    const isAsLong = Array.isArray(value) && value.length === pattern.length;
    return isAsLong && pattern.every((part, at) => fits(value[at], part));
  }
  if (!isObject(pattern)) return value === pattern;
  const own = (key: string) => (isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined);
  return isObject(value) && Object.entries(pattern).every(([key, part]) => fits(own(key), part));
}

function timeOf(value: unknown): number {
  return value instanceof Date ? value.getTime() : Date.parse(String(value));
}

/** Vitest's and Jest's `expect.any()` and its kin. */
function isAsymmetric(pattern: unknown): pattern is { asymmetricMatch(value: unknown): boolean } {
  return isObject(pattern) && typeof pattern.asymmetricMatch === "function";
}
