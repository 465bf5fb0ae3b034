import type { Context } from "./context.ts";
import { Alarm } from "./deadlines.ts";
import { SerialMap } from "./serial-map.ts";
import type { Entry, Hold } from "./storage/run.ts";
import type { TagSource } from "./tags.ts";

const EXPIRIES_PER_TURN = 4096;

/** A locked session, whose own lock covers its messages. */
export interface LockGroup {
  readonly untilMs: number;
  readonly locks: Set<Lock>;
}

export class Lock implements Hold {
  /** The serial number in its tag. */
  readonly id: number;
  readonly group: LockGroup | undefined;
  untilMs: number;
  /** Undefined once the lock has ended. */
  entry: Entry | undefined;
  /** Its neighbours in order of expiry. A lock in a group has none, since it ends with the group. */
  earlier: Lock | undefined = undefined;
  later: Lock | undefined = undefined;

  constructor(id: number, entry: Entry, untilMs: number, group: LockGroup | undefined) {
    this.id = id;
    this.entry = entry;
    this.untilMs = untilMs;
    this.group = group;
  }
}

/** One queue's message locks. They live in memory, so a restart frees them. */
export class Locks {
  readonly #context: Context;
  readonly #tags: TagSource;
  readonly #onExpired: (lock: Lock) => void;
  readonly #alarm: Alarm;
  readonly #bySerial = new SerialMap<Lock>();
  #first: Lock | undefined;
  #last: Lock | undefined;
  /** Where the next lock will probably go. That is the end, unless the duration has been shortened. */
  #newest: Lock | undefined;

  constructor(context: Context, tags: TagSource, onExpired: (lock: Lock) => void) {
    this.#context = context;
    this.#tags = tags;
    this.#onExpired = onExpired;
    this.#alarm = new Alarm(context.deadlines, () => this.#expire());
  }

  take(entry: Entry, untilMs: number, group: LockGroup | undefined): Lock {
    const lock = new Lock(this.#tags.takeSerial(), entry, untilMs, group);
    entry.setHold(lock);
    this.#bySerial.add(lock);
    if (group) group.locks.add(lock);
    else this.#link(lock);
    return lock;
  }

  renew(lock: Lock, untilMs: number): void {
    this.#unlink(lock);
    lock.untilMs = untilMs;
    this.#link(lock);
  }

  /** The entry is still held by the lock; the caller decides what becomes of it. */
  end(lock: Lock): void {
    if (!lock.entry) return;
    lock.entry = undefined;
    this.#bySerial.delete(lock);
    if (lock.group) lock.group.locks.delete(lock);
    else this.#unlink(lock);
  }

  endAll(): void {
    this.#alarm.cancel();
    for (const lock of this.#bySerial.values()) {
      lock.entry?.setHold(undefined);
      this.end(lock);
    }
  }

  find(tag: Buffer): Lock | undefined {
    const serial = this.#tags.serialOf(tag);
    return serial === undefined ? undefined : this.#bySerial.get(serial);
  }

  #link(lock: Lock): void {
    const { untilMs } = lock;
    let earlier = this.#last;
    if (earlier && earlier.untilMs > untilMs) earlier = this.#newest;
    while (earlier && earlier.untilMs > untilMs) earlier = earlier.earlier;
    let later = earlier ? earlier.later : this.#first;
    for (; later && later.untilMs <= untilMs; later = later.later) earlier = later;
    this.#join(earlier, lock);
    this.#join(lock, later);
    this.#newest = lock;
    this.#alarm.ringBy(untilMs);
  }

  #unlink(lock: Lock): void {
    if (lock === this.#newest) this.#newest = lock.earlier;
    this.#join(lock.earlier, lock.later);
    lock.earlier = undefined;
    lock.later = undefined;
  }

  #join(earlier: Lock | undefined, later: Lock | undefined): void {
    if (earlier) earlier.later = later;
    else this.#first = later;
    if (later) later.earlier = earlier;
    else this.#last = earlier;
  }

  #expire(): void {
    const nowMs = this.#context.clock.now();
    for (let left = EXPIRIES_PER_TURN; left > 0 && this.#first && this.#first.untilMs <= nowMs; left--) {
      this.#onExpired(this.#first);
    }
    this.#alarm.ringBy(this.#first?.untilMs ?? Number.POSITIVE_INFINITY);
  }
}
