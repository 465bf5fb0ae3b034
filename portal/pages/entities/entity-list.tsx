import { PlusIcon, SearchIcon } from "@primer/octicons-react";
import { Link } from "wouter";
import type { FoundEntitiesView } from "../../../src/api/host/search-routes.ts";
import type { EntityKind } from "../../../src/resources/properties.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { formatBytes, formatNumber, plural } from "../../format.ts";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { Card } from "../../ui/page.tsx";
import { Search } from "../../ui/search.tsx";
import { Count, Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Pager, Table } from "../../ui/table.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import { CreateEntity } from "./create-entity.tsx";
import { type Entity, entityHref, KIND_NAMES } from "./entity.ts";
import { EntityBadges } from "./entity-badges.tsx";

const PAGE_SIZE = 50;
const PURPOSES: Readonly<Record<EntityKind, string>> = {
  queue: "A queue holds each message until one receiver has dealt with it.",
  topic: "A topic gives each message to every subscription whose rules choose it.",
  subscription: "Until it has a subscription, a topic drops every message that it is sent.",
};

interface Props {
  readonly kind: EntityKind;
  readonly topicName?: string;
}

/** The server searches, sorts and pages, so that ten thousand entities cost what fifty do. */
export function EntityList({ kind, topicName }: Props) {
  const { base } = useNamespace();
  const [view, setView] = useUrlState({ search: "", order: "name", skip: "0" });
  const query = useGet<FoundEntitiesView>(`${base}/entities`, {
    query: { kind, topic: topicName, ...view, top: PAGE_SIZE },
    live: true,
    keepsPrevious: true,
  });
  const empty = view.search ? (
    <Empty icon={SearchIcon} title={`No ${kind} has such a name`} />
  ) : (
    <Empty title={`No ${kind}s yet`}>{PURPOSES[kind]}</Empty>
  );
  return (
    <Card isFlush>
      <div className="toolbar">
        <Search
          label={`Search ${kind}s`}
          value={view.search}
          onChange={(search) => setView({ search, skip: "0" })}
        />
        {query.data && <span className="muted">{plural(query.data.total, kind)}</span>}
        <DialogButton
          className="push"
          variant="primary"
          icon={PlusIcon}
          dialog={(close) => <CreateEntity kind={kind} topicName={topicName} onClose={close} />}
        >
          Create {kind}
        </DialogButton>
      </div>
      <Loaded query={query}>
        {({ entities, total }) => (
          <>
            <Table
              label={`${KIND_NAMES[kind]}s`}
              columns={columnsOf(kind, base)}
              rows={entities}
              keyOf={({ name }) => name}
              sort={{ key: view.order, onChange: (order) => setView({ order, skip: "0" }) }}
              empty={total === 0 && empty}
            />
            <Pager
              skip={Number(view.skip)}
              pageSize={PAGE_SIZE}
              total={total}
              onChange={(skip) => setView({ skip: String(skip) })}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function columnsOf(kind: EntityKind, base: string): Column<Entity>[] {
  const subscriptions: Column<Entity> = {
    header: "Subscriptions",
    kind: "number",
    isMinor: true,
    cell: (topic) => formatNumber(topic.subscriptionCount ?? 0),
  };
  const scheduled: Column<Entity> = {
    header: "Scheduled",
    kind: "number",
    sortKey: "scheduled",
    isMinor: true,
    cell: ({ backlog }) => <Count value={backlog.scheduled} />,
  };
  return [
    {
      header: "Name",
      sortKey: "name",
      cell: (entity) => (
        <span className="row">
          <Link href={entityHref(base, entity)}>{entity.name}</Link>
          <EntityBadges entity={entity} />
        </span>
      ),
    },
    ...(kind === "topic" ? [subscriptions] : []),
    {
      header: "Active",
      kind: "number",
      sortKey: "active",
      cell: ({ backlog }) => <Count value={backlog.active} />,
    },
    ...(kind === "subscription" ? [] : [scheduled]),
    {
      header: "Dead letters",
      kind: "number",
      sortKey: "deadLetter",
      cell: ({ backlog }) => <Count value={backlog.deadLetter} isAlarming />,
    },
    {
      header: "Size",
      kind: "number",
      sortKey: "size",
      isMinor: true,
      cell: ({ sizeInBytes }) => formatBytes(sizeInBytes),
    },
  ];
}
