import { messagingErrors } from "../errors/messaging.ts";
import type { IncomingMessage } from "../message/incoming-message.ts";
import { Property } from "../message/message.ts";
import { identifierText } from "../message/message-facts.ts";
import type { Key } from "../store/store.ts";
import type { Context } from "./context.ts";
import { deadLetterReason } from "./dead-letter-reasons.ts";
import { type Duplicates, duplicateKey } from "./duplicates.ts";
import { addDeadLetter, enqueue } from "./enqueue.ts";
import type { Entity } from "./entity.ts";
import { checkPartitionKeys, partitionKeyOf, partitionOf } from "./partitions.ts";
import { messageTooLarge, namespaceRefusal } from "./size-refusals.ts";
import { EntryState, type Envelope, PARTITION_UNIT } from "./storage/entry.ts";
import type { View } from "./storage/view.ts";

export interface Route {
  readonly target: Entity;
  /** The entity that the sender goes through. It keeps what the target will not take. */
  readonly via: Entity | undefined;
}

/** Messages that are stored together or not at all. */
export interface Send {
  readonly route: Route;
  readonly messages: readonly IncomingMessage[];
  /** From `reserve`, when the sender is told the numbers so that it can cancel. */
  readonly sequenceNumbers?: readonly number[];
}

/** Takes messages in: first `check`, then `publish`, both in one turn. */
export class Publisher {
  readonly #context: Context;
  readonly #duplicates: Duplicates;

  constructor(context: Context, duplicates: Duplicates) {
    this.#context = context;
    this.#duplicates = duplicates;
  }

  /** Whether the send must go through `prepared`. */
  needsPreparing({ route, messages }: Send): boolean {
    return route.target.settings.duplicateWindowMs > 0 || messages.some(isLarge);
  }

  /** Stages large bodies and reads the history of ids, and then lets `decide` check and publish. */
  async prepared<T>(sends: readonly Send[], decide: (view: View) => T | Promise<T>): Promise<T> {
    const { journal, storage } = this.#context;
    const large = sends.flatMap(({ messages }) => messages.filter(isLarge));
    try {
      for (const message of large) await storage.bodies.stage(message);
      return await journal.read(async (view) => {
        const idKeys = sends.flatMap(({ route, messages }) =>
          messages.map((one) => idKeyOf(route.target, one)),
        );
        await view.fetch(idKeys.filter((key) => key !== undefined));
        return decide(view);
      });
    } finally {
      for (const message of large) storage.bodies.unstage(message);
    }
  }

  /** `earlierBytes` are those that the same transaction adds to the same entity. */
  check({ route, messages }: Send, earlierBytes = 0): void {
    const { target, via } = route;
    const { messageBytesMax, requiresSession, isPartitioned } = target.settings;
    const { quotas, storage } = this.#context;
    target.checkOpen();
    for (const { size, sessionId } of messages) {
      if (!quotas.gauges.messageSize.admits(size, undefined, messageBytesMax))
        throw messageTooLarge(quotas, target, size);
      if (requiresSession && sessionId === undefined) throw messagingErrors.sessionIdMissing();
    }
    if (isPartitioned) checkPartitionKeys(target, messages);
    // A topic has no transfer dead-letter queue, so a send through one is refused instead.
    const keeper = via && !via.fanout ? via : target;
    const addedBytes = earlierBytes + sizeOf(messages);
    const refusal =
      keeper.sendRefusal(addedBytes) ?? namespaceRefusal(quotas, storage.storedBytes, addedBytes);
    if (refusal) throw refusal;
    storage.journal.checkRoom(addedBytes);
  }

  reserve({ route: { target }, messages }: Send): number[] {
    return messages.map((message) => {
      const partition = this.#partitionOf(target, message);
      return partition * PARTITION_UNIT + target.main.table.takeSequence();
    });
  }

  publish({ route, messages, sequenceNumbers }: Send, view?: View): void {
    const { target, via } = route;
    const nowMs = this.#context.clock.now();
    const refusal = via && !via.fanout ? target.sendRefusal(sizeOf(messages)) : undefined;
    target.touch(nowMs);
    target.meter.timeSend();
    let position = 0;
    for (const message of messages) {
      target.meter.countIncoming(message.size);
      const reserved = sequenceNumbers?.[position++];
      if (via && refusal) {
        const reason = deadLetterReason(refusal.condition, refusal.message);
        addDeadLetter(via, "transferDeadLetter", this.#store(route, message, nowMs, undefined), reason);
        continue;
      }
      const idKey = view && idKeyOf(target, message);
      if (idKey && !this.#duplicates.admit(view, target, idKey, nowMs)) {
        target.main.history?.recordDuplicate(target.main, message);
        continue;
      }
      const envelope = this.#store(route, message, nowMs, reserved);
      target.main.history?.recordArrival("sent", target.main, envelope, { reserved });
      if (envelope.scheduledAtMs === undefined) {
        enqueue(target, envelope, message);
      } else {
        const { table } = target.main;
        table.add(
          reserved === undefined ? table.takeSequence() : reserved % PARTITION_UNIT,
          envelope,
          EntryState.scheduled,
        );
      }
    }
  }

  #store(
    { target, via }: Route,
    message: IncomingMessage,
    nowMs: number,
    reserved: number | undefined,
  ): Envelope {
    const { block, slot } = this.#context.storage.bodies.store(message);
    const wantedAtMs = message.scheduledAtMs ?? nowMs;
    const isScheduled = reserved !== undefined || wantedAtMs > nowMs;
    return {
      block,
      slot,
      size: message.size,
      enqueuedAtMs: nowMs,
      ttlMs: Math.min(message.ttlMs, target.settings.ttlMs),
      sessionId: message.sessionId,
      scheduledAtMs: isScheduled ? Math.max(wantedAtMs, nowMs) : undefined,
      enqueueSequence: 0,
      partition:
        reserved === undefined ? this.#partitionOf(target, message) : Math.floor(reserved / PARTITION_UNIT),
      hops: via ? 1 : 0,
      amendments: undefined,
    };
  }

  #partitionOf(target: Entity, message: IncomingMessage): number {
    return target.settings.isPartitioned ? partitionOf(target, partitionKeyOf(target, message)) : 0;
  }
}

export function sizeOf(messages: readonly IncomingMessage[]): number {
  let size = 0;
  for (const message of messages) size += message.size;
  return size;
}

export function isLarge(message: IncomingMessage): boolean {
  return message.payload.chunks.length > 0;
}

function idKeyOf(target: Entity, message: IncomingMessage): Key | undefined {
  if (target.settings.duplicateWindowMs === 0) return undefined;
  const messageId = identifierText(message.property(Property.messageId));
  return duplicateKey(target, messageId, message.sessionId ?? message.partitionKey);
}
