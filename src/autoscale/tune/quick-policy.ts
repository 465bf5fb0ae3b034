/** Plays a recipe many times faster than its setting, by asking `decide` only when something can happen. */

import { MINUTE_MS } from "../../time/units.ts";
import { decide } from "../decision/decide.ts";
import type { ScaleState } from "../decision/decision.ts";
import { type PlannedRule, planOf } from "../decision/plan.ts";
import type { Load } from "../loads/load.ts";
import type { Setting } from "../setting/setting.ts";
import type { Change, Controller, Past, Policy } from "../simulate/replay.ts";
import { hasData, ReplayedMetrics } from "../simulate/replayed-metrics.ts";
import type { Assumptions } from "../simulate/setting-policy.ts";
import { composeProfile } from "./compose.ts";
import { type Frame, isOnMemory } from "./frame.ts";
import type { Recipe } from "./recipe.ts";

/** More than a running sum's rounding error. */
const SLACK = 1e-6;

export interface Candidate {
  readonly frame: Frame;
  readonly recipe: Recipe;
  readonly floors: Uint8Array;
  readonly hourOfWeek: Uint8Array;
}

/** It leaves out the fixed dates, and the rules on anything but CPU and memory. */
export function quickPolicy(candidate: Candidate, assumptions: Required<Assumptions>): Policy {
  return (past, load) => new QuickController(candidate, assumptions, past, load);
}

class QuickController implements Controller {
  readonly initialUnits: number;
  readonly #floors: Uint8Array;
  readonly #hourOfWeek: Uint8Array;
  readonly #maximum: number;
  readonly #startMs: number;
  readonly #delayMinutes: number;
  readonly #metrics: ReplayedMetrics;
  /** By minimum. They have no schedule, so that no time zone is consulted. */
  readonly #settings: Setting[] = [];
  readonly #increases: Watch[];
  readonly #decreases: Watch[];
  readonly #outCooldown: number;
  readonly #inCooldown: number;
  #state: ScaleState;
  #outFrom = 0;
  #inFrom = 0;

  constructor(candidate: Candidate, assumptions: Required<Assumptions>, past: Past, load: Load) {
    const { frame, recipe, floors, hourOfWeek } = candidate;
    const commonRules = frame.commonRules.filter(
      (rule) => isOnMemory(rule) && hasData(rule.metricTrigger, load),
    );
    for (const minimum of frame.sizes) {
      const profiles = [composeProfile({ ...frame, commonRules }, recipe, minimum)];
      this.#settings[minimum] = { enabled: true, profiles, notifications: [] };
    }
    const [widest] = planOf(this.#settings[frame.sizes[0] as number] as Setting).profiles;
    const { increases = [], decreases = [] } = widest ?? {};
    this.#increases = increases.map((rule) => new Watch(rule, past));
    this.#decreases = decreases.map((rule) => new Watch(rule, past));
    this.#outCooldown = Math.min(...increases.map(({ cooldownMs }) => cooldownMs / MINUTE_MS));
    this.#inCooldown = Math.max(...decreases.map(({ cooldownMs }) => cooldownMs / MINUTE_MS));
    this.#floors = floors;
    this.#hourOfWeek = hourOfWeek;
    this.#maximum = frame.sizes.at(-1) as number;
    this.#startMs = load.startMs;
    this.#delayMinutes = assumptions.delayMinutes;
    this.#metrics = new ReplayedMetrics(past, load, assumptions.delayMinutes * MINUTE_MS);
    this.initialUnits = this.#settings[this.#floorAt(0)]?.profiles[0]?.capacity.default as number;
    this.#state = { units: this.initialUnits, cooldownReading: assumptions.cooldownReading };
  }

  next(minute: number, units: number): Change | undefined {
    const floor = this.#floorAt(minute);
    if (units >= floor && !this.#mayScale(minute, units, floor)) return undefined;

    const setting = this.#settings[floor] as Setting;
    const { to, scale } = decide(setting, this.#state, this.#metrics, this.#startMs + minute * MINUTE_MS);
    if (!scale) return undefined;
    const { cooldownReading } = this.#state;
    const ofLastRule = cooldownReading === "last-rule" ? scale.cooldownMs / MINUTE_MS : undefined;
    this.#state = { units: to, lastScale: scale, cooldownReading };
    this.#outFrom = minute + (ofLastRule ?? this.#outCooldown);
    this.#inFrom = minute + (ofLastRule ?? this.#inCooldown);
    return { to, describe };
  }

  #mayScale(minute: number, units: number, floor: number): boolean {
    const end = minute - this.#delayMinutes;
    if (units < this.#maximum) {
      for (const watch of this.#increases) {
        if (watch.moveTo(end).isEmpty() || (minute >= this.#outFrom && watch.mayFire())) return true;
      }
    }
    if (units === floor || minute < this.#inFrom) return false;
    for (const watch of this.#decreases) if (!watch.moveTo(end).mayFire()) return false;
    return true;
  }

  #floorAt(minute: number): number {
    return this.#floors[this.#hourOfWeek[minute] as number] as number;
  }
}

/** Follows one rule's window in constant time a minute. It may see a firing that is none, but misses none. */
class Watch {
  readonly #values: Float64Array;
  readonly #minutes: number;
  /** Values and threshold are multiplied by this, so that firing always means being above. */
  readonly #sign: number;
  readonly #threshold: number;
  readonly #needs: "mean" | "all" | "last";
  #end = 0;
  #count = 0;
  #above = 0;
  #sum = 0;
  #last = 0;

  constructor({ trigger, action, windowMinutes }: PlannedRule, past: Past) {
    const { timeAggregation, threshold } = trigger;
    const isMemory = isOnMemory({ metricTrigger: trigger, scaleAction: action });
    this.#values = (isMemory ? past.memory : past.cpu) as Float64Array;
    this.#minutes = windowMinutes;
    this.#sign = action.direction === "Increase" ? 1 : -1;
    this.#threshold = threshold * this.#sign;
    this.#needs = timeAggregation === "Average" ? "mean" : timeAggregation === "Last" ? "last" : "all";
  }

  moveTo(end: number): this {
    for (; this.#end < end; this.#end++) {
      if (this.#end >= this.#minutes) this.#tally(this.#end - this.#minutes, -1);
      this.#tally(this.#end, 1);
    }
    return this;
  }

  isEmpty(): boolean {
    return this.#count === 0;
  }

  mayFire(): boolean {
    if (this.#needs === "all") return this.#above === this.#count;
    if (this.#needs === "last") return this.#last > this.#threshold;
    return this.#sum > this.#threshold * this.#count - SLACK;
  }

  #tally(minute: number, weight: number): void {
    const value = (this.#values[minute] as number) * this.#sign;
    if (Number.isNaN(value)) return;
    this.#count += weight;
    this.#sum += weight * value;
    if (value > this.#threshold) this.#above += weight;
    if (weight > 0) this.#last = value;
  }
}

function describe(): never {
  throw new Error("A quick replay is only scored.");
}
