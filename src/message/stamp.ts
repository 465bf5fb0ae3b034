/** The header and annotations that the broker writes in front of each message that it hands out. */

import { Code, Descriptor } from "../amqp/codes.ts";
import { Encoder } from "../amqp/encoder.ts";
import { Annotation, HEADER_TTL_MS_MAX } from "./annotations.ts";
import { GUID_ORDER } from "./lock-token.ts";
import type { Message } from "./message.ts";

export const MessageState = { active: 0, deferred: 1, scheduled: 2 } as const;

export interface Stamp {
  readonly sequenceNumber: number;
  readonly enqueueSequenceNumber: number;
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

/** Every value has a fixed width, so a delivery copies these bytes and fills in the holes. */
function makeTemplate(isLocked: boolean) {
  const encoder = new Encoder();
  const hole = (code: number, byteCount: number) => {
    encoder.byte(code);
    encoder.raw(Buffer.alloc(byteCount));
    return encoder.length - byteCount;
  };
  const annotation = (key: string, code: number, byteCount: number) => {
    encoder.symbol(key);
    return hole(code, byteCount);
  };

  const header = encoder.beginCompound(Descriptor.header);
  const durable = hole(Code.false, 0) - 1;
  const priority = hole(Code.ubyte, 1);
  const ttl = hole(Code.uint, 4);
  encoder.boolean(false); // first-acquirer
  const deliveryCount = hole(Code.uint, 4);
  encoder.endCompound(header, 5);

  let lockToken = 0;
  if (isLocked) {
    const deliveryAnnotations = encoder.beginCompound(Descriptor.deliveryAnnotations, Code.map32);
    lockToken = annotation(Annotation.lockToken, Code.uuid, 16);
    encoder.endCompound(deliveryAnnotations, 2);
  }

  const annotations = encoder.beginCompound(Descriptor.messageAnnotations, Code.map32);
  const holes = {
    sequenceNumber: annotation(Annotation.sequenceNumber, Code.long, 8),
    enqueueSequenceNumber: annotation(Annotation.enqueueSequenceNumber, Code.long, 8),
    enqueuedTime: annotation(Annotation.enqueuedTime, Code.timestamp, 8),
    state: annotation(Annotation.messageState, Code.smallInt, 1),
    lockedUntil: isLocked ? annotation(Annotation.lockedUntil, Code.timestamp, 8) : 0,
  };
  const bytes = Buffer.from(encoder.view());
  return { bytes, durable, priority, ttl, deliveryCount, lockToken, annotations, ...holes };
}

const LOCKED = makeTemplate(true);
const UNLOCKED = makeTemplate(false);

/** Leaves the message annotations open for the sender's own. Pass the mark to `endStamp`. */
export function beginStamp(encoder: Encoder, message: Message, stamp: Stamp): number {
  const { lockedUntilMs, tag } = stamp;
  const template = lockedUntilMs === undefined ? UNLOCKED : LOCKED;
  const start = encoder.length;
  encoder.raw(template.bytes);
  const { bytes } = encoder;
  if (message.isDurable) bytes[start + template.durable] = Code.true;
  bytes[start + template.priority] = message.priority;
  bytes[start + template.state] = stamp.state;
  encoder.setUint32(start + template.ttl, Math.min(stamp.ttlMs, HEADER_TTL_MS_MAX));
  encoder.setUint32(start + template.deliveryCount, stamp.deliveryCount);
  encoder.setInt64(start + template.sequenceNumber, stamp.sequenceNumber);
  encoder.setInt64(start + template.enqueueSequenceNumber, stamp.enqueueSequenceNumber);
  encoder.setInt64(start + template.enqueuedTime, stamp.enqueuedAtMs);
  if (lockedUntilMs !== undefined) {
    encoder.setInt64(start + template.lockedUntil, lockedUntilMs);
    const tokenStart = start + template.lockToken;
    for (let at = 0; at < 16; at++) bytes[tokenStart + at] = tag[GUID_ORDER[at] as number] as number;
  }
  return start + template.annotations;
}

export function endStamp(encoder: Encoder, mark: number, stamp: Stamp, furtherItemCount: number): void {
  const ownItemCount = stamp.lockedUntilMs === undefined ? 8 : 10;
  encoder.endCompound(mark, ownItemCount + furtherItemCount);
}
