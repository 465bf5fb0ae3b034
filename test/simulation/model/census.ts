/** With nothing under way, the model is compared with all that the broker shows. That settles every doubt. */

import { DELIVERIES_MIN, DUPLICATE_WINDOW_MS, isPassing } from "../topology.ts";
import type { Copy } from "./copy.ts";
import type { Model } from "./model.ts";
import { check } from "./violation.ts";

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** `entities` has each one's counts, whether it forwards, and what lies in each of its places. */
export function checkCensus(model: Model, entities) {
  const moment = model.time.moment();
  const present = new Set<Copy>();
  const unrouted = new Set();
  for (const entity of entities) {
    for (const { place, listed } of entity.places) {
      for (const shown of listed) {
        for (const copy of model.sees(place, shown, moment)) {
          check(!present.has(copy), "invented", copy, "is there twice");
          present.add(copy);
          if (place.isTransit) unrouted.add(copy.message);
          model.locks.dropEnded(copy);
          checkCopy(model, copy, place, shown);
          copy.countedAt = moment;
        }
      }
    }
    checkCounts(model, entity);
  }
  for (const message of model.travelling) if (!unrouted.has(message)) model.routed(message);
  for (const home of model.homes.values()) {
    for (const copy of home.copies) copy.mayHavePassed ||= home.unnamed.most > 0 || hasExcuse(copy);
  }
  for (const operation of model.inDoubt.splice(0)) checkAtomic(model, operation, present);
  for (const home of model.homes.values()) checkMissing(model, home, present);
  model.tally.add("census");
}

function checkCopy(model: Model, copy: Copy, place, shown) {
  if (place.isDead) return checkDeadLetter(model, copy, place, shown);
  check(!shown.isDeferred || copy.tried.has("defer"), "invented", copy, "is deferred, and nobody asked");
  const least = copy.mayBeResubmitted() ? 0 : copy.abandonCount;
  const isCounted = least <= shown.deliveryCount && shown.deliveryCount <= copy.deliveryCount;
  check(
    isCounted,
    "counts",
    copy,
    `shows ${shown.deliveryCount} deliveries, not ${least} to ${copy.deliveryCount}`,
  );
  // Expiry waits for a lock's end, even if a restart has freed the lock.
  const isUnlocked = copy.locks.size === 0 && copy.wasLockedUntilMs <= model.time.nowMs;
  const expiresByItself = !place.hasSessions && !shown.isDeferred && isUnlocked;
  check(!expiresByItself || !copy.hasExpiredBy(model.time.nowMs), "stalled", copy, "has not expired");
}

function checkDeadLetter(model: Model, copy: Copy, place, { reason }) {
  const causes = {
    asked: [copy.tried.has("deadLetter")],
    TTLExpiredException: [copy.mayHaveExpired, "expired and dead-lettered"],
    MaxDeliveryCountExceeded: [
      copy.deliveryCount >= DELIVERIES_MIN,
      "dead-lettered after too many deliveries",
    ],
    "com.microsoft:entity-disabled": [place.isTransit && place.home === "plain", "dead-lettered on the way"],
  };
  const [hasCause, feature] = causes[reason] ?? [];
  check(hasCause, "vanished", copy, `is in ${place.path} without cause, for '${reason}'`);
  if (feature && copy.reason !== reason) model.tally.add(feature);
  copy.reason = reason;
}

