/** The pages in the side bar. Each loads when it is first opened, and owns every address below its path. */

import {
  ArrowSwitchIcon,
  BroadcastIcon,
  CreditCardIcon,
  GearIcon,
  GraphIcon,
  HistoryIcon,
  type Icon,
  InboxIcon,
  KeyIcon,
  MeterIcon,
  PlugIcon,
  PulseIcon,
  RocketIcon,
  ServerIcon,
} from "@primer/octicons-react";
import type { ComponentType } from "react";
import type { NamespaceKind } from "../../src/resources/descriptions.ts";
import { type OnDemand, onDemand } from "../on-demand.tsx";

export interface Section {
  readonly path: string;
  readonly label: string;
  readonly icon: Icon;
  readonly page: OnDemand<object>;
}

function section(
  path: string,
  label: string,
  icon: Icon,
  load: () => Promise<{ default: ComponentType }>,
): Section {
  return { path, label, icon, page: onDemand(load) };
}

export const HOST_SECTIONS: readonly Section[] = [
  section(
    "/deployments",
    "Deployments",
    RocketIcon,
    () => import("../pages/deployments/deployments-page.tsx"),
  ),
  section("/cluster", "Cluster", ServerIcon, () => import("../pages/cluster/cluster-page.tsx")),
];

export const NAMESPACE_SECTIONS: readonly Section[] = [
  section("", "Overview", PulseIcon, () => import("../pages/namespaces/overview-page.tsx")),
  section("/queues", "Queues", InboxIcon, () => import("../pages/entities/queues-page.tsx")),
  section("/topics", "Topics", BroadcastIcon, () => import("../pages/entities/topics-page.tsx")),
  section("/trace", "Trace", HistoryIcon, () => import("../pages/trace/trace-page.tsx")),
  section(
    "/hybrid-connections",
    "Hybrid connections",
    ArrowSwitchIcon,
    () => import("../pages/relay/relay-page.tsx"),
  ),
  section("/scale", "Scale", GraphIcon, () => import("../pages/scale/scale-page.tsx")),
  section("/connections", "Connections", PlugIcon, () => import("../pages/quotas/connections-page.tsx")),
  section("/quotas", "Quotas", MeterIcon, () => import("../pages/quotas/quotas-page.tsx")),
  section("/usage", "Usage", CreditCardIcon, () => import("../pages/quotas/usage-page.tsx")),
  section("/keys", "Keys", KeyIcon, () => import("../pages/keys/keys-page.tsx")),
  section("/settings", "Settings", GearIcon, () => import("../pages/namespaces/settings-page.tsx")),
];

const LACKING: Readonly<Record<NamespaceKind, readonly string[]>> = {
  ServiceBus: ["/hybrid-connections"],
  Relay: ["/trace", "/queues", "/topics", "/scale"],
};

export function sectionsOf(kind: NamespaceKind = "ServiceBus"): Section[] {
  return NAMESPACE_SECTIONS.filter(({ path }) => !LACKING[kind].includes(path));
}
