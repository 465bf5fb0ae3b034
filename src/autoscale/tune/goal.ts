/** What the user wants of a setting, as one number to make small. */

import type { Score } from "../simulate/score.ts";
import type { Outcome } from "./outcome.ts";

export const MONTH_HOURS = 730;

/** Fewer overloaded minutes than this share are as good as none, for the next week will differ by more. */
const NEGLIGIBLE_SHARE = 0.001;
/** Without a goal, the cost should lie between these shares of the present one. */
const COST_AIMED_AT = 0.85;
const COST_MAX = 0.95;
/** The percent of overload that one percent of cost must remove, below and above the aim. */
const PRICE_BELOW = 0.5;
const PRICE_ABOVE = 4;
/** Among settings that meet a tolerance, or are within a budget, the other figure only breaks near ties. */
const TIE_BREAK = 0.02;
/** No gain makes up for breaking a limit. */
const BREACH = 1000;

/** At most one of the two. */
export interface Goal {
  /** In unit-hours a month. */
  readonly budget?: number;
  /** The percentage of minutes that may be overloaded. */
  readonly tolerance?: number;
}

/** The minutes that are scored, and those of them that have data. */
export interface Extent {
  readonly hours: number;
  readonly minutesWithData: number;
}

/** Lower is better. */
export type Loss = (outcome: Outcome) => number;

/** One percent of cost is worth `price` percent of overload. */
export function tradeAt(price: number, { minutesWithData }: Extent): Loss {
  return ({ risk, unitHours }) =>
    Math.log(risk + NEGLIGIBLE_SHARE * minutesWithData) + price * Math.log(unitHours);
}

export function lossFor(goal: Goal, extent: Extent, present: Outcome): Loss {
  if (isGiven(goal)) {
    const trade = tradeAt(goal.budget === undefined ? 1 / TIE_BREAK : TIE_BREAK, extent);
    return (outcome) => trade(outcome) + penalty(excessOver(goal, extent, outcome.worst));
  }
  const trade = tradeAt(PRICE_BELOW, extent);
  const riskMax = present.risk + NEGLIGIBLE_SHARE * extent.minutesWithData;
  return (outcome) => {
    const cost = costRatio(outcome, present);
    const surcharge = (PRICE_ABOVE - PRICE_BELOW) * Math.log(Math.max(1, cost / COST_AIMED_AT));
    // If no setting can keep to the cost, the trade alone decides among them.
    const breach = cost > COST_MAX ? BREACH : 0;
    return trade(outcome) + surcharge + breach + 2 * penalty(outcome.risk / riskMax - 1);
  };
}

/** In the case that is least kind to the outcome, so that a saving holds whichever is true. */
export function costRatio({ scores }: Outcome, present: Outcome): number {
  return Math.max(
    ...scores.map(({ unitHours }, index) => unitHours / (present.scores[index] as Score).unitHours),
  );
}

/** For an outcome that is better in one figure, and worse in the other. */
export function isWorthIt(goal: Goal, extent: Extent, present: Outcome, outcome: Outcome): boolean {
  const loss = isGiven(goal) ? lossFor(goal, extent, present) : tradeAt(PRICE_ABOVE, extent);
  return loss(outcome) < loss(present);
}

function isGiven({ budget, tolerance }: Goal): boolean {
  return budget !== undefined || tolerance !== undefined;
}

/** Above 0 if the goal is missed. */
export function excessOver({ budget, tolerance }: Goal, extent: Extent, score: Score): number {
  if (budget !== undefined) return (score.unitHours * MONTH_HOURS) / extent.hours / budget - 1;
  return tolerance === undefined ? 0 : (100 * score.overloadedMinutes) / extent.minutesWithData - tolerance;
}

function penalty(excess: number): number {
  return excess > 0 ? BREACH * (1 + excess) : 0;
}
