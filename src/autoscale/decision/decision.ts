/** What `decide` is given, and what it returns. */

import type { CooldownReading } from "../setting/cooldown-tag.ts";
import type { MetricTrigger, Profile } from "../setting/setting.ts";

export interface LastScale {
  readonly atMs: number;
  /** Of the rule that caused it, or 0. */
  readonly cooldownMs: number;
}

export interface ScaleState {
  readonly units: number;
  readonly lastScale?: LastScale;
  /** The sizes that the target can take, rising. Those of a Premium namespace if left out. */
  readonly sizes?: readonly number[];
  /** `next-rule` if left out. */
  readonly cooldownReading?: CooldownReading;
}

/** Consecutive minutes of one metric's samples. A minute that is outside them, or has a count of 0, is a gap. */
export interface Minutes {
  readonly startMs: number;
  readonly count: ArrayLike<number>;
  readonly sum: ArrayLike<number>;
  readonly min: ArrayLike<number>;
  readonly max: ArrayLike<number>;
}

export interface Metrics {
  /** How long a finished minute takes to be seen. */
  readonly delayMs: number;
  /** Filtered by the trigger's dimensions. More minutes than were asked for cost nothing, so none need be copied. */
  read(trigger: MetricTrigger, fromMs: number, toMs: number): Minutes | undefined;
}

/** A scale-out rule that would fire at a smaller size. */
export interface Projection {
  readonly rule: number;
  readonly units: number;
  readonly value: number;
}

export interface AdaptiveReason {
  readonly kind: "adaptive";
  /** The last minute's load, what may follow it, an hour that is paid for, or no data. */
  readonly cause: "load" | "outlook" | "paid" | "missing";
  /** Of the last minute, in percent of one unit. */
  readonly load: number;
  /** With `outlook`: that the next smaller size is too little in this hour. */
  readonly chance: number;
}

/** A `rule` is an index into the profile's rules. */
export type Reason =
  | { readonly kind: "disabled" }
  | { readonly kind: "noProfile" }
  /** The profile's bounds hold no size that the target can take. */
  | { readonly kind: "noSize" }
  | { readonly kind: "bounds" }
  | { readonly kind: "noRules" }
  /** The rule has no data. That raises the units to the default, and blocks scale-in. */
  | { readonly kind: "missing"; readonly rule: number }
  | { readonly kind: "scaleOut"; readonly rule: number }
  /** With `avoided`, the step is shorter than the rule's own. */
  | { readonly kind: "scaleIn"; readonly rule: number; readonly avoided?: Projection }
  | { readonly kind: "cooldown"; readonly rule: number; readonly untilMs: number }
  | { readonly kind: "flapping"; readonly rule: number; readonly projection: Projection }
  /** The rule fires, but its action leads nowhere: the units are at a bound, or at or past its exact count. */
  | { readonly kind: "limit"; readonly rule: number }
  /** A scale-out rule fires on the forecast, at the size that the rules alone would give. */
  | { readonly kind: "forecast"; readonly projection: Projection; readonly minutesAhead: number }
  | AdaptiveReason
  | { readonly kind: "steady" };

export interface Decision {
  readonly from: number;
  readonly to: number;
  readonly reason: Reason;
  readonly profile: Profile | undefined;
  /** One for each of the profile's rules, NaN where its window is empty. None in adaptive mode. */
  readonly observed: readonly number[];
  /** What `ScaleState.lastScale` becomes once the change is made. Undefined if the units stay. */
  readonly scale: LastScale | undefined;
}
