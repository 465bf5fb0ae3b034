/** A load from a Busway namespace's own metrics. */

import { loadErrors } from "../../errors/loads.ts";
import { findMetric } from "../../metrics/catalogue.ts";
import type { DimensionFilter } from "../../metrics/query.ts";
import { filtersOf } from "../setting/filters.ts";
import type { Setting } from "../setting/setting.ts";
import { type AssembledLoad, assembleLoad } from "./assemble.ts";
import { CPU, MEMORY, UNITS } from "./measures.ts";
import type { Series } from "./recording.ts";

export interface HistoryQuestion {
  readonly metric: string;
  readonly filters: readonly DimensionFilter[];
  readonly splitBy: readonly string[];
}

interface HistoryPoint {
  readonly timeMs: number;
  readonly total?: number;
  readonly average?: number;
  readonly maximum?: number;
}

/** Answers with a point for each minute of the period, as `NamespaceMetrics.query` does. */
export type History = (question: HistoryQuestion) => Promise<{
  readonly series: readonly {
    dimensions: Readonly<Record<string, string>>;
    points: readonly HistoryPoint[];
  }[];
}>;

/** It fetches CPU, memory and the units held, and whatever else the settings' rules read. */
export async function readHistory(
  name: string,
  history: History,
  settings: readonly Setting[],
): Promise<AssembledLoad> {
  const series: Series[] = [];
  for (const question of questionsFor(settings)) {
    const { metric } = question;
    const aggregations =
      findMetric(metric)?.kind === "counter" ? (["total"] as const) : (["average", "maximum"] as const);
    for (const { dimensions, points } of (await history(question)).series) {
      const pairs = Object.entries(dimensions).map((pair) => pair.map((text) => text.toLowerCase()));
      const timesMs = points.map(({ timeMs }) => timeMs);
      const common = { file: name, label: metric, name: metric, metric, timesMs, intervalMinutes: 1 };
      for (const aggregation of aggregations) {
        const values = points.map((point) => point[aggregation] ?? Number.NaN);
        series.push({ ...common, dimensions: Object.fromEntries(pairs), aggregation, values });
      }
    }
  }
  const hasCpu = series.some(
    ({ metric, values }) => metric === CPU && Array.from(values).some((value) => value >= 0),
  );
  if (!hasCpu) throw loadErrors.noHistory(name);
  return assembleLoad(series, {});
}

function questionsFor(settings: readonly Setting[]): HistoryQuestion[] {
  const triggers = settings.flatMap(({ profiles }) =>
    profiles.flatMap(({ rules }) => rules.map((rule) => rule.metricTrigger)),
  );
  const ofRules = triggers.flatMap((trigger) => {
    const metric = findMetric(trigger.metricName);
    const filters = filtersOf(trigger);
    const splitBy = [...new Set(filters.map(({ dimension }) => dimension))];
    return metric && metric.unit !== "Percent" ? { metric: metric.name, filters, splitBy } : [];
  });
  const always = [CPU, MEMORY, UNITS].map((metric) => ({ metric, filters: [], splitBy: [] }));
  return [
    ...new Map([...always, ...ofRules].map((question) => [JSON.stringify(question), question])).values(),
  ];
}
