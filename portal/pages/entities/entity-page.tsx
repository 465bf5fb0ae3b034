import { PaperAirplaneIcon } from "@primer/octicons-react";
import type { ComponentType } from "react";
import { Redirect } from "wouter";
import type { EntityKind } from "../../../src/resources/properties.ts";
import { path } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { formatBytes } from "../../format.ts";
import { onDemand } from "../../on-demand.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { Page, Stats, Tabs } from "../../ui/page.tsx";
import { Count, Loaded } from "../../ui/states.tsx";
import { KeysCard } from "../keys/keys-card.tsx";
import { DeadLettersTab } from "../messages/dead-letters-tab.tsx";
import { MessagesTab } from "../messages/messages-tab.tsx";
import { SendDialog } from "../messages/send-dialog.tsx";
import { SessionsTab } from "../messages/sessions-tab.tsx";
import { RuleTester } from "../rules/rule-tester.tsx";
import { RulesTab } from "../rules/rules-tab.tsx";
import { addressOf, type Entity, entityHref, KIND_NAMES, topicOf } from "./entity.ts";
import { EntityBadges } from "./entity-badges.tsx";
import { EntityList } from "./entity-list.tsx";
import { SettingsTab } from "./settings-tab.tsx";

interface Tab {
  readonly slug: string;
  readonly label: string;
  readonly view: ComponentType<{ entity: Entity }>;
  isFor(entity: Entity): boolean;
}

const isTopic = ({ kind }: Entity) => kind === "topic";
const isReceivedFrom = ({ kind }: Entity) => kind !== "topic";

/** An entity's first tab is at its own address. */
const TABS: readonly Tab[] = [
  {
    slug: "subscriptions",
    label: "Subscriptions",
    isFor: isTopic,
    view: ({ entity }) => <EntityList kind="subscription" topicName={entity.name} />,
  },
  { slug: "tester", label: "Rule tester", isFor: isTopic, view: RuleTester },
  { slug: "scheduled", label: "Scheduled", isFor: isTopic, view: MessagesTab },
  { slug: "messages", label: "Messages", isFor: isReceivedFrom, view: MessagesTab },
  { slug: "dead-letters", label: "Dead letters", isFor: isReceivedFrom, view: DeadLettersTab },
  {
    slug: "sessions",
    label: "Sessions",
    isFor: (entity) => entity.kind !== "topic" && entity.requiresSession,
    view: SessionsTab,
  },
  { slug: "rules", label: "Rules", isFor: ({ kind }) => kind === "subscription", view: RulesTab },
  { slug: "metrics", label: "Metrics", isFor: () => true, view: onDemand(() => import("./metrics-tab.tsx")) },
  {
    slug: "keys",
    label: "Keys",
    isFor: ({ kind }) => kind !== "subscription",
    view: ({ entity }) => <KeysCard entity={entity.name} />,
  },
  { slug: "settings", label: "Settings", isFor: () => true, view: SettingsTab },
];

interface Props {
  readonly kind: EntityKind;
  readonly name: string;
  readonly topicName?: string;
  readonly slug?: string;
}

export function EntityPage({ kind, name, topicName, slug }: Props) {
  const { base } = useNamespace();
  const query = useGet<Entity>(base + path`/entities/${addressOf(name, topicName)}`, { live: true });
  const trail = [
    kind === "queue"
      ? { label: "Queues", href: `${base}/queues` }
      : { label: "Topics", href: `${base}/topics` },
    ...(topicName === undefined ? [] : [{ label: topicName, href: base + path`/topics/${topicName}` }]),
  ];
  const entity = query.error?.code === "notFound" ? undefined : query.data;
  if (entity && (entity.kind !== kind || entity.name !== name))
    return <Redirect replace href={entityHref(base, entity)} />;
  const send = entity && (
    <DialogButton
      variant="primary"
      icon={PaperAirplaneIcon}
      dialog={(close) => <SendDialog entity={entity} onClose={close} />}
    >
      {topicOf(entity) ? "Send to its topic" : "Send message"}
    </DialogButton>
  );
  return (
    <Page title={name} trail={trail} badges={entity && <EntityBadges entity={entity} />} actions={send}>
      <Loaded query={query}>
        {(loaded) => <EntityTabs key={entityHref(base, loaded)} entity={loaded} slug={slug} />}
      </Loaded>
    </Page>
  );
}

function EntityTabs({ entity, slug }: { entity: Entity; slug?: string }) {
  const { kind, backlog, sizeInBytes } = entity;
  const href = entityHref(useNamespace().base, entity);
  const tabs = TABS.filter(({ isFor }) => isFor(entity));
  const current = slug === undefined ? tabs[0] : tabs.find((tab) => tab.slug === slug);
  if (!current) return <Redirect replace href={href} />;
  const limit = kind !== "subscription" && (
    <small> of {formatBytes(entity.maxSizeInMegabytes * 2 ** 20)}</small>
  );
  return (
    <>
      <Stats
        stats={{
          Active: <Count value={backlog.active} />,
          Scheduled: kind === "subscription" ? undefined : <Count value={backlog.scheduled} />,
          "Dead letters": <Count value={backlog.deadLetter} isAlarming />,
          Size: (
            <>
              {formatBytes(sizeInBytes)}
              {limit}
            </>
          ),
        }}
      />
      <Tabs
        label={KIND_NAMES[kind]}
        tabs={tabs.map(({ label, slug }, index) => ({ label, href: index === 0 ? href : `${href}/${slug}` }))}
      />

      <current.view entity={entity} />
    </>
  );
}
