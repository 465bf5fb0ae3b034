import { PlugIcon, SearchIcon, XCircleIcon } from "@primer/octicons-react";
import type {
  ConnectionGroupView,
  ConnectionsView,
  ConnectionView,
} from "../../../src/api/host/connection-routes.ts";
import { api } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { formatNumber, formatTime, plural } from "../../format.ts";
import { Confirm, Dialog } from "../../ui/dialog.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { Card, Facts, Page, Stats } from "../../ui/page.tsx";
import { Search } from "../../ui/search.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import { PlanDialog } from "./plan-dialog.tsx";
import { RefusalsCard } from "./refusals-card.tsx";

const SHOWN_MAX = 50;
/** Each answer visits every connection. */
const REFRESH_MS = 5000;

const holderOf = ({ address, library }: ConnectionGroupView) => `${address} ${library}`;

function listed(entities: readonly string[]): string {
  return entities.slice(0, 3).join(", ") + (entities.length > 3 ? ` and ${entities.length - 3} more` : "");
}

export default function ConnectionsPage() {
  const { base, connectionPack } = useNamespace();
  const [{ search, holder, container }, setView] = useUrlState({ search: "", holder: "", container: "" });
  const query = useGet<ConnectionsView>(`${base}/connections`, {
    query: { search, top: SHOWN_MAX },
    live: REFRESH_MS,
    keepsPrevious: true,
  });
  const columns: Column<ConnectionGroupView>[] = [
    {
      header: "Client",
      cell: (group) => (
        <button
          type="button"
          className="link expression"
          onClick={() =>
            setView({ holder: holderOf(group), container: group.container ?? "" }, { isNewEntry: true })
          }
        >
          {group.library}
        </button>
      ),
    },
    { header: "Address", cell: ({ address }) => <code>{address}</code> },
    {
      header: "Entities",
      isMinor: true,
      cell: ({ entities }) => <span className="expression">{listed(entities)}</span>,
    },
    {
      header: "Oldest",
      kind: "number",
      isMinor: true,
      cell: ({ connections: [oldest] }) => oldest && formatTime(oldest.openedAt),
    },
    { header: "Count", kind: "number", cell: ({ count }) => <strong>{formatNumber(count)}</strong> },
  ];
  const empty = search ? (
    <Empty icon={SearchIcon} title="No connection matches" />
  ) : (
    <Empty icon={PlugIcon} title="Nobody is connected">
      A client shows here once it has presented a key or a token.
    </Empty>
  );
  const change = (
    <DialogButton dialog={(close) => <PlanDialog onClose={close} />}>Change pack or quota</DialogButton>
  );
  // Groups split and merge as connections come and go, and the panel stays with the same client.
  const held = query.data?.groups.filter((group) => holderOf(group) === holder);
  const opened = held?.find((group) => (group.container ?? "") === container) ?? held?.[0];
  return (
    <Page
      title="Connections"
      description="Grouped by who holds them, the largest first, so that a leak stands out."
      actions={change}
    >
      <Loaded query={query}>
        {({ count, peak, limit, groups, groupCount }) => (
          <>
            <Stats
              stats={{
                Open: formatNumber(count),
                Peak: formatNumber(peak),
                Quota: limit === null ? "Unlimited" : formatNumber(limit),
                Pack: connectionPack ?? "None",
              }}
            />
            <Card isFlush>
              <div className="toolbar">
                <Search
                  label="Search clients and entities"
                  value={search}
                  onChange={(text) => setView({ search: text })}
                />
                {groupCount > groups.length && (
                  <span className="muted">
                    The largest {groups.length} of {plural(groupCount, "group")}
                  </span>
                )}
              </div>
              <Table
                label="Holders"
                columns={columns}
                rows={groups}
                keyOf={(group) => holderOf(group) + group.container}
                empty={empty}
              />
            </Card>
          </>
        )}
      </Loaded>
      {query.data && <RefusalsCard refusals={query.data.refusals} />}
      {opened && <HolderPanel group={opened} onClose={() => setView({ holder: "", container: "" })} />}
    </Page>
  );
}

function HolderPanel({ group, onClose }: { group: ConnectionGroupView; onClose(): void }) {
  const { base } = useNamespace();
  const { library, address, container, count, connections } = group;
  const closing = (id: number) => (close: () => void) => (
    <Confirm
      title={`Close connection ${id}?`}
      confirmLabel="Close connection"
      action={() => api.delete(`${base}/connections/${id}`)}
      success={`Closed connection ${id}.`}
      onClose={close}
    >
      Its client may connect again by itself.
    </Confirm>
  );
  const columns: Column<ConnectionView>[] = [
    { header: "ID", cell: ({ id }) => id },
    { header: "Opened", cell: ({ openedAt }) => formatTime(openedAt) },
    { header: "Entities", isMinor: true, cell: ({ entities }) => listed(entities) },
    { header: "Links", kind: "number", cell: ({ links }) => links },
    {
      header: "Close",
      kind: "actions",
      cell: ({ id }) => (
        <DialogButton icon={XCircleIcon} label={`Close connection ${id}`} dialog={closing(id)} />
      ),
    },
  ];
  return (
    <Dialog title={plural(count, "connection")} size="panel" onClose={onClose}>
      <Facts facts={{ Client: library, Address: address ?? undefined, Container: container ?? undefined }} />
      <Card isFlush>
        <Table label="Connections" columns={columns} rows={connections} keyOf={({ id }) => id} />
      </Card>
      {count > connections.length && <p className="muted">These are the oldest {connections.length}.</p>}
    </Dialog>
  );
}
