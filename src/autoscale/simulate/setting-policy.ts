/** An autoscale setting as a policy for a replay: the live loop's `decide`, once a minute. */

import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import { MINUTE_MS } from "../../time/units.ts";
import { decide } from "../decision/decide.ts";
import type { Decision, ScaleState } from "../decision/decision.ts";
import { explain } from "../decision/explain.ts";
import { activeProfile } from "../decision/plan.ts";
import { sizeAtLeast, sizeAtMost } from "../decision/steps.ts";
import { Forecaster } from "../forecast/forecaster.ts";
import { isPredictive, Predictor } from "../forecast/predictive.ts";
import type { Load } from "../loads/load.ts";
import { displayName } from "../setting/companion-name.ts";
import type { CooldownReading } from "../setting/cooldown-tag.ts";
import type { Profile, Rule, Setting } from "../setting/setting.ts";
import type { Change, Controller, Past, Policy } from "./replay.ts";
import { hasData, ReplayedMetrics } from "./replayed-metrics.ts";

export const AZURE_DELAY_MINUTES = 5;

/** What is uncertain about Azure. */
export interface Assumptions {
  readonly delayMinutes?: number;
  readonly cooldownReading?: CooldownReading;
}

export interface RuleWithoutData {
  readonly profile: Profile;
  /** Among the profile's rules. */
  readonly index: number;
  readonly rule: Rule;
}

/** It plays the setting as if it were enabled, and without the rules that the load has no data for. */
export function settingPolicy(setting: Setting, assumptions: Assumptions = {}): Policy {
  const { delayMinutes = AZURE_DELAY_MINUTES, cooldownReading } = assumptions;
  return (past, load) => {
    const metrics = new ReplayedMetrics(past, load, delayMinutes * MINUTE_MS);
    const played = playable(setting, load);
    const amend = isPredictive(played) ? byForecast(played, past, delayMinutes) : undefined;
    return new SettingController(played, metrics, load.startMs, cooldownReading, amend);
  };
}

export function rulesWithoutData(setting: Setting, load: Load): RuleWithoutData[] {
  return setting.profiles.flatMap((profile) =>
    profile.rules.flatMap((rule, index) =>
      hasData(rule.metricTrigger, load) ? [] : { profile, index, rule },
    ),
  );
}

function playable(setting: Setting, load: Load): Setting {
  // The same object keeps its plan, and with it the schedule's time zone look-ups.
  if (setting.enabled && rulesWithoutData(setting, load).length === 0) return setting;
  const profiles = setting.profiles.map((profile) => ({
    ...profile,
    rules: profile.rules.filter(({ metricTrigger }) => hasData(metricTrigger, load)),
  }));
  return { ...setting, enabled: true, profiles };
}

type Amend = (decision: Decision, minute: number) => Decision;

/** The forecast learns from what the namespace reported, as late as the rules see it. */
function byForecast(setting: Setting, { startMs, cpu, units }: Past, delayMinutes: number): Amend {
  const forecaster = new Forecaster();
  const predictor = new Predictor(setting, forecaster);
  return (decision, minute) => {
    const seen = minute - delayMinutes - 1;
    if (seen >= 0)
      forecaster.observe(startMs / MINUTE_MS + seen, (cpu[seen] as number) * (units[seen] as number));
    return predictor.amend(decision, startMs + minute * MINUTE_MS);
  };
}

class SettingController implements Controller {
  readonly initialUnits: number;
  readonly #setting: Setting;
  readonly #metrics: ReplayedMetrics;
  readonly #startMs: number;
  readonly #amend: Amend | undefined;
  #state: ScaleState;

  constructor(
    setting: Setting,
    metrics: ReplayedMetrics,
    startMs: number,
    reading?: CooldownReading,
    amend?: Amend,
  ) {
    this.#amend = amend;
    this.#setting = setting;
    this.#metrics = metrics;
    this.#startMs = startMs;
    this.initialUnits = defaultUnits(activeProfile(setting, startMs)?.profile ?? setting.profiles[0]);
    this.#state = { units: this.initialUnits, lastScale: undefined, cooldownReading: reading };
  }

  next(minute: number): Change | undefined {
    const byRules = decide(this.#setting, this.#state, this.#metrics, this.#startMs + minute * MINUTE_MS);
    const decision = this.#amend ? this.#amend(byRules, minute) : byRules;
    if (!decision.scale) return undefined;
    const { cooldownReading } = this.#state;
    this.#state = { units: decision.to, lastScale: decision.scale, cooldownReading };
    return changeOf(decision);
  }
}

export function changeOf(decision: Decision): Change {
  return {
    to: decision.to,
    describe: () => ({ profile: displayName(decision.profile as Profile), reason: explain(decision) }),
  };
}

export function defaultUnits(profile: Profile | undefined): number {
  if (!profile) return 1;
  const { maximum, default: units } = profile.capacity;
  return Math.max(1, Math.min(sizeAtLeast(MESSAGING_UNITS, units), sizeAtMost(MESSAGING_UNITS, maximum)));
}
