import { PlusIcon, SearchIcon } from "@primer/octicons-react";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { NamespaceView } from "../../../src/api/host/namespace-view.ts";
import type { SummaryView } from "../../../src/api/host/search-routes.ts";
import { api } from "../../api/client.ts";
import { namespacePath } from "../../api/namespace.ts";
import { formatPercent, plural } from "../../format.ts";
import { onDemand } from "../../on-demand.tsx";
import { CopyButton } from "../../ui/copy.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { useNamedList } from "../../ui/named-list.ts";
import { Card, Page } from "../../ui/page.tsx";
import { Search } from "../../ui/search.tsx";
import { Badge, Count, Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Pager, Table } from "../../ui/table.tsx";
import { useSummaries } from "./summaries.ts";

const CreateNamespace = onDemand(() => import("./create-namespace.tsx"), null);

const LIST_REFRESH_MS = 10_000;

type Row = NamespaceView & { readonly summary?: SummaryView };

function live(header: string, cell: (summary: SummaryView) => ReactNode, isMinor = true): Column<Row> {
  return { header, kind: "number", isMinor, cell: ({ summary }) => summary && cell(summary) };
}

const COLUMNS: Column<Row>[] = [
  {
    header: "Name",
    cell: ({ name, kind, isDefault }) => (
      <span className="row">
        <Link href={namespacePath(name)}>{name}</Link>
        {kind === "Relay" && <Badge tone="info">Relay</Badge>}
        {isDefault && <Badge>Default</Badge>}
      </span>
    ),
  },
  {
    header: "Tier",
    cell: ({ tier, units, autoscale }) => (
      <span className="row">
        {units === null ? tier : `${tier}, ${plural(units, "unit")}`}
        {autoscale === "enabled" && <Badge tone="info">Autoscale</Badge>}
      </span>
    ),
  },
  live("CPU", ({ cpuPercent }) => (cpuPercent === null ? "–" : formatPercent(cpuPercent))),
  live("Queues", ({ queue }) => <Count value={queue} />),
  live("Topics", ({ topic }) => <Count value={topic} />),
  live("Active", ({ active }) => <Count value={active} />, false),
  live("Dead letters", ({ deadLetter }) => <Count value={deadLetter} isAlarming />),
  live("Connections", ({ connections }) => <Count value={connections} />),
  {
    header: "Connection string",
    kind: "actions",
    cell: ({ name, connectionString }) => (
      <CopyButton text={connectionString} label={`the connection string of ${name}`} />
    ),
  },
];

export function NamespacesPage() {
  const query = useQuery({
    queryKey: ["namespaces"],
    queryFn: () => api.list<NamespaceView>("/namespaces"),
    refetchInterval: LIST_REFRESH_MS,
  });
  const { shown, search, pager } = useNamedList(query.data);
  const summaries = useSummaries(shown.map(({ name }) => name));
  const rows = shown.map((namespace) => ({ ...namespace, summary: summaries.get(namespace.name) }));
  return (
    <Page title="Namespaces" description="Each has its own entities, keys, quotas and capacity.">
      <Card isFlush>
        <div className="toolbar">
          <Search label="Search namespaces" {...search} />
          <DialogButton
            className="push"
            variant="primary"
            icon={PlusIcon}
            dialog={(close) => <CreateNamespace onClose={close} />}
          >
            Create namespace
          </DialogButton>
        </div>
        <Loaded query={query}>
          {() => (
            <Table
              label="Namespaces"
              columns={COLUMNS}
              rows={rows}
              keyOf={({ name }) => name}
              empty={<Empty icon={SearchIcon} title="No namespace has such a name" />}
            />
          )}
        </Loaded>
        <Pager {...pager} />
      </Card>
    </Page>
  );
}
