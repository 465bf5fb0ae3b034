/** Brings the namespaces that this node serves into line with the placement, after each survey. */

import { performance } from "node:perf_hooks";
import { setTimeout } from "node:timers/promises";
import { clusterErrors } from "../../errors/cluster.ts";
import type { NamespaceDescription } from "../../resources/descriptions.ts";
import { pathKey } from "../../resources/paths.ts";
import type { HostedNamespace } from "../hosted-namespace.ts";
import type { NodeStatus } from "./contract.ts";
import type { Membership } from "./membership.ts";
import { Placement, type Tenant } from "./placement.ts";
import { Tenancy, type TenancyServices } from "./tenancy.ts";

const RETRY_MS = 1_000;
const KEEPER_POLL_MS = 10;
/** A namespace that has just grown stays this long, so that whoever asked for that is answered first. */
const SETTLING_MS = 300;

export interface OwnershipOptions extends Omit<TenancyServices, "term"> {
  readonly membership: Membership;
  list(): HostedNamespace[];
  onChanged(): void;
}

export class Ownership {
  readonly #options: OwnershipOptions;
  readonly #nodeId: string;
  readonly #tenancies = new Map<HostedNamespace, Tenancy>();
  readonly #failedAtMs = new WeakMap<Tenancy, number>();
  #isStopping = false;

  constructor(options: OwnershipOptions) {
    this.#options = options;
    this.#nodeId = options.store.nodeId;
  }

  isLocal(namespace: HostedNamespace): boolean {
    return this.#tenancies.get(namespace)?.isServed ?? false;
  }

