import { check } from "./violation.ts";

/** Who was promised what, and until when. A _lease_ is one message's, or a session's with all its messages. */
export class Locks {
  /** Rises when a broker stops, which ends all its leases. */
  epoch = 0;
  readonly #time;
  readonly #sessions = new Map();

  constructor(time) {
    this.#time = time;
  }

  lease({ startedAt, epoch }, untilMs: number) {
    return { since: startedAt, epoch, untilMs, longestMs: untilMs, isEnded: false, locks: new Set() };
  }

  renewed(lease, untilMs: number) {
    lease.since = this.#time.moment();
    lease.untilMs = untilMs;
    lease.longestMs = Math.max(lease.longestMs, untilMs);
  }

  /** It certainly lasts. */
  isLive({ since, epoch, untilMs, isEnded }): boolean {
    return !isEnded && epoch === this.epoch && this.#time.highestSince(since) < untilMs;
  }

  isHeld(lock): boolean {
    return !lock.isSettling && lock.copy.locks.has(lock) && this.isLive(lock.lease);
  }

  /** It has certainly ended. */
  isVoid({ lease, isSuperseded }, { epoch }): boolean {
    return isSuperseded || lease.isEnded || lease.epoch !== epoch;
  }

  take(copy, place, lease) {
    const lock = { copy, place, lease, takenAt: this.#time.moment(), isSettling: false, isSuperseded: false };
    lock.deliveryNumber = copy.deliveryCount;
    copy.locks.add(lock);
    lease.locks.add(lock);
    return lock;
  }

  end(lock) {
    if (lock.copy.locks.delete(lock)) lock.copy.freeSince = this.#time.moment();
    lock.copy.wasLockedUntilMs = Math.max(lock.copy.wasLockedUntilMs, lock.lease.longestMs);
    lock.lease.locks.delete(lock);
    lock.isSuperseded = true;
  }

  endLease(lease) {
    lease.isEnded = true;
    for (const lock of [...lease.locks]) this.end(lock);
  }

  /** An answer may be heard late, so a lock that is over by now may have come first. */
  checkFree(copy, operation, untilMs = Infinity) {
    const isLatest = this.isLive(this.lease(operation, untilMs));
    for (const lock of copy.locks) {
      const isEarlier = lock.takenAt < operation.startedAt;
      check(!this.isHeld(lock) || !(isEarlier || isLatest), "locks", copy, "was delivered while locked");
      lock.isSuperseded ||= isEarlier;
    }
  }

  /** `isKept` if the session is its holder's even with no message locked. */
  sessionGranted(name: string, lease, isKept: boolean) {
    if (!this.isLive(lease)) return;
    const earlier = this.#sessions.get(name);
    if (earlier) {
      const isInUse = earlier.isKept || [...earlier.lease.locks].some((lock) => this.isHeld(lock));
      check(!isInUse || !this.isLive(earlier.lease), "locks", `Session ${name}`, "has two holders");
      this.endLease(earlier.lease);
    }
    this.#sessions.set(name, { lease, isKept });
  }

  /** Call with no timer left to ring. */
  dropEnded(copy) {
    for (const lock of [...copy.locks]) {
      if (lock.lease.epoch !== this.epoch || lock.lease.untilMs <= this.#time.nowMs) this.end(lock);
    }
  }
}
