/** Adaptive and predictive scaling, live. They store nothing: a start learns again from the metrics. */

import { setImmediate as nextTurn } from "node:timers/promises";
import type { NamespaceMetrics } from "../../metrics/namespace-metrics.ts";
import { DAY_MINUTES, HOUR_MS, MINUTE_MS } from "../../time/units.ts";
import { decideAdaptively } from "../adaptive/decide-adaptively.ts";
import { Planner } from "../adaptive/planner.ts";
import type { Decision } from "../decision/decision.ts";
import { Forecaster } from "../forecast/forecaster.ts";
import type { Setting } from "../setting/setting.ts";
import { LoadReader } from "./read-loads.ts";

const LEARNED_MINUTES = 28 * DAY_MINUTES;
/** An hour is billed for units that are held in its first instant, so they are given up this long before. */
const LEAD_MS = 10_000;

export function lastCallOfHour(nowMs: number): number {
  return (Math.floor(nowMs / HOUR_MS) + 1) * HOUR_MS - LEAD_MS;
}

/** Calls must not overlap. */
export class Learning {
  readonly #planning: Pupil<Planner>;
  readonly #forecasting: Pupil<Forecaster>;

  constructor(metrics: NamespaceMetrics) {
    this.#planning = new Pupil(
      metrics,
      () => new Planner(),
      (reader) => reader.demand(),
    );
    this.#forecasting = new Pupil(
      metrics,
      () => new Forecaster(),
      (reader) => reader.cpu(),
    );
  }

  /** Undefined at the hour's last call, unless there are units to give up. */
  async adapt(setting: Setting, units: number, nowMs: number): Promise<Decision | undefined> {
    const isLastCall = nowMs >= lastCallOfHour(nowMs);
    const minute = Math.floor(nowMs / MINUTE_MS) + (isLastCall ? 1 : 0);
    // Minutes that it did not decide are played as if it had, which teaches it how bold it can afford to be.
    let imagined = units;
    const planner = await this.#planning.taughtUntil(minute, (pupil, past, load) => {
      pupil.observe(past, load);
      if (past + 1 < minute) imagined = decideAdaptively(setting, pupil, imagined, past + 1).to;
    });
    const decision = decideAdaptively(setting, planner, units, minute);
    if (isLastCall && decision.to >= units) return undefined;
    return { ...decision, scale: decision.scale && { ...decision.scale, atMs: nowMs } };
  }

  forecaster(nowMs: number): Promise<Forecaster> {
    const minute = Math.floor(nowMs / MINUTE_MS);
    return this.#forecasting.taughtUntil(minute, (pupil, past, load) => pupil.observe(past, load));
  }
}

/** Something that is shown each minute's load once, in order. */
class Pupil<Model> {
  readonly #metrics: NamespaceMetrics;
  readonly #create: () => Model;
  readonly #read: (reader: LoadReader) => Promise<number[]>;
  #model: Model | undefined;
  #next = 0;

  constructor(
    metrics: NamespaceMetrics,
    create: () => Model,
    read: (reader: LoadReader) => Promise<number[]>,
  ) {
    this.#metrics = metrics;
    this.#create = create;
    this.#read = read;
  }

  /** A day at a time, so that clients are served in between. */
  async taughtUntil(
    until: number,
    teach: (model: Model, minute: number, load: number) => void,
  ): Promise<Model> {
    const isClockSetBack = until < this.#next;
    if (!this.#model || isClockSetBack || until - this.#next > LEARNED_MINUTES) {
      const toMs = until * MINUTE_MS;
      const { knownSinceMs } = await this.#metrics.query({
        metric: "MessagingUnits",
        fromMs: toMs - MINUTE_MS,
        toMs,
      });
      this.#model = this.#create();
      this.#next = Math.min(until, Math.max(until - LEARNED_MINUTES, Math.floor(knownSinceMs / MINUTE_MS)));
    }
    const model = this.#model;
    while (this.#next < until) {
      const end = Math.min(until, this.#next + DAY_MINUTES);
      const loads = await this.#read(new LoadReader(this.#metrics, this.#next, end));
      for (const load of loads) teach(model, this.#next++, load);
      if (end < until) await nextTurn();
    }
    return model;
  }
}
