/** What Resource Manager's view of Busway needs of the host. */

import type { NewSetting, SavedSetting } from "../../autoscale/contract.ts";
import type { MailSettings } from "../../autoscale/notifications/mail-settings.ts";
import type { Administration } from "../../broker/contract.ts";
import type { HybridConnections } from "../../relay/hybrid-connections.ts";
import type { Relay } from "../../relay/relay.ts";
import type { EntityDeclaration, NamespaceDescription } from "../../resources/descriptions.ts";
import type { Quotas } from "../../resources/quotas/quotas.ts";

export type EntityReads = Pick<
  Administration,
  "find" | "list" | "listSubscriptions" | "findRule" | "listRules" | "checkCounts"
>;
export type EntityChanges = Pick<Administration, "apply" | "update" | "delete" | "deleteRule">;
export type RelayReads = Pick<HybridConnections, "find" | "list" | "size">;

/** In a cluster, read the entities of another node's namespace within `Estate.consult`. */
export interface LiveNamespace {
  readonly description: NamespaceDescription;
  readonly createdAtMs: number;
  readonly updatedAtMs: number;
  readonly quotas: Quotas;
  readonly broker: { readonly admin: EntityReads & EntityChanges };
  readonly hybridConnections: RelayReads & Pick<HybridConnections, "put" | "delete">;
  readonly relay: Pick<Relay, "counts">;
  readonly autoscale: {
    readonly saved: SavedSetting | undefined;
    put(setting: NewSetting): Promise<unknown>;
    delete(): Promise<unknown>;
  };
}

export interface NamedKey {
  readonly keyName: string;
  readonly key: string;
  readonly entity?: string;
}

/** The namespaces of a host. A change is durable when it resolves. */
export interface Estate {
  /** In order of name. */
  list(): LiveNamespace[];
  find(name: string): LiveNamespace | undefined;
  /** Throws what creating or updating these, in order, would be refused with. It changes nothing. */
  check(descriptions: readonly NamespaceDescription[]): void;
  /** With all of its entities, or not at all. */
  create(description: NamespaceDescription, entities: readonly EntityDeclaration[]): Promise<LiveNamespace>;
  update(name: string, revise: (current: NamespaceDescription) => unknown): Promise<unknown>;
  delete(name: string): Promise<void>;
  /** These two answer for a namespace that does not exist yet too, with an address that is provisional. */
  urlOf(namespaceName: string): string;
  connectionStringOf(namespaceName: string, key: NamedKey): string;
  readonly mail: MailSettings | undefined;
  newKey(): string;
  now(): number;
  /** Gives `read` an estate in which every namespace's entities can be read. It may be called more than once. */
  consult<Result>(read: (estate: Estate) => Result): Promise<Result>;
  /** Learns what other nodes have done to the autoscale settings. */
  refresh(): Promise<void>;
  /** Runs the task on the latest state, while no other node runs one. */
  exclusively<Result>(task: () => Promise<Result>): Promise<Result>;
  /** Runs the task once those given earlier have ended. */
  inTurn<Result>(task: () => Promise<Result>): Promise<Result>;
}
