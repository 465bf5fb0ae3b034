/** How a policy fares on a load under everything that is uncertain about Azure. */

import { type Load, needOf, UNIT_PERCENT } from "../loads/load.ts";
import { type Policy, replay } from "../simulate/replay.ts";
import type { Score } from "../simulate/score.ts";
import type { Assumptions } from "../simulate/setting-policy.ts";
import type { Frame } from "./frame.ts";

export const CASES: readonly Required<Assumptions>[] = [
  { delayMinutes: 5, cooldownReading: "next-rule" },
  { delayMinutes: 5, cooldownReading: "last-rule" },
  { delayMinutes: 10, cooldownReading: "next-rule" },
  { delayMinutes: 10, cooldownReading: "last-rule" },
];

/** The same minute of another week may be this much busier or quieter. */
const LOAD_SPREAD = 0.15;

export interface Outcome {
  /** In the order of `CASES`. */
  readonly scores: readonly Score[];
  /** The highest of each figure. */
  readonly worst: Score;
  /** The mean of the cases. */
  readonly unitHours: number;
  /** Their mean overloaded minutes, with near misses counted in part, so that luck is not taken for merit. */
  readonly risk: number;
}

export function outcomeOf(
  load: Load,
  { sizes }: Frame,
  policyFor: (assumptions: Required<Assumptions>) => Policy,
  from = 0,
): Outcome {
  const courses = CASES.map((assumptions) => replay(load, policyFor(assumptions), from));
  const hours = courses.map(({ unitHours }) => unitHours);
  const minutes = courses.map(({ overloadedMinutes }) => overloadedMinutes);
  return {
    scores: courses.map(({ unitHours, overloadedMinutes }) => ({ unitHours, overloadedMinutes })),
    worst: { unitHours: Math.max(...hours), overloadedMinutes: Math.max(...minutes) },
    unitHours: mean(hours),
    risk: mean(courses.map(({ units }) => riskOf(needOf(load), units, from, sizes.at(-1) as number))),
  };
}

/** A near miss at the maximum is no setting's fault, and would only hide the differences between them. */
function riskOf(need: Float64Array, units: Uint8Array, from: number, maximum: number): number {
  let risk = 0;
  for (let minute = from; minute < need.length; minute++) {
    const held = units[minute] as number;
    const excess = (need[minute] as number) / (held * UNIT_PERCENT) - 1;
    if (held >= maximum) risk += excess > 0 ? 1 : 0;
    else if (excess > -LOAD_SPREAD) risk += Math.min(1, (excess + LOAD_SPREAD) / (2 * LOAD_SPREAD));
  }
  return risk;
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}
