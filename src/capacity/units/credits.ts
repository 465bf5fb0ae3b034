import type { Clock, Timer } from "../../time/clock.ts";

const PERIOD_MS = 1000;

/** What reading or changing an entity or a rule costs. A message costs 1, and so does each filter that it meets. */
export const MANAGEMENT_CREDITS = 10;

/** The credits of a Basic or Standard namespace, given anew at the start of every second. None carry over. */
export class Credits {
  /** Infinity on Premium, where nothing is counted. */
  limit = Number.POSITIVE_INFINITY;
  readonly #realClock: Clock;
  readonly #isEnforced: boolean;
  readonly #onSpent: (spent: number) => void;
  readonly #waiting = new Set<() => void>();
  #period = 0;
  #spent = 0;
  #timer: Timer | undefined;

  constructor(realClock: Clock, isEnforced: boolean, onSpent: (spent: number) => void) {
    this.#onSpent = onSpent;
    this.#realClock = realClock;
    this.#isEnforced = isEnforced;
  }

  get areCounted(): boolean {
    return this.limit !== Number.POSITIVE_INFINITY;
  }

  /** In this second. */
  get spent(): number {
    const period = Math.floor(this.#realClock.now() / PERIOD_MS);
    if (period !== this.#period) this.#spent = 0;
    this.#period = period;
    return this.#spent;
  }

  /** A cost above the limit could never be met, so any credit that is left will do for it. */
  canAfford(cost: number): boolean {
    if (!this.areCounted || !this.#isEnforced) return true;
    return this.spent + (cost > this.limit ? 1 : cost) <= this.limit;
  }

  spend(cost: number): void {
    if (!this.areCounted) return;
    this.#spent = this.spent + cost;
    this.#onSpent(this.#spent);
  }

  /** Calls back once, however often it is asked. */
  whenRenewed(wake: () => void): void {
    this.#waiting.add(wake);
    this.#timer ??= this.#realClock.at((this.#period + 1) * PERIOD_MS, () => this.wakeAll());
  }

  wakeAll(): void {
    const waiting = [...this.#waiting];
    this.forgetWaiting();
    for (const wake of waiting) wake();
  }

  forgetWaiting(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
    this.#waiting.clear();
  }
}
