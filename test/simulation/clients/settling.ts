/** What clients do with their locks, the lost ones included. */

import { check } from "../model/violation.ts";

const KINDS = [...Array(6).fill("complete"), "abandon", "abandon", "release", "defer", "deadLetter"];

/** Up to three locks of one address, mostly recent ones. Whoever has a token may use it, as the SDKs do. */
export function takeHeld({ random, held }, isUsable = (_held) => true) {
  const at = held.length - 1 - random.below(Math.min(held.length, random.pick([4, 16, 64])));
  const first = held[at];
  if (!first || !isUsable(first)) return [];
  const others = held.slice(at, at + 1 + random.below(3));
  const strangerAt = others.findIndex(({ place }) => place !== first.place);
  return held.splice(at, strangerAt < 0 ? others.length : strangerAt);
}

export function chooseSettlement({ random }, { isDead }) {
  const kind = random.pick(isDead ? KINDS.slice(0, -1) : KINDS);
  if (kind === "deadLetter") return { kind, properties: new Map([["DeadLetterReason", "asked"]]) };
  return { kind, properties: random.below(4) === 0 ? new Map([["note", kind]]) : undefined };
}

export async function settle(connection) {
  const { world, broker } = connection;
  const taken = takeHeld(world);
  if (taken.length === 0) return;
  const [{ place, link, raw }] = taken;
  const settlement = chooseSettlement(world, place);
  const { kind } = settlement;
  const isOnLink = taken.length === 1 && raw && link.connection.links.has(link);
  const { outcome } = await world.attempt(
    `${kind} message ${taken.map(({ n }) => n)}`,
    [place.path],
    (operation) => {
      operation.locks = taken.map(({ lock }) => lock);
      for (const lock of operation.locks) world.model.settles(operation, lock, kind);
      if (!isOnLink)
        return connection.endpoint(place.path).settleTokens(
          taken.map((one) => one.lockToken),
          settlement,
        );
      link.endpoint.settle(raw, settlement);
      return broker.committed();
    },
  );
  if (outcome !== "done") return;
  world.tally.add(kind, taken.length);
  if (kind === "complete" && world.faults.fullSpell) world.tally.add("completed on a full disk");
  if (kind === "defer") world.deferred.push(...taken);
  // A careless client uses a token twice.
  if (world.random.below(20) === 0) world.held.push(taken[0]);
}

export function renew(connection) {
  const { world } = connection;
  const { locks } = world.model;
  const { place, lock, lockToken } = world.random.pick(world.held.slice(-16)) ?? {};
  if (!lock || place.hasSessions) return;
  return world.attempt(`renew in ${place.path}`, [place.path], (operation) => {
    operation.locks = [lock];
    const [untilMs] = connection.endpoint(place.path).renewLocks([lockToken]);
    check(!locks.isVoid(lock, operation), "locks", lock.copy, "had a lock renewed that had ended");
    locks.renewed(lock.lease, untilMs);
    world.tally.add("lock renewed");
    // Its holder goes quiet, so that the lock has to last.
    if (world.random.below(2) === 0)
      world.held.splice(
        world.held.findIndex((one) => one.lock === lock),
        1,
      );
  });
}
