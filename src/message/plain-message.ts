/** A message as people and the REST API see it, to and from the bytes of an AMQP message. */

import { Decoder } from "../amqp/decoder.ts";
import { encode } from "../amqp/encoder.ts";
import {
  type AmqpValue,
  asFields,
  asInteger,
  asItems,
  asText,
  described,
  isTagged,
  list,
  type MapEntry,
  map,
  symbol,
  timestamp,
  uint,
} from "../amqp/values.ts";
import { fromPlainValue, type PlainValue, plainText, toDate, toJson, toPlainValue } from "./plain-value.ts";

/** What a sender may set. */
export interface PlainMessage {
  readonly body: Buffer;
  readonly contentType?: string;
  readonly messageId?: string;
  readonly correlationId?: string;
  /** Called `Label` by the REST API and by filters. */
  readonly subject?: string;
  readonly to?: string;
  readonly replyTo?: string;
  readonly replyToSessionId?: string;
  readonly sessionId?: string;
  readonly partitionKey?: string;
  readonly viaPartitionKey?: string;
  readonly timeToLiveMs?: number;
  readonly scheduledEnqueueTime?: Date;
  /** A dead letter's `DeadLetterReason` and `DeadLetterErrorDescription` are among them. */
  readonly applicationProperties?: ReadonlyMap<string, PlainValue>;
}

/** With what the broker adds, none of which is encoded again. */
export interface ReceivedPlainMessage extends PlainMessage {
  /**
   * How the body was sent. Data sections are joined; a value that is text or binary gives its bytes; any
   * other value, and a sequence, gives JSON.
   */
  readonly bodyType: "data" | "value" | "sequence";
  readonly applicationProperties: ReadonlyMap<string, PlainValue>;
  /** The number of earlier deliveries, so 0 on the first. */
  readonly deliveryCount: number;
  readonly state: "active" | "deferred" | "scheduled";
  readonly sequenceNumber?: bigint;
  readonly enqueuedSequenceNumber?: bigint;
  readonly enqueuedTime?: Date;
  readonly expiresAt?: Date;
  readonly lockedUntil?: Date;
  readonly deadLetterSource?: string;
}

const SECTIONS = {
  header: { code: 0x70, name: "amqp:header:list" },
  annotations: { code: 0x72, name: "amqp:message-annotations:map" },
  properties: { code: 0x73, name: "amqp:properties:list" },
  applicationProperties: { code: 0x74, name: "amqp:application-properties:map" },
  data: { code: 0x75, name: "amqp:data:binary" },
  sequence: { code: 0x76, name: "amqp:amqp-sequence:list" },
  value: { code: 0x77, name: "amqp:amqp-value:*" },
} as const;

type SectionReader = (section: keyof typeof SECTIONS) => AmqpValue[];

const STATES = ["active", "deferred", "scheduled"] as const;
const HEADER_TTL_MS_MAX = 0xffff_ffff;

export function encodePlainMessage(message: PlainMessage): Buffer {
  const { timeToLiveMs, scheduledEnqueueTime, applicationProperties } = message;
  const sections: AmqpValue[] = [];

  if (timeToLiveMs !== undefined) {
    const ttl = uint(Math.min(timeToLiveMs, HEADER_TTL_MS_MAX));
    sections.push(described(SECTIONS.header.code, list([null, null, ttl])));
  }

  const annotations = Object.entries({
    "x-opt-partition-key": message.partitionKey,
    "x-opt-via-partition-key": message.viaPartitionKey,
    "x-opt-scheduled-enqueue-time": scheduledEnqueueTime && timestamp(scheduledEnqueueTime.getTime()),
  }).flatMap(([key, value]): MapEntry[] => (value === undefined ? [] : [[symbol(key), value]]));
  if (annotations.length > 0) sections.push(described(SECTIONS.annotations.code, map(annotations)));

  sections.push(described(SECTIONS.properties.code, propertiesOf(message)));

  if (applicationProperties?.size) {
    const entries = [...applicationProperties].map(([key, value]): MapEntry => [key, fromPlainValue(value)]);
    sections.push(described(SECTIONS.applicationProperties.code, map(entries)));
  }

  sections.push(described(SECTIONS.data.code, message.body));
  return Buffer.concat(sections.map((section) => encode(section)));
}

