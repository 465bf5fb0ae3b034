import { Encoder } from "../amqp/encoder.ts";
import type { Payload } from "../amqp/payload.ts";
import type { Message } from "../message/message.ts";
import { writeOutgoing } from "../message/outgoing-message.ts";
import { MessageState, type Stamp } from "../message/stamp.ts";
import { readStored } from "../message/stored-message.ts";
import type { Lock } from "./locks.ts";
import { EntryState, type Envelope } from "./storage/entry.ts";
import type { Entry } from "./storage/run.ts";
import type { Tags } from "./tags.ts";

/** The tag is the lock token, so as in Azure a message without a lock has none. */
const NO_TAG = new Uint8Array(0);

/** A message on its way out, as it stood when it was taken. */
export class Delivery implements Stamp {
  readonly stored: Payload;
  readonly size: number;
  readonly tags: Tags | undefined;
  readonly serial: number;
  readonly lock: Lock | undefined;
  readonly sequenceNumber: number;
  readonly enqueueSequenceNumber: number | undefined;
  readonly enqueuedAtMs: number;
  readonly ttlMs: number;
  readonly deliveryCount: number;
  readonly state: number;
  readonly amendments: Buffer | undefined;
  readonly lockedUntilMs: number | undefined;

  /** The entry's block must be in memory. */
  constructor(entry: Entry, lock?: Lock, tags?: Tags, lockedUntilMs = lock?.untilMs) {
    const { envelope } = entry;
    this.stored = storedBytes(envelope);
    this.size = envelope.size;
    this.tags = tags;
    this.serial = lock ? lock.id : entry.sequence;
    this.lock = lock;
    this.sequenceNumber = entry.sequenceNumber;
    this.enqueueSequenceNumber = envelope.enqueueSequence || undefined;
    this.enqueuedAtMs = envelope.enqueuedAtMs;
    this.ttlMs = envelope.ttlMs;
    this.deliveryCount = entry.deliveryCount;
    this.state = visibleState(entry);
    this.amendments = envelope.amendments;
    this.lockedUntilMs = lockedUntilMs;
  }

  get message(): Message {
    return readStored(this.stored);
  }

  /** Valid until the next tag is made. */
  get tag(): Uint8Array {
    return this.tags ? this.tags.tagOf(this.serial) : NO_TAG;
  }

  encode(encoder: Encoder): Payload {
    return writeOutgoing(encoder, this.stored, this);
  }

  /** The whole message, in pieces that a large body is not copied into. */
  pieces(): Buffer[] {
    const encoder = new Encoder(512);
    const { bytes, start, end, chunks } = this.encode(encoder);
    return [encoder.view(), bytes.subarray(start, end), ...chunks];
  }
}

/** The envelope's block must be in memory. */
export function storedMessage(envelope: Envelope): Message {
  return readStored(storedBytes(envelope));
}

function storedBytes({ block, slot }: Envelope): Payload {
  if (!block.content) throw new Error("A message was read before its block was loaded.");
  return block.content.message(slot);
}

/** In Azure a message still reads as scheduled after its time has come. */
function visibleState({ state, envelope }: Entry): number {
  if (state === EntryState.deferred) return MessageState.deferred;
  return envelope.scheduledAtMs === undefined ? MessageState.active : MessageState.scheduled;
}
