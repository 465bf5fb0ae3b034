import { HistoryIcon } from "@primer/octicons-react";
import type { HistoryEntry } from "../../../src/autoscale/contract.ts";
import { isAdaptive } from "../../../src/autoscale/setting/adaptive-tag.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { formatPercent, formatTime, plural } from "../../format.ts";
import { COLOURS } from "../../ui/chart.tsx";
import { Choices } from "../../ui/fields.tsx";
import { Card } from "../../ui/page.tsx";
import { CursorPager } from "../../ui/pager.tsx";
import { Badge, Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import { type Line, MetricChart, PeriodPicker, useChartPeriod } from "../metric-chart.tsx";
import { useEditor } from "./editor.ts";
import type { RuleJson } from "./model/conditions.ts";
import { describeSubject } from "./model/rules.ts";
import { inPageWords } from "./model/wording.ts";
import { RuleChart } from "./rule-chart.tsx";

const PAGE_SIZE = 50;
const UNITS: Line[] = [
  { metric: "MessagingUnits", label: "Units", read: "maximum", style: "steps", colour: COLOURS.violet },
];
const LOAD: Line[] = [
  { metric: "NamespaceCpuUsage", label: "CPU" },
  { metric: "NamespaceMemoryUsage", label: "Memory" },
];
const KINDS = [
  { value: "", label: "All" },
  { value: "scaled,failed", label: "Actions" },
  { value: "stayed", label: "No action" },
  { value: "changed,undelivered", label: "Other" },
];
const HOLDS: Partial<Record<HistoryEntry["reason"], string>> = {
  cooldown: "cooldown",
  flapping: "would flap",
  limit: "at the limit",
  missing: "no data",
  forecast: "forecast",
};

const COLUMNS: Column<HistoryEntry>[] = [
  {
    header: "Time",
    cell: ({ time, since, runs }) => (
      <div className="run-time">
        <time dateTime={time}>{formatTime(time)}</time>
        {runs > 1 && (
          <small
            className="muted"
            title={`Since ${formatTime(since)}`}
          >{`last of ${plural(runs, "run")}`}</small>
        )}
      </div>
    ),
  },
  { header: "Outcome", cell: (entry) => <Outcome {...entry} /> },
  { header: "Reason", cell: ({ sentence }) => inPageWords(sentence) },
];

function Outcome({ outcome, reason, from, to }: HistoryEntry) {
  switch (outcome) {
    case "scaled":
      return <Badge tone="success">{`Scaled ${to > from ? "out" : "in"} ${from} → ${to}`}</Badge>;
    case "failed":
      return <Badge tone="danger">{`Failed ${from} → ${to}`}</Badge>;
    case "undelivered":
      return <Badge tone="danger">Not delivered</Badge>;
    case "changed":
      return <Badge tone="info">{reason === "manual" ? "Manual scale" : `Setting ${reason}`}</Badge>;
    case "stayed":
      return HOLDS[reason] ? (
        <Badge tone="warning">Held back: {HOLDS[reason]}</Badge>
      ) : (
        <Badge>No change</Badge>
      );
  }
}

/** Rules that read the same thing share a chart. */
function groupRules(rules: readonly RuleJson[]) {
  const groups = new Map<string, [RuleJson, ...RuleJson[]]>();
  for (const rule of rules) {
    const { metricResourceUri, statistic, timeGrain } = rule.metricTrigger;
    const key = [describeSubject(rule.metricTrigger), metricResourceUri, statistic, timeGrain]
      .join()
      .toLowerCase();
    groups.set(key, [rule, ...(groups.get(key) ?? [])]);
  }
  return [...groups];
}

export function HistoryTab() {
  const { saved } = useEditor();
  const period = useChartPeriod();
  // Adaptive mode reads the load itself, so the rules' thresholds would mislead.
  const adapts = saved !== null && isAdaptive(saved.resource.tags);
  const profiles = adapts ? [] : (saved?.resource.properties.profiles ?? []);
  const groups = groupRules(profiles.flatMap(({ rules }) => rules));
  return (
    <>
      <PeriodPicker />
      <div className={adapts || groups.length % 2 === 1 ? "halves" : "halves first-wide"}>
        <MetricChart title="Messaging units" lines={UNITS} empty="Busway was not running in this period." />
        {adapts && <MetricChart title="CPU and memory" lines={LOAD} reach={100} format={formatPercent} />}
        {groups.map(([key, rules]) => (
          <Card key={key} title={describeSubject(rules[0].metricTrigger)}>
            <RuleChart rules={rules} period={period} showsUnits />
          </Card>
        ))}
      </div>
      {groups.length === 0 && !adapts && (
        <p className="muted">
          No metric is charted, because {saved ? "the setting has no rules" : "there is no setting"}.
        </p>
      )}
      <Runs since={period.from} />
    </>
  );
}

function Runs({ since }: { since: string }) {
  const { base, autoscale } = useNamespace();
  const [{ show, before }, setView] = useUrlState({ show: "", before: "" });
  const query = useGet<HistoryEntry[]>(`${base}/autoscale/history`, {
    query: { since, outcome: show || undefined, before: before || undefined, top: PAGE_SIZE + 1 },
    live: true,
    keepsPrevious: true,
  });
  const causes = {
    enabled: "Nothing of this kind happened in this period. Try a longer one.",
    disabled: "Autoscale is off, so it does not run. A longer period may show earlier runs.",
    none: "This namespace has no autoscale setting, so nothing has run.",
  };
  const empty = (
    <Empty icon={HistoryIcon} title="No runs to show">
      {causes[autoscale ?? "none"]}
    </Empty>
  );
  const kinds = (
    <Choices
      label="Show"
      isLabelHidden
      options={KINDS}
      value={show}
      onChange={(next) => setView({ show: next, before: "" })}
    />
  );
  return (
    <Card title="Runs" actions={kinds} isFlush>
      <Loaded query={query}>
        {(entries) => (
          <div className="runs">
            <Table
              label="Runs"
              columns={COLUMNS}
              rows={entries.slice(0, PAGE_SIZE)}
              keyOf={({ id }) => id}
              empty={empty}
            />
            <CursorPager
              from={before}
              next={entries.length > PAGE_SIZE ? String(entries[PAGE_SIZE - 1]?.id) : undefined}
              onChange={(from) => setView({ before: from }, { isNewEntry: true })}
            />
          </div>
        )}
      </Loaded>
    </Card>
  );
}
