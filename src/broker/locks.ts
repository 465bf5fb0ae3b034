import type { Context } from "./context.ts";
import { Alarm } from "./deadlines.ts";
import type { Entry, Hold } from "./storage/run.ts";

/** A tag is random bytes that its queue chose at start-up, then a serial number. */
const PREFIX_BYTES = 10;
const TAG_BYTES = 16;
const EXPIRIES_PER_TURN = 4096;

/** A locked session, whose own lock covers its messages. */
export interface LockGroup {
  readonly untilMs: number;
  readonly locks: Set<Lock>;
}

export class Lock implements Hold {
  readonly serial: number;
  readonly group: LockGroup | undefined;
  untilMs: number;
  /** Undefined once the lock has ended. */
  entry: Entry | undefined;

  constructor(serial: number, entry: Entry, untilMs: number, group: LockGroup | undefined) {
    this.serial = serial;
    this.entry = entry;
    this.untilMs = untilMs;
    this.group = group;
  }
}

/** One queue's message locks. They live in memory, so a restart frees them. */
export class Locks {
  readonly #context: Context;
  readonly #onExpired: (lock: Lock) => void;
  readonly #prefix: Buffer;
  readonly #alarm: Alarm;
  /** In order of expiry, since each lock is taken or renewed for the same duration. */
  readonly #bySerial = new Map<number, Lock>();
  #nextSerial = 0;
  #latestUntilMs = 0;
  /** After the duration was shortened or the clock went back, that order is lost until this time. */
  #unorderedUntilMs = 0;

  constructor(context: Context, onExpired: (lock: Lock) => void) {
    this.#context = context;
    this.#onExpired = onExpired;
    this.#prefix = context.randomness.bytes(PREFIX_BYTES);
    this.#alarm = new Alarm(context.deadlines, () => this.#expire());
  }

  take(entry: Entry, untilMs: number, group: LockGroup | undefined): Lock {
    const lock = new Lock(this.#nextSerial++, entry, untilMs, group);
    entry.setHold(lock);
    this.#bySerial.set(lock.serial, lock);
    if (group) group.locks.add(lock);
    else this.#watch(untilMs);
    return lock;
  }

  renew(lock: Lock, untilMs: number): void {
    lock.untilMs = untilMs;
    this.#bySerial.delete(lock.serial);
    this.#bySerial.set(lock.serial, lock);
    this.#watch(untilMs);
  }

  /** The entry is still held by the lock; the caller decides what becomes of it. */
  end(lock: Lock): void {
    lock.entry = undefined;
    lock.group?.locks.delete(lock);
    this.#bySerial.delete(lock.serial);
  }

  endAll(): void {
    this.#alarm.cancel();
    for (const lock of this.#bySerial.values()) {
      lock.entry?.setHold(undefined);
      this.end(lock);
    }
  }

  tagFor(lock: Lock): Uint8Array {
    const tag = new Uint8Array(TAG_BYTES);
    for (let at = 0; at < PREFIX_BYTES; at++) tag[at] = this.#prefix[at] as number;
    let serial = lock.serial;
    for (let at = TAG_BYTES - 1; serial > 0; at--) {
      tag[at] = serial % 256;
      serial = Math.floor(serial / 256);
    }
    return tag;
  }

  find(tag: Buffer): Lock | undefined {
    if (tag.length !== TAG_BYTES || !this.#prefix.equals(tag.subarray(0, PREFIX_BYTES))) return undefined;
    return this.#bySerial.get(tag.readUIntBE(PREFIX_BYTES, TAG_BYTES - PREFIX_BYTES));
  }

  #watch(untilMs: number): void {
    if (untilMs < this.#latestUntilMs) this.#unorderedUntilMs = this.#latestUntilMs;
    else this.#latestUntilMs = untilMs;
    this.#alarm.ringBy(untilMs);
  }

  #expire(): void {
    const nowMs = this.#context.clock.now();
    const expired: Lock[] = [];
    let nextMs = Number.POSITIVE_INFINITY;
    for (const lock of this.#bySerial.values()) {
      if (lock.untilMs <= nowMs && expired.length < EXPIRIES_PER_TURN) {
        expired.push(lock);
        continue;
      }
      nextMs = Math.min(nextMs, lock.untilMs);
      if (nextMs <= nowMs || nowMs >= this.#unorderedUntilMs) break;
    }
    this.#alarm.ringBy(nextMs);
    for (const lock of expired) this.#onExpired(lock);
  }
}
