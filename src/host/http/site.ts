import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { AdminCredential } from "../../api/host/contract.ts";
import type { Keyspace } from "../../store/store.ts";
import type { Clock } from "../../time/clock.ts";
import type { Addresses } from "../addresses.ts";
import type { Cluster } from "../cluster/contract.ts";
import type { HostedNamespace } from "../hosted-namespace.ts";
import type { Namespaces } from "../namespaces.ts";
import type { Settings } from "../settings.ts";
import type { Peer } from "../transport/peer.ts";
import type { Upgrade } from "../transport/websocket.ts";

/** The parts of a started host that its connections are served from. */
export interface Site {
  readonly settings: Settings;
  readonly namespaces: Namespaces;
  readonly addresses: Addresses;
  readonly adminToken: AdminCredential;
  readonly identitySecret: string;
  /** The host's own, which no namespace has. */
  readonly keyspace: Keyspace;
  readonly realClock: Clock;
  /** Both only in a cluster. */
  readonly cluster?: Cluster;
  readonly routing?: Routing;
}

/** The namespace whose own port was dialled. */
export type Owner = HostedNamespace | undefined;

export interface AmqpArrival {
  readonly stream: Duplex;
  readonly peer: Peer;
  readonly owner: Owner;
  /** Stands in for a client that names no host in its `open`. */
  readonly dialledHost: string | undefined;
}

/** Takes clients to the node that serves their namespace. */
export interface Routing {
  readonly isReady: boolean;
  readonly amqp: { fromClient(site: Site, arrival: AmqpArrival): Promise<void> };
  /** Each resolves to false if this node is to answer. */
  readonly http: {
    route(site: Site, request: IncomingMessage, response: ServerResponse, owner: Owner): Promise<boolean>;
    routeUpgrade(site: Site, upgrade: Upgrade, owner: Owner): Promise<boolean>;
  };
}
