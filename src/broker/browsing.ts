/** Operations that reach a queue's messages by number or by age, and not by their turn. */

import { setImmediate as nextTurn } from "node:timers/promises";
import { messagingErrors } from "../errors/messaging.ts";
import type { Key } from "../store/store.ts";
import type { Context } from "./context.ts";
import type { ReceiveMode } from "./contract.ts";
import { Delivery } from "./delivery.ts";
import type { Entity } from "./entity.ts";
import type { HeldSession } from "./held-session.ts";
import { Lock } from "./locks.ts";
import type { MessageQueue } from "./message-queue.ts";
import { sequenceOf } from "./partitions.ts";
import { EntryState } from "./storage/entry.ts";
import { keys } from "./storage/keys.ts";
import type { Entry } from "./storage/run.ts";
import type { Table } from "./storage/table.ts";
import type { View } from "./storage/view.ts";

/** A peek stops after the message that takes it past this size. */
const PEEK_BYTES_MAX = 1024 * 1024;
const DEFERRED_BYTES_MAX = 128 * 1024 * 1024;
const PAGE_RUNS_MAX = 64;

/** The first `count` entries from a sequence on, in the runs that an index names, that pass the test. */
export async function collect(
  view: View,
  table: Table,
  index: Key,
  { from, count }: { from: number; count: number },
  isWanted: (entry: Entry) => boolean,
): Promise<Entry[]> {
  const found: Entry[] = [];
  let next: number | undefined = await table.runStart(view, from);
  for (let pageRuns = 2; next !== undefined && found.length < count; pageRuns *= 2) {
    if (pageRuns > PAGE_RUNS_MAX) await nextTurn();
    const page = await table.page(view, index, next, Math.min(pageRuns, PAGE_RUNS_MAX));
    const entries = page.runs.flatMap((run) => run.visibleEntries());
    found.push(...entries.filter((entry) => entry.sequence >= from && isWanted(entry)));
    next = page.next;
  }
  return found.slice(0, count);
}

export function withinBytes(entries: readonly Entry[], bytesMax: number): Entry[] {
  let bytes = 0;
  return entries.filter((entry) => {
    const fits = bytes < bytesMax;
    bytes += entry.envelope.size;
    return fits;
  });
}

export function loadBodies({ storage }: Context, entries: readonly Entry[]): Promise<void> {
  return storage.bodies.cache.load(entries.map(({ envelope }) => envelope.block));
}

const isPresent = (entry: Entry) => entry.state !== EntryState.gone;

export async function peek(
  context: Context,
  { table }: MessageQueue,
  request: { from: number; count: number; sessionId: string | undefined },
): Promise<Delivery[]> {
  const { from, sessionId } = request;
  const range = { from, count: Math.min(request.count, context.quotas.limits.peekMessages) };
  context.quotas.note("peekMessages", range.count);
  const isInSession = ({ envelope }: Entry) => sessionId === undefined || envelope.sessionId === sessionId;
  const indexes =
    table.hasSessions && sessionId !== undefined
      ? [keys.activeInSession(table.id, sessionId), keys.waitingInSession(table.id, sessionId)]
      : [keys.runs(table.id)];
  // A client that settled without waiting for the answer still sees the result.
  await context.journal.committed();
  return context.journal.read(async (view) => {
    const found = await Promise.all(indexes.map((index) => collect(view, table, index, range, isInSession)));
    const ordered = [...new Set(found.flat())].sort((left, right) => left.sequence - right.sequence);
    const entries = withinBytes(ordered.slice(0, range.count), PEEK_BYTES_MAX);
    await loadBodies(context, entries);
    return entries.filter(isPresent).map((entry) => new Delivery(entry));
  });
}

/** All of the messages or none. One whose time to live has run out expires now, and is not found. */
export async function receiveDeferred(
  context: Context,
  queue: MessageQueue,
  request: { sequenceNumbers: readonly number[]; mode: ReceiveMode; session(): HeldSession | undefined },
): Promise<Delivery[]> {
  const sequenceNumbers = [...new Set(request.sequenceNumbers)];
  const deliveries = await context.journal.read(async (view) => {
    const found = (await queue.table.find(view, sequenceNumbers)).filter((entry) => entry !== undefined);
    const bytes = found.reduce((sum, { envelope }) => sum + envelope.size, 0);
    if (bytes > DEFERRED_BYTES_MAX) throw messagingErrors.messageTooLarge(bytes, DEFERRED_BYTES_MAX);
    await loadBodies(context, found);

    const session = request.session();
    const nowMs = context.clock.now();
    const free = found.filter(({ state, hold, envelope }) => {
      return state === EntryState.deferred && !hold && (!session || envelope.sessionId === session.id);
    });
    const expired = free.filter((entry) => queue.isExpired(entry, nowMs));
    for (const entry of expired) queue.expire(entry);
    if (free.length - expired.length < sequenceNumbers.length) return undefined;
    return free.map((entry) => queue.handOut(entry, request.mode, nowMs, session));
  });
  await context.journal.committed();
  if (!deliveries) throw messagingErrors.deferredNotFound();
  return deliveries;
}

/** Returns the step that cancels, which cannot fail. A message that has gone already is passed over. */
export async function prepareCancel(view: View, entity: Entity, sequenceNumbers: readonly number[]) {
  const { table } = entity.main;
  const unknown = sequenceNumbers.find((number) => {
    const sequence = sequenceOf(entity, number);
    return !sequence || sequence >= table.nextSequence;
  });
  if (unknown !== undefined) throw messagingErrors.unknownScheduled(unknown);
  const entries = await table.find(view, sequenceNumbers);
  return () => {
    for (const entry of entries) {
      if (entry?.state === EntryState.scheduled) entity.main.discard(entry, "cancelled");
    }
  };
}

export interface Selection {
  readonly count: number;
  readonly enqueuedBeforeMs: number;
  readonly sessionId?: string | undefined;
}

/** Passes the oldest active, unlocked messages to `take`, all in one commit, and returns how many. */
export async function takeOldest(
  context: Context,
  { table }: MessageQueue,
  selection: Selection,
  take: (entries: readonly Entry[]) => void,
): Promise<number> {
  const { count, enqueuedBeforeMs, sessionId } = selection;
  const isFree = ({ state, hold }: Entry) => state === EntryState.active && !(hold instanceof Lock);
  const isWanted = (entry: Entry) => isFree(entry) && entry.envelope.enqueuedAtMs <= enqueuedBeforeMs;
  const isSelected = (entry: Entry) =>
    isWanted(entry) && (sessionId === undefined || entry.envelope.sessionId === sessionId);
  const inSession = table.hasSessions && sessionId !== undefined;
  const index = inSession ? keys.activeInSession(table.id, sessionId) : keys.activeRuns(table.id);
  await context.journal.committed();
  const takenCount = await context.journal.read(async (view) => {
    const found = await collect(view, table, index, { from: 0, count }, isSelected);
    const entries = found.filter(isFree);
    take(entries);
    return entries.length;
  });
  await context.journal.committed();
  return takenCount;
}
