/** Empties a namespace. Its entities, links and session locks stay, so receivers carry on. */

import type { Key } from "../../store/store.ts";
import type { Context } from "../context.ts";
import type { Entities } from "../entities.ts";
import type { Entity } from "../entity.ts";
import { isPresent, walk } from "../inspection/walk.ts";
import { Lock } from "../locks.ts";
import type { MessageQueue } from "../message-queue.ts";
import { prepareSessionState } from "../session-state.ts";
import { after, keys, sessionIdOf } from "../storage/keys.ts";
import type { Entry } from "../storage/run.ts";
import type { View } from "../storage/view.ts";

/** A message may be forwarded or dead-lettered into a queue that has been emptied already, once for each hop. */
const PASSES_MAX = 10;
const SLICE_STATES = 16;
const SLICE_IDS = 4096;

/** It ends after a pass in which nothing arrived, so that a racing send is either forgotten whole or kept whole. */
export async function reset(context: Context, entities: Entities): Promise<void> {
  context.faults?.reset();
  for (let pass = 0; pass < PASSES_MAX; pass++) {
    const arrivals = countArrivals(entities);
    const holding = entities.all().flatMap(queuesWithMessages);
    await Promise.all(holding.map(({ entity, queue }) => removeMessages(context, entity, queue)));
    for (const entity of entities.all()) {
      if (entity.main.table.stateCount > 0) await removeSessionStates(context, entity);
      if (entity.settings.duplicateWindowMs > 0) await forgetMessageIds(context, entity);
    }
    await context.journal.committed();
    const isEmpty = entities.all().flatMap(queuesWithMessages).length === 0;
    if (isEmpty && countArrivals(entities) === arrivals) break;
  }
  context.history?.clear();
}

function countArrivals(entities: Entities): number {
  return entities.all().reduce((sum, { main }) => sum + main.table.nextSequence, 0);
}

function queuesWithMessages(entity: Entity) {
  return entity.queues.filter(({ table }) => table.count > 0).map((queue) => ({ entity, queue }));
}

/** It stops at the messages that came after it began, so that a steady sender cannot keep it going. */
async function removeMessages(context: Context, entity: Entity, queue: MessageQueue): Promise<void> {
  const end = entity.main.table.nextSequence;
  await walk(context, queue.table, { from: 0, isBackwards: false }, async (entries) => {
    for (const entry of entries.filter(isPresent)) remove(queue, entry);
    await context.journal.committed();
    return { count: entries.length, isLast: entries.some(({ sequence }) => sequence >= end) };
  });
}

function remove(queue: MessageQueue, entry: Entry): void {
  if (entry.hold instanceof Lock) queue.takeLocked(entry.hold);
  queue.table.remove(entry);
  const session = queue.sessions?.find(entry.envelope.sessionId);
  if (session?.isLingering) session.releaseWhenSettled();
}

function removeSessionStates(context: Context, entity: Entity): Promise<void> {
  return forEachKey(context, keys.sessionState(entity.main.table.id), SLICE_STATES, async (key, view) => {
    const remove = await prepareSessionState(context, view, entity, sessionIdOf(key), null);
    remove();
  });
}

function forgetMessageIds(context: Context, entity: Entity): Promise<void> {
  return forEachKey(context, keys.messageId(entity.id, ""), SLICE_IDS, (key) => context.journal.delete(key));
}

/** A slice a commit. */
async function forEachKey(
  { journal }: Context,
  prefix: Key,
  limit: number,
  handle: (key: Key, view: View) => void | Promise<void>,
): Promise<void> {
  for (let from: Key | undefined = prefix; from !== undefined; ) {
    const range: { from: Key; to: Key; limit: number } = { from, to: after(prefix), limit };
    await journal.committed();
    from = await journal.read(async (view) => {
      const records = await view.range(range);
      for (const { key } of records) await handle(key, view);
      return records[limit - 1]?.key;
    });
  }
}
