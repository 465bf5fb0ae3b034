/** Busway as a library. */

import { type NamespaceView, viewNamespace } from "./api/host/namespace-view.ts";
import { portalUrl } from "./api/portal/portal-url.ts";
import { hostErrors } from "./errors/host.ts";
import { startHost } from "./host/host.ts";
import type { StartOptions } from "./host/options.ts";
import type {
  ConnectionSettingsInput,
  EntitiesInput,
  HybridConnectionInput,
  NamespaceInput,
} from "./resources/inputs.ts";
import { ManualClock } from "./time/manual-clock.ts";

export { BuswayError, type ErrorKind } from "./errors/busway-error.ts";
export type { Log } from "./log.ts";
export type {
  HybridConnectionInput,
  QueueInput,
  RuleInput,
  SubscriptionInput,
  TopicInput,
} from "./resources/inputs.ts";
export type { NamespaceView, StartOptions };

export interface NewNamespace extends NamespaceInput, ConnectionSettingsInput, EntitiesInput {
  /** They make it a Relay namespace, which has no queues or topics. */
  readonly hybridConnections?: readonly HybridConnectionInput[];
  /** Its own port. Left out, a free one is chosen. */
  readonly port?: number;
}

export interface BuswayClock {
  /** The brokers' time, in milliseconds since the Unix epoch. */
  now(): number;
  /** Moves a manual clock, and resolves when all that fell due has happened. */
  advance(durationMs: number): Promise<void>;
}

export interface Busway {
  /** The first shared port. */
  readonly port: number;
  readonly url: string;
  /** Opens the portal, signed in. It holds the admin token. */
  readonly portalUrl: string;
  /** Of the default namespace, for messaging and administration clients alike. */
  readonly connectionString: string;
  /** Opens the host API. */
  readonly adminToken: string;
  /** The certificate authority that TLS clients must trust. */
  readonly caFile: string;
  readonly clock: BuswayClock;
  createNamespace(namespace: NewNamespace): Promise<NamespaceView>;
  /** Closes its connections and deletes all that it holds. */
  deleteNamespace(name: string): Promise<void>;
  /** Lets commits finish and closes every connection. No handle or timer is left. */
  close(): Promise<void>;
}

/**
 * Starts a Busway in this process: in memory and on a free port, unless the options say otherwise.
 *
 * ```ts
 * const bus = await startBusway({ queues: [{ name: "orders" }] });
 * const client = new ServiceBusClient(bus.connectionString);
 * ```
 */
export async function startBusway(options: StartOptions = {}): Promise<Busway> {
  const host = await startHost(options);
  const { addresses, namespaces, defaultNamespace, clock } = host;
  return {
    port: addresses.portOf(defaultNamespace),
    url: addresses.urlOf(defaultNamespace),
    get portalUrl() {
      return portalUrl(addresses.urlOf(defaultNamespace), host.adminToken.current);
    },
    get connectionString() {
      return addresses.connectionStringOf(defaultNamespace);
    },
    get adminToken() {
      return host.adminToken.current;
    },
    caFile: host.caFile,
    clock: {
      now: () => clock.now(),
      async advance(durationMs) {
        if (!(clock instanceof ManualClock)) throw hostErrors.clockIsReal();
        await clock.advance(durationMs);
      },
    },
    createNamespace: async (namespace) => viewNamespace(await namespaces.create(namespace), addresses),
    deleteNamespace: (name) => namespaces.delete(name),
    close: host.close,
  };
}
