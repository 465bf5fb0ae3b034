/** A lease that the nodes take in turns, each for as long as it has work under it. */

import { setTimeout } from "node:timers/promises";
import { controlErrors } from "../../../errors/control.ts";
import { hostErrors } from "../../../errors/host.ts";
import type { PostgresStore } from "../../../store/postgres/postgres-store.ts";
import type { Keyspace } from "../../../store/store.ts";

const RETRY_MS = 25;
const WAIT_MS_MAX = 60_000;

export class SharedLease {
  readonly #store: PostgresStore;
  readonly #keyspaceId: number;
  #taskCount = 0;
  #taken: Promise<Keyspace> | undefined;
  #isClosed = false;

  constructor(store: PostgresStore, keyspaceId: number) {
    this.#store = store;
    this.#keyspaceId = keyspaceId;
  }

  /**
   * It keeps out other nodes, but not this one's other tasks. It is never taken anew under a running task, so
   * one that has outlasted the lease, and may have read what is no longer so, cannot write.
   */
  async hold<Result>(task: (keyspace: Keyspace) => Promise<Result>): Promise<Result> {
    this.#taskCount++;
    this.#taken ??= this.#take();
    try {
      return await task(await this.#taken);
    } finally {
      if (--this.#taskCount === 0) await this.#release();
    }
  }

  /** The keyspace, read freely and written under the lease. */
  async open(): Promise<Keyspace> {
    const { get, range } = await this.#store.open(this.#keyspaceId);
    return { get, range, commit: (writes) => this.hold((keyspace) => keyspace.commit(writes)) };
  }

  /** Ends the waiting. Tasks that have the lease go on. */
  close(): void {
    this.#isClosed = true;
  }

  async #take(): Promise<Keyspace> {
    const deadlineMs = performance.now() + WAIT_MS_MAX;
    while (!(await this.#store.leases.acquire(this.#keyspaceId))) {
      if (this.#isClosed) throw hostErrors.stopping();
      if (performance.now() > deadlineMs) throw controlErrors.turnNeverCame();
      await setTimeout(RETRY_MS);
    }
    return this.#store.open(this.#keyspaceId);
  }

  async #release(): Promise<void> {
    this.#taken = undefined;
    // The node's next renewal finishes a release that fails.
    await this.#store.leases.release(this.#keyspaceId).catch(() => {});
  }
}
