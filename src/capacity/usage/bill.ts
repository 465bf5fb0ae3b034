/** Prices a month's metered days, and works out what each pack would have cost. */

import type { Prices } from "../../resources/prices.ts";
import { PACKS } from "../../resources/quotas/packs.ts";
import type { MeteredDay } from "./metering.ts";

/** Standard is priced for a month of this many hours, whatever the calendar says. */
const STANDARD_MONTH_HOURS = 744;
const INCLUDED_OPERATIONS = 13_000_000;
const INCLUDED_CONNECTIONS = 1000;

export interface Costs {
  readonly units: number;
  /** Standard's base charge. */
  readonly base: number;
  readonly operations: number;
  /** The pack or, without one, Standard's connections beyond those included. */
  readonly connections: number;
  readonly overage: number;
}

export interface PackCost {
  /** 0 is pay as you go. */
  readonly pack: number;
  readonly isCustom: boolean;
  /** With the overage. */
  readonly cost: number;
}

export interface Tariff {
  readonly prices: Prices;
  readonly daysInMonth: number;
}

/** Takes the days of one month in order, since they draw on its allowances. */
export function priceDays(days: readonly MeteredDay[], tariff: Tariff): (MeteredDay & { costs: Costs })[] {
  const { prices } = tariff;
  const operationsBeyond = allowance(INCLUDED_OPERATIONS);
  const connectionsBeyond = allowance(INCLUDED_CONNECTIONS);
  return days.map((day) => {
    const standardOperations = operationsBeyond(day.standardOperations) * prices.standardMillionOperations;
    const connectionMonths = connectionsBeyond(day.standardConnectionHours / STANDARD_MONTH_HOURS);
    const costs = {
      units: day.billedUnitHours * prices.unitHour,
      base: (day.standardHours / STANDARD_MONTH_HOURS) * prices.standardMonth,
      operations: (standardOperations + day.basicOperations * prices.basicMillionOperations) / 1e6,
      ...(day.pack === undefined
        ? { connections: connectionMonths * prices.standardConnectionMonth, overage: 0 }
        : priceWithPack(day, day.pack, tariff)),
    };
    return { ...day, costs };
  });
}

export function overageOf({ billedConnections }: MeteredDay, pack: number | undefined): number {
  return pack === undefined ? 0 : Math.max(billedConnections - pack, 0);
}

/** By size: the standard packs, those that were held, and the best custom size if it beats them all. */
export function comparePacks(days: readonly MeteredDay[], tariff: Tariff): PackCost[] {
  const standard: number[] = PACKS.map(({ size }) => size);
  const costOf = (pack: number): PackCost => {
    const costs = days.map((day) => priceWithPack(day, pack, tariff));
    const cost = costs.reduce((total, { connections, overage }) => total + connections + overage, 0);
    return { pack, isCustom: !standard.includes(pack), cost };
  };
  const held = days.flatMap(({ pack }) => pack ?? []);
  // The cost is linear between the days' figures, so the best size lies next to one of them.
  const bends = days.flatMap(({ billedConnections }) => [
    Math.floor(billedConnections),
    Math.ceil(billedConnections),
  ]);
  const best = cheapest([...standard, ...held, ...bends].map(costOf));
  return [...new Set([...standard, ...held, best.pack])].sort((one, other) => one - other).map(costOf);
}

/** The first of equals. */
export function cheapest(packs: readonly PackCost[]): PackCost {
  return packs.reduce((best, next) => (next.cost < best.cost ? next : best));
}

function priceWithPack(day: MeteredDay, pack: number, { prices, daysInMonth }: Tariff) {
  return {
    connections: (pack * prices.packConnectionMonth) / daysInMonth,
    overage: (overageOf(day, pack) * prices.payAsYouGoConnectionMonth) / daysInMonth,
  };
}

/** Gives, for each further amount used, the part of it that is not included. */
function allowance(included: number): (used: number) => number {
  let left = included;
  return (used) => {
    const covered = Math.min(left, used);
    left -= covered;
    return used - covered;
  };
}