function checkCounts(model: Model, { path, counts, sizeInBytes, stateBytes, isForwarding, places }) {
  for (const { place, listed } of places) {
    const count = counts[place.count] + (place.count === "active" ? counts.scheduled : 0);
    check(count === listed.length, "counts", place.path, `counts ${count} and holds ${listed.length}`);
  }
  const messagesIn = ({ listed }) => listed.map(({ n }) => model.messages[n]);
  const all = places.flatMap(messagesIn);
  check(counts.total === all.length, "counts", path, `counts ${counts.total} in all and holds ${all.length}`);
  const bytes = sum(all.map(({ encodedBytes }) => encodedBytes)) + stateBytes;
  const isSized = path === "topic" || stateBytes === undefined || sizeInBytes === bytes;
  check(isSized, "counts", path, `counts ${sizeInBytes} bytes and holds ${bytes}`);

  const scheduled = messagesIn(places[0]).filter(({ atMs, target }) => atMs !== undefined && target === path);
  const early = scheduled.filter(({ copies }) => copies[0].isEarly);
  const mayWait = scheduled.filter(({ atMs, send }) => Math.max(atMs, send.latestMs) > model.time.nowMs);
  check(counts.scheduled >= early.length, "timing", path, "has activated a message before its time");
  check(counts.scheduled <= mayWait.length, "stalled", path, "has not activated a message that is due");
  check(!isForwarding || counts.active === 0, "stalled", path, "has not passed its messages on");
  check(path !== "spills" || counts.deadLetter === 0, "stalled", path, "has not passed its dead letters on");
}

const mayBeDropped = (copy: Copy) => copy.home.path === "drops" && copy.mayHaveExpired;
const hasExcuse = (copy: Copy) => copy.doubtfulRemovals.length > 0 || mayBeDropped(copy);

function mayBeDuplicate(model: Model, { message, isSeen }: Copy): boolean {
  const isOriginal = (twin) =>
    (twin.copies[0].isSeen || twin.copies[0].mayHavePassed) &&
    twin.send.startedAt < message.routedBy &&
    model.time.lowestSince(message.send) < twin.routedByMs + DUPLICATE_WINDOW_MS;
  return !isSeen && message.twins.some((twin) => twin !== message && isOriginal(twin));
}

/** Whether it was stored for its home, if its send took effect. */
function wasKept(model: Model, copy: Copy): boolean {
  if (copy.isSeen && !isPassing(copy.home.path)) return true;
  return copy.mustBelong && !mayBeDuplicate(model, copy);
}

function checkAtomic(model: Model, { messages, removes, evidence, isPartial }, present) {
  for (const { isStored, copies } of messages) {
    if (isStored) evidence.add("done");
    const isLacking = (copy) =>
      !present.has(copy) && !copy.isSeen && !copy.mayHavePassed && wasKept(model, copy);
    if (copies.some(isLacking)) evidence.add("undone");
  }
  for (const copy of isPartial ? [] : removes) {
    const isOnlyCause =
      copy.doubtfulRemovals.length === 1 && !mayBeDropped(copy) && copy.home.unnamed.most === 0;
    if (present.has(copy) || (copy.goneAt < Infinity && copy.isSeen)) evidence.add("undone");
    else if (copy.goneAt === Infinity && isOnlyCause && wasKept(model, copy)) evidence.add("done");
  }
  const subject = `Sending [${messages.map(({ n }) => n)}] and removing [${removes.map(({ message }) => message.n)}]`;
  check(evidence.size < 2, "atomic", subject, "was half done");
  for (const outcome of evidence) model.tally.add(`unanswered operation found ${outcome}`);
}

function checkMissing(model: Model, home, present) {
  const missing = [...home.copies].filter((copy) => !present.has(copy));
  const wasSent = ({ message: { send } }) => send.outcome === "done" || send.evidence.has("done");
  const lost = missing.filter((copy) => wasSent(copy) && wasKept(model, copy) && !hasExcuse(copy));
  const { least, most } = home.unnamed;
  check(lost.length <= most, "vanished", lost[0], `is gone, of ${lost.length} where ${most} may be`);
  check(
    missing.length >= least,
    "returned",
    home.path,
    `has lost ${missing.length} of ${least} purged messages`,
  );
  for (const copy of missing) {
    if (most === 0 && wasSent(copy) && copy.doubtfulRemovals.length === 0) {
      if (mayBeDropped(copy)) model.tally.add("expired and dropped");
      if (mayBeDuplicate(model, copy)) model.tally.add("duplicate dropped");
    }
    model.forget(copy);
  }
  for (const copy of home.copies) copy.removals = [];
  home.unnamed = { ...home.unnamed, least: 0, most: 0 };
}
