/** Single requests for messages: receives, peeks, purges and resubmissions. */

import { parseAddress } from "../../../src/resources/paths.ts";
import { check } from "../model/violation.ts";
import { deadLettersOf, PLACES, placeAt, SESSION_IDS, sub } from "../topology.ts";
import { pickMode, pickPlace, take } from "./deliveries.ts";
import { shownBy, shownIn } from "./messages.ts";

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
