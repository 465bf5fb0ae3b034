/** A message as people and the REST API see it, to and from the bytes of an AMQP message. */

import { Descriptor } from "../amqp/codes.ts";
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
import { Annotation, HEADER_TTL_MS_MAX, TIME_MS_MAX } from "./annotations.ts";
import { Property } from "./message.ts";
import { identifierText } from "./message-facts.ts";
import { fromPlainValue, type PlainValue, toDate, toJson, toPlainValue } from "./plain-value.ts";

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

/** The contents of a message's sections, by descriptor. */
type Sections = ReadonlyMap<number, readonly AmqpValue[]>;

const STATES = ["active", "deferred", "scheduled"] as const;

export function encodePlainMessage(message: PlainMessage): Buffer {
  const { timeToLiveMs, scheduledEnqueueTime, applicationProperties } = message;
  const sections: AmqpValue[] = [];

  if (timeToLiveMs !== undefined) {
    const ttl = uint(Math.min(timeToLiveMs, HEADER_TTL_MS_MAX));
    sections.push(described(Descriptor.header, list([null, null, ttl])));
  }

  const annotations = Object.entries({
    [Annotation.partitionKey]: message.partitionKey,
    [Annotation.viaPartitionKey]: message.viaPartitionKey,
    [Annotation.scheduledEnqueueTime]: scheduledEnqueueTime && timestamp(scheduledEnqueueTime.getTime()),
  }).flatMap(([key, value]): MapEntry[] => (value === undefined ? [] : [[symbol(key), value]]));
  if (annotations.length > 0) sections.push(described(Descriptor.messageAnnotations, map(annotations)));

  sections.push(described(Descriptor.properties, propertiesOf(message)));

  if (applicationProperties?.size) {
    const entries = [...applicationProperties].map(([key, value]): MapEntry => [key, fromPlainValue(value)]);
    sections.push(described(Descriptor.applicationProperties, map(entries)));
  }

  sections.push(described(Descriptor.data, message.body));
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
  const sections = readSections(bytes);
  const section = (descriptor: number) => sections.get(descriptor)?.[0];
  const [, , ttl, , deliveryCount] = asItems(section(Descriptor.header)) ?? [];
  const annotations = asFields(section(Descriptor.messageAnnotations));
  const properties = asItems(section(Descriptor.properties)) ?? [];
  const applicationProperties = [...asFields(section(Descriptor.applicationProperties))];

  return {
    contentType: textOf(properties[Property.contentType]),
    messageId: textOf(properties[Property.messageId]),
    correlationId: textOf(properties[Property.correlationId]),
    subject: textOf(properties[Property.subject]),
    to: textOf(properties[Property.to]),
    replyTo: textOf(properties[Property.replyTo]),
    replyToSessionId: textOf(properties[Property.replyToGroupId]),
    sessionId: textOf(properties[Property.groupId]),
    partitionKey: textOf(annotations.get(Annotation.partitionKey)),
    viaPartitionKey: textOf(annotations.get(Annotation.viaPartitionKey)),
    scheduledEnqueueTime: dateOf(annotations.get(Annotation.scheduledEnqueueTime)),
    applicationProperties: new Map(applicationProperties.map(([key, value]) => [key, toPlainValue(value)])),
    deliveryCount: asInteger(deliveryCount) ?? 0,
    state: STATES[asInteger(annotations.get(Annotation.messageState)) ?? 0] ?? "active",
    sequenceNumber: longOf(annotations.get(Annotation.sequenceNumber)),
    enqueuedSequenceNumber: longOf(annotations.get(Annotation.enqueueSequenceNumber)),
    enqueuedTime: dateOf(annotations.get(Annotation.enqueuedTime)),
    lockedUntil: dateOf(annotations.get(Annotation.lockedUntil)),
    deadLetterSource: textOf(annotations.get(Annotation.deadLetterSource)),
    // Last, since V8 builds an object that begins with a spread one slow step at a time.
    ...bodyOf(sections),
    ...lifetimeOf(asInteger(ttl), properties),
  };
}

function readSections(bytes: Buffer): Sections {
  const sections = new Map<number, AmqpValue[]>();
  const decoder = new Decoder(bytes);
  while (!decoder.atEnd) {
    const descriptor = decoder.descriptor();
    const contents = sections.get(descriptor) ?? [];
    contents.push(decoder.value());
    sections.set(descriptor, contents);
  }
  return sections;
}

function bodyOf(sections: Sections): Pick<ReceivedPlainMessage, "body" | "bodyType"> {
  const sequences = sections.get(Descriptor.amqpSequence);
  if (sequences) {
    const items = sequences.flatMap((sequence) => asItems(sequence) ?? []);
    return { bodyType: "sequence", body: Buffer.from(toJson(list(items))) };
  }

  const value = sections.get(Descriptor.amqpValue)?.[0];
  if (value === undefined) {
    const parts = sections.get(Descriptor.data) ?? [];
    return { bodyType: "data", body: Buffer.concat(parts.filter((part) => Buffer.isBuffer(part))) };
  }
  if (Buffer.isBuffer(value)) return { bodyType: "value", body: value };
  return { bodyType: "value", body: Buffer.from(value === null ? "" : (asText(value) ?? toJson(value))) };
}

/** A message that never expires has neither. */
function lifetimeOf(
  headerTtlMs: number | undefined,
  properties: readonly AmqpValue[],
): Pick<ReceivedPlainMessage, "timeToLiveMs" | "expiresAt"> {
  const creationMs = asInteger(properties[Property.creationTime]);
  const expiryMs = asInteger(properties[Property.absoluteExpiryTime]);
  if (creationMs === undefined || expiryMs === undefined) return { timeToLiveMs: headerTtlMs };
  return expiryMs >= TIME_MS_MAX ? {} : { timeToLiveMs: expiryMs - creationMs, expiresAt: toDate(expiryMs) };
}

function textOf(value: AmqpValue | undefined): string | undefined {
  return identifierText(value ?? null) ?? undefined;
}

function dateOf(value: AmqpValue | undefined): Date | undefined {
  return isTagged(value) && value.type === "timestamp" ? toDate(value.value) : undefined;
}

function longOf(value: AmqpValue | undefined): bigint | undefined {
  return isTagged(value) && value.type === "long" ? value.value : undefined;
}
