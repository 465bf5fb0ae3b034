import type { Block } from "./block.ts";

/** What is kept of a message beside its bytes. The copies of a fanned-out message share one. */
export interface Envelope {
  readonly block: Block;
  readonly slot: number;
  /** As it was sent. It counts against the entity's size. */
  readonly size: number;
  readonly enqueuedAtMs: number;
  /** Infinity when it never expires. */
  readonly ttlMs: number;
  readonly sessionId: string | undefined;
  /** Set if it is, or once was, scheduled. */
  readonly scheduledAtMs: number | undefined;
  /** The number that its queue or topic gave it; 0 when that is the entry's own. */
  readonly enqueueSequence: number;
  readonly partition: number;
  /** How many times it has been forwarded. */
  readonly hops: number;
  readonly amendments: Buffer | undefined;
}

/** The numbers are stored. */
export const EntryState = { gone: 0, active: 1, deferred: 2, scheduled: 3 } as const;
export type EntryState = (typeof EntryState)[keyof typeof EntryState];

/** The top 16 bits of a sequence number name the partition. With 16 of them it is still a safe integer. */
export const PARTITION_UNIT = 2 ** 48;

/** What is stored of one message's place in a queue. */
export interface StoredEntry {
  envelope: Envelope;
  state: EntryState;
  deliveryCount: number;
}

export function expiresAtMs({ enqueuedAtMs, ttlMs }: Envelope): number {
  return enqueuedAtMs + ttlMs;
}
