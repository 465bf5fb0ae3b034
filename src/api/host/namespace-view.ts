import type { SavedSetting } from "../../autoscale/contract.ts";
import type { NamespaceKind, Tags, Tier } from "../../resources/descriptions.ts";
import { finiteOrNull } from "../../resources/quotas/amounts.ts";
import { packOf, presetOf, type QuotaPreset } from "../../resources/quotas/packs.ts";
import type { AdvertisedAddresses, ManagedNamespace } from "./contract.ts";

export interface NamespaceView {
  readonly name: string;
  readonly kind: NamespaceKind;
  readonly tier: Tier;
  /** Messaging units; null below Premium. */
  readonly units: number | null;
  /** Null without a setting. Choosing units by hand disables it. */
  readonly autoscale: "enabled" | "disabled" | null;
  /** Null if unlimited. */
  readonly connectionQuota: number | null;
  /** Null if it pays as it goes. */
  readonly connectionPack: number | null;
  readonly quotaPreset: QuotaPreset;
  readonly tags: Tags;
  readonly isDefault: boolean;
  /** Whether it keeps a record of its messages, for traces and waits. */
  readonly isTraced: boolean;
  readonly port: number;
  readonly url: string;
  readonly connectionString: string;
  /** ISO 8601. */
  readonly createdAt: string;
  readonly updatedAt: string;
}

/** @internal Keeps the host out of the types that the package ships. */
export function viewNamespace(
  namespace: ManagedNamespace,
  addresses: AdvertisedAddresses,
  saved?: SavedSetting,
): NamespaceView {
  const { description, quotas } = namespace;
  const { name, kind = "ServiceBus", tier, units = null, tags = {} } = description;
  return {
    name,
    kind,
    tier,
    units,
    autoscale: saved ? (saved.setting.enabled ? "enabled" : "disabled") : null,
    connectionQuota: finiteOrNull(quotas.limits.connections),
    connectionPack: packOf(description) || null,
    quotaPreset: presetOf(description, quotas.serverPreset),
    tags,
    isDefault: namespace.isDefault,
    isTraced: namespace.runningBroker?.history !== undefined,
    port: addresses.portOf(namespace),
    url: addresses.urlOf(namespace),
    connectionString: addresses.connectionStringOf(namespace),
    createdAt: new Date(namespace.createdAtMs).toISOString(),
    updatedAt: new Date(namespace.updatedAtMs).toISOString(),
  };
}
