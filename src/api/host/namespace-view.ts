import type { Tier } from "../../resources/descriptions.ts";
import type { AdvertisedAddresses, ManagedNamespace } from "./contract.ts";

export interface NamespaceView {
  readonly name: string;
  readonly tier: Tier;
  /** Messaging units; null below Premium. */
  readonly units: number | null;
  readonly isDefault: boolean;
  readonly port: number;
  readonly url: string;
  readonly connectionString: string;
  /** ISO 8601. */
  readonly createdAt: string;
  readonly updatedAt: string;
}

export function viewNamespace(namespace: ManagedNamespace, addresses: AdvertisedAddresses): NamespaceView {
  const { name, tier, units = null } = namespace.description;
  return {
    name,
    tier,
    units,
    isDefault: namespace.isDefault,
    port: addresses.portOf(namespace),
    url: addresses.urlOf(namespace),
    connectionString: addresses.connectionStringOf(namespace),
    createdAt: new Date(namespace.createdAtMs).toISOString(),
    updatedAt: new Date(namespace.updatedAtMs).toISOString(),
  };
}
