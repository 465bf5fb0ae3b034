import { asText } from "../amqp/values.ts";
import { messagingErrors } from "../errors/messaging.ts";
import type { Amendments } from "../message/amendments.ts";
import { FactsOfMessage } from "../message/message-facts.ts";
import type { Key } from "../store/store.ts";
import type { Context } from "./context.ts";
import { deadLetterReason, reasons } from "./dead-letter-reasons.ts";
import type { Delivery } from "./delivery.ts";
import type { Consumer, Receiver } from "./dispatcher.ts";
import { type Duplicates, duplicateKey } from "./duplicates.ts";
import { enqueue } from "./enqueue.ts";
import type { Entity } from "./entity.ts";
import { amended, type MessageQueue } from "./message-queue.ts";
import { partitionOf } from "./partitions.ts";
import type { Entry } from "./storage/run.ts";
import type { View } from "./storage/view.ts";

const HOPS_MAX = 4;
const BATCH_MESSAGES_MAX = 2048;
const BATCH_BYTES_MAX = 4 * 1024 * 1024;
const RETRY_MS = 10_000;

export interface ForwarderOptions {
  readonly context: Context;
  readonly duplicates: Duplicates;
  readonly source: Entity;
  readonly queue: MessageQueue;
  findEntity(path: string): Entity | undefined;
}

/** Receives from a queue and enqueues in another. Each move is atomic, and shares the stored body. */
export class Forwarder implements Consumer {
  readonly mode = "peekLock";
  readonly isDraining = false;
  readonly isInternal = true;
  readonly #options: ForwarderOptions;
  #receiver: Receiver | undefined;
  #batch: Delivery[] = [];
  #batchBytes = 0;
  #isMoving = false;
  #isStopped = false;

  constructor(options: ForwarderOptions) {
    this.#options = options;
    this.#attach();
  }

  stop(): void {
    this.#isStopped = true;
    this.#receiver?.close();
    // At once, or the next forwarder would move later messages first.
    this.#giveBack();
  }

  wants(): boolean {
    return !this.#isMoving && this.#batch.length < BATCH_MESSAGES_MAX && this.#batchBytes < BATCH_BYTES_MAX;
  }

  deliver(delivery: Delivery): void {
    this.#batchBytes += delivery.size;
    if (this.#batch.push(delivery) === 1) this.#options.context.background.run(() => this.#moveBatch());
  }

  onExhausted(): void {}

  /** A read failed. The messages stay where they are until a later try. */
  onClosed(): void {
    const { clock, deadlines } = this.#options.context;
    this.#receiver?.close();
    this.#receiver = undefined;
    if (!this.#isStopped) deadlines.at(clock.now() + RETRY_MS, () => this.#attach());
  }

  /** What was not moved goes back uncounted, to whoever receives from the queue now. */
  #giveBack(): void {
    for (const { lock } of this.#batch) {
      if (lock?.entry) this.#options.queue.applySettlement(lock, lock.entry, { kind: "release" });
    }
  }

  #attach(): void {
    if (this.#isStopped || this.#receiver) return;
    this.#receiver = this.#options.queue.dispatcher.add(this);
    this.#receiver.wake();
  }

  async #moveBatch(): Promise<void> {
    const { context, source, queue, findEntity } = this.#options;
    // The rest of this round of dispatching joins the batch.
    await Promise.resolve();
    const batch = this.#batch;
    this.#isMoving = true;
    try {
      await context.journal.read(async (view) => {
        const targetPath = source.forwardTargetOf(queue.subqueue) ?? "";
        const target = findEntity(targetPath);
        const idKeys = batch.map((delivery) => target && idKeyOf(target, delivery));
        await view.fetch(idKeys.filter((key) => key !== undefined));
        if (this.#isStopped) return;
        for (const [at, delivery] of batch.entries())
          this.#move(view, delivery, target ?? targetPath, idKeys[at]);
      });
      await context.journal.committed();
    } catch (error) {
      this.onClosed();
      throw error;
    } finally {
      this.#giveBack();
      this.#batch = [];
      this.#batchBytes = 0;
      this.#isMoving = false;
    }
    this.#receiver?.wake();
  }

  /** `target` is just a path when nothing is there. */
  #move(view: View, delivery: Delivery, target: Entity | string, idKey: Key | undefined): void {
    const { context, duplicates, queue } = this.#options;
    const entry = delivery.lock && queue.takeLocked(delivery.lock);
    if (!entry) return;
    const refusal = refusalOf(entry, target);
    if (refusal || typeof target === "string") {
      // A dead letter cannot be dead-lettered again, and left in place it would block those behind it.
      queue.moveTo(queue.subqueue === "main" ? "deadLetter" : "transferDeadLetter", entry, refusal ?? {});
      return;
    }
    const nowMs = context.clock.now();
    target.touch(nowMs);
    target.meter.countForwardedIn(delivery.size);
    if (!idKey || duplicates.admit(view, target, idKey, nowMs)) this.#enqueue(entry, delivery, target, nowMs);
    else queue.history?.record("duplicate", target.main, entry, { from: queue });
    queue.table.remove(entry);
  }

  #enqueue({ envelope }: Entry, delivery: Delivery, target: Entity, nowMs: number): void {
    const { source, queue } = this.#options;
    const isDeadLetter = queue.subqueue !== "main";
    const origin = isDeadLetter ? { system: new Map([["DeadLetterSource", source.path]] as const) } : {};
    const moved = {
      ...amended(envelope, origin),
      enqueuedAtMs: nowMs,
      // A dead letter's own time has often run out, which is why it is here.
      ttlMs: isDeadLetter ? target.settings.ttlMs : Math.min(envelope.ttlMs, target.settings.ttlMs),
      scheduledAtMs: undefined,
      enqueueSequence: delivery.enqueueSequenceNumber ?? delivery.sequenceNumber,
      partition: target.settings.isPartitioned ? partitionOf(target, identityOf(delivery).partitionKey) : 0,
      hops: envelope.hops + 1,
    };
    queue.history?.recordArrival("forwarded", target.main, moved, { from: queue });
    enqueue(target, moved, delivery.message);
  }
}

function refusalOf({ envelope }: Entry, target: Entity | string): Amendments | undefined {
  if (envelope.hops >= HOPS_MAX) return reasons.tooManyHops;
  if (typeof target === "string") return reasonOf(messagingErrors.entityNotFound(target));
  const { requiresSession, messageBytesMax } = target.settings;
  if (requiresSession && envelope.sessionId === undefined) return reasons.noSessionId;
  if (envelope.size > messageBytesMax)
    return reasonOf(messagingErrors.messageTooLarge(envelope.size, messageBytesMax));
  const refusal = target.sendRefusal(envelope.size);
  return refusal && reasonOf(refusal);
}

function reasonOf({ condition, message }: { condition: string; message: string }): Amendments {
  return deadLetterReason(condition, message);
}

function identityOf(delivery: Delivery) {
  const facts = new FactsOfMessage(delivery.message, { ...delivery, enqueueSequence: 0 });
  const partitionKey = asText(facts.system("SessionId")) ?? asText(facts.system("PartitionKey"));
  return { messageId: asText(facts.system("MessageId")) ?? null, partitionKey };
}

function idKeyOf(target: Entity, delivery: Delivery): Key | undefined {
  if (target.settings.duplicateWindowMs === 0) return undefined;
  const { messageId, partitionKey } = identityOf(delivery);
  return duplicateKey(target, messageId, partitionKey);
}
