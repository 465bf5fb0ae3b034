import type { BuswayError } from "../../errors/busway-error.ts";
import { messagingErrors } from "../../errors/messaging.ts";
import { storeErrors } from "../../errors/store-errors.ts";
import { sealRecord } from "../../store/checksum.ts";
import type { Key, Keyspace } from "../../store/store.ts";
import type { Clock, Timer } from "../../time/clock.ts";
import { CommitRests, REST_MS } from "./commit-rests.ts";
import { View } from "./view.ts";

/** How long a write that nobody waits for may wait for company, so that it needs no sync of its own. */
const UNHURRIED_MS = 2;
const EARLY_COMMIT_BYTES = 192 * 1024;
const GATHERING_TURNS_MAX = 3;
/** Its send and its settlement. */
const LONE_CLIENT_WAITERS_MAX = 2;

/** Something in memory that is written once a commit, however often it changed. */
export interface Flushable {
  /** Puts its records into the journal. */
  flush?(): void;
  /** Those records are durable. */
  committed?(): void;
}

export type CommitCallback = (error?: BuswayError) => void;

class Batch {
  readonly writes = new Map<Key, Buffer | undefined>();
  readonly changed: Flushable[] = [];
  readonly callbacks: CommitCallback[] = [];
  bytes = 0;
  isUrgent = false;

  get isEmpty(): boolean {
    return this.writes.size === 0 && this.changed.length === 0;
  }
}

export interface JournalOptions {
  readonly keyspace: Keyspace;
  readonly realClock: Clock;
  /** Something may have become free to leave memory. */
  onReleased(): void;
  onFailure(error: BuswayError): void;
}

/** Group commit: one batch is in flight while the next gathers. What is written in one turn is atomic. */
export class Journal {
  /** Rises with each view. Comparing it tells whether something was used after a view began. */
  tick = 0;
  readonly #options: JournalOptions;
  readonly #views = new Set<View>();
  readonly #rests = new CommitRests();
  #gathering = new Batch();
  #inFlight: Batch | undefined;
  #isScheduled = false;
  #isEarlyScheduled = false;
  /** More than one client waited for the last commit. */
  #wasShared = false;
  #unhurried: Timer | undefined;
  #stoppedBy: BuswayError | undefined;
  /** Set when the batch that is gathering is the last. */
  #stopsWith: BuswayError | undefined;

  constructor(options: JournalOptions) {
    this.#options = options;
  }

  get gatheredBytes(): number {
    return this.#gathering.bytes;
  }

  get pendingWrites(): number {
    return this.#gathering.writes.size + (this.#inFlight?.writes.size ?? 0);
  }

  get isIdle(): boolean {
    return this.#stoppedBy !== undefined || (!this.#inFlight && this.#gathering.isEmpty);
  }

