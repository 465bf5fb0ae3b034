/** A namespace's own metrics, for the reader of loads. */

import type { NamespaceMetrics } from "../../metrics/namespace-metrics.ts";
import { MINUTE_MS } from "../../time/units.ts";
import { windowEndMs } from "../decision/observe.ts";
import type { History } from "../loads/history.ts";

/** Whole minutes only, and none from before the namespace was known. */
export function historyOf(metrics: NamespaceMetrics, lengthMs: number): History {
  const toMs = windowEndMs(metrics.clock.now(), 0);
  return async (question) => {
    const { series, knownSinceMs } = await metrics.query({ ...question, fromMs: toMs - lengthMs, toMs });
    return {
      series: series.map(({ dimensions, points }) => ({
        dimensions,
        points: points.filter(({ timeMs }) => timeMs > knownSinceMs - MINUTE_MS),
      })),
    };
  };
}
