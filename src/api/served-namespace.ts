import type { Authenticator } from "../auth/authenticator.ts";
import type { Broker } from "../broker/broker.ts";
import type { Connections } from "../capacity/quotas/connections.ts";
import type { Budget } from "../capacity/units/budget.ts";
import type { NamespaceMetrics } from "../metrics/namespace-metrics.ts";
import type { HybridConnections } from "../relay/hybrid-connections.ts";
import type { Relay } from "../relay/relay.ts";
import type { NamespaceDescription } from "../resources/descriptions.ts";
import type { Quotas } from "../resources/quotas/quotas.ts";

/** A namespace as the protocols see it. */
export interface ServedNamespace {
  readonly description: NamespaceDescription;
  readonly createdAtMs: number;
  readonly updatedAtMs: number;
  readonly authenticator: Authenticator;
  readonly quotas: Quotas;
  readonly connections: Connections;
  readonly metrics: NamespaceMetrics;
  readonly budget: Budget;
  /** Only a Relay namespace has any. */
  readonly hybridConnections: HybridConnections;
  readonly relay: Relay;
  /** Read it anew for each request: it is replaced after a failed commit, and throws until then. */
  readonly broker: Broker;
  /** A client's address as the namespace spells it: under `--emulator`, with `/` for `~`. */
  respell(address: string): string;
}
