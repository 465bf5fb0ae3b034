import { ServerIcon } from "@primer/octicons-react";
import { Link } from "wouter";
import type { ClusterView, NodeView, PlacementView } from "../../../src/api/host/cluster-view.ts";
import { namespacePath } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { formatTime, plural } from "../../format.ts";
import { Meter } from "../../ui/meter.tsx";
import { Card, Page, Stats } from "../../ui/page.tsx";
import { Badge, Count, Empty, Loaded, type Tone } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { DrainButton, MoveButton } from "./node-actions.tsx";

const STATES: Record<NodeView["state"], readonly [string, Tone]> = {
  starting: ["Starting", "info"],
  up: ["Up", "success"],
  draining: ["Draining", "warning"],
  drained: ["Drained", "neutral"],
  stopping: ["Stopping", "warning"],
  down: ["Down", "danger"],
};

const NODE_COLUMNS: Column<NodeView>[] = [
  { header: "Node", cell: ({ name }) => name },
  { header: "State", cell: ({ state }) => <Badge tone={STATES[state][1]}>{STATES[state][0]}</Badge> },
  {
    header: "Units",
    cell: ({ usedUnits, poolUnits }) =>
      poolUnits === null ? (
        `${usedUnits}, no cap`
      ) : (
        <span className="row">
          <Meter use={usedUnits} peak={0} limit={poolUnits} />
          {`${usedUnits} of ${poolUnits}`}
        </span>
      ),
  },
  {
    header: "Namespaces",
    kind: "number",
    isMinor: true,
    cell: ({ namespaces }) => <Count value={namespaces.length} />,
  },
  { header: "Address", isMinor: true, cell: ({ address }) => address },
  { header: "Started", isMinor: true, cell: ({ startedAt }) => formatTime(startedAt) },
  { header: "Actions", kind: "actions", cell: (node) => <DrainButton node={node} /> },
];

function placementColumns(nodes: readonly NodeView[]): Column<PlacementView>[] {
  return [
    { header: "Namespace", cell: ({ name }) => <Link href={namespacePath(name)}>{name}</Link> },
    {
      header: "Tier",
      cell: ({ tier, units }) => (units === null ? tier : `${tier}, ${plural(units, "unit")}`),
    },
    { header: "Node", cell: ({ node }) => node ?? <Badge tone="warning">Between nodes</Badge> },
    {
      header: "Actions",
      kind: "actions",
      cell: (namespace) => <MoveButton namespace={namespace} nodes={nodes} />,
    },
  ];
}

export default function ClusterPage() {
  const query = useGet<ClusterView>("/cluster", { live: true });
  return (
    <Page title="Cluster" description="One node serves each namespace, and any node takes its clients.">
      <Loaded query={query}>{(view) => (view.node === null ? <NoCluster /> : <Cluster {...view} />)}</Loaded>
    </Page>
  );
}

function NoCluster() {
  return (
    <Empty icon={ServerIcon} title="This server is in no cluster">
      Servers that are started with --postgres and the same database form one.
    </Empty>
  );
}

function Cluster({ node, nodes, namespaces }: ClusterView) {
  const up = nodes.filter(({ state }) => state === "up");
  const free = up.map(({ poolUnits, usedUnits }) => Math.max(0, (poolUnits ?? Infinity) - usedUnits));
  const freeMax = Math.max(0, ...free);
  const stats = {
    "Nodes up": `${up.length} of ${nodes.length}`,
    "Units in use": namespaces.reduce((sum, { units }) => sum + (units ?? 0), 0),
    "Most free on one node": Number.isFinite(freeMax) ? freeMax : "No cap",
    "Answered by": node,
  };
  return (
    <>
      <Stats stats={stats} />
      <Card title="Nodes" isFlush>
        <Table label="Nodes" columns={NODE_COLUMNS} rows={nodes} keyOf={({ id }) => id} />
      </Card>
      <Card title="Owners" isFlush>
        <Table
          label="Owners"
          columns={placementColumns(nodes)}
          rows={namespaces}
          keyOf={({ name }) => name}
        />
      </Card>
    </>
  );
}
