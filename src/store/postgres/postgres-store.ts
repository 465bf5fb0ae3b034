/** The store that a cluster shares. Any node reads any keyspace, and only its lease's holder writes it. */

import assert from "node:assert";
import { randomInt, randomUUID } from "node:crypto";
import type { ClientBase } from "pg";
import { LeaseLost, postgresErrors } from "../../errors/postgres.ts";
import { checkKey, checkKeyspaceId, checkRange } from "../keys.ts";
import type { Keyspace, Snapshot, Store } from "../store.ts";
import { DatabaseAddress } from "./address.ts";
import { asSetupError, Connections } from "./connections.ts";
import { Leases } from "./leases.ts";
import { migrate } from "./migrations.ts";
import { Nodes } from "./nodes.ts";
import { readKeys, readRange } from "./reads.ts";
import { readSnapshot } from "./snapshots.ts";
import { Vacuum } from "./vacuum.ts";
import { Writer } from "./writer.ts";

export interface Timeouts {
  /** For nodes and leases. */
  readonly controlMs: number;
  readonly dataMs: number;
}

const TIMEOUTS: Timeouts = { controlMs: 3_000, dataMs: 15_000 };
const READERS = 4;
const DROPPED_KEYS_PER_COMMIT = 200;

export async function openPostgresStore(url: string, timeouts = TIMEOUTS): Promise<PostgresStore> {
  const address = new DatabaseAddress(url);
  const setup = new Connections(address, { purpose: "setup", count: 1, timeoutMs: timeouts.dataMs });
  try {
    await migrate(setup, address.place);
    const [generation] = await setup.query<{ id: string }>("SELECT id FROM busway.generation");
    assert(generation, "the schema has no generation");
    return new PostgresStore(address, generation.id, timeouts);
  } catch (error) {
    throw asSetupError(address, error);
  } finally {
    await setup.close();
  }
}

export class PostgresStore implements Store {
  /** New at each start, so that a process never inherits a lease. */
  readonly nodeId: string = randomUUID();
  readonly nodes: Nodes;
  readonly leases: Leases;
  readonly #address: DatabaseAddress;
  /** Apart from the data's, so that a renewal never waits behind a large commit or read. */
  readonly #control: Connections;
  readonly #reads: Connections;
  readonly #writes: Connections;
  readonly #vacuum: Vacuum;
  readonly #writer: Writer;
  readonly #listeners = new Set<(topic: string) => void>();
  #hasListened = false;
  #closed: Promise<void> | undefined;

  constructor(address: DatabaseAddress, generation: string, { controlMs, dataMs }: Timeouts) {
    this.#address = address;
    const lockId = randomInt(2 ** 32, 2 ** 48);
    const onConnect = (client: ClientBase) =>
      endForerunners(client, lockId).then(() => this.#listenOn(client));
    this.#control = new Connections(address, {
      purpose: "leases",
      count: 1,
      timeoutMs: controlMs,
      onConnect,
    });
    this.#reads = new Connections(address, { purpose: "reads", count: READERS, timeoutMs: dataMs });
    this.#writes = new Connections(address, { purpose: "commits", count: 1, timeoutMs: dataMs });
    this.leases = new Leases(this.#control, this.nodeId);
    this.nodes = new Nodes(this.#control, this.leases, generation);
    this.#vacuum = new Vacuum(address);
    this.#writer = new Writer(this.#writes, this.leases, this.#vacuum);
  }

  /** The handle writes under the lease that this node holds now, and never under a later one. */
  async open(keyspaceId: number): Promise<Keyspace> {
    this.#checkOpen();
    checkKeyspaceId(keyspaceId);
    const tenure = this.leases.tenureOf(keyspaceId);
    return {
      commit: async (writes) => {
        this.#checkOpen();
        for (const key of writes.keys()) checkKey(key);
        if (!tenure) throw new LeaseLost();
        await this.#writer.commit(tenure, writes);
      },
      get: async (keys) => {
        for (const key of keys) checkKey(key);
        await this.#prepareToRead(keyspaceId);
        return readKeys(this.#reads, keyspaceId, keys);
      },
      range: async (range) => {
        checkRange(range);
        await this.#prepareToRead(keyspaceId);
        return readRange(this.#reads, keyspaceId, range);
      },
    };
  }

  /** Takes the lease for the while, if this node does not hold it. */
  async drop(keyspaceId: number): Promise<void> {
    this.#checkOpen();
    if (this.leases.holds(keyspaceId)) return this.#empty(keyspaceId);
    if (!(await this.leases.acquire(keyspaceId))) throw postgresErrors.leasedElsewhere();
    try {
      await this.#empty(keyspaceId);
    } finally {
      await this.leases.release(keyspaceId);
    }
  }

  snapshot(): Snapshot {
    this.#checkOpen();
    return readSnapshot(this.#address);
  }

  /** Hears `leases`, `nodes`, whatever any node notifies, and `reconnected` when some may have been missed. */
  listen(listener: (topic: string) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async notify(topic: string): Promise<void> {
    await this.#control.query("SELECT pg_notify('busway', $1)", [topic]);
  }

  query<Row>(text: string, values?: unknown[]): Promise<Row[]> {
    return this.#reads.query(text, values);
  }

  close(): Promise<void> {
    this.#listeners.clear();
    this.#closed ??= this.#writer.idle().then(async () => {
      this.#vacuum.close();
      await Promise.all([this.#control.close(), this.#reads.close(), this.#writes.close()]);
    });
    return this.#closed;
  }

  #checkOpen(): void {
    assert(!this.#closed, "the store is closed");
  }

  /** Whoever reads after a failed commit must see its final outcome. */
  async #prepareToRead(keyspaceId: number): Promise<void> {
    this.#checkOpen();
    const tenure = this.leases.tenureOf(keyspaceId);
    if (tenure?.isInDoubt) await this.leases.settle(tenure);
  }

  async #empty(keyspaceId: number): Promise<void> {
    const keyspace = await this.open(keyspaceId);
    const text = "SELECT key FROM busway.records WHERE keyspace = $1 AND key >= $2 ORDER BY key LIMIT $3";
    // The first commit is empty: it waits for those in flight, whose keys must go too.
    let rows: { key: Buffer }[] = [];
    do {
      await keyspace.commit(new Map(rows.map(({ key }) => [key.toString("latin1"), undefined])));
      rows = await this.query(text, [keyspaceId, rows.at(-1)?.key ?? "", DROPPED_KEYS_PER_COMMIT]);
    } while (rows.length > 0);
  }

  async #listenOn(client: ClientBase): Promise<void> {
    client.on("notification", ({ payload = "" }) => this.#tell(payload));
    await client.query("LISTEN busway");
    if (this.#hasListened) this.#tell("reconnected");
    this.#hasListened = true;
  }

  #tell(topic: string): void {
    for (const listener of this.#listeners) listener(topic);
  }
}

/**
 * A statement that was given up may still be on its way, to take or free a lease long after. So each connection
 * for leases holds the node's lock, and ends the one that had it before.
 */
async function endForerunners(client: ClientBase, lockId: number): Promise<void> {
  await client.query(`
    SELECT pg_terminate_backend(pid) FROM pg_locks
    WHERE locktype = 'advisory' AND objsubid = 1 AND (classid::bigint << 32 | objid::bigint) = ${lockId};
    SELECT pg_advisory_lock(${lockId})`);
}
