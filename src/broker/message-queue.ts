import type { BuswayError } from "../errors/busway-error.ts";
import { messagingErrors } from "../errors/messaging.ts";
import { type Amendments, amend } from "../message/amendments.ts";
import { tagOfToken } from "../message/lock-token.ts";
import { checkPropertiesSize } from "../message/message-limits.ts";
import type { Subqueue } from "../resources/paths.ts";
import type { Context } from "./context.ts";
import type { ReceiveMode, Settlement } from "./contract.ts";
import { reasons } from "./dead-letter-reasons.ts";
import { Delivery } from "./delivery.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { SessionQueue } from "./held-session.ts";
import { Lock, type LockGroup, Locks } from "./locks.ts";
import type { Meter } from "./meter.ts";
import { Sessions } from "./sessions.ts";
import type { Settings } from "./settings.ts";
import { EntryState, type Envelope, expiresAtMs } from "./storage/entry.ts";
import type { Entry, Run } from "./storage/run.ts";
import type { Table } from "./storage/table.ts";
import { TagSource } from "./tags.ts";
import { DeliveryFaults } from "./testing/delivery-faults.ts";
import type { History } from "./testing/history.ts";

const SETTLED = {
  complete: "completed",
  abandon: "abandoned",
  release: "released",
  defer: "deferred",
  // Recorded as it moves, like every other way into a dead-letter queue.
  deadLetter: undefined,
} as const;

/** What a queue needs of its entity. */
export interface QueueOwner {
  readonly path: string;
  readonly settings: Settings;
  readonly meter: Meter;
  queue(subqueue: Subqueue): MessageQueue;
  forwardTargetOf(subqueue: Subqueue): string | undefined;
  /** It has been used. */
  touch(nowMs: number): void;
}

/** A receiver that finds its messages by itself, and not through a dispatcher. */
export interface QueueWatcher {
  onPublished(firstSequence: number): void;
  onReturned(entry: Entry): void;
  onClosed(error: BuswayError): void;
}

/** What happens to messages once they are stored: in a queue, a subscription or a dead-letter queue. */
export class MessageQueue implements SessionQueue {
  readonly subqueue: Subqueue;
  readonly table: Table;
  /** Serves the whole queue, unless it has sessions. */
  readonly dispatcher: Dispatcher;
  readonly sessions: Sessions | undefined;
  watchers: Set<QueueWatcher> | undefined = undefined;
  readonly history: History | undefined;
  readonly faults: DeliveryFaults | undefined;
  readonly #tags: TagSource;
  readonly #context: Context;
  readonly #owner: QueueOwner;
  readonly #locks: Locks;

  constructor(context: Context, owner: QueueOwner, subqueue: Subqueue, table: Table) {
    this.#context = context;
    this.#owner = owner;
    this.subqueue = subqueue;
    this.table = table;
    this.dispatcher = new Dispatcher(context, this);
    this.sessions = table.hasSessions ? new Sessions(context, this) : undefined;
    this.#tags = new TagSource(context.randomness);
    this.#locks = new Locks(context, this.#tags, (lock) => this.loseLock(lock));
    this.history = context.history;
    this.faults = context.faults && new DeliveryFaults(context.faults, this);
    table.onPublished = (run) => this.#onPublished(run);
  }

  get path(): string {
    return this.#owner.path;
  }

  get lockMs(): number {
    return this.#owner.settings.lockMs;
  }

  get isWaitedOn(): boolean {
    if (this.watchers?.size) return true;
    return this.dispatcher.hasWaitingConsumer || (this.sessions?.isInUse ?? false);
  }

  touch(nowMs: number): void {
    this.#owner.touch(nowMs);
  }

  isExpired(entry: Entry, nowMs: number): boolean {
    return this.subqueue === "main" && expiresAtMs(entry.envelope) <= nowMs;
  }

