/** The load that a command's flags name: files, or a running namespace's history. */

import type { MetricView } from "../../api/host/metric-routes.ts";
import type { AssembledLoad } from "../../autoscale/loads/assemble.ts";
import type { History } from "../../autoscale/loads/history.ts";
import { type LoadOptions, readLoad } from "../../autoscale/loads/read-load.ts";
import type { Setting } from "../../autoscale/setting/setting.ts";
import { simulationErrors } from "../../errors/simulation.ts";
import { MINUTE_MS } from "../../time/units.ts";
import { connect, namespacePath, withQuery } from "../commands/support.ts";

const HISTORY_KEPT = "30d";

export interface LoadFlags extends LoadOptions {
  readonly load?: readonly string[];
  readonly activityLog?: string;
  readonly history?: string | true;
  readonly namespace?: string;
}

/** The settings say which further metrics a namespace is asked for. */
export async function loadFor(flags: LoadFlags, settings: readonly Setting[]): Promise<AssembledLoad> {
  const { load, activityLog, history, namespace } = flags;
  if (load) return readLoad(activityLog === undefined ? load : [...load, activityLog], flags);
  if (history === undefined && namespace === undefined) throw simulationErrors.noLoad();

  const client = await connect();
  const path = namespacePath(namespace);
  const { name } = await client.call<{ name: string }>("GET", path);
  const from = typeof history === "string" ? history : HISTORY_KEPT;
  const ask: History = async ({ metric, filters, splitBy }) => {
    const filter = filters.map(
      (each) => `${each.dimension}${each.operator === "Equals" ? "=" : "!="}${each.values}`,
    );
    const query = { from, interval: "1m", filter, splitBy: [...splitBy] };
    const { series, knownSince } = await client.call<MetricView>(
      "GET",
      withQuery(`${path}/metrics/${metric}`, query),
    );
    const sinceMs = Date.parse(knownSince) - MINUTE_MS;
    return {
      series: series.map(({ dimensions, points }) => {
        // The last minute is still running.
        const timed = points.slice(0, -1).map((point) => ({ ...point, timeMs: Date.parse(point.time) }));
        return { dimensions, points: timed.filter(({ timeMs }) => timeMs > sinceMs) };
      }),
    };
  };
  const { readHistory } = await import("../../autoscale/loads/history.ts");
  return readHistory(name, ask, settings);
}
