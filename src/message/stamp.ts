/** The header and annotations that the broker writes in front of each message that it hands out. */

import { Code, Descriptor } from "../amqp/codes.ts";
import { Encoder } from "../amqp/encoder.ts";
import { FieldReader } from "../amqp/field-reader.ts";
import type { Payload } from "../amqp/payload.ts";
import { Annotation, HEADER_TTL_MS_MAX } from "./annotations.ts";
import { swapGuidOrder } from "./lock-token.ts";
import { deliveryAnnotationsOf, Prefix } from "./stored-message.ts";

export const MessageState = { active: 0, deferred: 1, scheduled: 2 } as const;

export interface Stamp {
  readonly sequenceNumber: number;
  /** The number that it had in the topic or queue that it came through, if any. */
  readonly enqueueSequenceNumber: number | undefined;
  readonly enqueuedAtMs: number;
  readonly ttlMs: number;
  /** How many deliveries came before this one. */
  readonly deliveryCount: number;
  readonly state: number;
  readonly amendments: Buffer | undefined;
  readonly tag: Uint8Array;
  /** Undefined when the message is not locked. */
  readonly lockedUntilMs: number | undefined;
}

/** An annotation's key and format code, and room for its value. */
function blankAnnotation(key: string, code: number, byteCount: number): Buffer {
  const encoder = new Encoder();
  encoder.symbol(key);
  encoder.byte(code);
  encoder.raw(Buffer.alloc(byteCount));
  return Buffer.from(encoder.view());
}

const LOCK_TOKEN = blankAnnotation(Annotation.lockToken, Code.uuid, 16);
const SEQUENCE_NUMBER = blankAnnotation(Annotation.sequenceNumber, Code.long, 8);
const ENQUEUED_TIME = blankAnnotation(Annotation.enqueuedTime, Code.timestamp, 8);
const LOCKED_UNTIL = blankAnnotation(Annotation.lockedUntil, Code.timestamp, 8);
const ENQUEUE_SEQUENCE_NUMBER = blankAnnotation(Annotation.enqueueSequenceNumber, Code.long, 8);
const STATE = blankAnnotation(Annotation.messageState, Code.smallInt, 1);

/**
 * What nearly every delivery begins with. Each value has a fixed width, so a delivery copies these
 * bytes and fills in the holes.
 */
function makeTemplate(isLocked: boolean) {
  const encoder = new Encoder();
  const hole = (blank: Buffer, byteCount: number) => {
    encoder.raw(blank);
    return encoder.length - byteCount;
  };
  const deliveryAnnotations = encoder.beginCompound(Descriptor.deliveryAnnotations, Code.map32);
  const lockToken = isLocked ? hole(LOCK_TOKEN, 16) : 0;
  encoder.endCompound(deliveryAnnotations, isLocked ? 2 : 0);
  const deliveryAnnotationsEnd = encoder.length;

  const annotations = encoder.beginCompound(Descriptor.messageAnnotations, Code.map32);
  const holes = {
    sequenceNumber: hole(SEQUENCE_NUMBER, 8),
    enqueuedTime: hole(ENQUEUED_TIME, 8),
    lockedUntil: isLocked ? hole(LOCKED_UNTIL, 8) : 0,
  };
  const bytes = Buffer.from(encoder.view());
  return { bytes, deliveryAnnotations, lockToken, deliveryAnnotationsEnd, annotations, ...holes };
}

const LOCKED = makeTemplate(true);
const UNLOCKED = makeTemplate(false);

/**
 * Leaves the message annotations open for the sender's own. Pass the mark to `endStamp`.
 * As in Azure, what has its default value is left out.
 */
export function beginStamp(encoder: Encoder, stored: Payload, stamp: Stamp): number {
  const { lockedUntilMs } = stamp;
  writeHeader(encoder, stored, stamp);

  const template = lockedUntilMs === undefined ? UNLOCKED : LOCKED;
  let start = encoder.all(template.bytes);
  if (lockedUntilMs !== undefined) {
    encoder.bytes.set(stamp.tag, start + template.lockToken);
    swapGuidOrder(encoder.numbers, start + template.lockToken);
  }
  const decoder = deliveryAnnotationsOf(stored);
  if (decoder) {
    encoder.length = start + template.deliveryAnnotationsEnd;
    const itemCount = new FieldReader(decoder, "map").remaining + (template === LOCKED ? 2 : 0);
    encoder.raw(decoder.bytes, decoder.offset, decoder.end);
    encoder.endCompound(start + template.deliveryAnnotations, itemCount);
    start = encoder.length - template.deliveryAnnotationsEnd;
    encoder.raw(template.bytes, template.deliveryAnnotationsEnd);
  }

  encoder.setInt64(start + template.sequenceNumber, stamp.sequenceNumber);
  encoder.setInt64(start + template.enqueuedTime, stamp.enqueuedAtMs);
  if (lockedUntilMs !== undefined) encoder.setInt64(start + template.lockedUntil, lockedUntilMs);
  if (stamp.enqueueSequenceNumber !== undefined) {
    encoder.raw(ENQUEUE_SEQUENCE_NUMBER);
    encoder.setInt64(encoder.length - 8, stamp.enqueueSequenceNumber);
  }
  if (stamp.state !== MessageState.active) {
    encoder.raw(STATE);
    encoder.bytes[encoder.length - 1] = stamp.state;
  }
  return start + template.annotations;
}

/** The sender's annotations end at `end`, which may be before what has been written since. */
export function endStamp(encoder: Encoder, mark: number, stamp: Stamp, itemCount: number, end: number): void {
  let ownItemCount = stamp.lockedUntilMs === undefined ? 4 : 6;
  if (stamp.enqueueSequenceNumber !== undefined) ownItemCount += 2;
  if (stamp.state !== MessageState.active) ownItemCount += 2;
  encoder.setUint32(mark, end - mark - 4);
  encoder.setUint32(mark + 4, ownItemCount + itemCount);
}

function writeHeader(encoder: Encoder, { bytes, start }: Payload, { ttlMs, deliveryCount }: Stamp): void {
  const mark = encoder.beginCompound(Descriptor.header);
  const isPrioritySet = bytes[start + Prefix.priorityCode] !== Code.null;
  encoder.raw(bytes, start, start + Prefix.priority + Number(isPrioritySet));
  encoder.uint(ttlMs === Number.POSITIVE_INFINITY ? undefined : Math.min(ttlMs, HEADER_TTL_MS_MAX));
  encoder.null(); // first-acquirer
  // Even a count of 0 is written, since .NET throws on null.
  encoder.uint(deliveryCount);
  encoder.endCompound(mark, 5);
}
