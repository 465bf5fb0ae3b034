/** One namespace on this node: opened once its lease is taken, and shut before the lease is given up. */

import { performance } from "node:perf_hooks";
import { clusterErrors } from "../../errors/cluster.ts";
import type { Log } from "../../log.ts";
import type { PostgresStore } from "../../store/postgres/postgres-store.ts";
import { OneAtATime } from "../../time/one-at-a-time.ts";
import type { HostedNamespace } from "../hosted-namespace.ts";
import type { Term } from "./term.ts";

export interface TenancyServices {
  readonly store: PostgresStore;
  readonly log: Log;
  term(): Term | undefined;
}

export class Tenancy {
  /** Made here and not yet on the list, so placement leaves it alone. */
  isNew = false;
  /** The tasks that placement waits for, before it moves the namespace. */
  keeperCount = 0;
  readonly #services: TenancyServices;
  readonly #namespace: HostedNamespace;
  readonly #steps = new OneAtATime();
  #stepCount = 0;
  #open: { readonly term: Term; readonly leasedAtMs: number } | undefined;
  #isReady = false;

  constructor(services: TenancyServices, namespace: HostedNamespace) {
    this.#services = services;
    this.#namespace = namespace;
  }

  get isServed(): boolean {
    return this.#isReady && this.#open?.term.isRunning() === true;
  }

  get isBusy(): boolean {
    return this.#stepCount > 0;
  }

  /** On the steady clock. Undefined unless the namespace is open. */
  get leasedAtMs(): number | undefined {
    return this.#open?.leasedAtMs;
  }

  /** False if another node has the lease. */
  take(): Promise<boolean> {
    return this.#step(async () => {
      const { store, log } = this.#services;
      const term = this.#services.term();
      if (this.#open) return true;
      if (!term) throw clusterErrors.noOwner(this.#name);
      if (!(await store.leases.acquire(this.#keyspaceId))) return false;
      this.#open = { term, leasedAtMs: performance.now() };
      try {
        await this.#namespace.open();
        if (!term.isRunning()) throw clusterErrors.noOwner(this.#name);
      } catch (error) {
        await this.#shut();
        throw error;
      }
      this.#isReady = true;
      log.info({ namespace: this.#name }, "This node now serves the namespace.");
      return true;
    });
  }

  /** What was asked before is committed and answered first. Without a node, the lease is left free. */
  leave(nodeId?: string): Promise<void> {
    return this.#step(async () => {
      const { leases } = this.#services.store;
      await this.#shut();
      const isHandedOver = nodeId !== undefined && (await leases.handOver(this.#keyspaceId, nodeId));
      if (!isHandedOver) await leases.release(this.#keyspaceId);
    });
  }

  /** The lease may be another's already, so the clients go at once, and not after their commits. */
  evict(): void {
    if (!this.#open) return;
    this.#isReady = false;
    this.#services.log.warn({ namespace: this.#name }, "The lease is lost, so this node stops serving.");
    // The lapse may have been noticed in the middle of a connection's work.
    setImmediate(() => this.#namespace.disconnect());
    void this.#step(() => this.#shut());
  }

  async #shut(): Promise<void> {
    if (!this.#open) return;
    this.#isReady = false;
    await this.#namespace.suspend().catch((err) => {
      this.#services.log.error({ namespace: this.#name, err }, "The namespace did not close cleanly.");
    });
    this.#open = undefined;
  }

  #step<Result>(step: () => Promise<Result>): Promise<Result> {
    this.#stepCount++;
    return this.#steps.run(step).finally(() => this.#stepCount--);
  }

  get #keyspaceId(): number {
    return this.#namespace.record.keyspaceId;
  }

  get #name(): string {
    return this.#namespace.description.name;
  }
}
