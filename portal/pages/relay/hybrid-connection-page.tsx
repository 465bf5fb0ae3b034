import { PlugIcon } from "@primer/octicons-react";
import type { ComponentType, ReactNode } from "react";
import { Redirect } from "wouter";
import type {
  HybridConnectionView,
  LiveHybridConnectionView,
  PartyView,
} from "../../../src/api/host/relay-routes.ts";
import { path } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { formatBytes, formatNumber, formatTime } from "../../format.ts";
import { CodeBlock } from "../../ui/copy.tsx";
import { Card, Facts, Page, Stats, Tabs } from "../../ui/page.tsx";
import { Badge, Count, Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { KeysCard } from "../keys/keys-card.tsx";
import { PeriodPicker } from "../metric-chart.tsx";
import { RelayCharts } from "./relay-charts.tsx";
import { SettingsTab } from "./settings.tsx";

interface TabProps {
  readonly connection: LiveHybridConnectionView;
  /** Its path, both in the host API and in the portal. */
  readonly href: string;
}

/** The first is at the hybrid connection's own address. */
const TABS: readonly { slug?: string; label: string; view: ComponentType<TabProps> }[] = [
  { label: "Live", view: LiveTab },
  { slug: "metrics", label: "Metrics", view: MetricsTab },
  { slug: "keys", label: "Keys", view: ({ connection }) => <KeysCard entity={connection.name} /> },
  { slug: "settings", label: "Settings", view: SettingsTab },
];

const PARTY_COLUMNS: Column<PartyView>[] = [
  { header: "Address", cell: ({ address }) => <code>{address}</code> },
  {
    header: "Client",
    isMinor: true,
    cell: ({ library }) => <span className="expression">{library}</span>,
  },
  { header: "Protocol", isMinor: true, cell: ({ protocol }) => (protocol === "http" ? "HTTP" : "WebSocket") },
  { header: "Since", isMinor: true, cell: ({ openedAt }) => formatTime(openedAt) },
  { header: "Sent", kind: "number", cell: ({ bytesSent }) => formatBytes(bytesSent) },
  { header: "Received", kind: "number", cell: ({ bytesReceived }) => formatBytes(bytesReceived) },
];

export function RelayBadges({ connection }: { connection: HybridConnectionView }) {
  return (
    <>
      {connection.listenerCount === 0 ? <Badge>No listener</Badge> : <Badge tone="success">Listening</Badge>}
      {!connection.requiresClientAuthorization && <Badge tone="warning">Anonymous</Badge>}
    </>
  );
}

export function HybridConnectionPage({ name, slug }: { name: string; slug?: string }) {
  const collection = `${useNamespace().base}/hybrid-connections`;
  const href = collection + path`/${name}`;
  const query = useGet<LiveHybridConnectionView>(href, { live: true });
  const current = TABS.find((tab) => tab.slug === slug);
  if (!current) return <Redirect replace href={href} />;
  const tabs = TABS.map((tab) => ({ label: tab.label, href: tab.slug ? `${href}/${tab.slug}` : href }));
  return (
    <Page
      title={name}
      trail={[{ label: "Hybrid connections", href: collection }]}
      badges={query.data && <RelayBadges connection={query.data} />}
    >
      <Loaded query={query}>
        {(connection) => (
          <>
            <Stats
              stats={{
                Listeners: <Count value={connection.listenerCount} />,
                Senders: <Count value={connection.senderCount} />,
              }}
            />
            <Tabs label="Hybrid connection" tabs={tabs} />
            <current.view key={href} connection={connection} href={href} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function LiveTab({ connection }: TabProps) {
  const { name, namespace, url, webSocketUrl, listeners, senders, listenerCount, senderCount } = connection;
  const header = connection.requiresClientAuthorization ? `-H "ServiceBusAuthorization: TOKEN" ` : "";
  const tokenCommand = <code>{`busway relay token ${name} -n ${namespace}`}</code>;
  return (
    <>
      <Parties title="Listeners" parties={listeners} count={listenerCount}>
        To publish a local service here: <code>{`busway relay expose ${name} -n ${namespace} --to URL`}</code>
      </Parties>
      <Parties title="Senders" parties={senders} count={senderCount}>
        An HTTP sender is here only while its request is under way.
      </Parties>
      <Card title="How to call it">
        <CodeBlock text={`curl ${header}${url}/`} label="the command" />
        <Facts
          facts={{ WebSockets: <code>{webSocketUrl}</code>, Token: header ? tokenCommand : undefined }}
        />
      </Card>
    </>
  );
}

function Parties(props: {
  title: string;
  parties: readonly PartyView[];
  count: number;
  children: ReactNode;
}) {
  const { title, parties, count, children } = props;
  const description = count > parties.length && `The oldest ${parties.length} of ${formatNumber(count)}.`;
  const empty = (
    <Empty icon={PlugIcon} title={`No ${title.toLowerCase()} now`}>
      {children}
    </Empty>
  );
  return (
    <Card title={title} description={description} isFlush>
      <Table label={title} columns={PARTY_COLUMNS} rows={parties} keyOf={(_, index) => index} empty={empty} />
    </Card>
  );
}

function MetricsTab({ connection }: TabProps) {
  return (
    <>
      <PeriodPicker />
      <div className="halves">
        <RelayCharts entity={connection.name} />
      </div>
    </>
  );
}
