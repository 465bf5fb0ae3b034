/** Reads of the index of sessions, which stays on disk. */

import { setImmediate as nextTurn } from "node:timers/promises";
import type { Key } from "../store/store.ts";
import { EntryState } from "./storage/entry.ts";
import { after, keys, sessionIdOf } from "./storage/keys.ts";
import type { Table } from "./storage/table.ts";
import type { View } from "./storage/view.ts";

/** How far from the head to look for the session with the oldest message. */
const OLDEST_RUNS = 4;
const SEEKS_PER_TURN = 256;

export interface IndexedSession {
  readonly id: string;
  /** Of its first record. */
  readonly value: Buffer;
}

/** Each session under a prefix once, in order of id, with one seek each however many records it has. */
export async function* sessionsUnder(
  view: View,
  prefixOf: (sessionId?: string) => Key,
  afterId?: string,
): AsyncGenerator<IndexedSession> {
  let from = afterId === undefined ? prefixOf() : after(prefixOf(afterId));
  for (let seeks = 1; ; seeks++) {
    const [record] = await view.range({ from, to: after(prefixOf()), limit: 1 });
    if (!record) return;
    const id = sessionIdOf(record.key);
    yield { id, value: record.value };
    from = after(prefixOf(id));
    if (seeks % SEEKS_PER_TURN === 0) await nextTurn();
  }
}

/** The sessions of two walks, each once, in order of id. */
export async function* sessionsOfEither(
  left: AsyncGenerator<IndexedSession>,
  right: AsyncGenerator<IndexedSession>,
): AsyncGenerator<IndexedSession> {
  let pending = await right.next();
  for await (const session of left) {
    for (; !pending.done; pending = await right.next()) {
      const order = Buffer.compare(Buffer.from(pending.value.id), Buffer.from(session.id));
      if (order > 0) break;
      if (order < 0) yield pending.value;
    }
    yield session;
  }
  for (; !pending.done; pending = await right.next()) yield pending.value;
}

/**
 * A session that has messages and is free. The one with the oldest message is preferred; when held sessions
 * fill the head of the queue, the search goes round the ids from `afterId` instead.
 */
export async function findFreeSession(
  view: View,
  table: Table,
  isHeld: (sessionId: string) => boolean,
  afterId: string | undefined,
): Promise<string | undefined> {
  const head = await table.page(view, keys.activeRuns(table.id), 0, OLDEST_RUNS);
  for (const { state, envelope } of head.runs.flatMap((run) => run.visibleEntries())) {
    if (state === EntryState.active && !isHeld(envelope.sessionId ?? "")) return envelope.sessionId;
  }
  if (head.next === undefined) return undefined;

  const prefixOf = (sessionId?: string) => keys.activeInSession(table.id, sessionId);
  for (const start of new Set([afterId, undefined])) {
    for await (const { id } of sessionsUnder(view, prefixOf, start)) {
      if (!isHeld(id) && (await hasActiveMessage(view, table, id))) return id;
    }
  }
  return undefined;
}

/** The index is as of the last commit, so its runs are checked against memory. */
async function hasActiveMessage(view: View, table: Table, sessionId: string): Promise<boolean> {
  for (let from: number | undefined = 0; from !== undefined; ) {
    const page = await table.page(view, keys.activeInSession(table.id, sessionId), from, 1);
    const entries = page.runs.flatMap((run) => run.visibleEntries());
    if (
      entries.some(({ state, envelope }) => state === EntryState.active && envelope.sessionId === sessionId)
    ) {
      return true;
    }
    from = page.next;
  }
  return false;
}
