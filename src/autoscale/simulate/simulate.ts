/** Replays of one load, with what they cost, beside the best that any could do. */

import { adaptivePolicy } from "../adaptive/adaptive-policy.ts";
import { DAYS_NEEDED } from "../forecast/forecaster.ts";
import { isPredictive } from "../forecast/predictive.ts";
import type { AssembledLoad, LoadFacts } from "../loads/assemble.ts";
import type { Load } from "../loads/load.ts";
import { isAdaptive } from "../setting/adaptive-tag.ts";
import { displayName } from "../setting/companion-name.ts";
import { type CooldownReading, cooldownReadingOf } from "../setting/cooldown-tag.ts";
import { describeMeasure, describeThreshold, describeTime } from "../setting/phrases.ts";
import type { SettingResource } from "../setting/setting.ts";
import { type Policy, replay } from "./replay.ts";
import { type Course, cheapestFixed, perfectForesight, type Score } from "./score.ts";
import { type Assumptions, AZURE_DELAY_MINUTES, rulesWithoutData, settingPolicy } from "./setting-policy.ts";

const ADAPTIVE_NOTE =
  "Adaptive mode runs only on Busway. It starts knowing nothing, and learns as the load goes on.";
const PREDICTIVE_NOTE = `Predictive scaling runs only on Busway, and acts after the load's first ${DAYS_NEEDED} days.`;

/** Something that chooses units, with what a reader should know about how it was played. */
export interface Contender {
  readonly name: string;
  readonly policy: Policy;
  readonly delayMinutes: number;
  readonly cooldownReading?: CooldownReading;
  readonly rulesWithoutData: readonly { readonly profile: string; readonly rule: string }[];
  readonly notes: readonly string[];
}

export interface Action {
  /** When it takes effect. */
  readonly time: string;
  readonly from: number;
  readonly to: number;
  readonly profile: string;
  readonly reason: string;
}

export interface Priced extends Score {
  readonly cost: number;
}

export interface Outcome extends Priced, Omit<Contender, "policy"> {
  readonly initialUnits: number;
  readonly actions: readonly Action[];
}

export interface Simulation {
  readonly outcomes: readonly Outcome[];
  /** If even the largest size overloads, it is that one. */
  readonly cheapestFixed: Priced & { readonly units: number };
  readonly perfectForesight: Priced;
  readonly unitHourPrice: number;
  readonly load: LoadFacts;
  readonly notes: readonly string[];
}

export interface Played {
  readonly simulation: Simulation;
  /** Minute by minute, one for each outcome. */
  readonly units: readonly Uint8Array[];
}

export function simulate(
  assembled: AssembledLoad,
  contenders: readonly Contender[],
  unitHourPrice: number,
): Played {
  const { load, facts, notes } = assembled;
  const priced = ({ unitHours, overloadedMinutes }: Course): Priced => {
    return { unitHours, overloadedMinutes, cost: Number((unitHours * unitHourPrice).toFixed(2)) };
  };

  const units: Uint8Array[] = [];
  const outcomes = contenders.map(({ policy, ...contender }): Outcome => {
    const played = replay(load, policy);
    units.push(played.units);
    const actions = played.steps.map(({ timeMs, from, change }) => {
      return { time: describeTime(timeMs), from, to: change.to, ...change.describe() };
    });
    return { ...contender, ...priced(played), initialUnits: played.initialUnits, actions };
  });

  const fixed = cheapestFixed(load);
  const yardsticks = {
    cheapestFixed: { units: fixed.units[0] as number, ...priced(fixed) },
    perfectForesight: priced(perfectForesight(load)),
  };
  const beyond = `For ${fixed.overloadedMinutes} minutes the load exceeds even ${fixed.units[0]} units.`;
  const allNotes = fixed.overloadedMinutes > 0 ? [...notes, beyond] : notes;
  return { units, simulation: { outcomes, ...yardsticks, unitHourPrice, load: facts, notes: allNotes } };
}

export function contenderOf(
  name: string,
  resource: SettingResource,
  load: Load,
  assumptions: Assumptions,
): Contender {
  const { setting, tags } = resource;
  if (isAdaptive(tags)) {
    return {
      name,
      policy: adaptivePolicy(setting),
      delayMinutes: 0,
      rulesWithoutData: [],
      notes: [ADAPTIVE_NOTE],
    };
  }
  const { delayMinutes = AZURE_DELAY_MINUTES, cooldownReading = cooldownReadingOf(tags) } = assumptions;
  const leftOut = rulesWithoutData(setting, load).map(
    ({ profile, rule: { metricTrigger, scaleAction } }) => ({
      profile: displayName(profile),
      rule: `${scaleAction.direction} if ${describeMeasure(metricTrigger)} is ${describeThreshold(metricTrigger)}`,
    }),
  );
  const notes = leftOut.map(({ rule }) => {
    const profiles = new Set(leftOut.filter((each) => each.rule === rule).map(({ profile }) => profile));
    const place = profiles.size === 1 ? `'${[...profiles]}'` : `${profiles.size} profiles`;
    return `Left out for lack of data, from ${place}: ${rule}.`;
  });
  if (isPredictive(setting)) notes.push(PREDICTIVE_NOTE);
  if (!setting.enabled) notes.push("The setting is disabled, and was replayed as if it were enabled.");
  return {
    name,
    policy: settingPolicy(setting, { delayMinutes, cooldownReading }),
    delayMinutes,
    cooldownReading,
    rulesWithoutData: leftOut,
    notes: [...new Set(notes)],
  };
}
