/**
 * When the setting is next evaluated: each minute, since a window gains nothing sooner. But a manual clock passes
 * weeks at once. There, runs that are bound to repeat the last are recorded only when something moves or looks.
 */

import type { NamespaceMetrics } from "../../metrics/namespace-metrics.ts";
import type { Timer } from "../../time/clock.ts";
import { ManualClock } from "../../time/manual-clock.ts";
import { MINUTE_MS } from "../../time/units.ts";
import { windowEndMs } from "../decision/observe.ts";
import type { Outlook, Scaler, SteadyRun } from "./scaler.ts";

const minuteAfter = (timeMs: number) => windowEndMs(timeMs, 0) + MINUTE_MS;

export class Pace {
  readonly #metrics: NamespaceMetrics;
  readonly #scaler: Scaler;
  readonly #evaluate: () => Promise<void>;
  #timer: Timer | undefined;

  constructor(metrics: NamespaceMetrics, scaler: Scaler, evaluate: () => Promise<void>) {
    this.#metrics = metrics;
    this.#scaler = scaler;
    this.#evaluate = evaluate;
  }

  follow(ranAtMs: number, { soonerMs = Infinity, steady }: Outlook = {}): void {
    const { clock, stillness } = this.#metrics;
    const mayRest = steady && clock instanceof ManualClock && stillness.hasLastedSince(steady.sinceMs);
    if (mayRest) this.#rest(steady, minuteAfter(ranAtMs));
    else this.#runAt(Math.min(minuteAfter(ranAtMs), soonerMs));
  }

  /** Records the runs that a rest has left out, and goes back to one each minute. */
  catchUp(): void {
    this.#metrics.stillness.end();
  }

  stop(): void {
    this.catchUp();
    this.#timer?.cancel();
  }

  #rest({ run, untilMs }: SteadyRun, fromMs: number): void {
    const { clock, stillness } = this.#metrics;
    const dueMs = Math.ceil(untilMs / MINUTE_MS) * MINUTE_MS;
    this.#runAt(dueMs);
    stillness.onEnd(() => {
      const endMs = Math.min(minuteAfter(clock.now()), dueMs);
      if (endMs > fromMs) this.#scaler.repeat(run, fromMs, endMs);
      this.#runAt(endMs);
    });
  }

  #runAt(timeMs: number): void {
    this.#timer?.cancel();
    this.#timer = this.#metrics.clock.at(timeMs, this.#evaluate);
  }
}
