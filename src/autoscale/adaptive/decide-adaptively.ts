/** Adaptive mode as a decision. The active profile gives the bounds, and its rules are not read. */

import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import { MINUTE_MS } from "../../time/units.ts";
import type { Decision, Reason } from "../decision/decision.ts";
import { activeProfile } from "../decision/plan.ts";
import { sizeAtLeast } from "../decision/steps.ts";
import type { Setting } from "../setting/setting.ts";
import type { Planner } from "./planner.ts";

const NOTHING_OBSERVED: readonly number[] = [];

/** For the minute that begins. The planner has observed those before it. */
export function decideAdaptively(setting: Setting, planner: Planner, from: number, minute: number): Decision {
  const atMs = minute * MINUTE_MS;
  const profile = activeProfile(setting, atMs)?.profile;
  let to = from;
  let reason: Reason;
  if (!profile) {
    reason = { kind: "noProfile" };
  } else if (sizeAtLeast(MESSAGING_UNITS, profile.capacity.minimum) > profile.capacity.maximum) {
    reason = { kind: "noSize" };
  } else {
    to = planner.plan(minute, from, profile.capacity);
    const { cause, load, chance } = planner;
    const isForced = to !== from && (cause === "paid" || cause === "missing");
    reason = isForced ? { kind: "bounds" } : { kind: "adaptive", cause, load, chance };
  }
  const scale = to === from ? undefined : { atMs, cooldownMs: 0 };
  return { from, to, reason, profile, observed: NOTHING_OBSERVED, scale };
}
