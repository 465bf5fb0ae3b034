/** The real broker, its disk, its time and its clients' connections, all driven by one seed. */

import { createHash } from "node:crypto";
import { setImmediate as nextTurn } from "node:timers/promises";
import { BuswayError } from "../../src/errors/busway-error.ts";
import { audit } from "../durability/audit.ts";
import { Rig } from "../durability/rig.ts";
import { seededRandom } from "../support/random.ts";
import { Connection } from "./clients/connection.ts";
import { Faults } from "./faults.ts";
import { Model } from "./model/model.ts";
import { checkRefusal } from "./model/refusals.ts";
import { check, Violation } from "./model/violation.ts";
import { Time } from "./time.ts";
import { homesOf, TARGETS } from "./topology.ts";

const CONNECTION_COUNT = 4;
/** Far more than any operation takes on the slowest disk. */
const PATIENCE_TURNS = 50_000;
const DISK_ERRORS = ["The power is off.", "The read failed."];

const isFromDisk = (error) => DISK_ERRORS.includes((error.cause ?? error).message);

export class World {
  readonly time = new Time();
  connections: Connection[] = [];
  /** What clients carry from one connection, and one broker, to the next. */
  readonly held = [];
  readonly deferred = [];
  readonly scheduled = [];
  readonly remembered = [];
  readonly pending = new Set<Promise<unknown>>();
  isUp = false;
  /** While this is set the wall clock stands still. */
  isFrozen = false;
  readonly #history = createHash("sha256");
  #failure: Error | undefined;

  constructor(seed: number, tally, trace) {
    const random = seededRandom(seed);
    this.random = random;
    this.tally = tally;
    this.trace = trace;
    this.model = new Model(this.time, tally);
    const target = random.pick([...TARGETS, "topic", "sessions", "sessions"]);
    // Races need a crowd, so most lives send much of their work one way.
    this.focus = { target, home: random.pick(homesOf(target, 0)), percent: random.pick([0, 50, 90]) };
    this.turnsPerMs = random.pick([1, 4, 32]);
    this.rig = new Rig({
      clock: this.time,
      realClock: this.time,
      fillRandom(buffer) {
        for (let at = 0; at < buffer.length; at += 4) buffer.writeUInt32BE(random.below(2 ** 32), at);
      },
      // With no memory to spare, everything is evicted and read again all the time.
      budgets: { idleEntries: random.pick([0, 40, 10_000]), cacheBytesMax: random.pick([0, 30_000, 1e8]) },
      onFailure: () => this.#goDown(),
    });
    this.faults = new Faults(this);
    this.rig.disk.onCommitted = (writes) => this.#noteCommit(writes);
  }

  get links() {
    return this.connections.flatMap(({ links }) => [...links]);
  }

  /** Of every operation, answer, delivery and stored record so far. */
  get digest(): string {
    return this.#history.copy().digest("hex");
  }

  note(event: string) {
    this.#history.update(`${this.time.nowMs} ${event}\n`);
    this.trace?.(`${new Date(this.time.nowMs).toISOString()} ${event}`);
  }

  /** For checks that run inside the broker's calls, which must not see them fail. */
  guard(action) {
    try {
      action();
    } catch (error) {
      this.#failure ??= error;
    }
  }

  /** One client operation on these entities. It resolves with the operation, whatever its outcome. */
  attempt(what: string, paths: string[], action) {
    const attempting = this.#attempt(what, paths, action).finally(() => this.pending.delete(attempting));
    this.pending.add(attempting);
    return attempting;
  }

