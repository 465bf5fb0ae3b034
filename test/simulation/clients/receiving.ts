/** The ways of getting at messages: links with credit, single requests, peeks and purges. */

import { parseAddress } from "../../../src/resources/paths.ts";
import { check } from "../model/violation.ts";
import { deadLettersOf, isForwarded, PLACES, placeAt, RECEIVABLE, SESSION_IDS, sub } from "../topology.ts";
import { LARGE_BYTES, shownBy, shownIn } from "./messages.ts";

const LINKS_MAX = 4;
const MAIN_PLACES = RECEIVABLE.filter(({ isDead }) => !isDead);
const SESSION_PLACES = MAIN_PLACES.filter(({ hasSessions }) => hasSessions);

function pickPlace({ random, focus }) {
  const places = random.pick([RECEIVABLE, SESSION_PLACES, MAIN_PLACES, MAIN_PLACES, MAIN_PLACES]);
  const focused = random.below(100) < focus.percent ? places.filter(({ home }) => home === focus.home) : [];
  return random.pick(focused.length > 0 ? focused : places);
}

const pickMode = ({ random }) => (random.below(5) === 0 ? "receiveAndDelete" : "peekLock");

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

/** A consumer that behaves towards the broker as an AMQP link does. */
class Link {
  readonly isDraining = false;
  credit = 0;
  receiver;
  session;
  lease;

  constructor(connection, place) {
    this.connection = connection;
    this.world = connection.world;
    this.place = place;
    this.mode = pickMode(this.world);
    this.endpoint = connection.endpoint(place.path);
  }

  get claim() {
    return { sessionId: this.session?.id, owner: this };
  }

  async attach(operation) {
    const { connection, endpoint, place } = this;
    const { random, model, tally } = this.world;
    if (place.hasSessions) {
      const { signal } = connection;
      const sessionId = random.pick([null, null, ...SESSION_IDS]);
      this.session = await endpoint.acceptSession({
        sessionId,
        owner: this,
        waitMs: random.below(20),
        signal,
      });
      this.lease = model.locks.lease(operation, this.session.shownUntilMs);
      model.locks.sessionGranted(`${place.path} ${this.session.id}`, this.lease, true);
      tally.add("session accepted");
      if (signal.aborted) return this.close();
    }
    this.receiver = (this.session ?? endpoint).receive(this);
    connection.links.add(this);
    this.grant();
  }

  grant() {
    this.credit += 1 + this.world.random.below(10);
    this.receiver.wake();
  }

  close() {
    this.connection.links.delete(this);
    if (this.lease) this.world.model.locks.endLease(this.lease);
    this.receiver?.close();
    this.session?.release();
  }

  wants() {
    return this.credit > 0;
  }

  deliver(delivery) {
    const { world, place, connection } = this;
    this.credit--;
    world.tally.add("delivery on a link");
    world.attempt(`deliver from ${place.path}`, [], (operation) => {
      const shown = shownBy(delivery);
      check(!this.session || shown.sessionId === this.session.id, "locks", shown.n, "is another session's");
      take(world, place, shown, operation, { lease: this.lease, link: this, raw: delivery.lock });
      return delivery.lock ? undefined : connection.broker.committed();
    });
  }

  onExhausted() {}

  onClosed({ kind }) {
    if (kind === "sessionLockLost") {
      const isEarly = this.world.model.locks.isLive(this.lease);
      this.world.guard(() => check(!isEarly, "locks", `Session ${this.session.id}`, "was taken away early"));
      this.world.tally.add("session lock expired");
    }
    this.close();
  }
}

export function attach(connection) {
  const { world, links } = connection;
  if (links.size >= LINKS_MAX) world.random.pick([...links]).close();
  const place = pickPlace(world);
  return world.attempt(`attach to ${place.path}`, [place.path], (operation) =>
    new Link(connection, place).attach(operation),
  );
}

export function grant({ world, links }) {
  world.random.pick([...links])?.grant();
}

/** `most` messages may be gone if it fails, and nobody would know which. */
function takeFrom(world, place, what, most, action) {
  const home = world.model.homes.get(place.home);
  return world.attempt(`${what} ${place.path}`, [place.path], async (operation) => {
    home.takers.add(operation);
    try {
      await action(operation, home);
    } catch (error) {
      if (world.isInDoubt(operation, error)) world.model.removedUnnamed(home, 0, most);
      throw error;
    } finally {
      home.takers.delete(operation);
    }
  });
}

