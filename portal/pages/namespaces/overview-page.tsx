import { useNamespace } from "../../api/namespace.ts";
import { formatPercent } from "../../format.ts";
import { COLOURS } from "../../ui/chart.tsx";
import { Secret } from "../../ui/copy.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Badge } from "../../ui/states.tsx";
import { type Line, MetricChart, PeriodPicker } from "../metric-chart.tsx";

const TRAFFIC: Line[] = [
  { metric: "IncomingMessages", label: "Incoming" },
  { metric: "OutgoingMessages", label: "Outgoing" },
];
const LOAD: Line[] = [
  { metric: "NamespaceCpuUsage", label: "CPU" },
  { metric: "NamespaceMemoryUsage", label: "Memory" },
];
const BACKLOG: Line[] = [
  { metric: "ActiveMessages", label: "Active" },
  { metric: "DeadletteredMessages", label: "Dead letters", colour: COLOURS.red },
];
const CONNECTIONS: Line[] = [
  { metric: "ActiveConnections", label: "Open", read: "maximum", colour: COLOURS.blue },
];

export default function OverviewPage() {
  const { name, tier, connectionString } = useNamespace();
  const noLoad = tier === "Premium" ? undefined : "Only Premium has messaging units to measure.";
  return (
    <Page title={name} badges={<Badge tone="info">{tier}</Badge>} actions={<PeriodPicker />}>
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
        <Secret value={connectionString} label="the connection string" />
      </Card>
    </Page>
  );
}
