import type { Clock, Timer } from "../../time/clock.ts";

/** A namespace may save up this long a stretch of its rate, and receivers may borrow as much again. */
const BURST_MS = 250;
/** So that one costly request cannot shut everyone out for long. */
const DEBT_MS_MAX = 2000;
/**
 * In CPU time. A line moves once a slice has been saved up, and savings are spent at full speed. Long stretches
 * make large commits and keep the caches warm, but whoever else is at work has to wait for them.
 */
const ALONE = { sliceMs: 8, burstMsMax: Number.POSITIVE_INFINITY };
const AMONG_NEIGHBOURS = { sliceMs: 0.5, burstMsMax: 3 };

export interface PacerOptions {
  readonly realClock: Clock;
  /** The stopwatch by which `spend` is told the time. */
  nowMs(): number;
  hasNeighbours(): boolean;
  /** Runs a task whose turn has come, and spends what it cost. */
  run(task: () => void): void;
}

/**
 * Holds work back until the namespace's rate has paid for what it has done. Senders wait first, and all other
 * work only in deeper debt, so a flood cannot keep receivers from draining.
 */
export class Pacer {
  wasHeld = false;
  readonly #options: PacerOptions;
  readonly #senders: (() => void)[] = [];
  readonly #others: (() => void)[] = [];
  #ownCores = Number.POSITIVE_INFINITY;
  #sharedCores = Number.POSITIVE_INFINITY;
  #cores = Number.POSITIVE_INFINITY;
  #balanceMs = Number.POSITIVE_INFINITY;
  #refilledAtMs = 0;
  #hasHeldSenders = false;
  #timer: Timer | undefined;

  constructor(options: PacerOptions) {
    this.#options = options;
  }

  /** The rate that it allows now. */
  get cores(): number {
    return this.#cores;
  }

  /** How long its rate will take to pay for what has been done. */
  get debtMs(): number {
    this.#refill();
    return this.#balanceMs < 0 ? -this.#balanceMs / this.#cores : 0;
  }

  /** New units start afresh: the debt was that of the old ones. */
  setBudget(cores: number): void {
    this.#ownCores = cores;
    this.#balanceMs = Number.POSITIVE_INFINITY;
    this.#applyRate();
  }

  setShare(cores: number): void {
    if (cores === this.#sharedCores) return;
    this.#refill();
    this.#sharedCores = cores;
    this.#applyRate();
  }

  spend(cpuMs: number, nowMs: number): void {
    if (this.#isFree) return;
    this.#refill(nowMs);
    this.#balanceMs = Math.max(this.#balanceMs - cpuMs, -this.#cores * DEBT_MS_MAX);
  }

  mustWait(isSender: boolean): boolean {
    if (this.#isFree) return false;
    if (this.#others.length > 0 || (isSender && this.#senders.length > 0)) return true;
    if (this.#balanceMs > this.#floorMs(isSender)) return false;
    this.#refill();
    return this.#balanceMs <= this.#floorMs(isSender);
  }

  /** Runs the task when its turn comes, and never from inside this call. */
  wait(isSender: boolean, task: () => void): void {
    this.wasHeld = true;
    this.#hasHeldSenders ||= isSender;
    const length = (isSender ? this.#senders : this.#others).push(task);
    if (length === 1) this.#schedule();
  }

  /** Whether senders have waited for the namespace's own budget since this was last asked. */
  takeHasHeldSenders(): boolean {
    const hasHeld = this.#hasHeldSenders;
    this.#hasHeldSenders = this.#senders.length > 0;
    return hasHeld && this.#ownCores <= this.#sharedCores;
  }

  #refill(nowMs = this.#options.nowMs()): void {
    if (this.#isFree) return;
    this.#balanceMs = Math.min(this.#balanceMs + (nowMs - this.#refilledAtMs) * this.#cores, this.#burstMs);
    this.#refilledAtMs = nowMs;
  }

  /** Lets all that waits go now. */
  close(): void {
    this.#sharedCores = Number.POSITIVE_INFINITY;
    this.setBudget(Number.POSITIVE_INFINITY);
    this.#serve();
  }

  get #isFree(): boolean {
    return this.#cores === Number.POSITIVE_INFINITY;
  }

  get #pace() {
    return this.#options.hasNeighbours() ? AMONG_NEIGHBOURS : ALONE;
  }

  get #burstMs(): number {
    return Math.min(this.#cores * BURST_MS, this.#pace.burstMsMax);
  }

  get #sliceMs(): number {
    return Math.min(this.#pace.sliceMs, this.#burstMs / 2);
  }

  #floorMs(isSender: boolean): number {
    return isSender || this.#isFree ? 0 : -this.#burstMs;
  }

  #applyRate(): void {
    this.#cores = Math.min(this.#ownCores, this.#sharedCores);
    if (this.#isFree) this.#balanceMs = Number.POSITIVE_INFINITY;
    this.#refill();
    this.#schedule();
  }

  #schedule(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
    if (this.#senders.length === 0 && this.#others.length === 0) return;
    const { realClock } = this.#options;
    this.#refill();
    const lackingMs = this.#floorMs(this.#others.length === 0) + this.#sliceMs - this.#balanceMs;
    const waitMs = lackingMs > 0 ? Math.ceil(lackingMs / this.#cores) : 0;
    this.#timer = realClock.at(realClock.now() + waitMs, () => this.#serve());
  }

  #serve(): void {
    this.#refill();
    const isDraining = this.#others.length > 0 && this.#balanceMs > this.#floorMs(false);
    this.#serveLine(this.#others, this.#floorMs(false));
    // Senders get a part of each slice of the others, or a long drain would shut them out.
    const drainingFloorMs = Math.min(0, this.#balanceMs - this.#sliceMs / 3);
    this.#serveLine(this.#senders, isDraining ? drainingFloorMs : this.#floorMs(true));
    this.#schedule();
  }

  #serveLine(line: (() => void)[], floorMs: number): void {
    for (let count = line.length; count > 0 && this.#balanceMs > floorMs; count--) {
      const task = line.shift();
      if (task) this.#options.run(task);
    }
  }
}
