/** A message as the host API reads and writes it. */

import { isUtf8 } from "node:buffer";
import { StringDecoder } from "node:string_decoder";
import { resourceErrors } from "../../errors/resources.ts";
import {
  decodePlainMessage,
  encodePlainMessage,
  type ReceivedPlainMessage,
} from "../../message/plain-message.ts";
import { type PlainValue, plainText } from "../../message/plain-value.ts";
import { isObject, readChoice, readText, Shape } from "../../resources/fields.ts";
import { readDurationMs } from "./request.ts";
import { MESSAGE_TEXT_FIELDS } from "./terms.ts";

type JsonValue = null | boolean | number | string;

/** Beside these it has whichever system properties are set, with times in ISO 8601. */
export interface MessageView {
  /** Text, because a partitioned entity's do not fit a JSON number. */
  readonly sequenceNumber: string;
  readonly messageId?: string;
  readonly enqueuedTime?: string;
  readonly state: string;
  readonly deliveryCount: number;
  readonly applicationProperties: Readonly<Record<string, JsonValue>>;
  readonly bodyEncoding: "utf8" | "base64";
  readonly body: string;
  readonly lockToken?: string;
}

export interface BodyView extends Pick<MessageView, "body" | "bodyEncoding"> {
  /** Of the whole body, in bytes. */
  readonly bodySize: number;
  readonly isBodyCut: boolean;
}

const MESSAGE = new Shape("a message", [
  ...MESSAGE_TEXT_FIELDS,
  "timeToLive",
  "scheduledEnqueueTime",
  "applicationProperties",
  "bodyEncoding",
  "body",
]);

/** A zone is required, since the caller's and the server's may differ. */
const ZONED_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)$/;

export function readMessage(input: unknown): Buffer {
  const fields = MESSAGE.read(input);
  const { timeToLive, scheduledEnqueueTime } = fields;
  const given = MESSAGE_TEXT_FIELDS.filter((name) => fields[name] !== undefined);
  const timeToLiveMs = timeToLive === undefined ? Infinity : readDurationMs("timeToLive", timeToLive);
  return encodePlainMessage({
    ...Object.fromEntries(given.map((name) => [name, readText(name, fields[name])])),
    timeToLiveMs: timeToLiveMs === Infinity ? undefined : Math.ceil(timeToLiveMs),
    scheduledEnqueueTime: scheduledEnqueueTime === undefined ? undefined : readTime(scheduledEnqueueTime),
    applicationProperties: readProperties(fields.applicationProperties ?? {}),
    body: readBody(readText("body", fields.body ?? ""), fields.bodyEncoding ?? "utf8"),
  });
}

export function readBody(text: string, encodingName: unknown): Buffer {
  const encoding = readChoice("bodyEncoding", encodingName, ["utf8", "base64"]);
  const body = Buffer.from(text, encoding);
  // Node skips what it cannot decode. The text stays out of the refusal: it is a message's body.
  if (encoding === "base64" && body.toString("base64") !== text) {
    throw resourceErrors.invalidValue("bodyEncoding", encoding, "'utf8' unless the body is padded base64");
  }
  return body;
}

function readTime(value: unknown): Date {
  const text = readText("scheduledEnqueueTime", value);
  if (ZONED_TIME.test(text) && !Number.isNaN(Date.parse(text))) return new Date(text);
  throw resourceErrors.invalidValue("scheduledEnqueueTime", text, "a time with a zone: 2030-01-31T09:00:00Z");
}

function readProperties(input: unknown): Map<string, PlainValue> {
  if (!isObject(input)) throw resourceErrors.notAnObject("the application properties", input);
  return new Map(Object.entries(input).map(([name, value]) => [name, readPropertyValue(name, value)]));
}

function readPropertyValue(name: string, value: unknown): PlainValue {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number" && Number.isSafeInteger(value)) return BigInt(value);
  // A larger whole number has already lost digits.
  if (typeof value === "number" && !Number.isInteger(value)) return value;
  throw resourceErrors.invalidValue(name, value, "text, true, false, null or a number below 2^53");
}

export function viewMessage(bytes: Buffer, lockToken?: string): MessageView {
  const { bodySize, isBodyCut, ...whole } = viewPlainMessage(decodePlainMessage(bytes), Infinity);
  return { ...whole, lockToken };
}

export function viewPlainMessage(
  message: ReceivedPlainMessage,
  bodyBytesMax: number,
): MessageView & BodyView {
  const { body, applicationProperties, sequenceNumber, enqueuedTime, ...system } = message;
  return {
    sequenceNumber: String(sequenceNumber),
    enqueuedTime: enqueuedTime?.toISOString(),
    ...system,
    ...{ enqueuedSequenceNumber: system.enqueuedSequenceNumber?.toString() },
    applicationProperties: viewProperties(applicationProperties),
    ...viewBody(body, bodyBytesMax),
  };
}

export function viewProperties(properties: ReadonlyMap<string, PlainValue>): Record<string, JsonValue> {
  return Object.fromEntries([...properties].map(([name, value]) => [name, jsonValue(value)]));
}

export function viewBody(whole: Buffer, bytesMax: number): BodyView {
  const bodyEncoding = isUtf8(whole) ? "utf8" : "base64";
  const shown = whole.subarray(0, Math.min(bytesMax, whole.length));
  // The decoder holds back a character that the cut has split.
  const body = bodyEncoding === "utf8" ? new StringDecoder().write(shown) : shown.toString("base64");
  return { bodyEncoding, body, bodySize: whole.length, isBodyCut: shown.length < whole.length };
}

/** What a JSON number cannot hold exactly becomes text. */
function jsonValue(value: PlainValue): JsonValue {
  if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value as JsonValue;
  if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) return Number(value);
  return plainText(value);
}
