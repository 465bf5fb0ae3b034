import { Code, Descriptor } from "../amqp/codes.ts";
import type { Encoder } from "../amqp/encoder.ts";
import type { Payload } from "../amqp/payload.ts";
import { type AmqpValue, asText, described, list, symbol, timestamp } from "../amqp/values.ts";
import type { SystemProperty } from "../rules/facts.ts";
import { decodeAmendments } from "./amendments.ts";
import { TIME_MS_MAX } from "./annotations.ts";
import { type Message, PROPERTY_COUNT, Property } from "./message.ts";
import { beginStamp, endStamp, type Stamp } from "./stamp.ts";
import { IN_ANNOTATIONS, IN_PROPERTIES } from "./system-properties.ts";

type SystemChanges = ReadonlyMap<SystemProperty, AmqpValue>;

/** Writes the front of a stored message as a receiver gets it, and returns the rest, which is unchanged. */
export function writeOutgoing(encoder: Encoder, message: Message, stamp: Stamp): Payload {
  const { bytes, end, chunks } = message.payload;
  const mark = beginStamp(encoder, message, stamp);
  if (!stamp.amendments) {
    encoder.raw(bytes, message.annotationsStart, message.annotationsEnd);
    endStamp(encoder, mark, stamp, message.annotationItemCount);
    writeProperties(encoder, message, stamp);
    return { bytes, start: message.applicationStart, end, chunks };
  }
  const { user, system } = decodeAmendments(stamp.amendments);
  endStamp(encoder, mark, stamp, writeAmendedAnnotations(encoder, message, system));
  writeAmendedProperties(encoder, message, stamp, system);
  writeAmendedApplicationProperties(encoder, message, user);
  return { bytes, start: message.bodyStart, end, chunks };
}

function expiresAtMs(stamp: Stamp): number {
  return Math.min(stamp.enqueuedAtMs + stamp.ttlMs, TIME_MS_MAX);
}

/** .NET and JS take the time to live from the distance between the two times, so both are ours. */
function writeProperties(encoder: Encoder, message: Message, stamp: Stamp): void {
  const { fieldCount, payload } = message;
  const mark = encoder.beginCompound(Descriptor.properties);
  encoder.raw(payload.bytes, message.fieldsStart, message.timesStart);
  encoder.nulls(Property.absoluteExpiryTime - fieldCount);
  encoder.timestamp(expiresAtMs(stamp));
  encoder.timestamp(stamp.enqueuedAtMs);
  encoder.raw(payload.bytes, message.timesEnd, message.fieldsEnd);
  encoder.nulls(PROPERTY_COUNT - Math.max(fieldCount, Property.groupId));
  encoder.endCompound(mark, PROPERTY_COUNT);
}

/** Returns how many keys and values it wrote. */
function writeAmendedAnnotations(encoder: Encoder, message: Message, system: SystemChanges): number {
  let entries = message.annotations();
  for (const [name, key] of IN_ANNOTATIONS) {
    const value = system.get(name);
    if (value === undefined) continue;
    entries = entries.filter(([candidate]) => asText(candidate) !== key);
    if (value !== null) entries.push([symbol(key), value]);
  }
  for (const item of entries.flat()) encoder.value(item);
  return entries.length * 2;
}

function writeAmendedProperties(
  encoder: Encoder,
  message: Message,
  stamp: Stamp,
  system: SystemChanges,
): void {
  const fields = Array.from({ length: PROPERTY_COUNT }, (_, position) => message.property(position));
  for (const [name, position] of IN_PROPERTIES) {
    const value = system.get(name);
    if (value === undefined) continue;
    fields[position] = name === "ContentType" && typeof value === "string" ? symbol(value) : value;
  }
  fields[Property.absoluteExpiryTime] = timestamp(expiresAtMs(stamp));
  fields[Property.creationTime] = timestamp(stamp.enqueuedAtMs);
  encoder.value(described(Descriptor.properties, list(fields)));
}

/** The properties that were not changed keep their bytes. */
function writeAmendedApplicationProperties(
  encoder: Encoder,
  message: Message,
  changes: ReadonlyMap<string, AmqpValue | undefined>,
): void {
  const mark = encoder.beginCompound(Descriptor.applicationProperties, Code.map32);
  let count = 0;
  const decoder = message.applicationItems()?.decoder;
  while (decoder && !decoder.atEnd) {
    const start = decoder.offset;
    const name = asText(decoder.value());
    decoder.skip();
    if (name !== undefined && changes.has(name)) continue;
    encoder.raw(decoder.bytes, start, decoder.offset);
    count++;
  }
  for (const [name, value] of changes) {
    if (value === undefined) continue;
    encoder.string(name);
    encoder.value(value);
    count++;
  }
  encoder.endCompound(mark, count * 2);
}
