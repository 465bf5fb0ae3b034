/** What goes wrong around the broker. Each is counted when it bites. */

const SLOW_TURNS = 60;
/** The broker's pause before it tries a failed read again. */
const RETRY_MS = 10_000;

export class Faults {
  /** A new object for each time that the disk is full. */
  fullSpell = undefined;
  readonly #world;
  readonly #slowness: number;
  #isCalm = false;
  #slowNext = undefined;
  #commitFault = undefined;
  #freedAt = 0;
  #failingReadCount = 0;
  #readFailedAt = undefined;

  constructor(world) {
    const { disk } = world.rig;
    this.#world = world;
    this.#slowness = world.random.pick([1, 3, 8]);
    disk.delay = (kind) => this.#delay(kind);
    disk.fault = () => this.#failCommit();
    disk.failsRead = () => this.#failRead();
  }

  /** The faults that may come next, and how often. */
  get choices() {
    const world = this.#world;
    const { random, time } = world;
    const moveClock = (name, move) => () => {
      move();
      world.note(name);
      world.tally.add(name);
    };
    return [
      [4, () => world.stop("crash")],
      [1, () => world.stop("orderly stop")],
      [4, () => (this.#commitFault = random.pick(["before", "after"]))],
      [8, () => (this.#slowNext = random.pick(["commit", "read"]))],
      [2, () => (this.#failingReadCount = 1 + random.below(3))],
      [3, () => this.#fill(!this.fullSpell && random.below(3) === 0)],
      [8, () => world.loseConnection()],
      [12, moveClock("process paused", () => time.pass(random.below(random.pick([2000, 20_000, 150_000]))))],
      [3, moveClock("clock jumped forward", () => time.jump(this.#jumpMs()))],
      [3, moveClock("clock jumped back", () => time.jump(-this.#jumpMs()))],
    ];
  }

  /** Ends every fault, and lets the broker's own retries fall due. */
  calm() {
    const { time } = this.#world;
    this.#commitFault = undefined;
    this.#slowNext = undefined;
    this.#failingReadCount = 0;
    this.#fill(false);
    this.#isCalm = true;
    return () => {
      if (this.#readFailedAt === undefined) return;
      time.pass(time.highestSince(this.#readFailedAt) + RETRY_MS - time.nowMs);
      this.#readFailedAt = undefined;
    };
  }

  wasFullSince(moment: number): boolean {
    return this.fullSpell !== undefined || this.#freedAt > moment;
  }

  resume() {
    this.#isCalm = false;
  }

  #jumpMs() {
    const { random } = this.#world;
    return 1 + random.below(random.pick([100, 10_000, 100_000, 3_600_000]));
  }

  #fill(isFull: boolean) {
    if (this.fullSpell) this.#freedAt = this.#world.time.moment();
    this.fullSpell = isFull ? {} : undefined;
    this.#world.rig.disk.isFull = isFull;
  }

  #delay(kind) {
    const { random, tally } = this.#world;
    if (this.#isCalm) return 0;
    if (this.#slowNext !== kind) return random.below(this.#slowness);
    this.#slowNext = undefined;
    tally.add(`slow ${kind}`);
    return SLOW_TURNS + random.below(SLOW_TURNS);
  }

  #failCommit() {
    const fault = this.#commitFault;
    this.#commitFault = undefined;
    if (fault)
      this.#world.tally.add(
        fault === "before" ? "commit failed and was lost" : "commit failed but was stored",
      );
    return fault;
  }

  #failRead() {
    if (this.#failingReadCount === 0) return false;
    this.#failingReadCount--;
    this.#readFailedAt ??= this.#world.time.moment();
    this.#world.tally.add("failed read");
    return true;
  }
}
