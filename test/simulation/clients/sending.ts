/** Sends, schedules and transactions. */

import { parseAddress } from "../../../src/resources/paths.ts";
import { check } from "../model/violation.ts";
import { isPassing, TARGETS } from "../topology.ts";
import { compose } from "./messages.ts";
import { newState } from "./sessions.ts";
import { chooseSettlement, takeHeld } from "./settling.ts";

const pickTarget = ({ random, focus }) =>
  random.below(100) < focus.percent ? focus.target : random.pick(TARGETS);
const soon = ({ random, time }) => time.nowMs - 1000 + random.below(90_000);

export async function send(connection) {
  const { world } = connection;
  const target = pickTarget(world);
  const atMs = world.random.below(15) === 0 ? soon(world) : undefined;
  const fullSpell = world.faults.fullSpell;
  const { outcome, messages } = await world.attempt(`send to ${target}`, [target], (operation) => {
    const sender = connection.sender(target);
    const batch = compose(world, operation, { target, atMs, stream: sender });
    return new Promise((resolve, reject) =>
      sender.send(batch, (error) => (error ? reject(error) : resolve())),
    );
  });
  if (outcome !== "done") return;
  check(!fullSpell || fullSpell !== world.faults.fullSpell, "refusal", "A full disk", "took a message");
  world.tally.add(messages.length > 1 ? "batch accepted" : "send accepted");
}

export async function schedule(connection) {
  const { world } = connection;
  const target = pickTarget(world);
  await world.attempt(`schedule in ${target}`, [target], async (operation) => {
    const sender = connection.sender(target);
    const numbers = await sender.schedule(
      compose(world, operation, { target, atMs: soon(world), stream: operation }),
    );
    // Once a queue is made anew, its numbers name other messages.
    if (!isPassing(target)) world.scheduled.push({ target, numbers, messages: operation.messages });
  });
}

export async function cancel(connection) {
  const { world } = connection;
  const { target, numbers, messages } = world.scheduled.pop() ?? {};
  if (!target) return;
  const { outcome, isPartial } = await world.attempt(`cancel in ${target}`, [target], (operation) => {
    operation.isCancellation = true;
    for (const copy of messages.flatMap(({ copies }) => copies)) world.model.removes(operation, copy);
    return connection.endpoint(target).cancelScheduled(numbers);
  });
  if (outcome === "done" && !isPartial) world.tally.add("scheduled message cancelled", messages.length);
}

/** Settles messages, sends others through their entity and sets their session's state, all or nothing. */
export async function transact(connection) {
  const { world, broker } = connection;
  const { random, model } = world;
  const taken = takeHeld(world, ({ place }) => !isPassing(place.entity));
  const path = taken[0]?.place.path ?? random.pick(["plain", "unique", "topic"]);
  const targets = Array.from({ length: random.below(3) + Number(taken.length === 0) }, () =>
    pickTarget(world),
  );
  let isRolledBack = false;
  const { outcome } = await world.attempt(
    `transact in ${path} with message ${taken.map(({ n }) => n)}`,
    targets,
    async (operation) => {
      const endpoint = connection.endpoint(path);
      const transaction = broker.beginTransaction();
      const settlements = taken.map((held) => ({ ...held, settlement: chooseSettlement(world, held.place) }));
      operation.locks = taken.map(({ lock }) => lock);
      try {
        for (const target of targets) {
          const { route } = broker.sender(parseAddress(target), endpoint.entity);
          const atMs = random.below(8) === 0 ? soon(world) : undefined;
          const messages = compose(world, operation, { target, atMs, stream: {}, isTransferred: true });
          if (atMs === undefined) transaction.send({ route, messages });
          else transaction.schedule({ route, messages });
          await world.turns(random.below(4));
        }
        for (const { lockToken, settlement } of settlements) {
          await endpoint.settleTokens([lockToken], settlement, transaction);
        }
        const link = taken[0]?.link;
        const state = link?.session && newState(world, link, operation);
        if (state) await link.endpoint.setSessionState(link.claim, state, transaction);
        await world.turns(random.below(10));
        isRolledBack = connection.signal.aborted || random.below(8) === 0;
        if (isRolledBack) return "refused";
        for (const { lock, settlement } of settlements) model.settles(operation, lock, settlement.kind);
        await transaction.commit();
      } finally {
        transaction.rollBack();
      }
    },
  );
  if (isRolledBack) world.held.push(...taken);
  if (outcome === "done") world.tally.add("transaction committed");
  if (outcome === "refused")
    world.tally.add(isRolledBack ? "transaction rolled back" : "transaction refused");
}
