import { Code, Descriptor } from "../amqp/codes.ts";
import { uint32At } from "../amqp/cursor.ts";
import type { Encoder } from "../amqp/encoder.ts";
import type { Payload } from "../amqp/payload.ts";
import { type AmqpValue, asText, described, list, symbol, timestamp } from "../amqp/values.ts";
import type { SystemProperty } from "../rules/facts.ts";
import { decodeAmendments } from "./amendments.ts";
import { TIME_MS_MAX } from "./annotations.ts";
import { type Message, PROPERTY_COUNT, Property } from "./message.ts";
import { beginStamp, endStamp, type Stamp } from "./stamp.ts";
import { Prefix, readStored, TIME_BYTES } from "./stored-message.ts";
import { IN_ANNOTATIONS, IN_PROPERTIES } from "./system-properties.ts";

/** A smaller message is copied whole, in one go; a larger one's body is passed on as it is. */
const COPIED_BYTES_MAX = 8 * 1024;

type SystemChanges = ReadonlyMap<SystemProperty, AmqpValue>;

/** Writes the front of a stored message as a receiver gets it, and returns the rest, which is unchanged. */
export function writeOutgoing(encoder: Encoder, stored: Payload, stamp: Stamp): Payload {
  const mark = beginStamp(encoder, stored, stamp);
  if (stamp.amendments) return writeAmended(encoder, readStored(stored), stamp, mark);

  const { bytes, start, end, chunks } = stored;
  const timesOffset = uint32At(bytes, start + Prefix.timesOffset);
  const from = start + uint32At(bytes, start + Prefix.annotationsOffset);
  const copiedEnd = end - from < COPIED_BYTES_MAX ? end : start + timesOffset + 2 * TIME_BYTES;
  // Where the stored message would start in the encoder, had all of it been copied.
  const at = encoder.length - (from - start);
  encoder.raw(bytes, from, copiedEnd);
  const annotationsEnd = at + uint32At(bytes, start + Prefix.propertiesOffset);
  endStamp(encoder, mark, stamp, uint32At(bytes, start + Prefix.annotationItemCount), annotationsEnd);
  // .NET and JS take the time to live from the distance between the two times, so both are ours.
  encoder.setInt64(at + timesOffset + 1, expiresAtMs(stamp));
  encoder.setInt64(at + timesOffset + TIME_BYTES + 1, stamp.enqueuedAtMs);
  return { bytes, start: copiedEnd, end, chunks };
}

function writeAmended(encoder: Encoder, message: Message, stamp: Stamp, mark: number): Payload {
  const { user, system } = decodeAmendments(stamp.amendments);
  const itemCount = writeAmendedAnnotations(encoder, message, system);
  endStamp(encoder, mark, stamp, itemCount, encoder.length);
  writeAmendedProperties(encoder, message, stamp, system);
  writeAmendedApplicationProperties(encoder, message, user);
  return { ...message.payload, start: message.bodyStart };
}

function expiresAtMs(stamp: Stamp): number {
  return Math.min(stamp.enqueuedAtMs + stamp.ttlMs, TIME_MS_MAX);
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
