import type { BuswayError } from "../errors/busway-error.ts";
import { messagingErrors } from "../errors/messaging.ts";
import type { Context } from "./context.ts";
import { Alarm } from "./deadlines.ts";
import { type Consumer, type DispatchedQueue, Dispatcher, type Receiver } from "./dispatcher.ts";
import type { Lock, LockGroup } from "./locks.ts";

/** What sessions need of their queue. */
export interface SessionQueue extends DispatchedQueue {
  readonly lockMs: number;
  /** Makes a locked message available again, without dispatching. */
  unlock(lock: Lock, countsDelivery: boolean): void;
  expireLock(lock: Lock): void;
  shownLockEnd(untilMs: number): number;
}

/** A session that one receiver has locked. */
export class HeldSession implements LockGroup {
  readonly id: string;
  /** Whoever took the lock; only they may use it. */
  readonly owner: object;
  readonly locks = new Set<Lock>();
  readonly dispatcher: Dispatcher;
  untilMs = 0;
  /** Its receiver has gone, and it is kept only until the messages that it took are settled. */
  isLingering = false;
  readonly #context: Context;
  readonly #queue: SessionQueue;
  readonly #alarm: Alarm;
  #onReleased: (() => void) | undefined;

  constructor(context: Context, queue: SessionQueue, id: string, owner: object, onReleased: () => void) {
    this.id = id;
    this.owner = owner;
    this.dispatcher = new Dispatcher(context, queue, this);
    this.#context = context;
    this.#queue = queue;
    this.#onReleased = onReleased;
    this.#alarm = new Alarm(context.deadlines, () => this.#expireIfDue());
    this.renew();
  }

  get shownUntilMs(): number {
    return this.#queue.shownLockEnd(this.untilMs);
  }

  receive(consumer: Consumer): Receiver {
    if (!this.#onReleased) throw messagingErrors.sessionLockLost();
    return this.dispatcher.add(consumer);
  }

  renew(): number {
    this.untilMs = this.#context.clock.now() + this.#queue.lockMs;
    this.#alarm.ringBy(this.untilMs);
    return this.shownUntilMs;
  }

  releaseWhenSettled(): void {
    this.isLingering = true;
    if (this.locks.size === 0) this.release();
  }

  /** Frees the session and its messages. Only an expired lock counts as a delivery. */
  release(error: BuswayError = messagingErrors.sessionLockLost(), hasExpired = false): void {
    const onReleased = this.#onReleased;
    if (!onReleased) return;
    this.#onReleased = undefined;
    this.#alarm.cancel();
    for (const lock of [...this.locks]) {
      if (hasExpired) this.#queue.expireLock(lock);
      else this.#queue.unlock(lock, false);
    }
    this.dispatcher.closeAll(error);
    onReleased();
  }

  #expireIfDue(): void {
    if (this.#context.clock.now() < this.untilMs) this.#alarm.ringBy(this.untilMs);
    else this.release(messagingErrors.sessionLockLost(), true);
  }
}
