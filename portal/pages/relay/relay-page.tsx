import { ArrowSwitchIcon, PlusIcon } from "@primer/octicons-react";
import { useQuery } from "@tanstack/react-query";
import { Link, useLocation, useRoute } from "wouter";
import type { HybridConnectionView } from "../../../src/api/host/relay-routes.ts";
import { api, path } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { LIVE_MS } from "../../api/queries.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { TextField } from "../../ui/fields.tsx";
import { useForm } from "../../ui/form.tsx";
import { useNamedList } from "../../ui/named-list.ts";
import { Card, Page } from "../../ui/page.tsx";
import { Search } from "../../ui/search.tsx";
import { Count, Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Pager, Table } from "../../ui/table.tsx";
import { HybridConnectionPage, RelayBadges } from "./hybrid-connection-page.tsx";
import { SettingFields } from "./settings.tsx";

export default function RelayPage() {
  const [, route] = useRoute("/namespaces/:namespace/hybrid-connections/:name/:slug?");
  if (route) return <HybridConnectionPage name={decodeURIComponent(route.name)} slug={route.slug} />;
  return (
    <Page
      title="Hybrid connections"
      description="Each is a path at which senders reach a service behind a firewall."
    >
      <HybridConnectionList />
    </Page>
  );
}

function HybridConnectionList() {
  const { base, name: namespace } = useNamespace();
  const collection = `${base}/hybrid-connections`;
  const query = useQuery({
    queryKey: [collection],
    queryFn: () => api.list<HybridConnectionView>(collection),
    // A long list takes several requests.
    refetchInterval: ({ state }) => LIVE_MS * Math.ceil(((state.data?.length ?? 0) + 1) / 1000),
  });
  const { shown, search, pager } = useNamedList(query.data);
  const columns: Column<HybridConnectionView>[] = [
    {
      header: "Name",
      cell: (connection) => (
        <span className="row">
          <Link href={collection + path`/${connection.name}`}>{connection.name}</Link>
          <RelayBadges connection={connection} />
        </span>
      ),
    },
    { header: "Address", isMinor: true, cell: ({ url }) => <code>{url}</code> },
    { header: "Listeners", kind: "number", cell: ({ listenerCount }) => <Count value={listenerCount} /> },
    { header: "Senders", kind: "number", cell: ({ senderCount }) => <Count value={senderCount} /> },
  ];
  const empty = (
    <Empty
      icon={ArrowSwitchIcon}
      title={search.value ? "No hybrid connection has such a name" : "No hybrid connections yet"}
    >
      To publish a local service: <code>busway relay expose NAME -n {namespace} --to URL</code>
    </Empty>
  );
  return (
    <Card isFlush>
      <div className="toolbar">
        <Search label="Search hybrid connections" {...search} />
        <DialogButton
          className="push"
          variant="primary"
          icon={PlusIcon}
          dialog={(close) => <CreateDialog collection={collection} onClose={close} />}
        >
          Create hybrid connection
        </DialogButton>
      </div>
      <Loaded query={query}>
        {() => (
          <Table
            label="Hybrid connections"
            columns={columns}
            rows={shown}
            keyOf={({ name }) => name}
            empty={empty}
          />
        )}
      </Loaded>
      <Pager {...pager} />
    </Card>
  );
}

function CreateDialog({ collection, onClose }: { collection: string; onClose(): void }) {
  const [, navigate] = useLocation();
  const form = useForm(
    { name: "", requiresClientAuthorization: true, userMetadata: "" },
    (values) => api.post<HybridConnectionView>(collection, { ...values, name: values.name.trim() }),
    {
      success: ({ name }) => `Created ${name}.`,
      onDone: ({ name }) => navigate(collection + path`/${name}`),
    },
  );
  return (
    <FormDialog title="Create hybrid connection" form={form} submitLabel="Create" onClose={onClose}>
      <TextField {...form.field("name")} label="Name" required />
      <SettingFields
        authorization={form.field("requiresClientAuthorization")}
        metadata={form.field("userMetadata")}
      />
    </FormDialog>
  );
}
