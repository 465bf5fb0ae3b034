/** Reads a question about metrics from a query string. */

import { metricErrors } from "../../errors/metrics.ts";
import type { DimensionFilter, MetricQuery } from "../../metrics/query.ts";
import { parseDuration } from "../../resources/duration.ts";
import { type Fields, readText } from "../../resources/fields.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS, WEEK_MS } from "../../time/units.ts";

const UNIT_MS: Readonly<Record<string, number>> = {
  s: 1000,
  m: MINUTE_MS,
  h: HOUR_MS,
  d: DAY_MS,
  w: WEEK_MS,
};
const SHORT_DURATION =
  /^(\d+(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)$/i;
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d:?\d\d)?)?$/;

/** Azure Monitor's, in minutes. */
const GRAINS = [1, 5, 15, 30, 60, 360, 720, 1440];
const DEFAULT_POINTS_MAX = 120;

type Period = Pick<MetricQuery, "fromMs" | "toMs" | "grainMs">;

export function readPeriod(
  { from = "1h", to, interval }: Fields<"from" | "to" | "interval">,
  nowMs: number,
): Period {
  const fromMs = readTime("from", from, nowMs);
  // A millisecond on, so that the running minute is included even at its first instant.
  const toMs = to === undefined ? nowMs + 1 : readTime("to", to, nowMs);
  const minutes = Math.max(Math.ceil(toMs / MINUTE_MS) - Math.floor(fromMs / MINUTE_MS), 1);
  const text = interval === undefined ? undefined : readText("interval", interval).trim();
  if (text?.toLowerCase() === "full") return { fromMs, toMs, grainMs: minutes * MINUTE_MS };

  const fitting = GRAINS.find((grain) => minutes / grain <= DEFAULT_POINTS_MAX + 1) ?? Math.max(...GRAINS);
  const grainMs = text === undefined ? fitting * MINUTE_MS : durationOf(text);
  if (!grainMs || !Number.isFinite(grainMs)) throw metricErrors.badInterval();
  // Points start on round times, so that a chart does not shift each time it is drawn.
  return { fromMs: fromMs > toMs ? fromMs : fromMs - (fromMs % grainMs), toMs, grainMs };
}

/** Each is `Dimension=a,b` or `Dimension!=a,b`. */
export function readFilters(given: unknown): DimensionFilter[] {
  return readRepeated("filter", given).map((text) => {
    const [, dimension, not, values] = /^\s*(\w+)\s*(!?)=(.+)$/.exec(text) ?? [];
    if (dimension === undefined || values === undefined) throw metricErrors.badFilter(text);
    return { dimension, operator: not ? "NotEquals" : "Equals", values: splitAtCommas(values) };
  });
}

export function readRepeated(name: string, given: unknown): string[] {
  return [given ?? []].flat().map((value) => readText(name, value));
}

export function splitAtCommas(text: string): string[] {
  return text.split(",").map((part) => part.trim());
}

export function readTime(name: string, value: unknown, nowMs: number): number {
  const text = readText(name, value).trim();
  const [, date, time = "00:00", zone = "Z"] = TIME.exec(text.toUpperCase()) ?? [];
  // Date.parse would take February 30 for a day in March.
  const isDate = date !== undefined && new Date(date).toJSON()?.startsWith(date);
  const timeMs = isDate
    ? Date.parse(`${date}T${time}${zone.replace("UTC", "Z")}`)
    : nowMs - (durationOf(text) ?? Number.NaN);
  if (!(timeMs >= 0)) throw metricErrors.badTime(name, text);
  return timeMs;
}

function durationOf(text: string): number | undefined {
  const [, amount, unit = ""] = SHORT_DURATION.exec(text) ?? [];
  const unitMs = UNIT_MS[unit.charAt(0).toLowerCase()];
  return unitMs ? Math.round(Number(amount) * unitMs) : parseDuration(text.toUpperCase());
}
