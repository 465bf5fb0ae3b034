/** One seeded life of a namespace: rounds of random work and faults, each ended by a census, and then a drain. */

import { MESSAGE_KEYS } from "../durability/audit.ts";
import { census, peekAll, rest } from "./census.ts";
import { ACTIONS } from "./clients/actions.ts";
import { receive } from "./clients/receiving.ts";
import { check } from "./model/violation.ts";
import { Tally } from "./tally.ts";
import { entitiesWith, RECEIVABLE, SESSION_IDS } from "./topology.ts";
import { World } from "./world.ts";

/** A step is one client's next action, or one fault. */
export const LIFE_STEPS = 1000;
const DAY_MS = 86_400_000;
const LOCKS_KEPT_MAX = 64;

const spread = (weighted) => weighted.flatMap(([weight, choice]) => Array(weight).fill(choice));

/** Each life leaves some choices out and favours others, which reaches states that an even mix never does. */
function biased(random, weighted) {
  return spread(weighted.map(([weight, choice]) => [weight * random.pick([0, 1, 1, 1, 1, 1, 1, 3]), choice]));
}

async function work(world) {
  const { random } = world;
  const actions = biased(random, ACTIONS);
  const faults = biased(random, world.faults.choices);
  const stepsPerFault = random.pick([5, 15, 50]);
  const pendingMax = random.pick([2, 8, 32]);
  const stepsPerCensus = random.pick([100, 250, 500]);
  for (let step = 1; step <= LIFE_STEPS; step++) {
    if (!world.isUp) await world.open();
    if (random.below(stepsPerFault) === 0) await random.pick(faults)();
    else world.start(random.pick(actions), random.pick(world.connections));
    world.held.splice(0, world.held.length - LOCKS_KEPT_MAX);
    for (let turns = random.below(3); turns > 0; turns--) await world.turn();
    await world.until(() => world.pending.size <= pendingMax, "An operation");
    if (random.below(stepsPerCensus) === 0) await census(world);
  }
}

/** Once every lock and schedule has run out, receivers must get all that is left and not deferred. */
async function drain(world) {
  const { time, rig } = world;
  await rest(world);
  for (const link of world.links) link.close();
  time.pass(time.highestSince(0) + DAY_MS - time.nowMs);
  await census(world);
  await rest(world);
  for (const place of RECEIVABLE.filter(({ entity }) => rig.broker.admin.find(entity))) {
    for (const sessionId of place.hasSessions ? SESSION_IDS : [undefined]) {
      const wishes = { mode: "receiveAndDelete", count: Infinity, waitMs: 0, sessionId };
      const receiving = () => world.wait(receive(world.connections[0], place, wishes), "A receive");
      while ((await receiving()).removes.length > 0);
    }
    await rest(world);
    const left = await world.wait(peekAll(rig.broker, place.path), "A peek");
    const stuck = left.find(({ isDeferred }) => !isDeferred);
    check(!stuck, "stalled", `Message ${stuck?.n}`, `cannot be received from ${place.path}`);
  }
}

/** With every entity deleted, and perhaps a crash on the way, no record may be left. */
async function demolish(world) {
  const { rig, random, time } = world;
  await rest(world);
  const { admin } = rig.broker;
  const all = ["queue", "topic"].flatMap((kind) => admin.list(kind, { skip: 0, top: 100 }));
  await world.wait(Promise.all(all.map(({ description }) => admin.delete(description.name))), "A deletion");
  for (let turns = random.below(60); turns > 0; turns--) await world.turn();
  if (random.below(2) === 0) await world.stop("crash");
  time.pass(DAY_MS);
  await rest(world);
  const left = rig.disk.keysOf(`${MESSAGE_KEYS}efn`);
  check(left.length === 0, "records", "A deleted entity", `has left ${JSON.stringify(left)}`);
}

/** Returns a digest of all that happened. `trace` is given each event. */
export async function simulate(
  seed: number,
  { tally = new Tally(), trace = undefined } = {},
): Promise<string> {
  const world = new World(seed, tally, trace);
  try {
    await world.open();
    await world.wait(world.rig.declare(entitiesWith()), "A declaration");
    await work(world);
    await census(world);
    if (world.random.below(4) > 0) await drain(world);
    await census(world);
    await demolish(world);
    return world.digest;
  } catch (error) {
    error.message += `\nTo replay it: BUSWAY_LIFE=${seed} npx vitest run test/simulation/replay`;
    throw error;
  } finally {
    await world.rig.disk.cutPower();
    void world.rig.broker?.close();
  }
}
