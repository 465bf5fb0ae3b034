/** Reads the query string of Azure Monitor's `metrics` call. */

import querystring from "node:querystring";
import { armErrors } from "../../errors/arm.ts";
import { resourceErrors } from "../../errors/resources.ts";
import type { Aggregation } from "../../metrics/catalogue.ts";
import type { DimensionFilter, MetricQuery, Point, TimeSeries } from "../../metrics/query.ts";
import { parseDuration } from "../../resources/duration.ts";
import { readBetween, readChoice } from "../../resources/fields.ts";
import { sameText } from "../../templates/language/values.ts";
import { MINUTE_MS } from "../../time/units.ts";
import { readTime, splitAtCommas } from "../host/metric-query.ts";
import type { Call } from "./call.ts";
import { readFilter } from "./filter.ts";

export const AGGREGATIONS: readonly Aggregation[] = ["Average", "Minimum", "Maximum", "Total", "Count"];
export const INTERVALS = ["PT1M", "PT5M", "PT15M", "PT30M", "PT1H", "PT6H", "PT12H", "P1D"];
const DEFAULT_TOP = 10;

export interface Question {
  readonly query: Required<Omit<MetricQuery, "metric">>;
  /** In ISO 8601. */
  readonly interval: string;
  /** Undefined asks for each metric's primary one. */
  readonly aggregations: readonly Aggregation[] | undefined;
  readonly top: number;
  /** The largest come first. Undefined leaves the measure to the metric's kind. */
  readonly sizeOf: ((series: TimeSeries) => number) | undefined;
}

export const fieldOf = (aggregation: Aggregation) => aggregation.toLowerCase() as Lowercase<Aggregation>;

/** ISO 8601's forms: two times, a time and a duration in either order, or a duration up to now. */
function readTimespan(text: string, nowMs: number): [fromMs: number, toMs: number] {
  // The Azure CLI escapes it twice, and a plus that was not escaped arrives as a space.
  const ends = querystring
    .unescape(text)
    .replace(/ (?=\d\d:?\d\d(?:\/|$))/g, "+")
    .split("/");
  const [start = "", end] = ends;
  const [startSpan, endSpan] = ends.map((part) => parseDuration(part.toUpperCase()));
  const isComplete =
    end === undefined ? startSpan !== undefined : (startSpan ?? -1) < 0 || endSpan === undefined;
  if (!isComplete || ends.length > 2 || startSpan === Infinity || endSpan === Infinity) {
    throw armErrors.badTimespan(text);
  }
  const timeOf = (part: string) => readTime("timespan", part, nowMs);
  if (startSpan === undefined) {
    return [timeOf(start), endSpan === undefined ? timeOf(end ?? "") : timeOf(start) + endSpan];
  }
  // A millisecond on, so that the running minute is included even at its first instant.
  const toMs = end === undefined ? nowMs + 1 : timeOf(end);
  return [Math.max(toMs - startSpan, 0), toMs];
}

function readPeriod(call: Call, nowMs: number) {
  const [fromMs, toMs] = readTimespan(call.query("timespan") ?? "PT1H", nowMs);
  const asked = call.query("interval")?.toUpperCase() ?? "PT1M";
  if (asked === "FULL") {
    const minutes = Math.max(Math.ceil(toMs / MINUTE_MS) - Math.floor(fromMs / MINUTE_MS), 1);
    return { fromMs, toMs, grainMs: minutes * MINUTE_MS, interval: `PT${minutes}M` };
  }
  const grainMs = parseDuration(asked);
  const interval = INTERVALS.find((known) => parseDuration(known) === grainMs);
  if (!interval || !grainMs)
    throw resourceErrors.invalidValue("interval", asked, `${INTERVALS.join(", ")} or FULL`);
  return { fromMs, toMs, grainMs, interval };
}

/** A dimension that the filter names gives a series for each of its values, unless it is rolled up. */
function readDimensions(call: Call) {
  const clauses = readFilter(call.query("$filter"));
  const filters = clauses.flatMap(({ name: dimension, operator, values }): DimensionFilter[] => {
    if (operator === "ne") return [{ dimension, operator: "NotEquals", values }];
    if (operator !== "eq") throw armErrors.otherClause(operator, ["eq", "ne"]);
    return values.includes("*") ? [] : [{ dimension, operator: "Equals", values }];
  });
  const rolledUp = splitAtCommas(call.query("rollupby") ?? "");
  const named = new Set(clauses.map(({ name }) => name.toLowerCase()));
  return { filters, splitBy: [...named].filter((name) => !rolledUp.some((other) => sameText(other, name))) };
}

/** Over the whole period. */
function aggregate(points: readonly Point[], aggregation: Aggregation): number {
  const valuesOf = (name: Aggregation) => points.flatMap((point) => point[fieldOf(name)] ?? []);
  const sumOf = (name: Aggregation) => valuesOf(name).reduce((sum, value) => sum + value, 0);
  if (sumOf("Count") === 0) return 0;
  if (aggregation === "Average") return sumOf("Total") / sumOf("Count");
  if (aggregation === "Minimum")
    return valuesOf(aggregation).reduce((least, value) => Math.min(least, value));
  if (aggregation === "Maximum") return valuesOf(aggregation).reduce((most, value) => Math.max(most, value));
  return sumOf(aggregation);
}

function readAggregation(parameter: string, text: string): Aggregation {
  return readChoice(parameter, sameText(text, "sum") ? "Total" : text, AGGREGATIONS);
}

function readOrder(text: string | undefined): Question["sizeOf"] {
  if (text === undefined) return undefined;
  const [name = "", direction = "desc"] = text.split(/\s+/);
  const aggregation = readAggregation("orderby", name);
  const sign = readChoice("orderby", direction, ["asc", "desc"]) === "asc" ? -1 : 1;
  return ({ points }) => sign * aggregate(points, aggregation);
}

export function readQuestion(call: Call, nowMs: number): Question {
  const { interval, ...period } = readPeriod(call, nowMs);
  const aggregations = call.query("aggregation");
  return {
    query: { ...period, ...readDimensions(call), withSubscriptions: false },
    interval,
    aggregations: aggregations?.split(",").map((text) => readAggregation("aggregation", text.trim())),
    top: readBetween("top", call.query("top") ?? DEFAULT_TOP, 1),
    sizeOf: readOrder(call.query("orderby")),
  };
}