  /** Starts a client's next action, and does not wait for it. */
  start(action, connection) {
    this.guard(() => action(connection)?.catch((error) => (this.#failure ??= error)));
  }

  isInDoubt({ epoch }, error): boolean {
    return epoch !== this.model.locks.epoch || isFromDisk(error);
  }

  async turns(count: number) {
    for (let left = count; left > 0; left--) await nextTurn();
  }

  /** A turn of the event loop, in which a little time may pass. */
  async turn() {
    await nextTurn();
    if (this.isFrozen) this.time.idle();
    else if (this.random.below(this.turnsPerMs) === 0) this.time.pass(1);
    this.time.ring();
    for (const error of this.rig.logged.splice(0)) if (!isFromDisk(error)) this.#failure ??= error;
    if (this.#failure) throw this.#failure;
  }

  async until(isDone: () => boolean, what: string) {
    for (let turns = 0; !isDone(); turns++) {
      check(turns < PATIENCE_TURNS, "stalled", what, "never ended");
      await this.turn();
    }
  }

  async wait(promise, what: string) {
    let isDone = false;
    const watched = promise.finally(() => (isDone = true));
    watched.catch(() => {});
    await this.until(() => isDone, what);
    return watched;
  }

  answered() {
    return this.until(() => this.pending.size === 0, "An operation");
  }

  loseConnection() {
    const at = this.random.below(CONNECTION_COUNT);
    if (this.connections[at].links.size > 0 || this.pending.size > 0) this.tally.add("connection lost");
    this.connections[at].lose();
    this.connections[at] = new Connection(this);
  }

  async stop(how: "crash" | "orderly stop") {
    const { rig } = this;
    this.#goDown();
    this.tally.add(how);
    this.note(how);
    await this.wait(how === "crash" ? rig.crash() : rig.broker.close(), "A stop");
  }

  /** Starts a broker, as often as it takes. The one before it must have answered all that it was asked. */
  async open() {
    const { rig, random } = this;
    for (const connection of this.connections.splice(0)) connection.lose();
    if (rig.broker) await this.wait(rig.broker.close(), "A stop");
    await this.answered();
    await rig.disk.cutPower();
    this.isUp = true;
    const opening = rig.open().catch((error) => {
      if (!isFromDisk(error)) this.#failure ??= error;
      this.#goDown();
    });
    if (!this.isFrozen && random.below(5) === 0) {
      for (let turns = random.below(40); turns > 0; turns--) await this.turn();
      this.#goDown();
      this.tally.add("crash during a start");
      await rig.disk.cutPower();
    }
    await this.wait(opening, "A start");
    if (!this.isUp) return this.open();
    this.note("started");
    for (const { copies } of this.model.homes.values())
      for (const copy of copies) this.model.locks.dropEnded(copy);
    this.held.splice(0, this.held.length - 4);
    this.connections = Array.from({ length: CONNECTION_COUNT }, () => new Connection(this));
  }

  audit() {
    try {
      audit(this.rig.disk);
    } catch (cause) {
      throw new Violation("records", cause.message, { cause });
    }
  }

  #goDown() {
    this.isUp = false;
    this.model.locks.epoch++;
  }

  async #attempt(what, paths, action) {
    const operation = this.model.begin();
    // A delivery can still come from a broker that is on its way down.
    if (!this.isUp) operation.epoch = -1;
    let outcome = "done";
    let reason = "";
    this.note(`#${operation.startedAt} ${what}`);
    try {
      outcome = (await action(operation)) === "refused" ? "refused" : "done";
    } catch (error) {
      if (!(error instanceof BuswayError) && !isFromDisk(error)) this.#failure ??= error;
      outcome = this.isInDoubt(operation, error) ? "unknown" : "refused";
      reason = error.kind ?? error.message;
      if (outcome === "refused") this.guard(() => checkRefusal(this, operation, paths, error));
    }
    this.note(`#${operation.startedAt} ${outcome} ${reason}`);
    this.guard(() => this.model.end(operation, outcome));
    return operation;
  }

  #noteCommit(writes) {
    // Each value ends in its checksum.
    for (const [key, value] of writes) this.#history.update(key + value?.toString("hex", value.length - 4));
    this.note(`committed ${writes.size}`);
    this.rig.disk.reads.length = 0;
    if (this.random.below(256) === 0) this.guard(() => this.audit());
  }
}