  /** Resolves when what it began is done. It never rejects: the next survey tries again. */
  async reconcile(): Promise<void> {
    const { membership, list } = this.#options;
    if (!membership.term || this.#isStopping) return;
    const placement = this.#place(this.#tenants());
    await Promise.all(list().map((namespace) => this.#reconcile(namespace, placement)));
  }

  evictAll(): void {
    for (const tenancy of this.#tenancies.values()) tenancy.evict();
  }

  check(descriptions: readonly NamespaceDescription[]): void {
    const tenants = this.#tenants();
    for (const { name, units = 0 } of descriptions) {
      const former = tenants.get(pathKey(name));
      const { keyspaceId = -1 - tenants.size, ownerId } = former ?? {};
      tenants.set(pathKey(name), { keyspaceId, ownerId, units, updatedAtMs: Number.MAX_SAFE_INTEGER });
      if (units <= (former?.units ?? 0)) continue;

      const others = [...tenants].filter(([key]) => key !== pathKey(name));
      const rest = this.#place(new Map(others), true);
      const hosts = this.#liveNodes().filter(({ id, isDraining }) => id === ownerId || !isDraining);
      const freeMax = Math.max(0, ...hosts.map(({ id }) => rest.freeUnitsOf(id)));
      if (units > freeMax) throw clusterErrors.noRoom(name, units, freeMax);
    }
  }

  async adopt(namespace: HostedNamespace): Promise<void> {
    const tenancy = this.#tenancyOf(namespace);
    tenancy.isNew = true;
    if (!(await tenancy.take())) throw clusterErrors.noOwner(namespace.description.name);
  }

  async settle(namespace: HostedNamespace): Promise<void> {
    const tenancy = this.#tenancyOf(namespace);
    const home = this.#place(this.#tenants(namespace)).homeOf(namespace.record.keyspaceId);
    tenancy.isNew = false;
    if (home !== undefined && home !== this.#nodeId) await tenancy.leave(home);
  }

  async keepHere<Result>(namespace: HostedNamespace, task: () => Promise<Result>): Promise<Result> {
    if (!this.isLocal(namespace)) throw clusterErrors.noOwner(namespace.description.name);
    const tenancy = this.#tenancyOf(namespace);
    tenancy.keeperCount++;
    return task().finally(() => tenancy.keeperCount--);
  }

  async release(namespace: HostedNamespace): Promise<void> {
    const tenancy = this.#tenancies.get(namespace);
    await tenancy?.leave().finally(() => this.#tenancies.delete(namespace));
  }

  async handOver(namespace: HostedNamespace, nodeId: string): Promise<void> {
    while (this.#tenancies.get(namespace)?.keeperCount) await setTimeout(KEEPER_POLL_MS);
    const { name, units = 0 } = namespace.description;
    if (!this.isLocal(namespace)) throw clusterErrors.noOwner(name);
    const node = this.#liveNodes().find(({ id }) => id === nodeId);
    if (!node?.isStarted || node.isDraining) throw clusterErrors.takesNothing(node?.name ?? nodeId);
    if (units > 0 && units > this.#place(this.#tenants()).freeUnitsOf(nodeId)) {
      throw clusterErrors.noRoomOn(node.name, name);
    }
    await this.#tenancyOf(namespace).leave(nodeId);
  }

  /** Each lease is freed as soon as its namespace is shut, and the other nodes place it. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    const leased = [...this.#tenancies.values()].filter((one) => one.isBusy || one.leasedAtMs !== undefined);
    await Promise.allSettled(leased.map((tenancy) => tenancy.leave()));
  }

  async #reconcile(namespace: HostedNamespace, placement: Placement): Promise<void> {
    const { log, onChanged } = this.#options;
    const tenancy = this.#tenancyOf(namespace);
    const isResting = performance.now() - (this.#failedAtMs.get(tenancy) ?? -RETRY_MS) < RETRY_MS;
    if (tenancy.isBusy || tenancy.isNew || isResting) return;
    try {
      if (await this.#align(namespace, tenancy, placement.homeOf(namespace.record.keyspaceId))) onChanged();
    } catch (err) {
      this.#failedAtMs.set(tenancy, performance.now());
      const fields = { namespace: namespace.description.name, err };
      log.error(fields, "The namespace could not be taken or handed over. The node keeps trying.");
    }
  }

  /** Resolves to whether the namespace came or went. */
  async #align(namespace: HostedNamespace, tenancy: Tenancy, home: string | undefined): Promise<boolean> {
    const { survey, mayJudgeOthers } = this.#options.membership;
    const holder = holderOf(survey.nodes, namespace);
    const isOurs = holder?.id === this.#nodeId;
    // A lease in our name is of no use if its fence is not the one that the namespace writes under.
    const isHeld = isOurs && this.#options.store.leases.holds(namespace.record.keyspaceId);
    if (tenancy.leasedAtMs !== undefined && !isHeld) {
      // Only a survey that is younger than the lease can show that it is gone.
      if (tenancy.leasedAtMs < survey.askedAtMs) tenancy.evict();
      return false;
    }
    if (isOurs && home !== undefined && home !== this.#nodeId) {
      if (tenancy.keeperCount > 0) return false;
      if (tenancy.isServed && Math.abs(Date.now() - namespace.updatedAtMs) < SETTLING_MS) return false;
      await tenancy.leave(home);
      return true;
    }
    if (tenancy.isServed || home !== this.#nodeId || (holder && !isOurs && !mayJudgeOthers)) return false;
    const isTaken = await tenancy.take();
    // Not awaited: its rules may read a namespace that is still on its way.
    if (isTaken) namespace.autoscale.start().catch(() => {});
    return isTaken;
  }

  #tenancyOf(namespace: HostedNamespace): Tenancy {
    const { store, log, membership } = this.#options;
    const tenancy =
      this.#tenancies.get(namespace) ?? new Tenancy({ store, log, term: () => membership.term }, namespace);
    this.#tenancies.set(namespace, tenancy);
    return tenancy;
  }

  #liveNodes(): NodeStatus[] {
    return this.#options.membership.survey.nodes.filter(({ isAlive }) => isAlive);
  }

  /** By name. `unplaced` counts as having no owner. */
  #tenants(unplaced?: HostedNamespace): Map<string, Tenant> {
    const owners = new Map(this.#liveNodes().flatMap((node) => node.keyspaceIds.map((id) => [id, node.id])));
    const tenants = this.#options.list().map((namespace): [string, Tenant] => {
      const { keyspaceId, description, updatedAtMs } = namespace.record;
      const ownerId = namespace === unplaced ? undefined : owners.get(keyspaceId);
      return [pathKey(description.name), { keyspaceId, units: description.units ?? 0, updatedAtMs, ownerId }];
    });
    return new Map(tenants);
  }

  /** `countsStarting`: a node that starts makes the default namespace, and must find room for it in itself. */
  #place(tenants: ReadonlyMap<string, Tenant>, countsStarting = false): Placement {
    const candidates = this.#liveNodes().map((node) => ({
      ...node,
      isTaking: (node.isStarted || countsStarting) && !node.isDraining,
    }));
    return new Placement(candidates, [...tenants.values()]);
  }
}

/** The node in whose name the lease is, alive or not. */
export function holderOf(nodes: readonly NodeStatus[], { record }: HostedNamespace): NodeStatus | undefined {
  return nodes.find(({ keyspaceIds }) => keyspaceIds.includes(record.keyspaceId));
}
