/**
 * Vacuums after so much has been written. Autovacuum looks only once a minute, in which a busy queue leaves
 * gigabytes of dead rows for its reads to step over. Pages that are freed soon are also used again while cached.
 */

import type { Client } from "pg";
import { MIB } from "../../bytes.ts";
import type { DatabaseAddress } from "./address.ts";
import { Connections } from "./connections.ts";

const BYTES_BETWEEN = 128 * MIB;
/** So that small rows and deletes count too. */
const BYTES_PER_WRITE = 2048;
/** A vacuum reads whole indexes, which a large backlog makes long. So it rests this many times as long as it ran. */
const REST_FACTOR = 4;

export class Vacuum {
  readonly #connections: Connections;
  #client: Client | undefined;
  #bytes = 0;
  #restsUntilMs = 0;

  constructor(address: DatabaseAddress) {
    const onConnect = async (client: unknown) => {
      this.#client = client as Client;
    };
    this.#connections = new Connections(address, {
      purpose: "vacuum",
      count: 1,
      timeoutMs: 600_000,
      onConnect,
    });
  }

  countWrite(bytes: number): void {
    this.#bytes += BYTES_PER_WRITE + bytes;
    if (this.#bytes >= BYTES_BETWEEN && performance.now() >= this.#restsUntilMs) void this.#run();
  }

  /** Does not wait for a vacuum under way. */
  close(): void {
    void this.#client?.end();
    void this.#connections.close();
  }

  async #run(): Promise<void> {
    const startMs = performance.now();
    this.#bytes = 0;
    this.#restsUntilMs = Number.POSITIVE_INFINITY;
    // Commits report a database that is away, and autovacuum makes up for a vacuum that was missed.
    await this.#connections.query("VACUUM (SKIP_LOCKED) busway.records").catch(() => {});
    const endMs = performance.now();
    this.#restsUntilMs = endMs + (endMs - startMs) * REST_FACTOR;
  }
}
