/** What is stored for a session beside its messages: when its state last changed, then the state. */

import { ByteWriter } from "../amqp/byte-writer.ts";
import { int64At } from "../amqp/cursor.ts";
import { quotaErrors } from "../errors/quotas.ts";
import type { Context } from "./context.ts";
import type { Entity } from "./entity.ts";
import { sessionsOfEither, sessionsUnder } from "./session-index.ts";
import { entityFull, messageTooLarge, namespaceRefusal } from "./size-refusals.ts";
import { keys } from "./storage/keys.ts";
import type { View } from "./storage/view.ts";

const TIME_BYTES = 8;
/** Asking for the sessions changed after this time means: those that have messages or state. */
const YEAR_9999_MS = Date.UTC(9999, 0, 1);
const LISTED_MAX = 10_000;

export function getSessionState(context: Context, entity: Entity, sessionId: string): Promise<Buffer | null> {
  const key = keys.sessionState(entity.main.table.id, sessionId);
  return context.journal.read(async (view) => {
    await view.fetch([key]);
    return view.latest(key)?.subarray(TIME_BYTES) ?? null;
  });
}

/** Returns the step that writes the state, which cannot fail. */
export async function prepareSessionState(
  { clock, journal, quotas, storage }: Context,
  view: View,
  entity: Entity,
  sessionId: string,
  state: Buffer | null,
) {
  const { table } = entity.main;
  const key = keys.sessionState(table.id, sessionId);
  await view.fetch([key]);
  const storedBytes = () => (view.latest(key)?.length ?? TIME_BYTES) - TIME_BYTES;
  const size = state?.length ?? 0;
  const { messageBytesMax, bytesMax } = entity.topLevel.settings;
  if (size > messageBytesMax) throw messageTooLarge(quotas, entity.topLevel, size);
  const addedBytes = size - storedBytes();
  if (addedBytes > 0) {
    if (entity.bytes + addedBytes > bytesMax) throw entityFull(quotas, entity, entity.bytes, addedBytes);
    const refusal = namespaceRefusal(quotas, storage.storedBytes, addedBytes);
    if (refusal) throw refusal;
    journal.checkRoom(size);
  }
  if (
    size > 0 &&
    storedBytes() === 0 &&
    !quotas.gauges.sessionStates.admits(table.stateCount + 1, entity.path)
  ) {
    const error = quotaErrors.tooMany("session states", `'${entity.path}'`);
    throw quotas.refusal("sessionStates", { use: table.stateCount, subject: entity.path }, error);
  }
  return () => {
    table.stateCount += Math.sign(size) - Math.sign(storedBytes());
    table.addBytes(size - storedBytes());
    table.change();
    const time = new ByteWriter(TIME_BYTES);
    time.int64(clock.now());
    // An empty state is none, as in Azure: that is how the Go SDK clears it.
    if (state?.length) journal.put(key, time.view(), state);
    else journal.delete(key);
  };
}

export interface SessionListing {
  readonly changedAfterMs: number;
  readonly skip: number;
  readonly top: number;
}

/** Lists sessions in order of id. It remembers where a page ended, so that the next needs no skipping. */
export class SessionLister {
  #resume: { tableId: number; changedAfterMs: number; skip: number; afterId: string } | undefined;

  async list(
    context: Context,
    entity: Entity,
    { changedAfterMs, skip, top }: SessionListing,
  ): Promise<string[]> {
    const tableId = entity.main.table.id;
    const listsAll = changedAfterMs >= YEAR_9999_MS;
    const last = this.#resume;
    const resumes = last?.tableId === tableId && last.changedAfterMs === changedAfterMs && last.skip === skip;
    let toSkip = resumes ? 0 : skip;
    const ids: string[] = [];
    await context.journal.committed();
    await context.journal.read(async (view) => {
      const walk = (keyOf: typeof keys.sessionState) =>
        sessionsUnder(view, (id) => keyOf(tableId, id), resumes ? last.afterId : undefined);
      const withState = walk(keys.sessionState);
      const sessions = listsAll ? sessionsOfEither(walk(keys.activeInSession), withState) : withState;
      for await (const { id, value } of sessions) {
        if (ids.length >= Math.min(top, LISTED_MAX)) break;
        if (!listsAll && int64At(value, 0) <= changedAfterMs) continue;
        if (toSkip-- <= 0) ids.push(id);
      }
    });
    const afterId = ids.at(-1);
    if (afterId !== undefined) this.#resume = { tableId, changedAfterMs, skip: skip + ids.length, afterId };
    return ids;
  }
}