  /** What was last used before this tick is unknown to every view that is open. */
  get oldestViewTick(): number {
    for (const view of this.#views) return view.tick;
    return Number.POSITIVE_INFINITY;
  }

  /** Returns the stored record, which begins with the parts. */
  put(key: Key, ...parts: Uint8Array[]): Buffer {
    const record = sealRecord(key, ...parts);
    this.#gathering.writes.set(key, record);
    this.#gathering.bytes += record.length;
    if (this.#gathering.bytes >= EARLY_COMMIT_BYTES) this.#commitEarly();
    this.#commitInTime();
    return record;
  }

  delete(key: Key): void {
    this.#gathering.writes.set(key, undefined);
    this.#commitInTime();
  }

  /** Call once until it has been flushed. */
  change(flushable: Flushable): void {
    this.#gathering.changed.push(flushable);
    this.#commitInTime();
  }

  /** Commits as soon as this turn's work has been gathered. */
  hurry(): void {
    this.#gathering.isUrgent = true;
    if (this.#isScheduled || this.#inFlight) return;
    this.#isScheduled = true;
    const { realClock } = this.#options;
    if (this.#wasShared && this.#rests.isResting) {
      realClock.at(realClock.now() + REST_MS, this.#commitAsScheduled);
    } else {
      setImmediate(this.#commitWhenGathered, 0, 0);
    }
  }

  /** Calls back, in order, once all that has been written so far is durable or has failed. */
  afterCommit(callback: CommitCallback): void {
    if (this.#stoppedBy) {
      queueMicrotask(() => callback(this.#stoppedBy));
      return;
    }
    this.#gathering.callbacks.push(callback);
    this.hurry();
  }

  committed(): Promise<void> {
    return new Promise((resolve, reject) => this.afterCommit((error) => (error ? reject(error) : resolve())));
  }

  async read<T>(operation: (view: View) => Promise<T>): Promise<T> {
    this.checkRunning();
    const pending = this.#inFlight
      ? [this.#inFlight.writes, this.#gathering.writes]
      : [this.#gathering.writes];
    const view = new View(this.#options.keyspace, ++this.tick, pending);
    this.#views.add(view);
    try {
      return await operation(view);
    } finally {
      view.end();
      this.#views.delete(view);
      this.#options.onReleased();
    }
  }

  checkRunning(): void {
    if (this.#stoppedBy) throw this.#stoppedBy;
  }

  /** Call before taking in what a client wants stored. What frees space needs no leave. */
  checkRoom(addedBytes: number): void {
    if (this.#options.keyspace.room?.admits(this.#gathering.bytes + addedBytes) === false) {
      throw storeErrors.diskFull();
    }
  }

  /** Commits what has gathered and then stops, so that whatever is stored is also answered. */
  commitLast(error: BuswayError): Promise<unknown> {
    this.#stopsWith = error;
    return new Promise((resolve) => this.afterCommit(resolve));
  }

  /** Refuses all that is not yet in flight, and all that comes later. */
  stop(error: BuswayError): void {
    this.#stoppedBy ??= error;
    this.#unhurried?.cancel();
    for (const callback of this.#gathering.callbacks.splice(0)) callback(error);
  }

  /**
   * Those whom the last commit answered are about to send again. Starting without them would split the
   * clients into two groups for good, each with its own sync, so this goes on while turns bring more.
   */
  readonly #commitWhenGathered = (turnCount: number, earlierWaiterCount: number): void => {
    const waiterCount = this.#gathering.callbacks.length;
    if (this.#wasShared && waiterCount > earlierWaiterCount && turnCount < GATHERING_TURNS_MAX) {
      setImmediate(this.#commitWhenGathered, turnCount + 1, waiterCount);
      return;
    }
    this.#commitAsScheduled();
  };

  readonly #commitAsScheduled = (): void => {
    this.#isScheduled = false;
    this.#commit();
  };

  /** A long burst of input would otherwise leave the disk idle until it ends, and the processor after. */
  #commitEarly(): void {
    if (this.#inFlight || this.#isEarlyScheduled) return;
    this.#isEarlyScheduled = true;
    process.nextTick(() => {
      this.#isEarlyScheduled = false;
      this.#commit();
    });
  }

  #commitInTime(): void {
    if (this.#unhurried || this.#gathering.isUrgent || this.#stoppedBy) return;
    const { realClock } = this.#options;
    this.#unhurried = realClock.at(realClock.now() + UNHURRIED_MS, () => {
      this.#unhurried = undefined;
      if (!this.#gathering.isEmpty) this.hurry();
    });
  }

  #commit(): void {
    const batch = this.#gathering;
    if (this.#inFlight || this.#stoppedBy || !batch.isUrgent) return;
    for (const flushable of batch.changed) flushable.flush?.();
    this.#gathering = new Batch();
    for (const view of this.#views) view.follow(this.#gathering.writes);
    if (this.#stopsWith) this.stop(this.#stopsWith);
    if (batch.writes.size === 0) {
      this.#finish(batch);
      return;
    }
    this.#inFlight = batch;
    this.#rests.noteCommit(this.#options.realClock.now(), batch.callbacks.length);
    this.#options.keyspace.commit(batch.writes).then(
      () => this.#finish(batch),
      (cause) => this.#fail(batch, cause),
    );
  }

  #finish(batch: Batch): void {
    this.#inFlight = undefined;
    this.#wasShared = batch.callbacks.length > LONE_CLIENT_WAITERS_MAX;
    // Senders hear first, so that their next messages are on the way while these are delivered.
    for (const callback of batch.callbacks) callback();
    for (const flushable of batch.changed) flushable.committed?.();
    this.#options.onReleased();
    if (this.#gathering.isUrgent) this.hurry();
  }

  /** The outcome is unknown, so memory can no longer be trusted and the namespace must be loaded again. */
  #fail(batch: Batch, cause: unknown): void {
    const error = messagingErrors.commitFailed(cause);
    this.#inFlight = undefined;
    this.#stoppedBy ??= error;
    for (const callback of batch.callbacks) callback(error);
    this.stop(error);
    this.#options.onFailure(error);
  }
}
