import { type Command, Option } from "commander";
import type { MetricView, PointView } from "../../api/host/metric-routes.ts";
import { toCsv } from "../../metrics/csv.ts";
import { sentence, table } from "../layout.ts";
import { secret } from "../output.ts";
import { collect } from "./flags.ts";
import { call, commandInNamespace, pathIn, report, withQuery } from "./support.ts";

type Columns<Row> = Record<string, (row: Row) => string | number | undefined>;
type Series = MetricView["series"][number];

export function addMetricsCommand(program: Command): void {
  commandInNamespace(program, "metrics [metric]", "show Azure's metrics: all at a glance, or one over time")
    .option("--entity <path>", "of this queue, topic or topic/subscriptions/name; repeatable", collect)
    .option(
      "--filter <name=value>",
      "of this dimension's values, or with != of all others; repeatable",
      collect,
    )
    .option("--from <time>", "a time in UTC, or how long ago: 90m, 2d (default: 1h)")
    .option("--to <time>", "likewise (default: now)")
    .option("--interval <duration>", "with a metric: a row for each 5m, 1h or the like; or full")
    .option("--split-by <dimension>", "with a metric: a series for each value, as of EntityName", collect)
    .option("--top <number>", "with --split-by: only this many of the largest")
    .addOption(new Option("--csv", "print CSV"))
    .addOption(new Option("--scrape-token", "print the token with which Prometheus may read /metrics"))
    .action((metric: string | undefined, options, command) => {
      const { entity, filter = [], from, to, interval, splitBy, top, csv = false } = options;
      if (options.scrapeToken) return showScrapeToken(command);
      const filters = entity ? [...filter, `EntityName=${entity}`] : filter;
      const query = { from, to, filter: filters, interval, splitBy, top };

      if (metric !== undefined) {
        const path = withQuery(pathIn(command, "metrics", metric), query);
        return report(command, call<MetricView>("GET", path), (view) => overTime(view, csv));
      }
      if (interval ?? splitBy ?? top) command.error("--interval, --split-by and --top need a metric's name.");
      const path = withQuery(pathIn(command, "metrics"), query);
      return report(command, call<MetricView[]>("GET", path), (views) => glance(views, csv));
    });
}

function showScrapeToken(command: Command): Promise<void> {
  return report(command, call<{ scrapeToken: string }>("GET", "/scrape-token"), ({ scrapeToken }) =>
    sentence(secret(scrapeToken)),
  );
}

function glance(views: readonly MetricView[], isCsv: boolean): string {
  const rows = views.map((view) => ({
    ...view.series[0]?.points[0],
    ...view,
    current: view.series[0]?.current,
  }));
  const columns: Columns<(typeof rows)[number]> = {
    metric: ({ name }) => name,
    unit: ({ unit }) => unit,
    now: ({ current }) => current,
    total: ({ kind, value }) => (kind === "counter" ? value : undefined),
    mean: ({ kind, value }) => (kind === "counter" ? undefined : value),
  };
  return isCsv ? toCsv(rows, columns) : tableOf(rows, columns);
}

function overTime(view: MetricView, isCsv: boolean): string {
  const rows = view.series.flatMap(({ dimensions, points }) =>
    points.map((point) => ({ dimensions, ...point })),
  );
  const splits = Object.keys(view.series[0]?.dimensions ?? {}) as (keyof Series["dimensions"])[];
  const columns: Columns<PointView & Pick<Series, "dimensions">> = { time: ({ time }) => time };
  for (const name of splits) columns[name] = ({ dimensions }) => dimensions[name];
  for (const name of ["value", "total", "average", "minimum", "maximum", "count"] as const) {
    columns[name] = (point) => point[name];
  }
  if (isCsv) return toCsv(rows, columns);

  const known = rows.filter(({ count }) => count > 0);
  if (known.length === 0) return sentence(`${view.name} has no data in that period.`);
  return tableOf(known, { ...columns, time: ({ time }) => time.replace(":00.000Z", "Z") });
}

function tableOf<Row>(rows: readonly Row[], columns: Columns<Row>): string {
  const shorten = (cell: unknown) => (typeof cell === "number" ? Number(cell.toFixed(2)) : cell);
  const entries = Object.entries(columns);
  return table(
    rows,
    Object.fromEntries(
      entries.map(([name, cellOf]) => [name.toUpperCase(), (row: Row) => shorten(cellOf(row))]),
    ),
  );
}
