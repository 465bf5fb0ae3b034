/** A setting with its durations parsed and its schedule indexed, which is done once for each setting. */

import { durationMs } from "../../resources/duration.ts";
import { MINUTE_MS } from "../../time/units.ts";
import type { MetricTrigger, Profile, ScaleAction, Setting } from "../setting/setting.ts";
import { ProfileSchedule } from "./schedule.ts";

export interface PlannedRule {
  /** Among the profile's rules. */
  readonly index: number;
  readonly trigger: MetricTrigger;
  readonly action: ScaleAction;
  readonly grainMinutes: number;
  readonly windowMinutes: number;
  readonly cooldownMs: number;
  /** The first rule that watches the same value, which may be this one. */
  readonly sameValueAs: number;
}

export interface PlannedProfile {
  readonly profile: Profile;
  readonly rules: readonly PlannedRule[];
  readonly increases: readonly PlannedRule[];
  readonly decreases: readonly PlannedRule[];
}

export interface Plan {
  readonly schedule: ProfileSchedule;
  readonly profiles: readonly PlannedProfile[];
}

const plans = new WeakMap<Setting, Plan>();

export function planOf(setting: Setting): Plan {
  let plan = plans.get(setting);
  if (!plan) {
    plan = { schedule: new ProfileSchedule(setting.profiles), profiles: setting.profiles.map(planProfile) };
    plans.set(setting, plan);
  }
  return plan;
}

export function activeProfile(setting: Setting, nowMs: number): PlannedProfile | undefined {
  const { schedule, profiles } = planOf(setting);
  const { profile } = schedule.at(nowMs);
  return profile < 0 ? undefined : profiles[profile];
}

/** As a 32-bit integer: windows indexed by floating-point minutes take half as long again. */
export function wholeMinutes(ms: number): number {
  return (ms / MINUTE_MS) | 0;
}

function planProfile(profile: Profile): PlannedProfile {
  const measures = profile.rules.map(({ metricTrigger: { operator, threshold, ...measure } }) =>
    JSON.stringify(measure),
  );
  const rules = profile.rules.map(({ metricTrigger, scaleAction }, index) => ({
    index,
    trigger: metricTrigger,
    action: scaleAction,
    grainMinutes: wholeMinutes(durationMs(metricTrigger.timeGrain)),
    windowMinutes: wholeMinutes(durationMs(metricTrigger.timeWindow)),
    cooldownMs: durationMs(scaleAction.cooldown),
    sameValueAs: measures.indexOf(measures[index] as string),
  }));
  return {
    profile,
    rules,
    increases: rules.filter(({ action }) => action.direction === "Increase"),
    decreases: rules.filter(({ action }) => action.direction === "Decrease"),
  };
}