export function receive(connection, place = pickPlace(connection.world), wishes = {}) {
  const { world, broker, signal } = connection;
  const { random, model } = world;
  const request = {
    mode: pickMode(world),
    count: 1 + random.below(8),
    waitMs: random.pick([0, 0, 5]),
    sessionId: place.hasSessions ? random.pick([null, ...SESSION_IDS]) : undefined,
    signal,
    ...wishes,
  };
  const most = request.mode === "peekLock" ? 0 : request.count;
  return takeFrom(world, place, `${request.mode} from`, most, async (operation) => {
    const all = (await broker.messaging.receive(parseAddress(place.path), request)).map(shownIn);
    const [first] = all;
    const lease =
      place.hasSessions && first?.lockToken ? model.locks.lease(operation, first.lockedUntilMs) : undefined;
    if (lease) model.locks.sessionGranted(`${place.path} ${first.sessionId}`, lease, false);
    for (const shown of all) take(world, place, shown, operation, { lease });
    if (!first && !signal.aborted && request.sessionId !== null)
      model.starved(place, request.sessionId, operation);
    world.tally.add("delivery to a request", all.length);
  });
}

export function receiveDeferred(
  connection,
  deferred = connection.world.deferred.shift(),
  mode = pickMode(connection.world),
) {
  const { world } = connection;
  if (!deferred) return;
  const { place, sequenceNumber, sessionId } = deferred;
  const isOfSession = (link) => link.place === place && link.session?.id === sessionId;
  const link = place.hasSessions ? world.links.find(isOfSession) : undefined;
  if (place.hasSessions && !link) return void world.deferred.push(deferred);
  return takeFrom(world, place, "fetch deferred from", Number(mode !== "peekLock"), async (operation) => {
    operation.mayFindNothing = () => deferred.lock.copy.mayHaveMovedSince(deferred.lock);
    const fetching = connection
      .endpoint(place.path)
      .receiveDeferred([sequenceNumber], mode, link?.claim ?? {});
    const [delivery] = await fetching.catch((error) => {
      // It is locked before the commit that the answer waits for.
      if (world.isInDoubt(operation, error)) deferred.lock.copy.deliveryCount++;
      throw error;
    });
    const shown = shownBy(delivery);
    check(shown.isDeferred, "invented", `Message ${shown.n}`, "was fetched though it is not deferred");
    take(world, place, shown, operation, { lease: link?.lease, link });
    world.tally.add("deferred message received");
  });
}

export function peek({ world, broker }) {
  const place = world.random.pick(PLACES.filter(({ count }) => count !== "transferDeadLetter"));
  const sessionId = place.hasSessions ? world.random.pick([undefined, ...SESSION_IDS]) : undefined;
  return world.attempt(`peek at ${place.path}`, [place.path], async ({ startedAt }) => {
    const request = { fromSequenceNumber: 0n, count: 10, sessionId };
    const page = await broker.messaging.peek(parseAddress(place.path), request);
    for (const bytes of page) world.model.sees(place, shownIn({ bytes }), startedAt);
    world.tally.add("message peeked", page.length);
  });
}

export function purge({ world, broker }) {
  const place = pickPlace(world);
  const count = 1 + world.random.below(12);
  return takeFrom(world, place, "purge", count, async (_, home) => {
    const selection = { count, enqueuedBeforeMs: world.time.nowMs };
    const purged = await broker.messaging
      .deleteMessages(parseAddress(place.path), selection)
      .catch((error) => {
        // It goes in slices, so a refusal may follow a removal.
        world.model.removedUnnamed(home, 0, count);
        throw error;
      });
    world.model.removedUnnamed(home, purged, purged);
    world.tally.add("message purged", purged);
  });
}

export function resubmit({ world, broker }) {
  const path = world.random.pick(["plain", "sessions", sub("all")]);
  return takeFrom(world, placeAt(deadLettersOf(path)), "resubmit", 0, async (operation, home) => {
    home.resubmissions.push(operation);
    world.tally.add("dead letter resubmitted", await broker.messaging.resubmitDeadLetters(path, 5));
  });
}
