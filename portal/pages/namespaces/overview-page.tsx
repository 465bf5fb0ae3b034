import { Link } from "wouter";
import { useNamespace } from "../../api/namespace.ts";
import { formatNumber, formatPercent, plural } from "../../format.ts";
import { COLOURS } from "../../ui/chart.tsx";
import { Secret } from "../../ui/copy.tsx";
import { Card, Page, Stats } from "../../ui/page.tsx";
import { Badge, Count, Notice } from "../../ui/states.tsx";
import { BACKLOG, type Line, MetricChart, PeriodPicker, TRAFFIC } from "../metric-chart.tsx";
import { RelayCharts } from "../relay/relay-charts.tsx";
import { useSummary } from "./summaries.ts";

const LOAD: Line[] = [
  { metric: "NamespaceCpuUsage", label: "CPU" },
  { metric: "NamespaceMemoryUsage", label: "Memory" },
];
const CONNECTIONS: Line[] = [
  { metric: "ActiveConnections", label: "Open", read: "maximum", colour: COLOURS.blue },
];

export default function OverviewPage() {
  const { name, base, kind, tier, units, autoscale, connectionString, connectionQuota } = useNamespace();
  const summary = useSummary(name);
  const linked = (value: number | undefined, page: string, isAlarming = false) =>
    value === undefined ? (
      "–"
    ) : (
      <Link href={base + page}>
        <Count value={value} isAlarming={isAlarming} />
      </Link>
    );
  const badges = (
    <>
      <Badge tone="info">{units === null ? tier : `${tier}, ${plural(units, "unit")}`}</Badge>
      {autoscale === "enabled" && <Badge tone="success">Autoscale</Badge>}
    </>
  );
  const connections = (
    <>
      {linked(summary?.connections, "/connections")}
      {connectionQuota !== null && <small> of {formatNumber(connectionQuota)}</small>}
    </>
  );
  const secret = <Secret value={connectionString} label="the connection string" />;

  if (kind === "Relay") {
    return (
      <Page title={name} badges={<Badge tone="info">Relay</Badge>} actions={<PeriodPicker />}>
        {summary?.hybridConnections === 0 && (
          <Notice>
            <p>
              Nothing is here yet. Begin with a{" "}
              <Link href={`${base}/hybrid-connections`}>hybrid connection</Link>.
            </p>
          </Notice>
        )}
        <Stats
          stats={{
            "Hybrid connections": linked(summary?.hybridConnections, "/hybrid-connections"),
            Connections: connections,
          }}
        />
        <div className="halves">
          <RelayCharts />
          <MetricChart title="Connections" lines={CONNECTIONS} />
        </div>
        <Card
          title="Connection string"
          description="It listens, sends and manages. Give a service a key of its own."
        >
          {secret}
        </Card>
      </Page>
    );
  }

  const noLoad = tier === "Premium" ? undefined : "Only Premium has messaging units to measure.";
  return (
    <Page title={name} badges={badges} actions={<PeriodPicker />}>
      {summary && summary.queue + summary.topic === 0 && (
        <Notice>
          <p>
            Nothing is here yet. Begin with a <Link href={`${base}/queues`}>queue</Link>, and give your client
            the connection string below.
          </p>
        </Notice>
      )}
      <Stats
        stats={{
          Queues: linked(summary?.queue, "/queues"),
          Topics: linked(summary?.topic, "/topics"),
          "Active messages": linked(summary?.active, "/queues?order=active"),
          "Dead letters": linked(summary?.deadLetter, "/queues?order=deadLetter", true),
          Connections: connections,
        }}
      />
      <div className="halves">
        <MetricChart title="Messages a minute" lines={TRAFFIC} />
        <MetricChart title="CPU and memory" lines={LOAD} reach={100} format={formatPercent} empty={noLoad} />
        <MetricChart title="Backlog" lines={BACKLOG} />
        <MetricChart title="Connections" lines={CONNECTIONS} />
      </div>
      <Card
        title="Connection string"
        description="One string serves messaging and administration, in every SDK."
      >
        {secret}
      </Card>
    </Page>
  );
}
