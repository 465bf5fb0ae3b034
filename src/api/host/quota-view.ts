import type { QuotaUse, QuotaUses } from "../../broker/quota-uses.ts";
import { countNetworkRules } from "../../resources/network.ts";
import { finiteOrNull } from "../../resources/quotas/amounts.ts";
import type { Limit } from "../../resources/quotas/limits.ts";
import { packOf, presetOf } from "../../resources/quotas/packs.ts";
import type { Quotas, Refusals } from "../../resources/quotas/quotas.ts";
import {
  QUOTA_NAMES,
  QUOTAS,
  type QuotaName,
  type QuotaUnit,
  quotaLabel,
  RELAY_QUOTAS,
} from "../../resources/quotas/table.ts";
import type { ManagedNamespace, NamespaceDirectory } from "./contract.ts";

export interface QuotaView {
  readonly name: string;
  readonly title: string;
  readonly tag: string;
  readonly unit: QuotaUnit;
  /** Null where there is none. */
  readonly limit: number | null;
  /** Null for a quota on single requests. For one on each entity or connection, the largest. */
  readonly use: number | null;
  readonly usedBy: string | null;
  /** What that entity may hold, where its own setting counts too. */
  readonly entityLimit: number | null;
  /** Since the server started; null where nothing is measured. */
  readonly peak: number | null;
  readonly source: Limit["source"];
  /** Where the limit was set, in words. */
  readonly setBy: string;
  readonly isOwnChoice: boolean;
  readonly isAdjustable: boolean;
}

export interface RefusalView {
  readonly quota: string;
  readonly entity: string | null;
  readonly count: number;
  readonly lastAt: string;
  readonly lastMessage: string;
}

export interface QuotasView {
  readonly namespace: string;
  readonly quotas: readonly QuotaView[];
  /** The latest first. */
  readonly refusals: readonly RefusalView[];
}

/** The quota on namespaces is the server's, and is kept with the default namespace. */
export function keeperOf(name: QuotaName, namespace: ManagedNamespace, all: NamespaceDirectory) {
  return (name === "namespaces" && all.list().find(({ isDefault }) => isDefault)) || namespace;
}

/** Without `names`, those that bound a namespace of its kind. */
export function viewQuotas(
  namespace: ManagedNamespace,
  all: NamespaceDirectory,
  names?: readonly QuotaName[],
): QuotasView {
  const uses = usesOf(namespace, all);
  const isRelay = namespace.description.kind === "Relay";
  const shown = names ?? QUOTA_NAMES.filter((name) => !isRelay || name in RELAY_QUOTAS);
  return {
    namespace: namespace.description.name,
    quotas: shown.map((name) => {
      const view = viewQuota(keeperOf(name, namespace, all).quotas, name, uses[name]);
      return { ...view, title: (isRelay && RELAY_QUOTAS[name]) || view.title };
    }),
    refusals: namespace.quotas.refusals.map(viewRefusals),
  };
}

function usesOf(namespace: ManagedNamespace, all: NamespaceDirectory): QuotaUses {
  const { broker, budget, connections, description } = namespace;
  const uses = description.kind === "Relay" ? relayUses(namespace) : broker.quotaUses();
  const keys = { use: description.authorizationRules.length };
  const links = connections.list().reduce((most, { linkCount }) => Math.max(most, linkCount), 0);
  return {
    ...uses,
    connections: { use: connections.size },
    links: { use: links },
    credits: { use: budget.credits.spent },
    networkRules: { use: countNetworkRules(description.network) },
    namespaces: { use: all.list().length },
    authorizationRules: (uses.authorizationRules?.use ?? 0) > keys.use ? uses.authorizationRules : keys,
  };
}

function relayUses({ hybridConnections }: ManagedNamespace): QuotaUses {
  let keys: QuotaUse = { use: 0 };
  for (const { name, authorizationRules } of hybridConnections.list()) {
    if (authorizationRules.length > keys.use) keys = { use: authorizationRules.length, subject: name };
  }
  return { entities: { use: hybridConnections.size }, authorizationRules: keys };
}

function viewQuota(quotas: Quotas, name: QuotaName, held: QuotaUse | undefined): QuotaView {
  const { title, tag, unit, inapplicable } = QUOTAS[name];
  const { limit, source, isOwnChoice = false } = quotas.limitOf(name);
  const isMeasured = !inapplicable && unit !== "ms";
  return {
    name: quotaLabel(name),
    title,
    tag,
    unit,
    limit: finiteOrNull(limit),
    use: held?.use ?? null,
    usedBy: held?.subject ?? null,
    entityLimit: held?.ownLimit ?? null,
    peak: isMeasured ? Math.max(quotas.gauges[name].peak, held?.use ?? 0) : null,
    source,
    setBy: inapplicable ?? whereSet(quotas, source, tag),
    isOwnChoice,
    isAdjustable: !inapplicable,
  };
}

function whereSet({ plan, serverPreset }: Quotas, source: Limit["source"], tag: string): string {
  if (source === "custom") return `tag ${tag}`;
  if (source === "tier") return `${plan.tier} tier`;
  if (source === "units") return `${plan.tier} tier, ${plan.units} ${plan.units === 1 ? "unit" : "units"}`;
  const preset = presetOf(plan, serverPreset);
  if (source === "preset") return `preset ${preset}`;
  return `preset ${preset}, ${packOf(plan) ? `pack of ${packOf(plan)}` : "no pack"}`;
}

export function viewRefusals({ quota, subject, count, lastAtMs, lastMessage }: Refusals): RefusalView {
  const lastAt = new Date(lastAtMs).toISOString();
  return { quota: quotaLabel(quota), entity: subject ?? null, count, lastAt, lastMessage };
}
