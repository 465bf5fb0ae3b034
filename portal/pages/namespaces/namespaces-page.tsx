import { PlusIcon, SearchIcon } from "@primer/octicons-react";
import { lazy } from "react";
import { Link } from "wouter";
import type { NamespaceView } from "../../../src/api/host/namespace-view.ts";
import { namespacePath } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { CopyButton } from "../../ui/copy.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { Card, Page } from "../../ui/page.tsx";
import { Search } from "../../ui/search.tsx";
import { Badge, Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { useUrlState } from "../../ui/url-state.ts";

const CreateNamespace = lazy(() => import("./create-namespace.tsx"));

const COLUMNS: Column<NamespaceView>[] = [
  {
    header: "Name",
    cell: ({ name, isDefault }) => (
      <span className="row">
        <Link href={namespacePath(name)}>{name}</Link>
        {isDefault && <Badge>Default</Badge>}
      </span>
    ),
  },
  { header: "Tier", cell: ({ tier }) => tier },
  { header: "Units", kind: "number", cell: ({ units }) => units ?? "–" },
  { header: "Port", kind: "number", isMinor: true, cell: ({ port }) => port },
  {
    header: "Connection string",
    kind: "actions",
    cell: ({ name, connectionString }) => (
      <CopyButton text={connectionString} label={`the connection string of ${name}`} />
    ),
  },
];

export function NamespacesPage() {
  const [{ search }, setView] = useUrlState({ search: "" });
  const query = useGet<NamespaceView[]>("/namespaces", { live: true });
  const create = (
    <DialogButton variant="primary" icon={PlusIcon} dialog={(close) => <CreateNamespace onClose={close} />}>
      Create namespace
    </DialogButton>
  );
  return (
    <Page
      title="Namespaces"
      description="Each has its own entities, keys, quotas and capacity."
      actions={create}
    >
      <Card isFlush>
        <div className="toolbar">
          <Search label="Search namespaces" value={search} onChange={(text) => setView({ search: text })} />
        </div>
        <Loaded query={query}>
          {(namespaces) => (
            <Table
              label="Namespaces"
              columns={COLUMNS}
              rows={namespaces.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()))}
              keyOf={({ name }) => name}
              empty={<Empty icon={SearchIcon} title="No namespace has such a name" />}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
