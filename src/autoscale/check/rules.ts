/** One profile's bounds and rules. */

import type { PlannedProfile, PlannedRule } from "../decision/plan.ts";
import { describeDuration } from "../setting/phrases.ts";
import type { Capacity } from "../setting/setting.ts";
import { checkAdvice } from "./advice.ts";
import { type Finding, info, warning, within } from "./finding.ts";
import { checkAction, checkBounds, sizesWithin } from "./sizes.ts";
import { checkFlapping, checkMetric, checkThreshold } from "./triggers.ts";

const WINDOW_MINUTES_MIN = 5;

export function* checkRules(planned: PlannedProfile): Iterable<Finding> {
  const { profile, rules, increases, decreases } = planned;
  const { capacity } = profile;
  yield* within(["capacity"], checkBounds(capacity));
  for (const rule of rules) yield* within(["rules", rule.index], checkRule(rule, capacity));

  const sizeCount = sizesWithin(capacity).length;
  const hasRules = increases.length + decreases.length > 0;
  if (sizeCount === 1 && hasRules) {
    const message = "The bounds allow one size, so the rules do nothing.";
    yield info("fixed-size-rules", ["capacity"], message, "Widen the bounds, or remove the rules.");
  }
  if (sizeCount <= 1) return;
  if (!hasRules) {
    const message = `No rule scales, so the units stay wherever they are from ${capacity.minimum} to ${capacity.maximum}.`;
    yield warning("no-rules", ["rules"], message, "Add rules, or make the minimum and the maximum equal.");
    return;
  }

  for (const { index, trigger } of decreases) {
    const [worst] = increases
      .toSorted((one, other) => one.trigger.threshold - other.trigger.threshold)
      .flatMap((increase) => [...checkFlapping(trigger, increase.trigger)]);
    if (worst) yield* within(["rules", index, "metricTrigger"], [worst]);
  }
  yield* checkAdvice(planned);
}

function* checkRule({ trigger, action, windowMinutes }: PlannedRule, capacity: Capacity): Iterable<Finding> {
  yield* within(["metricTrigger"], checkMetric(trigger));
  if (action.direction === "None") {
    const message = "The direction is None, so the rule does nothing.";
    yield info("rule-never-acts", ["scaleAction", "direction"], message, "Use Increase or Decrease.");
    return;
  }
  yield* within(["metricTrigger"], checkThreshold(trigger, action.direction));
  yield* within(["scaleAction"], checkAction(action, capacity));
  if (windowMinutes < WINDOW_MINUTES_MIN) {
    const message = `Azure documents windows from 5 minutes up, and this one is ${describeDuration(trigger.timeWindow)}.`;
    yield warning("short-window", ["metricTrigger", "timeWindow"], message, "Make it PT5M or longer.");
  }
}
