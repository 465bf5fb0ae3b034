/** Whether a namespace's metrics stand still. Autoscale's own do not count, so that it can tell when to rest. */

import type { Clock } from "../time/clock.ts";
import { MINUTE_MS } from "../time/units.ts";
import { METRICS, type Metric } from "./catalogue.ts";

export function isOfAutoscale({ namespace }: Metric): boolean {
  return namespace === METRICS.ObservedCapacity.namespace;
}

export class Stillness {
  readonly #clock: Clock;
  readonly #knownSinceMinute: () => number;
  #changedAtMs: number;
  #onEnd: (() => void) | undefined;

  constructor(clock: Clock, knownSinceMinute: () => number) {
    this.#clock = clock;
    this.#knownSinceMinute = knownSinceMinute;
    this.#changedAtMs = clock.now();
  }

  /** If so, all minutes from then on read the same, until the next change. */
  hasLastedSince(timeMs: number): boolean {
    return this.#changedAtMs < timeMs && this.#knownSinceMinute() * MINUTE_MS <= timeMs;
  }

  /** Calls back once, just before anything is next recorded or read. */
  onEnd(callback: () => void): void {
    this.#onEnd = callback;
  }

  end(): void {
    const callback = this.#onEnd;
    this.#onEnd = undefined;
    callback?.();
  }

  noteChange(): void {
    this.end();
    this.#changedAtMs = this.#clock.now();
  }
}