  expire(entry: Entry): void {
    this.history?.record("expired", this, entry);
    if (this.#owner.settings.deadLettersExpired) this.moveTo("deadLetter", entry, reasons.expired);
    else this.table.remove(entry);
  }

  /** For an entry that is due: any lock on it has run out too, though its alarm may not have rung. */
  expireUnlocked(entry: Entry): void {
    if (entry.hold instanceof Lock) this.expireLock(entry.hold);
    else this.expire(entry);
  }

  /** Removes a message that no receiver has had. */
  discard(entry: Entry, kind: "cancelled" | "deleted" = "deleted"): void {
    this.history?.record(kind, this, entry);
    this.table.remove(entry);
  }

  /** The message keeps its sequence number. */
  moveTo(subqueue: Subqueue, entry: Entry, reason: Amendments): void {
    const { table } = this.#owner.queue(subqueue);
    const moved = table.add(
      entry.sequence,
      amended(entry.envelope, reason),
      EntryState.active,
      entry.deliveryCount,
    );
    this.history?.record("deadLettered", this, moved);
    this.table.remove(entry);
  }

  handOut(entry: Entry, mode: ReceiveMode, nowMs: number, group: LockGroup | undefined): Delivery {
    const untilMs = group ? group.untilMs : nowMs + this.lockMs;
    const lock = mode === "peekLock" ? this.#locks.take(entry, untilMs, group) : undefined;
    const delivery = new Delivery(entry, lock, lock && this.#tags, lock && this.shownLockEnd(untilMs));
    if (this.#owner.forwardTargetOf(this.subqueue) === undefined) {
      this.#owner.meter.countOutgoing(delivery.size);
      this.history?.record("delivered", this, entry);
      if (!lock) this.history?.record("completed", this, entry);
    }
    if (lock) return delivery;
    if (this.faults?.repeats(entry)) this.#release(this.#locks.take(entry, untilMs, group), entry, false);
    else this.table.remove(entry);
    return delivery;
  }

  lockOfToken(token: string): Lock {
    const lock = this.#locks.find(tagOfToken(token));
    if (!lock) throw this.#lockLost();
    this.#lockedEntry(lock);
    return lock;
  }

  renew(lock: Lock): number {
    if (lock.group) throw messagingErrors.renewSessionInstead();
    this.#locks.renew(lock, this.#context.clock.now() + this.lockMs);
    if (lock.entry) this.history?.record("lockRenewed", this, lock.entry);
    return this.shownLockEnd(lock.untilMs);
  }

  shownLockEnd(untilMs: number): number {
    return this.#context.showLockEnd?.(untilMs, this.lockMs) ?? untilMs;
  }

  /** Throws if `settle` would, and otherwise returns the entry. */
  checkSettlement(lock: Lock, { kind, properties }: Settlement): Entry {
    const entry = this.#lockedEntry(lock);
    if (kind === "deadLetter" && this.subqueue !== "main") throw messagingErrors.deadLetterAgain();
    const amendments = properties?.size ? amend(entry.envelope.amendments, { user: properties }) : undefined;
    if (amendments) checkPropertiesSize(this.#context.quotas, amendments.length, "the modified properties");
    return entry;
  }

  /** Takes effect at once in memory. Tell the client only after the next commit. */
  settle(lock: Lock, settlement: Settlement): void {
    this.applySettlement(lock, this.checkSettlement(lock, settlement), settlement);
  }

  /** For a settlement that was checked in this same turn. */
  applySettlement(lock: Lock, entry: Entry, { kind, properties }: Settlement): void {
    this.#owner.meter.countSettlement(kind);
    if (properties?.size) {
      entry.run.change();
      entry.envelope = amended(entry.envelope, { user: properties });
    }
    if (this.history && SETTLED[kind]) this.history.record(SETTLED[kind], this, entry);
    if (kind === "abandon" || kind === "release" || (kind === "complete" && this.faults?.repeats(entry))) {
      this.#release(lock, entry, kind === "abandon" && this.subqueue === "main");
    } else {
      this.#locks.end(lock);
      if (kind === "complete") this.table.remove(entry);
      else if (kind === "defer") this.#defer(entry);
      else this.moveTo("deadLetter", entry, {});
    }
    const session = lock.group && this.sessions?.find(entry.envelope.sessionId);
    if (session?.isLingering) session.releaseWhenSettled();
  }

  /** Ends a lock, and leaves the entry to the caller. */
  takeLocked(lock: Lock): Entry | undefined {
    const { entry } = lock;
    this.#locks.end(lock);
    return entry;
  }

  /** For a lock outside a session, whose message can go out again at once. */
  loseLock(lock: Lock): void {
    this.expireLock(lock);
    this.#dispatchSoon(this.dispatcher);
  }

  expireLock(lock: Lock): void {
    // The forwarder's lock runs out only through a pause or a jump of the clock, which is no fault of the message.
    const wasDelivered = this.#owner.forwardTargetOf(this.subqueue) === undefined;
    if (lock.entry && wasDelivered) this.history?.record("lockExpired", this, lock.entry);
    this.unlock(lock, wasDelivered);
  }

  unlock(lock: Lock, countsDelivery: boolean): void {
    const entry = this.takeLocked(lock);
    if (!entry) return;
    if (countsDelivery) {
      entry.run.change();
      entry.deliveryCount++;
    }
    const { deliveryCountMax } = this.#owner.settings;
    if (countsDelivery && this.subqueue === "main" && entry.deliveryCount >= deliveryCountMax) {
      this.moveTo("deadLetter", entry, reasons.tooManyDeliveries(deliveryCountMax));
    } else if (entry.state === EntryState.deferred) {
      entry.setHold(undefined);
    } else if (!this.sessions && this.isExpired(entry, this.#context.clock.now())) {
      this.expire(entry);
    } else {
      // The run may have been written with the lock's end as its due time, which no longer holds.
      if (entry.run.dueAtMs > expiresAtMs(entry.envelope) && this.table.expiresByItself) entry.run.change();
      this.#dispatcherOf(entry).giveBack(entry);
      if (this.watchers) for (const watcher of this.watchers) watcher.onReturned(entry);
    }
  }

  closeReceivers(error: BuswayError): void {
    this.dispatcher.closeAll(error);
    for (const watcher of this.watchers ?? []) watcher.onClosed(error);
    this.sessions?.closeAll(error);
  }

  close(error: BuswayError): void {
    this.#locks.endAll();
    this.closeReceivers(error);
  }

  #release(lock: Lock, entry: Entry, countsDelivery: boolean): void {
    this.unlock(lock, countsDelivery);
    this.#dispatchSoon(this.#dispatcherOf(entry));
  }

  #defer(entry: Entry): void {
    entry.run.change();
    entry.state = EntryState.deferred;
    entry.deliveryCount++;
    entry.setHold(undefined);
  }

  #lockedEntry(lock: Lock): Entry {
    if (lock.entry && (lock.group ?? lock).untilMs > this.#context.clock.now()) return lock.entry;
    const sessionLasts = lock.group && lock.group.untilMs > this.#context.clock.now();
    throw sessionLasts ? messagingErrors.messageLockLost() : this.#lockLost();
  }

  #lockLost(): BuswayError {
    return this.sessions ? messagingErrors.sessionLockLost() : messagingErrors.messageLockLost();
  }

  #dispatcherOf(entry: Entry): Dispatcher {
    return this.sessions?.find(entry.envelope.sessionId)?.dispatcher ?? this.dispatcher;
  }

  /** After the rest of this read or deadline, so that messages given back together go out in order. */
  #dispatchSoon(dispatcher: Dispatcher): void {
    queueMicrotask(() => dispatcher.dispatch());
  }

  #onPublished(run: Run): void {
    if (this.watchers) for (const watcher of this.watchers) watcher.onPublished(run.first);
    // A forwarder takes the messages of all sessions, through the queue's own dispatcher.
    if (this.sessions && this.#owner.settings.forwardTo === undefined) {
      this.sessions.onPublished(run);
      return;
    }
    for (const entry of run.entries) {
      if (entry) this.dispatcher.offer(entry);
    }
    this.dispatcher.dispatch();
  }
}

export function amended(envelope: Envelope, changes: Amendments): Envelope {
  return { ...envelope, amendments: amend(envelope.amendments, changes) };
}
