/** Azure's autoscale algorithm. It builds no text, so that a year of minutes can be replayed through it. */

import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import type { Setting } from "../setting/setting.ts";
import type { Decision, Metrics, Projection, Reason, ScaleState } from "./decision.ts";
import { fires, observe, windowEndMs } from "./observe.ts";
import { activeProfile, type PlannedProfile, type PlannedRule } from "./plan.ts";
import { sizeAtLeast, sizeAtMost, stepOf } from "./steps.ts";

/** Pure: the same arguments give the same decision, and none of them is changed. */
export function decide(setting: Setting, state: ScaleState, metrics: Metrics, nowMs: number): Decision {
  const { units } = state;
  const planned = setting.enabled ? activeProfile(setting, nowMs) : undefined;
  if (!planned) {
    const reason = { kind: setting.enabled ? "noProfile" : "disabled" } as const;
    return { from: units, to: units, reason, profile: undefined, observed: [], scale: undefined };
  }

  const endMs = windowEndMs(nowMs, metrics.delayMs);
  const observed: number[] = [];
  for (const rule of planned.rules) {
    const isKnown = rule.sameValueAs < rule.index;
    observed.push(isKnown ? (observed[rule.sameValueAs] as number) : observe(rule, metrics, endMs, units));
  }
  return new Evaluation(planned, state, observed, nowMs).decide();
}

class Evaluation {
  readonly #planned: PlannedProfile;
  readonly #state: ScaleState;
  readonly #observed: readonly number[];
  readonly #nowMs: number;
  readonly #sizes: readonly number[];
  readonly #smallest: number;
  readonly #largest: number;

  constructor(planned: PlannedProfile, state: ScaleState, observed: readonly number[], nowMs: number) {
    this.#planned = planned;
    this.#state = state;
    this.#observed = observed;
    this.#nowMs = nowMs;
    this.#sizes = state.sizes ?? MESSAGING_UNITS;
    this.#smallest = sizeAtLeast(this.#sizes, planned.profile.capacity.minimum);
    this.#largest = sizeAtMost(this.#sizes, planned.profile.capacity.maximum);
  }

  /** Neither the bounds nor the default wait for a cooldown. */
  decide(): Decision {
    const { units } = this.#state;
    const { profile, increases, decreases } = this.#planned;
    if (this.#smallest > this.#largest) return this.#stay({ kind: "noSize" });
    if (this.#bounded(units) !== units) return this.#move(this.#bounded(units), { kind: "bounds" }, 0);
    if (increases.length + decreases.length === 0) return this.#stay({ kind: "noRules" });

    const out = this.#scaleOut();
    const missing = this.#firstMissing(increases) ?? this.#firstMissing(decreases);
    if (!missing) return out ?? this.#scaleIn();

    const reason = { kind: "missing", rule: missing.index } as const;
    const fallback = this.#bounded(sizeAtLeast(this.#sizes, profile.capacity.default));
    if (fallback > (out?.to ?? units)) return this.#move(fallback, reason, 0);
    return out ?? this.#stay(reason);
  }

  /** Any rule is enough, and the largest result wins. Undefined if none fires. */
  #scaleOut(): Decision | undefined {
    const { units } = this.#state;
    let winner: PlannedRule | undefined;
    let target = units;
    let held: Reason | undefined;
    for (const rule of this.#planned.increases) {
      if (!this.#fires(rule)) continue;
      const step = this.#bounded(stepOf(rule.action, units, this.#sizes) ?? units);
      const untilMs = this.#cooldownEndMs(rule);
      if (step === units) {
        held ??= { kind: "limit", rule: rule.index };
      } else if (untilMs > this.#nowMs) {
        if (held?.kind !== "cooldown" || untilMs < held.untilMs)
          held = { kind: "cooldown", rule: rule.index, untilMs };
      } else if (step > target) {
        winner = rule;
        target = step;
      }
    }
    if (winner) return this.#move(target, { kind: "scaleOut", rule: winner.index }, winner.cooldownMs);
    return held && this.#stay(held);
  }

  /** Every rule must fire and be past its cooldown, and the largest result wins. */
  #scaleIn(): Decision {
    const { units } = this.#state;
    const { decreases } = this.#planned;
    let winner = decreases[0];
    let slowest = winner;
    if (!winner || !slowest) return this.#stay({ kind: "steady" });

    let target: number | undefined;
    for (const rule of decreases) {
      if (!this.#fires(rule)) return this.#stay({ kind: "steady" });
      if (rule.cooldownMs > slowest.cooldownMs) slowest = rule;
      const step = stepOf(rule.action, units, this.#sizes);
      if (step !== undefined && (target === undefined || step > target)) {
        winner = rule;
        target = step;
      }
    }
    target = this.#bounded(target ?? units);
    if (target === units) return this.#stay({ kind: "limit", rule: winner.index });
    const untilMs = this.#cooldownEndMs(slowest);
    if (untilMs > this.#nowMs) return this.#stay({ kind: "cooldown", rule: slowest.index, untilMs });
    return this.#withoutFlapping(winner, target);
  }

  /** Takes the smallest size from the target up at which no scale-out rule would fire. */
  #withoutFlapping({ index, cooldownMs }: PlannedRule, target: number): Decision {
    let avoided: Projection | undefined;
    for (let size = target; size < this.#state.units; size = sizeAtLeast(this.#sizes, size + 1)) {
      const projection = this.#firingAt(size);
      if (!projection) return this.#move(size, { kind: "scaleIn", rule: index, avoided }, cooldownMs);
      avoided = projection;
    }
    return this.#stay({ kind: "flapping", rule: index, projection: avoided as Projection });
  }

  #firingAt(units: number): Projection | undefined {
    for (const { index, trigger } of this.#planned.increases) {
      const value = ((this.#observed[index] as number) * this.#state.units) / units;
      if (fires(trigger, value)) return { rule: index, units, value };
    }
    return undefined;
  }

  #firstMissing(rules: readonly PlannedRule[]): PlannedRule | undefined {
    for (const rule of rules) if (Number.isNaN(this.#observed[rule.index])) return rule;
    return undefined;
  }

  #fires({ trigger, index }: PlannedRule): boolean {
    return fires(trigger, this.#observed[index] as number);
  }

  #cooldownEndMs(rule: PlannedRule): number {
    const { lastScale, cooldownReading } = this.#state;
    if (!lastScale) return -Infinity;
    return lastScale.atMs + (cooldownReading === "last-rule" ? lastScale.cooldownMs : rule.cooldownMs);
  }

  #bounded(units: number): number {
    return Math.min(Math.max(units, this.#smallest), this.#largest);
  }

  #stay(reason: Reason): Decision {
    return this.#move(this.#state.units, reason, 0);
  }

  #move(to: number, reason: Reason, cooldownMs: number): Decision {
    const from = this.#state.units;
    const scale = to === from ? undefined : { atMs: this.#nowMs, cooldownMs };
    return { from, to, reason, profile: this.#planned.profile, observed: this.#observed, scale };
  }
}
