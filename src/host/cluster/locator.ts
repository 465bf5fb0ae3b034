/** Finds a namespace's owner. Clients wait here through a move or a failover, which beats an SDK's back-off. */

import { performance } from "node:perf_hooks";
import { clusterErrors } from "../../errors/cluster.ts";
import type { HostedNamespace } from "../hosted-namespace.ts";
import type { NodeStatus } from "./contract.ts";
import type { Membership } from "./membership.ts";
import { holderOf, type Ownership } from "./ownership.ts";
import { LEASE_MS } from "./term.ts";

/** Enough for a lease to pass and be taken. */
export const PATIENCE_MS = LEASE_MS + 3_000;

export const HERE = Symbol("this node");

export class Locator {
  readonly #nodeId: string;
  readonly #membership: Membership;
  readonly #ownership: Ownership;
  readonly #waiting = new Set<() => void>();
  #isClosed = false;

  constructor(nodeId: string, membership: Membership, ownership: Ownership) {
    this.#nodeId = nodeId;
    this.#membership = membership;
    this.#ownership = ownership;
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /** By a fresh survey. */
  isServed(namespace: HostedNamespace): boolean {
    if (this.isLocal(namespace)) return namespace.isServing;
    return this.#membership.isInformed && this.#otherOwnerOf(namespace) !== undefined;
  }

  isLocal(namespace: HostedNamespace): boolean {
    return this.#ownership.isLocal(namespace);
  }

  /** For what another node sent here: it may know of a move sooner, or later, than this one. */
  async catchUp(namespace: HostedNamespace): Promise<void> {
    if (!this.isLocal(namespace) && this.#membership.term) await this.#membership.refresh();
  }

  /** If another node is the owner, `reach` is tried after each change until it gives something. */
  async find<Reached>(
    namespace: HostedNamespace,
    reach: (owner: NodeStatus) => Promise<Reached | undefined>,
    isReadyHere = () => true,
  ): Promise<Reached | typeof HERE> {
    const deadlineMs = performance.now() + PATIENCE_MS;
    while (!this.#isClosed) {
      if (this.isLocal(namespace) && isReadyHere()) return HERE;
      const changed = this.nextChange();
      const owner = this.#otherOwnerOf(namespace);
      const reached = owner ? await reach(owner).catch(() => undefined) : undefined;
      if (reached !== undefined) return reached;
      if (performance.now() >= deadlineMs) break;
      await changed;
    }
    throw clusterErrors.noOwner(namespace.description.name);
  }

  nextChange(): Promise<void> {
    return this.#isClosed ? Promise.resolve() : new Promise((resolve) => this.#waiting.add(resolve));
  }

  /** Comes after each renewal too, whether or not that succeeded, so nobody waits long past the deadline. */
  changed(): void {
    for (const wake of this.#waiting) wake();
    this.#waiting.clear();
  }

  close(): void {
    this.#isClosed = true;
    this.changed();
  }

  #otherOwnerOf(namespace: HostedNamespace): NodeStatus | undefined {
    const holder = holderOf(this.#membership.survey.nodes, namespace);
    return holder?.isAlive && holder.id !== this.#nodeId ? holder : undefined;
  }
}
