/**
 * What must be true, from what clients asked and were answered. It shares no code with the broker, and never
 * looks inside it. An operation is done, refused or, when the broker failed meanwhile, unknown until a census.
 */

import { DUPLICATE_WINDOW_MS, HOMES, homesOf, isPassing, sub } from "../topology.ts";
import { Copy, Home } from "./copy.ts";
import { Locks } from "./locks.ts";
import { Register } from "./register.ts";
import { check } from "./violation.ts";

function registerOf(path: string) {
  if (isPassing(path)) return new Register(`The generation of ${path}`, 1);
  return path === sub("shifting") ? new Register(`The rule of ${path}`, 0) : undefined;
}

export class Model {
  readonly time;
  readonly tally;
  readonly locks: Locks;
  readonly homes = new Map(HOMES.map((path) => [path, new Home(path, registerOf(path))]));
  readonly messages = [];
  /** The operations with no known outcome, and the messages that may not have reached their homes. */
  inDoubt = [];
  readonly travelling = new Set();
  readonly #registers = new Map<string, Register>();

  constructor(time, tally) {
    this.time = time;
    this.tally = tally;
    this.locks = new Locks(time);
  }

  register(name: string, initial = null): Register {
    if (!this.#registers.has(name)) this.#registers.set(name, new Register(name, initial));
    return this.#registers.get(name);
  }

  begin() {
    return {
      startedAt: this.time.moment(),
      startMs: this.time.nowMs,
      endedAt: Infinity,
      /** The latest time at which it may have taken effect. */
      latestMs: Infinity,
      outcome: "pending",
      epoch: this.locks.epoch,
      messages: [],
      removes: [],
      settlements: [],
      /** A cancellation that may have come too late for some of its messages. */
      isPartial: false,
      evidence: new Set<string>(),
    };
  }

  /** `twins` are the earlier messages with the same id. */
  adds(send, { twins = [], ...fields }) {
    const message = { ...fields, send, twins, routedBy: Infinity, routedByMs: Infinity, isStored: false };
    const homes = homesOf(message.target, message.n).map((path) => this.homes.get(path));
    message.copies = homes.map((home) => new Copy(message, home, this.time));
    for (const copy of message.copies) copy.home.copies.add(copy);
    twins.push(message);
    send.messages.push(message);
    this.messages[message.n] = message;
    this.travelling.add(message);
    return message;
  }

  removes(operation, copy: Copy) {
    operation.removes.push(copy);
    copy.removals.push(operation);
  }

  settles(operation, lock, kind: string) {
    operation.settlements.push({ lock, kind, wasVoid: this.locks.isVoid(lock, operation) });
    lock.isSettling = true;
    lock.copy.tried.add(kind);
    if (kind === "complete") this.removes(operation, lock.copy);
  }

  end(operation, outcome: "done" | "refused" | "unknown") {
    operation.outcome = outcome;
    operation.endedAt = this.time.moment();
    operation.latestMs = this.time.highestSince(operation.startedAt);
    operation.isPartial = operation.isCancellation && !operation.removes.every((copy) => copy.isEarly);
    if (outcome === "unknown") this.inDoubt.push(operation);
    for (const message of operation.messages) {
      check(
        outcome !== "refused" || !message.isStored,
        "invented",
        message.copies[0],
        "was refused, yet stored",
      );
      if (outcome === "refused") for (const copy of message.copies) this.forget(copy);
      if (message.copies.some((copy) => copy.isDirect)) this.routed(message);
    }
    for (const settlement of operation.settlements) {
      if (outcome === "refused") settlement.lock.isSettling = false;
      if (outcome === "done") this.#settled(operation, settlement);
    }
    if (outcome !== "done" || operation.isPartial) return;
    for (const copy of operation.removes) {
      check(copy.goneAt > operation.endedAt || !copy.isSeen, "returned", copy, "was removed twice");
      copy.mayHavePassed = true;
      this.forget(copy);
    }
  }

  routed(message) {
    message.routedBy = this.time.moment();
    message.routedByMs = this.time.highestSince(message.send.startedAt);
    this.travelling.delete(message);
  }

  forget(copy: Copy) {
    copy.goneAt = Math.min(copy.goneAt, this.time.moment());
    copy.home.copies.delete(copy);
  }

  /** A client was shown a message, as it stood at some time since that moment. Returns the copies that it is. */
  sees(place, shown, since: number): Copy[] {
    const message = this.messages[shown.n];
    const copies = message?.copies.filter(({ home }) => place.home === undefined || home.path === place.home);
    check(copies?.length, "invented", `Message ${shown.n}`, `has no reason to be in ${place.path}`);
    const [first] = copies;
    check(message.send.outcome !== "refused", "invented", first, "was refused, yet stored");
    const isSame = ["messageId", "sessionId", "size"].every((field) => shown[field] === message[field]);
    check(isSame && shown.isBodyIntact, "invented", first, "is not what was sent");
    check(shown.isMarked === (place.home === sub("marked")), "invented", first, "has another rule's action");
    message.isStored = true;
    for (const copy of copies) check(copy.goneAt > since, "returned", copy, `is back in ${place.path}`);
    if (place.isTransit) return copies;

    check(first.mayBelong(since), "invented", first, "was not wanted there");
    if (!first.isSeen) this.#checkTwins(first);
    if (!first.isSeen && place.entity !== "graveyard") this.#checkNumber(first, shown.sequenceNumber);
    first.isSeen = true;
    const { moved } = first;
    if (!moved || moved.operation.endedAt > since || first.mayBeResubmitted(moved.operation.startedAt))
      return copies;
    const hasStayed = place === moved.from && (moved.kind === "deadLetter" || !shown.isDeferred);
    check(!hasStayed, "returned", first, `is back in ${place.path} after a confirmed ${moved.kind}`);
    return copies;
  }

  /** A receiver was given a message, during an operation. Returns the copy. */
  delivered(place, shown, operation): Copy {
    const [copy] = this.sees(place, shown, operation.startedAt);
    check(!copy.isEarly, "timing", copy, "was delivered before it was due");
    const isExpired = !place.isDead && copy.hasExpiredBy(this.time.lowestSince(operation));
    check(!isExpired, "timing", copy, "was delivered after it had expired");
    if (!shown.isDeferred && !place.isDead) {
      const next = this.firstReady(place, shown.sessionId, operation, (other) => other.precedes(copy));
      check(!next, "order", copy, `overtook message ${next?.message.n}`);
      if (this.#isOnlyTaker(copy.home, operation)) this.tally.add("order checked");
    }
    this.locks.checkFree(copy, operation, shown.lockedUntilMs);
    copy.deliveryCount++;
    if (shown.lockedUntilMs === undefined) this.removes(operation, copy);
    return copy;
  }

  /** A receiver asked, and was given nothing. */
  starved(place, sessionId, operation) {
    const ready = place.isDead ? undefined : this.firstReady(place, sessionId, operation, () => true);
    check(!ready, "stalled", ready, "is kept from a receiver that is waiting");
  }

  firstReady(place, sessionId, operation, isWanted): Copy | undefined {
    const home = this.homes.get(place.home);
    if (!this.#isOnlyTaker(home, operation)) return undefined;
    for (const copy of home.copies) {
      if (place.hasSessions && copy.message.sessionId !== sessionId) continue;
      if (isWanted(copy) && copy.isReadySince(operation.startedAt)) return copy;
    }
    return undefined;
  }

  /** Messages were removed, or may have been, and the client was not told which. */
  removedUnnamed(home: Home, least: number, most: number) {
    if (most === 0) return;
    home.unnamed = {
      least: home.unnamed.least + least,
      most: home.unnamed.most + most,
      at: this.time.moment(),
    };
  }

  #isOnlyTaker({ takers }: Home, operation): boolean {
    return takers.size === Number(takers.has(operation));
  }

  #settled(operation, { lock, kind, wasVoid }) {
    const { copy, place } = lock;
    check(!wasVoid, "locks", copy, "was settled with a lock that had ended");
    this.locks.end(lock);
    if (kind === "abandon" && !place.isDead) copy.abandonCount++;
    if (kind === "defer" || kind === "deadLetter") copy.moved = { kind, from: place, operation };
  }

  /** What one sender sent is numbered in that order, forwarded or not. */
  #checkNumber(copy: Copy, sequenceNumber: number) {
    const { stream, n, atMs } = copy.message;
    if (atMs !== undefined || copy.mayBeResubmitted() || isPassing(copy.home.path)) return;
    const numbered = copy.home.streams.get(stream) ?? [];
    const crossed = numbered.find((other) => other.n < n !== other.sequenceNumber < sequenceNumber);
    check(!crossed, "order", copy, `has changed places with message ${crossed?.n}`);
    numbered.push({ n, sequenceNumber });
    copy.home.streams.set(stream, numbered);
  }

  #checkTwins(copy: Copy) {
    const { message } = copy;
    for (const twin of message.twins.filter((other) => other !== message && other.copies[0].isSeen)) {
      const { send } = twin.n < message.n ? twin : message;
      const latestMs = Math.max(twin.routedByMs, message.routedByMs);
      const highestMs = this.time.highestSince(send.startedAt);
      // A clock that is set back does not bring back the ids that it had let go.
      const untilMs = highestMs > this.time.nowMs ? highestMs : Math.min(latestMs, highestMs);
      const mayBeApart = untilMs - this.time.lowestSince(send) >= DUPLICATE_WINDOW_MS;
      check(mayBeApart, "duplicates", copy, `repeats message ${twin.n}`);
      this.tally.add("id taken again after its window");
    }
  }
}
