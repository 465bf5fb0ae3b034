/** An unbroken stretch in which this node is sure that its leases hold. Once over, it never runs again. */

import { performance } from "node:perf_hooks";

/** By the database's clock, from each renewal. */
export const LEASE_MS = 6_000;
/** By ours, from when the renewal was sent, and so surely before the lease passes. */
const TRUST_MS = LEASE_MS - 1_000;

/** Both clocks, since the steady one stands still while a machine sleeps and the other can be set back. */
export interface Moment {
  readonly steadyMs: number;
  readonly wallMs: number;
}

export function thisMoment(): Moment {
  return { steadyMs: performance.now(), wallMs: Date.now() };
}

export class Term {
  readonly #onLapsed: () => void;
  #renewalSent: Moment;
  #timer: NodeJS.Timeout | undefined;
  #isOver = false;

  constructor(renewalSent: Moment, onLapsed: () => void) {
    this.#renewalSent = renewalSent;
    this.#onLapsed = onLapsed;
    this.#watch();
  }

  /** It reads the clocks, because a process that was paused handles its sockets before its timers. */
  isRunning(): boolean {
    if (!this.#isOver && this.#remainingMs() <= 0) {
      this.end();
      this.#onLapsed();
    }
    return !this.#isOver;
  }

  /** False if the answer came too late: another node may have taken a lease in the gap. */
  extend(renewalSent: Moment): boolean {
    if (!this.isRunning()) return false;
    this.#renewalSent = renewalSent;
    return true;
  }

  end(): void {
    this.#isOver = true;
    clearTimeout(this.#timer);
  }

  #remainingMs(): number {
    const { steadyMs, wallMs } = this.#renewalSent;
    return TRUST_MS - Math.max(performance.now() - steadyMs, Date.now() - wallMs);
  }

  #watch(): void {
    this.#timer = setTimeout(() => this.isRunning() && this.#watch(), Math.max(0, this.#remainingMs()));
  }
}