function propertiesOf(message: PlainMessage): AmqpValue {
  // The header holds 49 days at most. The SDKs state a longer life as the distance between two times.
  const { timeToLiveMs = 0 } = message;
  const isLongLived = timeToLiveMs >= HEADER_TTL_MS_MAX;
  return list([
    message.messageId ?? null,
    null,
    message.to ?? null,
    message.subject ?? null,
    message.replyTo ?? null,
    message.correlationId ?? null,
    message.contentType === undefined ? null : symbol(message.contentType),
    null,
    isLongLived ? timestamp(timeToLiveMs) : null,
    isLongLived ? timestamp(0) : null,
    message.sessionId ?? null,
    null,
    message.replyToSessionId ?? null,
  ]);
}

export function decodePlainMessage(bytes: Buffer): ReceivedPlainMessage {
  const read = sectionReader(bytes);
  const [, , ttl, , deliveryCount] = asItems(read("header")[0]) ?? [];
  const annotations = asFields(read("annotations")[0]);
  const properties = asItems(read("properties")[0]) ?? [];
  const [messageId, , to, subject, replyTo, correlationId, contentType, , expiry, creation] = properties;
  const [groupId, , replyToGroupId] = properties.slice(10);
  const applicationProperties = [...asFields(read("applicationProperties")[0])];

  return {
    ...bodyOf(read),
    contentType: textOf(contentType),
    messageId: textOf(messageId),
    correlationId: textOf(correlationId),
    subject: textOf(subject),
    to: textOf(to),
    replyTo: textOf(replyTo),
    replyToSessionId: textOf(replyToGroupId),
    sessionId: textOf(groupId),
    partitionKey: textOf(annotations.get("x-opt-partition-key")),
    viaPartitionKey: textOf(annotations.get("x-opt-via-partition-key")),
    timeToLiveMs: lifetimeMs(asInteger(ttl), asInteger(creation), asInteger(expiry)),
    scheduledEnqueueTime: dateOf(annotations.get("x-opt-scheduled-enqueue-time")),
    applicationProperties: new Map(applicationProperties.map(([key, value]) => [key, toPlainValue(value)])),
    deliveryCount: asInteger(deliveryCount) ?? 0,
    state: STATES[asInteger(annotations.get("x-opt-message-state")) ?? 0] ?? "active",
    sequenceNumber: longOf(annotations.get("x-opt-sequence-number")),
    enqueuedSequenceNumber: longOf(annotations.get("x-opt-enqueue-sequence-number")),
    enqueuedTime: dateOf(annotations.get("x-opt-enqueued-time")),
    expiresAt: dateOf(expiry),
    lockedUntil: dateOf(annotations.get("x-opt-locked-until")),
    deadLetterSource: textOf(annotations.get("x-opt-deadletter-source")),
  };
}

function sectionReader(bytes: Buffer): SectionReader {
  const sections: AmqpValue[] = [];
  const decoder = new Decoder(bytes);
  while (!decoder.atEnd) sections.push(decoder.value());

  return (section) => {
    const { code, name } = SECTIONS[section];
    return sections.flatMap((found) => {
      if (!isTagged(found) || found.type !== "described") return [];
      return asInteger(found.descriptor) === code || asText(found.descriptor) === name ? [found.value] : [];
    });
  };
}

function bodyOf(read: SectionReader): Pick<ReceivedPlainMessage, "body" | "bodyType"> {
  const sequences = read("sequence");
  if (sequences.length > 0) {
    const items = sequences.flatMap((sequence) => asItems(sequence) ?? []);
    return { bodyType: "sequence", body: Buffer.from(toJson(list(items))) };
  }

  const [value] = read("value");
  if (value === undefined) {
    return { bodyType: "data", body: Buffer.concat(read("data").filter((data) => Buffer.isBuffer(data))) };
  }
  if (Buffer.isBuffer(value)) return { bodyType: "value", body: value };
  return { bodyType: "value", body: Buffer.from(value === null ? "" : (asText(value) ?? toJson(value))) };
}

function lifetimeMs(ttlMs?: number, creationMs?: number, expiryMs?: number): number | undefined {
  if (ttlMs !== undefined && ttlMs < HEADER_TTL_MS_MAX) return ttlMs;
  return creationMs === undefined || expiryMs === undefined ? ttlMs : expiryMs - creationMs;
}

/** An id may also be a number, a uuid or binary. */
function textOf(value: AmqpValue | undefined): string | undefined {
  return value === undefined || value === null ? undefined : plainText(toPlainValue(value));
}

function dateOf(value: AmqpValue | undefined): Date | undefined {
  return isTagged(value) && value.type === "timestamp" ? toDate(value.value) : undefined;
}

function longOf(value: AmqpValue | undefined): bigint | undefined {
  return isTagged(value) && value.type === "long" ? value.value : undefined;
}
