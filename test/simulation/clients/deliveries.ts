/** What links and single requests share. */

import { isForwarded, RECEIVABLE, sub } from "../topology.ts";
import { LARGE_BYTES } from "./messages.ts";

const MAIN_PLACES = RECEIVABLE.filter(({ isDead }) => !isDead);
const SESSION_PLACES = MAIN_PLACES.filter(({ hasSessions }) => hasSessions);

export function pickPlace({ random, focus }) {
  const places = random.pick([RECEIVABLE, SESSION_PLACES, MAIN_PLACES, MAIN_PLACES, MAIN_PLACES]);
  const focused = random.below(100) < focus.percent ? places.filter(({ home }) => home === focus.home) : [];
  return random.pick(focused.length > 0 ? focused : places);
}

export const pickMode = ({ random }) => (random.below(5) === 0 ? "receiveAndDelete" : "peekLock");

/** Tells the model of a delivery, and keeps its lock for someone to settle. */
export function take(
  world,
  place,
  shown,
  operation,
  { lease = undefined, link = undefined, raw = undefined } = {},
) {
  const { model, tally } = world;
  const copy = model.delivered(place, shown, operation);
  const { target, atMs } = copy.message;
  world.note(`#${operation.startedAt} has message ${shown.n} from ${place.path} under ${shown.lockToken}`);
  const features = {
    "receive-and-delete": !shown.lockToken,
    "large message delivered": shown.size === LARGE_BYTES,
    "delivery from a subscription": place.entity.startsWith(sub("")),
    "rule action applied": shown.isMarked,
    "forwarded message delivered": isForwarded(target, place.home),
    "forwarded dead letter delivered": place.entity === "graveyard",
    "dead letter delivered": place.isDead,
    "session message delivered": place.hasSessions,
    "scheduled message delivered": atMs !== undefined,
  };
  for (const [feature, isUsed] of Object.entries(features)) if (isUsed) tally.add(feature);
  if (!shown.lockToken) return;
  const lock = model.locks.take(copy, place, lease ?? model.locks.lease(operation, shown.lockedUntilMs));
  world.held.push({ ...shown, place, lock, link, raw });
}
