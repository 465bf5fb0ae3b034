/** The faults that change what becomes of a message, whichever protocol it is received by. */

import { messagingErrors } from "../../errors/messaging.ts";
import type { HeldSession } from "../held-session.ts";
import type { Lock } from "../locks.ts";
import type { MessageQueue } from "../message-queue.ts";
import { EntryState } from "../storage/entry.ts";
import type { Entry } from "../storage/run.ts";
import type { Faults } from "./faults.ts";
import type { FaultOperation } from "./terms.ts";

/** Of one queue. */
export class DeliveryFaults {
  readonly #faults: Faults;
  readonly #queue: MessageQueue;
  /** The messages that are out for the second time. None comes a third time, or a lasting fault would loop. */
  readonly #repeated = new Set<number>();

  constructor(faults: Faults, queue: MessageQueue) {
    this.#faults = faults;
    this.#queue = queue;
  }

  /** Asked as a receiver is done with the entry. If true, the caller makes it available again. */
  repeats(entry: Entry): boolean {
    if (this.#repeated.delete(entry.sequence) || entry.state !== EntryState.active) return false;
    if (!this.#faults.take("receive", this.#queue.path, ["duplicateDelivery"])) return false;
    this.#queue.history?.record("fault", this.#queue, entry, { fault: "duplicateDelivery" });
    this.#repeated.add(entry.sequence);
    entry.run.change();
    entry.deliveryCount++;
    return true;
  }

  /** If a fault strikes, the locks end as if they had run out, and this throws. */
  checkLocks(operation: FaultOperation | "release", locks: readonly Lock[]): void {
    const entries = locks.flatMap(({ entry }) => entry ?? []);
    if (operation === "release" || entries.length === 0 || !this.#strikes(operation)) return;
    for (const entry of entries)
      this.#queue.history?.record("fault", this.#queue, entry, { fault: "lockLost" });
    const session = this.#queue.sessions?.find(entries[0]?.envelope.sessionId);
    if (session) throw lose(session);
    for (const lock of locks) this.#queue.loseLock(lock);
    throw messagingErrors.messageLockLost();
  }

  checkRenewal(session: HeldSession): void {
    if (this.#strikes("renewLock")) throw lose(session);
  }

  #strikes(operation: FaultOperation): boolean {
    return this.#faults.take(operation, this.#queue.path, ["lockLost"]) !== undefined;
  }
}

/** The session's link closes with it, so the refusal goes first. */
function lose(session: HeldSession): Error {
  const error = messagingErrors.sessionLockLost();
  queueMicrotask(() => session.release(error, true));
  return error;
}
