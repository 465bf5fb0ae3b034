/** What has lately happened to a namespace's messages, for traces and waits. The oldest events make room. */

import { Encoder } from "../../amqp/encoder.ts";
import type { Payload } from "../../amqp/payload.ts";
import { MIB } from "../../bytes.ts";
import type { BuswayError } from "../../errors/busway-error.ts";
import type { IncomingMessage } from "../../message/incoming-message.ts";
import { MessageState } from "../../message/stamp.ts";
import { writeStored } from "../../message/stored-message.ts";
import type { Subqueue } from "../../resources/paths.ts";
import type { Clock } from "../../time/clock.ts";
import type { Bodies } from "../storage/bodies.ts";
import { type Envelope, PARTITION_UNIT } from "../storage/entry.ts";
import { Life, type Moment } from "./life.ts";
import type { EventKind, FaultKind } from "./terms.ts";

const HISTORY_BYTES_MAX = 32 * MIB;
/** What these take of the heap, without the message's own bytes. */
const EVENT_BYTES = 320;
const LIFE_BYTES = 480;
const RULE_BYTES = 8;

export interface Place {
  readonly path: string;
  readonly subqueue: Subqueue;
}

/** An entry, or what is about to become one. */
export interface Subject {
  readonly envelope: Envelope;
  readonly sequence: number;
  readonly deliveryCount?: number;
}

export interface Details {
  /** The subscription's rules that matched. */
  readonly rules?: readonly string[];
  /** Why one of them could not be evaluated. */
  readonly failure?: string;
  /** Where it was forwarded from. */
  readonly from?: Place;
  readonly fault?: FaultKind;
}

export interface HistoryEvent extends Place, Details {
  readonly kind: EventKind;
  readonly timeMs: number;
  readonly life: Life;
  readonly moment: Moment;
}

export class History {
  /** Why nothing more will happen. */
  closedBy: BuswayError | undefined;
  /** Events that were forgotten for want of room, since the last reset. */
  forgottenCount = 0;
  /** What a wait has found counts only until this changes. */
  clearCount = 0;
  readonly #clock: Clock;
  readonly #bodies: Bodies;
  readonly #lives = new Map<string, Life>();
  /** By number, which rises from `#first` to `#next`. */
  readonly #events = new Map<number, HistoryEvent>();
  readonly #watchers = new Set<() => void>();
  #first = 0;
  #next = 0;
  #bytes = 0;

  constructor(clock: Clock, bodies: Bodies) {
    this.#clock = clock;
    this.#bodies = bodies;
  }

  /** The number that the next event will have. */
  get next(): number {
    return this.#next;
  }

  /** Call it while the subject is still stored. */
  record(kind: EventKind, place: Place, subject: Subject, details?: Details): void {
    const { envelope, sequence, deliveryCount = 0 } = subject;
    const life = this.#lifeAt(`${envelope.block.id}:${envelope.slot}`);
    if (life.bytes === 0) this.#keep(life, this.#bodies.find(envelope));
    const { enqueuedAtMs, ttlMs, amendments } = envelope;
    this.#add(kind, place, life, details, {
      sequenceNumber: envelope.partition * PARTITION_UNIT + sequence,
      enqueueSequenceNumber: envelope.enqueueSequence || undefined,
      enqueuedAtMs,
      ttlMs,
      deliveryCount,
      state: envelope.scheduledAtMs === undefined ? MessageState.active : MessageState.scheduled,
      amendments: amendments && Buffer.from(amendments),
    });
  }

  /** For a message that is about to take the queue's next sequence number, or the one reserved for it. */
  recordArrival(
    kind: EventKind,
    queue: Place & { readonly table: { readonly nextSequence: number } },
    envelope: Envelope,
    { reserved, ...details }: Details & { readonly reserved?: number } = {},
  ): void {
    const sequence = (reserved ?? queue.table.nextSequence) % PARTITION_UNIT;
    this.record(kind, queue, { envelope, sequence }, details);
  }

  /** For a send that duplicate detection dropped, and that so was never stored. */
  recordDuplicate(place: Place, message: IncomingMessage): void {
    const encoder = new Encoder();
    // Only a message that has an id can be a duplicate.
    writeStored(encoder, message, () => {});
    const life = this.#lifeAt(`duplicate ${this.#next}`);
    const { chunks } = message.payload;
    this.#keep(life, { bytes: encoder.view(), start: 0, end: encoder.length, chunks });
    this.#add("duplicate", place, life, undefined, {
      sequenceNumber: 0,
      enqueueSequenceNumber: undefined,
      enqueuedAtMs: this.#clock.now(),
      ttlMs: message.ttlMs,
      deliveryCount: 0,
      state: MessageState.active,
      amendments: undefined,
    });
  }

  /** Those that are still kept, from this number on. */
  since(number = 0): HistoryEvent[] {
    const from = Math.max(number, this.#first);
    return Array.from({ length: this.#next - from }, (_, at) => this.#events.get(from + at) as HistoryEvent);
  }

  /** Tells the watcher once, of the next event or of the close. It is told in the middle of an operation. */
  onNext(watcher: () => void): () => void {
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  clear(): void {
    this.#events.clear();
    this.#lives.clear();
    this.#first = this.#next;
    this.#bytes = 0;
    this.forgottenCount = 0;
    this.clearCount++;
  }

  close(error: BuswayError): void {
    this.closedBy ??= error;
    this.clear();
    this.#notify();
  }

  #lifeAt(place: string): Life {
    const known = this.#lives.get(place);
    if (known) return known;
    const life = new Life(place);
    this.#lives.set(place, life);
    this.#bytes += LIFE_BYTES;
    return life;
  }

  #keep(life: Life, stored: Payload | undefined): void {
    if (stored) life.keep(stored);
    this.#bytes += life.bytes;
  }

  #add(kind: EventKind, { path, subqueue }: Place, life: Life, details: Details | undefined, moment: Moment) {
    const event = { kind, path, subqueue, timeMs: this.#clock.now(), life, moment, ...details };
    this.#events.set(this.#next++, event);
    life.eventCount++;
    this.#bytes += bytesOf(event);
    while (this.#bytes > HISTORY_BYTES_MAX) this.#forgetOldest();
    if (this.#watchers.size > 0) this.#notify();
  }

  #forgetOldest(): void {
    const event = this.#events.get(this.#first) as HistoryEvent;
    const { life } = event;
    this.#events.delete(this.#first++);
    this.forgottenCount++;
    this.#bytes -= bytesOf(event);
    if (--life.eventCount > 0) return;
    this.#lives.delete(life.place);
    this.#bytes -= LIFE_BYTES + life.bytes;
  }

  #notify(): void {
    const watchers = [...this.#watchers];
    this.#watchers.clear();
    for (const watcher of watchers) watcher();
  }
}

function bytesOf({ moment, rules }: HistoryEvent): number {
  return EVENT_BYTES + (moment.amendments?.length ?? 0) + (rules?.length ?? 0) * RULE_BYTES;
}
