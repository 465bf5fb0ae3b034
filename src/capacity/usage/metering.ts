/** What a namespace used on each UTC day of a month, read from its metrics. */

import type { MetricName } from "../../metrics/catalogue.ts";
import type { NamespaceMetrics } from "../../metrics/namespace-metrics.ts";
import type { Point } from "../../metrics/query.ts";
import { DAY_MS, MINUTE_MS } from "../../time/units.ts";
import { TIER_LEVELS } from "./plan.ts";

/** Connections are averaged over intervals of this length, so that a brief peak costs little. */
const INTERVAL_MINUTES = 5;
const INTERVALS_PER_HOUR = 60 / INTERVAL_MINUTES;

export interface MeteredDay {
  readonly startMs: number;
  /** Units, weighted by how long they were held. */
  readonly unitHours: number;
  /** Each hour begun counts whole, at the most units held in it. */
  readonly billedUnitHours: number;
  readonly standardHours: number;
  readonly basicOperations: number;
  readonly standardOperations: number;
  readonly operations: number;
  readonly peakConnections: number;
  /** The highest average over five minutes. */
  readonly billedConnections: number;
  /** The sum of the peaks of the hours on Standard without a pack. */
  readonly standardConnectionHours: number;
  /** The largest held that day. */
  readonly pack: number | undefined;
}

/** Leaves out the days on which the namespace did not exist. */
export async function meterDays(
  metrics: NamespaceMetrics,
  fromMs: number,
  toMs: number,
): Promise<MeteredDay[]> {
  const hoursOf = async (metric: MetricName) => {
    const { series } = await metrics.query({ metric, fromMs, toMs, grainMs: INTERVAL_MINUTES * MINUTE_MS });
    return inGroups(series[0]?.points ?? [], INTERVALS_PER_HOUR);
  };
  const tiers = await hoursOf("Tier");
  const units = await hoursOf("MessagingUnits");
  const packs = await hoursOf("ConnectionPack");
  const connections = await hoursOf("ActiveConnections");
  const operations = await hoursOf("BilledOperations");

  const hours = tiers.map((tier, at) => ({
    tier: highest(tier, "maximum"),
    unitMinutes: totalOf(units[at]),
    units: highest(units[at], "maximum") ?? 0,
    pack: highest(packs[at], "maximum"),
    peak: highest(connections[at], "maximum") ?? 0,
    average: (highest(connections[at], "total") ?? 0) / INTERVAL_MINUTES,
    operations: totalOf(operations[at]),
  }));

  return inGroups(hours, 24).flatMap((day, at) => {
    if (day.every(({ tier }) => tier === undefined)) return [];
    const onBasic = day.filter(({ tier }) => tier === TIER_LEVELS.Basic);
    const onStandard = day.filter(({ tier }) => tier === TIER_LEVELS.Standard);
    const pack = highest(day, "pack");
    return {
      startMs: fromMs + at * DAY_MS,
      unitHours: sum(day, "unitMinutes") / 60,
      billedUnitHours: sum(day, "units"),
      standardHours: onStandard.length,
      basicOperations: sum(onBasic, "operations"),
      standardOperations: sum(onStandard, "operations"),
      operations: sum(day, "operations"),
      peakConnections: highest(day, "peak") ?? 0,
      billedConnections: highest(day, "average") ?? 0,
      standardConnectionHours: pack === undefined ? sum(onStandard, "peak") : 0,
      pack,
    };
  });
}

type Numbers<Key extends string> = readonly Readonly<Partial<Record<Key, number>>>[];

export function sum<Key extends string>(items: Numbers<NoInfer<Key>>, key: Key): number {
  return items.reduce((total, item) => total + (item[key] ?? 0), 0);
}

export function highest<Key extends string>(items: Numbers<NoInfer<Key>> = [], key: Key): number | undefined {
  const values = items.flatMap((item): number | never[] => item[key] ?? []);
  return values.length > 0 ? Math.max(...values) : undefined;
}

function totalOf(points: readonly Point[] = []): number {
  return sum(points, "total");
}

function inGroups<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  );
}
