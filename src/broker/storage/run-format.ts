/**
 * A run's record: its block's number and its due time, then each entry. An entry is one byte of state and
 * flags and, unless it is gone, its slot, size and enqueue time and the fields that the flags name.
 */

import { ByteWriter } from "../../amqp/byte-writer.ts";
import { Cursor } from "../../amqp/cursor.ts";
import type { Block } from "./block.ts";
import { EntryState, type Envelope, type StoredEntry } from "./entry.ts";

const STATE_MASK = 0b11;
const Has = { ttl: 1 << 2, session: 1 << 3, schedule: 1 << 4, origin: 1 << 5, history: 1 << 6 } as const;
const NEVER = -1;

const scratch = new ByteWriter(16 * 1024);

/** The result is valid until the next call. */
export function encodeRun(
  blockId: number,
  dueAtMs: number,
  entries: readonly (StoredEntry | undefined)[],
): Buffer {
  scratch.length = 0;
  scratch.int64(blockId);
  scratch.int64(Number.isFinite(dueAtMs) ? dueAtMs : NEVER);
  for (const entry of entries) {
    if (entry) writeEntry(scratch, entry);
    else scratch.byte(EntryState.gone);
  }
  return scratch.view();
}

function writeEntry(writer: ByteWriter, { envelope, state, deliveryCount }: StoredEntry): void {
  const { ttlMs, sessionId, scheduledAtMs, enqueueSequence, partition, hops, amendments } = envelope;
  const flagsAt = writer.extend(1);
  let flags: number = state;
  writer.uint32(envelope.slot);
  writer.uint32(envelope.size);
  writer.int64(envelope.enqueuedAtMs);
  if (Number.isFinite(ttlMs)) {
    flags |= Has.ttl;
    writer.int64(ttlMs);
  }
  if (sessionId !== undefined) {
    flags |= Has.session;
    writer.text(sessionId);
  }
  if (scheduledAtMs !== undefined) {
    flags |= Has.schedule;
    writer.int64(scheduledAtMs);
  }
  if (enqueueSequence > 0 || partition > 0 || hops > 0) {
    flags |= Has.origin;
    writer.int64(enqueueSequence);
    writer.byte(partition);
    writer.byte(hops);
  }
  if (deliveryCount > 0 || amendments) {
    flags |= Has.history;
    writer.uint32(deliveryCount);
    writer.uint32(amendments?.length ?? 0);
    if (amendments) writer.raw(amendments);
  }
  writer.bytes[flagsAt] = flags;
}

export function blockIdOfRun(record: Buffer): number {
  return new Cursor(record).int64();
}

export function decodeRun(record: Buffer, block: Block) {
  const cursor = new Cursor(record, 8);
  const dueAtMs = cursor.int64();
  const entries: (StoredEntry | undefined)[] = [];
  while (!cursor.atEnd) {
    const flags = cursor.byte();
    entries.push(flags === EntryState.gone ? undefined : readEntry(cursor, flags, block));
  }
  return { dueAtMs: dueAtMs === NEVER ? Number.POSITIVE_INFINITY : dueAtMs, entries };
}

function readEntry(cursor: Cursor, flags: number, block: Block): StoredEntry {
  const slot = cursor.uint32();
  const size = cursor.uint32();
  const enqueuedAtMs = cursor.int64();
  const ttlMs = flags & Has.ttl ? cursor.int64() : Number.POSITIVE_INFINITY;
  const sessionId = flags & Has.session ? readText(cursor) : undefined;
  const scheduledAtMs = flags & Has.schedule ? cursor.int64() : undefined;
  const enqueueSequence = flags & Has.origin ? cursor.int64() : 0;
  const partition = flags & Has.origin ? cursor.byte() : 0;
  const hops = flags & Has.origin ? cursor.byte() : 0;
  const deliveryCount = flags & Has.history ? cursor.uint32() : 0;
  const amendmentBytes = flags & Has.history ? cursor.uint32() : 0;
  const amendments =
    amendmentBytes > 0 ? cursor.bytes.subarray(cursor.take(amendmentBytes), cursor.offset) : undefined;
  const envelope: Envelope = {
    block,
    slot,
    size,
    enqueuedAtMs,
    ttlMs,
    sessionId,
    scheduledAtMs,
    enqueueSequence,
    partition,
    hops,
    amendments,
  };
  return { envelope, state: (flags & STATE_MASK) as EntryState, deliveryCount };
}

function readText(cursor: Cursor): string {
  return cursor.bytes.toString("utf8", cursor.take(cursor.uint32()), cursor.offset);
}
