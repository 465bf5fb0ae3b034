/** Puts a stored body into a queue, or into the subscriptions that a topic's rules choose. */

import { asInteger, asText } from "../amqp/values.ts";
import type { Amendments } from "../message/amendments.ts";
import type { Message } from "../message/message.ts";
import { FactsOfMessage } from "../message/message-facts.ts";
import { QUOTAS } from "../resources/quotas/table.ts";
import type { MessageEdits } from "../rules/facts.ts";
import type { Copy } from "../rules/rule-set.ts";
import { deadLetterReason, reasons } from "./dead-letter-reasons.ts";
import { storedMessage } from "./delivery.ts";
import { type Entity, isLarge } from "./entity.ts";
import { amended } from "./message-queue.ts";
import { EntryState, type Envelope, PARTITION_UNIT } from "./storage/entry.ts";

const FILTERING_ENGINE = new Map([["DeadLetterSource", "FilteringEngine"]] as const);
const TOO_LARGE = deadLetterReason("HeaderSizeExceeded", "The size quota for this stream has been exceeded.");

/** It refuses nothing: the caller has made its checks. Without the message, a topic needs its block in memory. */
export function enqueue(entity: Entity, envelope: Envelope, message: Message | undefined): void {
  const { fanout, main } = entity;
  const sequence = main.table.takeSequence();
  if (!fanout) {
    main.table.add(sequence, envelope, EntryState.active);
    return;
  }
  const numbered = { ...envelope, enqueueSequence: envelope.partition * PARTITION_UNIT + sequence };
  const facts = new FactsOfMessage(message ?? storedMessage(envelope), numbered);
  const matched = main.history && new Map<Entity, string[]>();
  const copies = fanout.rules.route(facts, matched);
  if (copies.length === 0) main.history?.record("unrouted", main, { envelope, sequence });
  for (const copy of copies) {
    addCopy(copy, numbered, matched?.get(copy.subscriber));
    if (isLarge(copy.subscriber, entity.settings.bytesMax)) fanout.large.add(copy.subscriber);
  }
}

/** Adds a message that never entered the entity's main queue to one of its dead-letter queues. */
export function addDeadLetter(
  entity: Entity,
  subqueue: "deadLetter" | "transferDeadLetter",
  envelope: Envelope,
  reason: Amendments,
): void {
  const sequence = entity.main.table.takeSequence();
  const entry = entity.queue(subqueue).table.add(sequence, amended(envelope, reason), EntryState.active);
  entity.main.history?.record("deadLettered", entity.main, entry);
}

export function cappedTtl(envelope: Envelope, ttlMsMax: number): Envelope {
  return envelope.ttlMs <= ttlMsMax ? envelope : { ...envelope, ttlMs: ttlMsMax };
}

function addCopy(
  { subscriber, edits, failure }: Copy<Entity>,
  original: Envelope,
  rules: string[] | undefined,
): void {
  const { settings, main } = subscriber;
  const envelope = cappedTtl(edits ? edited(original, edits) : original, settings.ttlMs);
  const isDropped = failure && !settings.deadLettersRuleFailures;
  main.history?.recordArrival(isDropped ? "unrouted" : "routed", main, envelope, {
    rules,
    failure: failure?.description,
  });
  if (failure) {
    if (isDropped) return;
    const reason = { ...deadLetterReason(failure.reason, failure.description), system: FILTERING_ENGINE };
    addDeadLetter(subscriber, "deadLetter", original, reason);
  } else if (edits && isOversized(envelope, original)) {
    addDeadLetter(subscriber, "deadLetter", original, TOO_LARGE);
  } else if (settings.requiresSession && envelope.sessionId === undefined) {
    addDeadLetter(subscriber, "deadLetter", envelope, reasons.noSessionId);
  } else {
    main.table.add(main.table.takeSequence(), envelope, EntryState.active);
  }
}

/** What an action writes is held to Azure's figures, so that a lowered quota dead-letters nothing. */
function isOversized({ amendments, sessionId = "" }: Envelope, original: Envelope): boolean {
  if (sessionId !== original.sessionId && sessionId.length > QUOTAS.idLength.defaults.Premium) return true;
  return (amendments?.length ?? 0) > QUOTAS.propertiesSize.defaults.Premium;
}

/** The time to live and the session belong to the envelope; the rest is applied on delivery. */
function edited(envelope: Envelope, edits: MessageEdits): Envelope {
  const system = new Map(edits.system);
  const ttlMs = asInteger(system.get("TimeToLive"));
  system.delete("TimeToLive");
  return {
    ...amended(envelope, { user: edits.user, system }),
    ttlMs: ttlMs === undefined ? envelope.ttlMs : Math.max(ttlMs, 1),
    sessionId: system.has("SessionId") ? asText(system.get("SessionId")) : envelope.sessionId,
  };
}
