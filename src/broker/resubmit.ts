import { messagingErrors } from "../errors/messaging.ts";
import { DESCRIPTION_PROPERTY, REASON_PROPERTY } from "./dead-letter-reasons.ts";
import type { Entity } from "./entity.ts";
import { amended } from "./message-queue.ts";
import { EntryState } from "./storage/entry.ts";
import type { Entry } from "./storage/run.ts";

const WITHOUT_REASON = {
  user: new Map([REASON_PROPERTY, DESCRIPTION_PROPERTY].map((name) => [name, undefined])),
  system: new Map([["DeadLetterSource", null]] as const),
};

/** Moves unlocked dead letters back into their queue or subscription as new messages: all or none. */
export function resubmit(entity: Entity, deadLetters: readonly Entry[], nowMs: number): void {
  const { table } = entity.main;
  entity.checkOpen();
  if (table.hasSessions && deadLetters.some(({ envelope }) => envelope.sessionId === undefined)) {
    throw messagingErrors.sessionIdMissing();
  }
  const fresh = { enqueuedAtMs: nowMs, ttlMs: entity.settings.ttlMs, hops: 0, scheduledAtMs: undefined };
  for (const entry of deadLetters) {
    const envelope = { ...amended(entry.envelope, WITHOUT_REASON), ...fresh };
    entity.main.history?.recordArrival("resubmitted", entity.main, envelope);
    table.add(table.takeSequence(), envelope, EntryState.active);
    entity.queue("deadLetter").table.remove(entry);
  }
}
