import { type BuswayError, toBuswayError } from "../errors/busway-error.ts";
import { messagingErrors } from "../errors/messaging.ts";
import type { Timer } from "../time/clock.ts";
import type { Context } from "./context.ts";
import type { Settlement } from "./contract.ts";
import type { Entity } from "./entity.ts";
import type { Lock } from "./locks.ts";
import type { MessageQueue } from "./message-queue.ts";
import { partitionKeyOf } from "./partitions.ts";
import { type Publisher, type Send, sizeOf } from "./publisher.ts";
import type { View } from "./storage/view.ts";

const STEPS_MAX = 1000;
const LIFETIME_MS = 120_000;

/** Reads and checks what it needs, and returns the change, which cannot fail. */
export type Step = (view: View) => Promise<() => void>;

interface PendingSettlement {
  readonly queue: MessageQueue;
  readonly settlement: Settlement;
}

/** Operations that are checked as they come, kept in memory, and then applied in one commit. */
export class Transaction {
  /** Of the messages and states that it holds in memory. */
  bytes = 0;
  readonly #context: Context;
  readonly #publisher: Publisher;
  #sends: Send[] = [];
  #steps: Step[] = [];
  readonly #settlements = new Map<Lock, PendingSettlement>();
  #sentCount = 0;
  #scope: Entity | undefined;
  #partitionKey: string | undefined;
  #timer: Timer | undefined;
  /** Once set, the transaction takes nothing more and cannot commit. */
  #failure: BuswayError | undefined;

  constructor(context: Context, publisher: Publisher) {
    this.#context = context;
    this.#publisher = publisher;
  }

  send(send: Send): void {
    this.#enlist((send.route.via ?? send.route.target).topLevel, () => {
      this.#sentCount += send.messages.length;
      const { quotas } = this.#context;
      if (!quotas.gauges.transactionMessages.admits(this.#sentCount)) {
        const error = messagingErrors.transactionTooLong(quotas.limits.transactionMessages);
        throw quotas.refusal("transactionMessages", this.#sentCount, error);
      }
      this.#publisher.check(send);
      this.#checkPartition(send);
      this.#sends.push(send);
      this.bytes += sizeOf(send.messages);
    });
  }

  schedule(send: Send): number[] {
    const sequenceNumbers: number[] = [];
    this.send({ ...send, sequenceNumbers });
    sequenceNumbers.push(...this.#publisher.reserve(send));
    return sequenceNumbers;
  }

  /** The message stays locked until the commit, and after a rollback too. */
  settle(entity: Entity, queue: MessageQueue, lock: Lock, settlement: Settlement): void {
    this.#enlist(entity.topLevel, () => {
      if (this.#settlements.has(lock)) throw messagingErrors.messageLockLost();
      queue.checkSettlement(lock, settlement);
      this.#settlements.set(lock, { queue, settlement });
    });
  }

  add(entity: Entity, step: Step, bytes: number): void {
    this.#enlist(entity.topLevel, () => {
      if (this.#steps.push(step) > STEPS_MAX)
        throw messagingErrors.transactionsTooLarge(`${STEPS_MAX} requests each`);
      this.bytes += bytes;
    });
  }

  /** An operation meant for it was refused, so committing the rest would not be all or nothing. */
  fail(error: BuswayError): void {
    this.#end(messagingErrors.transactionFailed(error.message));
  }

  rollBack(): void {
    this.#end(messagingErrors.unknownTransaction());
  }

  async commit(): Promise<void> {
    if (this.#failure) throw this.#failure;
    const [sends, steps, settlements] = [this.#sends, this.#steps, [...this.#settlements]];
    this.rollBack();
    const publisher = this.#publisher;
    await publisher.prepared(sends, async (view) => {
      const changes = await Promise.all(steps.map((step) => step(view)));
      // From here nothing waits, so all that is checked still holds when it is applied.
      this.#scope?.checkOpen();
      const addedBytes = new Map<Entity, number>();
      for (const send of sends) {
        const earlierBytes = addedBytes.get(send.route.target) ?? 0;
        publisher.check(send, earlierBytes);
        addedBytes.set(send.route.target, earlierBytes + sizeOf(send.messages));
      }
      for (const [lock, { queue, settlement }] of settlements) {
        const entry = queue.checkSettlement(lock, settlement);
        changes.push(() => queue.applySettlement(lock, entry, settlement));
      }
      for (const send of sends) publisher.publish(send, view);
      for (const change of changes) change();
    });
    await this.#context.journal.committed();
  }

  #enlist(scope: Entity, record: () => void): void {
    if (this.#failure) throw this.#failure;
    const { clock, deadlines } = this.#context;
    this.#timer ??= deadlines.at(clock.now() + LIFETIME_MS, () =>
      this.#end(messagingErrors.transactionTimedOut()),
    );
    this.#scope ??= scope;
    try {
      if (this.#scope !== scope) throw messagingErrors.transactionSpansEntities(this.#scope.path, scope.path);
      record();
    } catch (error) {
      this.fail(toBuswayError(error));
      throw error;
    }
  }

  #checkPartition({ route: { target, via }, messages }: Send): void {
    if (!(via ?? target).settings.isPartitioned) return;
    for (const message of messages) {
      const key = via ? message.viaPartitionKey : partitionKeyOf(target, message);
      this.#partitionKey ??= key;
      if (key === undefined || key !== this.#partitionKey) throw messagingErrors.transactionSpansPartitions();
    }
  }

  #end(failure: BuswayError): void {
    this.#failure ??= failure;
    this.#timer?.cancel();
    this.#sends = [];
    this.#steps = [];
    this.#settlements.clear();
    this.bytes = 0;
  }
}
