/** A namespace's usage and estimated bill for one calendar month, in UTC. */

import { metricErrors } from "../../errors/metrics.ts";
import type { NamespaceMetrics } from "../../metrics/namespace-metrics.ts";
import type { NamespaceDescription } from "../../resources/descriptions.ts";
import { type Prices, readPrices } from "../../resources/prices.ts";
import { DAY_MS } from "../../time/units.ts";
import { type Costs, cheapest, comparePacks, overageOf, type PackCost, priceDays } from "./bill.ts";
import { highest, type MeteredDay, meterDays, sum } from "./metering.ts";

export interface Usage {
  readonly unitHours: number;
  readonly billedUnitHours: number;
  readonly operations: number;
  readonly peakConnections: number;
  /** These two are a day's highest average over five minutes, and for a month the highest day's. */
  readonly billedConnections: number;
  readonly overageConnections: number;
  /** The largest held: 0 for pay as you go, and null without one. */
  readonly pack: number | null;
  readonly costs: Costs & { readonly total: number };
}

export interface UsageReport extends Usage {
  readonly namespace: string;
  readonly month: string;
  readonly prices: Prices;
  readonly days: (Usage & { readonly date: string })[];
  /** What the same connections would have cost with each pack. */
  readonly packs: PackCost[];
  /** Of the standard sizes. */
  readonly cheapestPack: number;
  /** Null unless a custom size would have been cheaper still. */
  readonly cheapestCustomPack: number | null;
}

export interface UsageRequest {
  /** Such as `2030-01`, or `last`. The running month if left out. */
  readonly month?: string;
  readonly prices?: Readonly<Record<string, unknown>>;
}

export async function reportUsage(
  { metrics, description }: { metrics: NamespaceMetrics; description: NamespaceDescription },
  request: UsageRequest = {},
): Promise<UsageReport> {
  const prices = readPrices(description.tags, request.prices);
  const { fromMs, toMs } = readMonth(request.month, metrics.clock.now());
  const tariff = { prices, daysInMonth: (toMs - fromMs) / DAY_MS };
  const days = priceDays(await meterDays(metrics, fromMs, toMs), tariff);
  const packs = comparePacks(days, tariff);
  const cheapestPack = cheapest(packs.filter(({ isCustom }) => !isCustom));
  const best = cheapest([cheapestPack, ...packs]);
  return {
    namespace: description.name,
    month: dateOf(fromMs).slice(0, "2030-01".length),
    ...usageOf(days),
    prices,
    days: days.map((day) => ({ date: dateOf(day.startMs), ...usageOf([day]) })),
    packs: packs.map((pack) => ({ ...pack, cost: rounded(pack.cost) })),
    cheapestPack: cheapestPack.pack,
    cheapestCustomPack: best.isCustom ? best.pack : null,
  };
}

function usageOf(days: readonly (MeteredDay & { costs: Costs })[]): Usage {
  const dailyCosts = days.map(({ costs }) => costs);
  const costs = {
    units: rounded(sum(dailyCosts, "units")),
    base: rounded(sum(dailyCosts, "base")),
    operations: rounded(sum(dailyCosts, "operations")),
    connections: rounded(sum(dailyCosts, "connections")),
    overage: rounded(sum(dailyCosts, "overage")),
  };
  return {
    unitHours: rounded(sum(days, "unitHours")),
    billedUnitHours: sum(days, "billedUnitHours"),
    operations: sum(days, "operations"),
    peakConnections: highest(days, "peakConnections") ?? 0,
    billedConnections: rounded(highest(days, "billedConnections") ?? 0),
    overageConnections: rounded(Math.max(0, ...days.map((day) => overageOf(day, day.pack)))),
    pack: highest(days, "pack") ?? null,
    costs: { ...costs, total: rounded(Object.values(costs).reduce((total, cost) => total + cost)) },
  };
}

function readMonth(text: string | undefined, nowMs: number): { fromMs: number; toMs: number } {
  const now = new Date(nowMs);
  const month = (year: number, index: number) => ({
    fromMs: Date.UTC(year, index),
    toMs: Date.UTC(year, index + 1),
  });
  const given = text?.trim().toLowerCase() ?? "this";
  if (given === "this") return month(now.getUTCFullYear(), now.getUTCMonth());
  if (given === "last") return month(now.getUTCFullYear(), now.getUTCMonth() - 1);

  const yearFirst = given.replace(/^(\d\d?)[-/.](\d{4})$/, "$2-$1");
  const [, year, number] = /^([2-9]\d{3})[-/.](0?[1-9]|1[0-2])$/.exec(yearFirst) ?? [];
  if (year === undefined) throw metricErrors.badMonth(given);
  return month(Number(year), Number(number) - 1);
}

function dateOf(timeMs: number): string {
  return new Date(timeMs).toISOString().slice(0, "2030-01-01".length);
}

/** To a hundredth of a cent, so that a month of small days still adds up. */
function rounded(value: number): number {
  return Math.round(value * 10_000) / 10_000;
}
