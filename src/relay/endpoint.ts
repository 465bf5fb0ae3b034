/** One hybrid connection at work: its listeners and senders, their quotas and their metrics. */

import type { Connections } from "../capacity/quotas/connections.ts";
import type { Budget } from "../capacity/units/budget.ts";
import type { BuswayError } from "../errors/busway-error.ts";
import { relayingErrors } from "../errors/relaying.ts";
import type { NamespaceMetrics } from "../metrics/namespace-metrics.ts";
import type { NamespaceDescription } from "../resources/descriptions.ts";
import type { HybridConnections } from "./hybrid-connections.ts";
import type { Party, Role } from "./party.ts";

const LISTENERS_MAX = 25;

export interface RelayNamespace {
  readonly description: NamespaceDescription;
  readonly hybridConnections: HybridConnections;
  readonly connections: Connections;
  readonly metrics: NamespaceMetrics;
  readonly budget: Budget;
}

export class Endpoint {
  readonly name: string;
  readonly namespace: RelayNamespace;
  /** In the order of their turns. */
  readonly listeners = new Set<Party>();
  readonly senders = new Set<Party>();
  #uncollectedBytes = 0;

  constructor(name: string, namespace: RelayNamespace) {
    this.name = name;
    this.namespace = namespace;
  }

  /** Counts the party against the quotas, or throws their refusal. */
  join(party: Party): void {
    const { connections } = this.namespace;
    if (party.role === "Listener" && this.listeners.size >= LISTENERS_MAX) {
      throw relayingErrors.tooManyListeners(this.name, LISTENERS_MAX);
    }
    if (!connections.admit(party)) throw connections.refusal();
    this.#partiesOf(party.role).add(party);
    if (party.role === "Listener") this.#noteListeners();
  }

  /** Says whether it was still there. */
  leave(party: Party): boolean {
    if (!this.#partiesOf(party.role).delete(party)) return false;
    this.namespace.connections.release(party);
    this.namespace.metrics.add(`${party.role}Disconnects`, 1, { EntityName: this.name });
    if (party.role === "Listener") this.#noteListeners();
    return true;
  }

  /** Listeners take turns, which spreads the load more evenly than Azure's random choice. */
  nextListener(): Party | undefined {
    const [next] = this.listeners;
    if (!next) return undefined;
    this.listeners.delete(next);
    this.listeners.add(next);
    return next;
  }

  countAttempt(role: Role, refusal?: BuswayError): void {
    countAttempt(this.namespace.metrics, this.name, role, refusal);
  }

  countBytes(count: number): void {
    if (count > 0 && this.#uncollectedBytes === 0) this.namespace.metrics.collectSoon(this.#collect);
    this.#uncollectedBytes += count;
  }

  readonly #collect = () => {
    this.namespace.metrics.add("BytesTransferred", this.#uncollectedBytes, { EntityName: this.name });
    this.#uncollectedBytes = 0;
  };

  #partiesOf(role: Role): Set<Party> {
    return role === "Listener" ? this.listeners : this.senders;
  }

  #noteListeners(): void {
    this.namespace.metrics.set("ActiveListeners", this.listeners.size, { EntityName: this.name });
  }
}

/** Pass only the name of a hybrid connection that exists, so that clients cannot invent series. */
export function countAttempt(
  metrics: NamespaceMetrics,
  EntityName: string | undefined,
  role: Role,
  refusal?: BuswayError,
): void {
  const isOurFault = refusal?.kind === "internal" || refusal?.kind === "serverBusy";
  const result = refusal ? (isOurFault ? "ServerError" : "ClientError") : "Success";
  const OperationResult = refusal?.kind === "quotaExceeded" ? "QuotaExceeded" : result;
  metrics.add(`${role}Connections-TotalRequests`, 1, { EntityName });
  metrics.add(`${role}Connections-${result}`, 1, { EntityName, OperationResult });
}
