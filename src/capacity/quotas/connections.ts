/** The connections that count against one namespace's quota. */

import type { BuswayError } from "../../errors/busway-error.ts";
import { quotaErrors } from "../../errors/quotas.ts";
import { DEFAULT_PRESET, PAY_AS_YOU_GO, packOf, presetOf } from "../../resources/quotas/packs.ts";
import type { Quotas } from "../../resources/quotas/quotas.ts";

/** Who holds a connection. All but the address is the client's own word. */
export interface Holder {
  readonly address: string | undefined;
  readonly library: string;
  /** What the client calls itself. Some libraries give all of a process's connections the same name. */
  readonly container: string | undefined;
  readonly openedAtMs: number;
  readonly linkCount: number;
  readonly entities: readonly string[];
}

/** A connection of any protocol. */
export interface CountedConnection {
  describe(): Holder;
  close(reason: BuswayError): void;
}

export class Connections {
  readonly #quotas: Quotas;
  /** With the number by which an operator names each, in order of age. */
  readonly #ids = new Map<CountedConnection, number>();
  readonly #watchers = new Set<(change: 1 | -1) => void>();
  #nextId = 1;

  constructor(quotas: Quotas) {
    this.#quotas = quotas;
    quotas.watch(() => quotas.note("connections", this.size));
  }

  get size(): number {
    return this.#ids.size;
  }

  /** Counts the connection if there is room, and says whether it is counted. */
  admit(connection: CountedConnection): boolean {
    if (this.#ids.has(connection)) return true;
    if (!this.#quotas.gauges.connections.admits(this.size + 1)) return false;
    this.#ids.set(connection, this.#nextId++);
    for (const watcher of this.#watchers) watcher(1);
    return true;
  }

  /** What to tell a client that was not admitted. */
  refusal(): BuswayError {
    const { plan, serverPreset } = this.#quotas;
    const isOlder = packOf(plan) !== PAY_AS_YOU_GO || presetOf(plan, serverPreset) !== DEFAULT_PRESET;
    return this.#quotas.refusal("connections", this.size, quotaErrors.connections(plan.name, isOlder));
  }

  release(connection: CountedConnection): void {
    if (!this.#ids.delete(connection)) return;
    for (const watcher of this.#watchers) watcher(-1);
  }

  /** The watcher is told of each connection that begins or ceases to count. */
  watch(watcher: (change: 1 | -1) => void): void {
    this.#watchers.add(watcher);
  }

  /** An open portal asks for this every few seconds, and spreading 5,000 objects is slow. */
  list(): (Holder & { readonly id: number })[] {
    return Array.from(this.#ids, ([connection, id]) => Object.assign(connection.describe(), { id }));
  }

  close(id: number): void {
    const [connection] = [...this.#ids].find(([, known]) => known === id) ?? [];
    if (!connection) throw quotaErrors.unknownConnection(id);
    connection.close(quotaErrors.closedByOperator());
  }
}
