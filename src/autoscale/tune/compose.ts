/** Makes a recipe into a setting. */

import { sizeAtLeast } from "../decision/steps.ts";
import {
  type Aggregation,
  DAYS,
  type Day,
  type Profile,
  type Rule,
  type ScaleAction,
  type Setting,
} from "../setting/setting.ts";
import { type Start, startsOf } from "./floors.ts";
import type { Frame } from "./frame.ts";
import { inThresholdOf, type Recipe } from "./recipe.ts";

/** A saturated namespace reads a little under 100. */
const SATURATED_PERCENT = 97;

export function composeSetting(frame: Frame, recipe: Recipe, floors: Uint8Array): Setting {
  const starts = startsOf(floors);
  const regular =
    starts.length === 0
      ? [composeProfile(frame, recipe, floors[0] as number)]
      : starts.map((start) => weeklyProfile(frame, recipe, start));
  return { ...frame.present, profiles: [...regular, ...frame.fixedDates] };
}

export function composeProfile(frame: Frame, recipe: Recipe, minimum: number): Profile {
  const maximum = frame.sizes.at(-1) as number;
  const fallback = Math.min(sizeAtLeast(frame.sizes, Math.max(frame.defaultUnits, minimum)), maximum);
  const rules = [...cpuRules(frame, recipe), ...frame.commonRules];
  return {
    name: "Tuned",
    capacity: { minimum, maximum, default: fallback },
    rules: minimum === maximum ? [] : rules.map((rule) => withStepAtMost(rule, maximum - minimum)),
  };
}

function weeklyProfile(frame: Frame, recipe: Recipe, { hour, minimum, days }: Start): Profile {
  const schedule = {
    timeZone: frame.timeZone,
    days: days.map((day) => DAYS[day] as Day),
    hours: [hour],
    minutes: [0],
  };
  return {
    ...composeProfile(frame, recipe, minimum),
    name: `At least ${minimum} from ${String(hour).padStart(2, "0")}:00`,
    recurrence: { frequency: "Week", schedule },
  };
}

function cpuRules({ cpuRule, sizes, hasRoomForSurge }: Frame, recipe: Recipe): Rule[] {
  const rule = (
    [timeAggregation, minutes]: readonly [Aggregation, number],
    threshold: number,
    action: Partial<ScaleAction>,
  ): Rule => ({
    metricTrigger: {
      ...cpuRule.metricTrigger,
      timeWindow: `PT${minutes}M`,
      timeAggregation,
      operator: action.direction === "Decrease" ? "LessThan" : "GreaterThan",
      threshold,
    },
    scaleAction: { ...cpuRule.scaleAction, cooldown: `PT${recipe.outCooldown}M`, ...action },
  });
  const rules = [
    rule(recipe.outWindow, recipe.outThreshold, {}),
    rule(recipe.inWindow, inThresholdOf(recipe), {
      direction: "Decrease",
      cooldown: `PT${recipe.inCooldown}M`,
    }),
  ];
  if (recipe.surgeMinutes === 0 || !hasRoomForSurge) return rules;
  const toMaximum = { type: "ExactCount", value: sizes.at(-1) } as const;
  return [...rules, rule(["Minimum", recipe.surgeMinutes], SATURATED_PERCENT, toMaximum)];
}

/** Azure refuses a count that is wider than the bounds, though they would stop it anyway. */
function withStepAtMost(rule: Rule, span: number): Rule {
  const { type, value } = rule.scaleAction;
  if (type !== "ChangeCount" || value <= span) return rule;
  return { ...rule, scaleAction: { ...rule.scaleAction, value: span } };
}
