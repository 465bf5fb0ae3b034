/** Live charts of a namespace's metrics. */

import { useQueries } from "@tanstack/react-query";
import type { MetricView, PointView } from "../../src/api/host/metric-routes.ts";
import { api, withQuery } from "../api/client.ts";
import { useNamespace } from "../api/namespace.ts";
import { Chart, COLOURS, type Series } from "../ui/chart.tsx";
import { Choices } from "../ui/fields.tsx";
import { Card } from "../ui/page.tsx";
import { useUrlState } from "../ui/url-state.ts";

/** A long period costs more to read, and its last point moves less. */
const PERIODS = [
  { value: "15m", label: "15 min", refreshMs: 5000 },
  { value: "1h", label: "1 hour", refreshMs: 5000 },
  { value: "6h", label: "6 hours", refreshMs: 30_000 },
  { value: "1d", label: "1 day", refreshMs: 60_000 },
  { value: "7d", label: "7 days", refreshMs: 300_000 },
];

const usePeriod = () => useUrlState({ period: "1h" });

/** The period that the picker has chosen. */
export function useChartPeriod() {
  const [{ period }] = usePeriod();
  return { from: period, refreshMs: PERIODS.find(({ value }) => value === period)?.refreshMs };
}

export function PeriodPicker() {
  const [{ period }, setView] = usePeriod();
  return (
    <Choices
      label="Period"
      isLabelHidden
      options={PERIODS}
      value={period}
      onChange={(next) => setView({ period: next })}
    />
  );
}

export interface Line extends Omit<Series, "values"> {
  readonly metric: string;
  readonly read?: keyof Omit<PointView, "time">;
}

export const TRAFFIC: Line[] = [
  { metric: "IncomingMessages", label: "Incoming", colour: COLOURS.teal },
  { metric: "OutgoingMessages", label: "Outgoing", colour: COLOURS.violet },
];
export const BACKLOG: Line[] = [
  { metric: "ActiveMessages", label: "Active", read: "maximum", colour: COLOURS.amber },
  { metric: "DeadletteredMessages", label: "Dead letters", read: "maximum", colour: COLOURS.red },
];

interface Props {
  readonly title: string;
  readonly lines: readonly Line[];
  /** The path of a queue, topic or subscription. Left out, the chart is of the whole namespace. */
  readonly entity?: string;
  readonly reach?: number;
  readonly empty?: string;
  format?(value: number): string;
}

export function MetricChart({ title, lines, entity, empty, ...chart }: Props) {
  const { base } = useNamespace();
  const { from, refreshMs: refetchInterval } = useChartPeriod();
  const query = { from, filter: entity && `EntityName=${entity}` };
  const results = useQueries({
    queries: lines.map(({ metric }) => {
      const target = withQuery(`${base}/metrics/${metric}`, query);
      return { queryKey: [target], queryFn: () => api.get<MetricView>(target), refetchInterval };
    }),
  });
  const times = results[0]?.data?.series[0]?.points.map(({ time }) => time) ?? [];
  const series = lines.map(({ metric, read = "value", ...line }, index) => {
    const view = results[index]?.data;
    const points = new Map(view?.series[0]?.points.map((point) => [point.time, point[read]]));
    const minutes = view?.kind === "counter" ? view.intervalMinutes : 1;
    const values = times.map((time) => points.get(time)).map((value) => value && value / minutes);
    return { ...line, values };
  });
  const reason = results.some(({ isPending }) => isPending)
    ? "Loading…"
    : (results[0]?.error?.message ?? empty);
  return (
    <Card title={title}>
      <Chart {...chart} label={title} timesMs={times.map(Date.parse)} series={series} empty={reason} />
    </Card>
  );
}
