/** A decision in a sentence. */

import { displayName } from "../setting/companion-name.ts";
import {
  countUnits,
  describeDuration,
  describeMeasure,
  describeThreshold,
  describeTime,
} from "../setting/phrases.ts";
import type { MetricTrigger, Profile, Rule } from "../setting/setting.ts";
import type { Decision, Projection } from "./decision.ts";
import { describeAdaptive } from "./explain-adaptive.ts";
import { fires } from "./observe.ts";

export function explain(decision: Decision): string {
  const { from, to } = decision;
  if (to === from) return `Stayed at ${countUnits(from)}${because(decision)}.`;
  return `Scaled ${to > from ? "out" : "in"} from ${from} to ${countUnits(to)}${because(decision)}.`;
}

/** For a decision that could not be carried out. The cause is a sentence. */
export function explainFailure(decision: Decision, cause: string): string {
  const { from, to } = decision;
  return `Failed to scale ${to > from ? "out" : "in"} from ${from} to ${countUnits(to)}${because(decision)}. ${cause}`;
}

function because(decision: Decision): string {
  const { profile, reason } = decision;
  if (profile) return ` under profile '${displayName(profile)}': ${new Account(decision, profile).tell()}`;
  return reason.kind === "disabled" ? ": autoscale is disabled" : ": no profile applies at this time";
}

class Account {
  readonly #decision: Decision;
  readonly #profile: Profile;

  constructor(decision: Decision, profile: Profile) {
    this.#decision = decision;
    this.#profile = profile;
  }

  tell(): string {
    const { reason, from, to } = this.#decision;
    const { minimum, maximum } = this.#profile.capacity;
    switch (reason.kind) {
      case "noSize":
        return `no size lies between its minimum of ${minimum} and its maximum of ${maximum}`;
      case "bounds":
        return to > from ? `its minimum is ${minimum}` : `its maximum is ${maximum}`;
      case "noRules":
        return "it has no rule that scales";
      case "missing": {
        const lack = `there is no data for ${describeMeasure(this.#rule(reason.rule).metricTrigger)}`;
        return to > from ? `${lack}, so its default applies` : `${lack}, which blocks scale-in`;
      }
      case "scaleOut":
        return this.#cause(reason.rule);
      case "scaleIn": {
        const cause = this.#cause(reason.rule);
        return reason.avoided ? `${cause}, and no further, since ${this.#flap(reason.avoided)}` : cause;
      }
      case "cooldown":
        return `${this.#cause(reason.rule)}, but the cooldown lasts until ${describeTime(reason.untilMs)}`;
      case "flapping":
        return `${this.#cause(reason.rule)}, but scale-in is held back, since ${this.#flap(reason.projection)}`;
      case "limit":
        return `${this.#cause(reason.rule)}, but ${this.#limit(this.#rule(reason.rule))}`;
      case "forecast": {
        const { rule, units, value } = reason.projection;
        const trigger = this.#rule(rule).metricTrigger;
        const forecast = `${describeValue(value, [trigger])}, ${describeThreshold(trigger)}`;
        const within = describeDuration(`PT${reason.minutesAhead}M`);
        return `at ${countUnits(units)} ${trigger.metricName} is forecast to reach ${forecast}, within ${within}`;
      }
      case "adaptive":
        return describeAdaptive(reason, this.#decision, this.#profile.capacity);
      default:
        return this.#steady();
    }
  }

  /** One rule is enough to scale out, and scale-in takes them all. */
  #cause(index: number): string {
    const isIncrease = this.#rule(index).scaleAction.direction === "Increase";
    return this.#readings(isIncrease ? [index] : this.#indexesOf("Decrease"));
  }

  #steady(): string {
    const decreases = this.#indexesOf("Decrease");
    const readings = this.#readings([...this.#indexesOf("Increase"), ...decreases]);
    const anyFires = decreases.some((index) => fires(this.#rule(index).metricTrigger, this.#value(index)));
    if (anyFires) return `${readings}, and scale-in needs all of its rules to fire`;
    return decreases.length === 0 ? `${readings}, and no rule scales in` : readings;
  }

  #limit({ scaleAction }: Rule): string {
    const { minimum, maximum } = this.#profile.capacity;
    const { type, value, direction } = scaleAction;
    if (type === "ExactCount" && value >= minimum && value <= maximum)
      return `the rule asks for exactly ${value}`;
    return direction === "Increase" ? `the maximum is ${maximum}` : `the minimum is ${minimum}`;
  }

  #flap({ rule, units, value }: Projection): string {
    const trigger = this.#rule(rule).metricTrigger;
    const projected = `${describeValue(value, [trigger])}, ${describeThreshold(trigger)}`;
    return `at ${countUnits(units)} ${trigger.metricName} would be ${projected}, and scale out again`;
  }

  /** Rules that watch the same value share a clause. */
  #readings(indexes: readonly number[]): string {
    const byMeasure = new Map<string, { value: number; triggers: MetricTrigger[] }>();
    for (const index of indexes) {
      const trigger = this.#rule(index).metricTrigger;
      const value = this.#value(index);
      const key = `${describeMeasure(trigger)} ${value}`;
      byMeasure.set(key, { value, triggers: [...(byMeasure.get(key)?.triggers ?? []), trigger] });
    }
    const clauses = [...byMeasure.values()].map(({ value, triggers }) => {
      const verdicts = triggers.map((each) => (fires(each, value) ? "" : "not ") + describeThreshold(each));
      const measure = describeMeasure(triggers[0] as MetricTrigger);
      return `${measure} was ${describeValue(value, triggers)}, ${verdicts.join(" and ")}`;
    });
    return clauses.join("; ");
  }

  #indexesOf(direction: string): number[] {
    return this.#profile.rules.flatMap((rule, index) =>
      rule.scaleAction.direction === direction ? index : [],
    );
  }

  #rule(index: number): Rule {
    return this.#profile.rules[index] as Rule;
  }

  #value(index: number): number {
    return this.#decision.observed[index] as number;
  }
}

/** Rounded, but never so far that it seems to lie on the other side of a threshold. */
function describeValue(value: number, triggers: readonly MetricTrigger[]): number {
  for (let digits = 1; digits <= 6; digits++) {
    const rounded = Number(value.toFixed(digits));
    if (triggers.every((trigger) => fires(trigger, rounded) === fires(trigger, value))) return rounded;
  }
  return value;
}
