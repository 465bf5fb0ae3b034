/** What the host API needs of the host. Refusals are `BuswayError`s, and a change is durable when it resolves. */

import type { BearerTokens } from "../../auth/bearer/bearer-tokens.ts";
import type { Autoscale } from "../../autoscale/autoscale.ts";
import type { SavedSetting } from "../../autoscale/contract.ts";
import type { Broker } from "../../broker/broker.ts";
import type { NamespaceDescription } from "../../resources/descriptions.ts";
import type { Snapshot } from "../../store/store.ts";
import type { Clock } from "../../time/clock.ts";
import type { ServedNamespace } from "../served-namespace.ts";

export interface ManagedNamespace extends ServedNamespace {
  readonly isDefault: boolean;
  /** Its own port. The default namespace needs none. */
  readonly port: number | undefined;
  readonly bearer: BearerTokens;
  readonly autoscale: Autoscale;
  readonly runningBroker: Broker | undefined;
}

export interface NamespaceChange {
  /** Gives the new description, to be validated. It runs when no other change is under way. */
  revise(description: NamespaceDescription): unknown;
  readonly port?: unknown;
}

/**
 * Runs the errand on the node that serves the namespace. Its inputs and result must be plain data, and a cluster
 * must know it: see `host/cluster/control/errands.ts`.
 */
export type AtOwner = <Inputs extends unknown[], Result>(
  namespace: ManagedNamespace,
  errand: (namespace: ManagedNamespace, ...inputs: Inputs) => Result | Promise<Result>,
  ...inputs: Inputs
) => Promise<Result>;

/** In a cluster every node has every namespace's description, but only its owner has the parts that run. */
export interface NamespaceDirectory {
  /** In order of name. */
  list(): ManagedNamespace[];
  /** Those that run in this process. */
  listLocal(): ManagedNamespace[];
  readonly atOwner: AtOwner;
  /** The brokers' clock. */
  readonly clock: Clock;
  /** All that the store holds, the host's own records included. */
  snapshot(): Snapshot;
  settingOf(name: string): Promise<SavedSetting | undefined>;
  find(name: string): ManagedNamespace | undefined;
  get(name: string): ManagedNamespace;
  /** The input is a namespace's properties, with its `queues`, `topics` and `port`, or a `config` to copy. */
  create(input: unknown): Promise<ManagedNamespace>;
  update(name: string, change: NamespaceChange): Promise<ManagedNamespace>;
  /** As `update`, for a user's choice of units, which disables the autoscale setting. Call it on the owner. */
  scaleManually(name: string, change: NamespaceChange): Promise<ManagedNamespace>;
  /** Ends every bearer token issued for it so far, on open connections too. */
  revokeTokens(name: string): Promise<void>;
  delete(name: string): Promise<void>;
}

export interface SharedKey {
  readonly keyName: string;
  readonly key: string;
  /** The queue or topic that the key belongs to, if not the namespace. */
  readonly entity?: string;
}

/** Where clients are told to go. */
export interface AdvertisedAddresses {
  portOf(namespace: ManagedNamespace): number;
  urlOf(namespace: ManagedNamespace): string;
  /** With the root rule's primary key, unless another is given. */
  connectionStringOf(namespace: ManagedNamespace, key?: SharedKey): string;
  /** False for a name that someone else could point at this machine. */
  isOwnHost(hostname: string): boolean;
}

export interface AdminCredential {
  /** The token as it was last seen. */
  readonly current: string;
  matches(token: string): Promise<boolean>;
  /** Returns the new token. */
  rotate(): Promise<string>;
}
