/** Each metric's running minute. A finished minute is closed a metric at a time, so that clients are served in between. */

import { setImmediate } from "node:timers/promises";
import type { Metric } from "./catalogue.ts";
import { Events, Levels } from "./running-minute.ts";
import { getOrAdd } from "./series.ts";

const ROWS_PER_TURN = 1000;

/** Takes one metric's rows and clears it. Returns how many there were. */
export type Closer = (metric: Metric, recorder: Events | Levels) => number;

export class Recorders {
  readonly #events = new Map<Metric, Events>();
  readonly #levels = new Map<Metric, Levels>();
  /** Those that still hold a finished minute. Whoever asks for one closes it first. */
  readonly #due = new Map<Metric, () => number>();

  eventsOf(metric: Metric): Events {
    this.#closeIfDue(metric);
    return getOrAdd(this.#events, metric, () => new Events(metric));
  }

  levelsOf(metric: Metric): Levels {
    this.#closeIfDue(metric);
    return getOrAdd(this.#levels, metric, () => new Levels(metric));
  }

  transientLevels(): Levels[] {
    const metrics = [...this.#levels.keys()].filter(({ isTransient }) => isTransient);
    return metrics.map((metric) => this.levelsOf(metric));
  }

  endMinute(close: Closer): void {
    for (const [metric, recorder] of [...this.#events, ...this.#levels]) {
      this.#closeIfDue(metric);
      this.#due.set(metric, () => close(metric, recorder));
    }
  }

  async closeInSlices(): Promise<void> {
    let rowCount = 0;
    for (const metric of this.#due.keys()) {
      rowCount += this.#closeIfDue(metric);
      if (rowCount < ROWS_PER_TURN) continue;
      rowCount = 0;
      await setImmediate();
    }
  }

  #closeIfDue(metric: Metric): number {
    const close = this.#due.get(metric);
    if (!close) return 0;
    this.#due.delete(metric);
    return close();
  }
}
