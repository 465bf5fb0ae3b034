/** What the rest of a node needs of the cluster: who owns a namespace, and how to reach that node. */

import type { IncomingMessage, ServerResponse } from "node:http";
import type { NamespaceDescription } from "../../resources/descriptions.ts";
import type { PostgresStore } from "../../store/postgres/postgres-store.ts";
import type { HostedNamespace } from "../hosted-namespace.ts";

export interface NodeStatus {
  /** New at each start. */
  readonly id: string;
  /** The same across restarts. */
  readonly name: string;
  /** Where the other nodes dial it. */
  readonly address: string;
  /** Where clients dial it: its advertised host, and its first shared port once that is open. */
  readonly host: string;
  readonly sharedPort: number | undefined;
  /** Infinity without a cap. */
  readonly poolUnits: number;
  readonly isAlive: boolean;
  /** From then on it takes namespaces. */
  readonly isStarted: boolean;
  readonly isStopping: boolean;
  readonly isDraining: boolean;
  readonly startedAtMs: number;
  /** The keyspaces whose lease is in its name. */
  readonly keyspaceIds: readonly number[];
}

export interface Cluster {
  readonly store: PostgresStore;
  readonly nodeId: string;
  readonly nodeName: string;

  /** Read from the database now. */
  status(): Promise<NodeStatus[]>;
  /** The ids of the other live nodes, as last seen. */
  peers(): string[];
  /** The node that a forwarded request came through. */
  entryOf(request: IncomingMessage): NodeStatus | undefined;

  /** The namespace is open here, under a lease that has not passed. */
  isLocal(namespace: HostedNamespace): boolean;
  /** The owner's id. It waits out a move or a failover, and then throws server-busy. */
  ownerOf(namespace: HostedNamespace): Promise<string>;
  /** Has the owner answer the request, whose body is unread. False if this node is the owner. */
  forward(request: IncomingMessage, response: ServerResponse, namespace: HostedNamespace): Promise<boolean>;

  /** Values go by structured clone. A refusal keeps its kind and text, and a node out of reach gives server-busy. */
  call<Result>(nodeId: string, method: string, input?: unknown): Promise<Result>;
  handle<Input>(method: string, handler: (input: Input) => unknown): void;

  /** Throws if a namespace that is created or grows, in this order, would fit no node. */
  check(descriptions: readonly NamespaceDescription[]): void;
  /** Leases a new namespace's keyspace and opens it here. It stays here until `settle`. */
  adopt(namespace: HostedNamespace): Promise<void>;
  /** Call once an adopted namespace's record is saved and the peers know it. It moves to the emptiest node. */
  settle(namespace: HostedNamespace): Promise<void>;
  /** Runs the task on a namespace that is served here, and is not moved until it has ended. */
  keepHere<Result>(namespace: HostedNamespace, task: () => Promise<Result>): Promise<Result>;
  /** Stops serving the namespace here and frees its lease. Take it off the list first, or it is taken again. */
  release(namespace: HostedNamespace): Promise<void>;
  /** Call after any change of the list of namespaces or of their units. */
  changed(): void;

  /** Resolves once the node owns the namespace. */
  move(namespace: HostedNamespace, nodeId: string): Promise<void>;
  /** A draining node hands its namespaces to nodes with room, and takes none while another node could. */
  setDraining(nodeId: string, isDraining: boolean): Promise<void>;
}
