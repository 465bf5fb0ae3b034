/** One seeded life of a namespace: rounds of random work, each ended by a fault, and then a clean-up. */

import assert from "node:assert/strict";
import { setImmediate as nextTurn } from "node:timers/promises";
import { BuswayError } from "../../src/errors/busway-error.ts";
import { seededRandom } from "../support/random.ts";
import { audit, MESSAGE_KEYS } from "./audit.ts";
import { Clients, copiesOf, deadLettersOf, ENTITIES, HOMES, hasSessions, PATHS } from "./clients.ts";
import { Ledger } from "./ledger.ts";
import { idsOf, Rig } from "./rig.ts";

const ROUNDS = 4;
const CLIENT_COUNT = 5;
const DAY_MS = 86_400_000;
/** What a client may be told while nothing is broken. */
const REFUSALS = new Set([
  "messageLockLost",
  "sessionLockLost",
  "sessionCannotBeLocked",
  "messageNotFound",
  "notFound",
  "notAllowed",
]);

class Simulation {
  readonly ledger = new Ledger();
  readonly random;
  readonly rig: Rig;
  nextId = 0;
  /** What clients carry from one broker to the next. */
  readonly remembered = [];
  readonly scheduled = [];
  readonly deferred = [];
  readonly #violations = [];
  #isCrashing = false;

  constructor(seed: number) {
    const random = seededRandom(seed);
    this.random = random;
    // With no memory to spare, everything is evicted and read again all the time.
    const budgets = {
      idleEntries: random.pick([0, 40, 10_000]),
      cacheBytesMax: random.pick([0, 30_000, 1e8]),
    };
    this.rig = new Rig({ budgets });
    const slowness = random.pick([1, 3, 12]);
    this.rig.disk.delay = () => random.below(random.below(10) === 0 ? 4 * slowness : slowness);
  }

  excuse(error) {
    const isBroken = this.rig.hasFailed || this.#isCrashing;
    const isRefusal = error instanceof BuswayError && (isBroken || REFUSALS.has(error.kind));
    if (!isRefusal && error.message !== "The power is off.") this.#violations.push(error);
  }

  async run() {
    const { rig, random } = this;
    await rig.open();
    rig.disk.onCommitted = () => {
      try {
        if (random.below(8) === 0) audit(rig.disk);
      } catch (error) {
        this.#violations.push(error);
      }
    };
    try {
      await rig.declare(ENTITIES);
      for (let round = 0; round < ROUNDS; round++) await this.#round();
      await this.#cleanUp();
    } finally {
      await rig.crash();
    }
  }

  async #round() {
    const { rig, random } = this;
    const ending = random.pick(["crash", "crash", "before", "after", "close", "none"]);
    const clients = new Clients(this);
    let actionsLeft = 20 + random.below(120);
    const work = async () => {
      while (actionsLeft-- > 0) {
        await clients.act().catch((error) => this.excuse(error));
        if (actionsLeft < 10 && ["before", "after"].includes(ending)) rig.disk.fault = () => ending;
      }
    };
    const working = Promise.all(Array.from({ length: CLIENT_COUNT }, work));
    if (ending === "crash" || ending === "close") {
      while (actionsLeft > 0) await nextTurn();
      this.#isCrashing = true;
      await (ending === "crash" ? rig.crash() : rig.broker.close());
    }
    await working;
    await rig.broker.settled();
    rig.disk.fault = () => undefined;
    if (ending === "none") await this.#census();
    await rig.restart();
    this.#isCrashing = false;
    // A second crash, in the middle of whatever the start set going.
    for (let turns = random.below(30); turns > 0; turns--) await nextTurn();
    if (random.below(2) === 0) await rig.restart();
    await this.#census();
    if (random.below(2) === 0) await rig.restart();
  }

  /** Returns what each queue and dead-letter queue holds. */
  async #census() {
    const { rig } = this;
    await rig.clock.advance(0);
    await rig.broker.settled();
    const [violation] = [...this.#violations, ...rig.logged];
    if (violation) throw violation;
    audit(rig.disk);
    const held = new Map();
    for (const path of PATHS) {
      const main = await rig.peekAll(path);
      const dead = path === "t" ? [] : await rig.peekAll(deadLettersOf(path));
      held.set(path, main).set(deadLettersOf(path), dead);
      const { counts } = rig.broker.admin.find(path);
      assert.deepEqual([counts.active + counts.scheduled, counts.deadLetter], [main.length, dead.length]);
      if (!HOMES.includes(path)) assert.equal(counts.active, 0, `${path} has not passed everything on`);
      for (const sender of new Set(main.map(({ subject }) => subject).filter(Boolean))) {
        const ids = idsOf(main.filter(({ subject }) => subject === sender));
        assert(
          ids.every((id, at) => at === 0 || id > ids[at - 1]),
          `${path} is out of order`,
        );
      }
    }
    this.ledger.census([...held].flatMap(([path, all]) => all.flatMap(({ id }) => copiesOf(path, id))));
    return held;
  }

  async #cleanUp() {
    const { rig, random } = this;
    await rig.clock.advance(2 * DAY_MS);
    const held = await this.#census();
    for (const path of PATHS) assert.equal(rig.broker.admin.find(path).counts.scheduled, 0);
    for (const path of HOMES.filter((home) => !hasSessions(home) && random.below(2) === 0)) {
      const available = held.get(path).filter(({ state }) => state !== "deferred");
      assert.deepEqual(idsOf(await rig.drain(path)), idsOf(available), `draining ${path}`);
    }
    await Promise.all(
      [...ENTITIES.queues, ...ENTITIES.topics].map(({ name }) => rig.broker.admin.delete(name)),
    );
    for (let turns = random.below(100); turns > 0; turns--) await nextTurn();
    if (random.below(2) === 0) await rig.restart();
    await rig.broker.settled();
    await rig.clock.advance(2 * DAY_MS);
    assert.deepEqual([...this.#violations, ...rig.logged], []);
    assert.deepEqual(rig.disk.keysOf(`${MESSAGE_KEYS}efn`), [], "records are left");
  }
}

export const simulate = (seed: number) => new Simulation(seed).run();
