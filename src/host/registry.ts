/** What the host itself must remember: its secrets and its namespaces. It lives in keyspace 0. */

import { newSecret } from "../auth/secrets.ts";
import type { NamespaceDescription } from "../resources/descriptions.ts";
import { openRecord, sealRecord } from "../store/checksum.ts";
import type { Key, Keyspace, Store, Writes } from "../store/store.ts";
import { OneAtATime } from "../time/one-at-a-time.ts";

export interface HostRecord {
  readonly adminToken: string;
  /** Signs the bearer tokens that Busway issues. */
  readonly signingSecret: string;
  /** Only ever rises, so that a new namespace cannot meet an old one's data. */
  readonly nextKeyspaceId: number;
  /** Undefined until the first start has finished. */
  readonly defaultKeyspaceId?: number;
}

export interface NamespaceRecord {
  readonly keyspaceId: number;
  readonly description: NamespaceDescription;
  /** Its own port. The default namespace needs none. */
  readonly port?: number;
  readonly createdAtMs: number;
  readonly updatedAtMs: number;
}

const REGISTRY_KEYSPACE_ID = 0;
const HOST_KEY = "host";
const NAMESPACE_PREFIX = "namespace/";
/** Marks a keyspace that no namespace owns: one that is half made or half deleted. */
const ORPHAN_PREFIX = "orphan/";
const RECORDS_PER_READ = 1000;

export class Registry {
  readonly #store: Store;
  readonly #keyspace: Keyspace;
  readonly #hostChanges = new OneAtATime();
  #host: HostRecord;

  private constructor(store: Store, keyspace: Keyspace, host: HostRecord) {
    this.#store = store;
    this.#keyspace = keyspace;
    this.#host = host;
  }

  /** Also finishes the deletions that a crash cut short. */
  static async open(store: Store): Promise<Registry> {
    const keyspace = await store.open(REGISTRY_KEYSPACE_ID);
    const [stored] = await keyspace.get([HOST_KEY]);
    const host = stored
      ? parse<HostRecord>(HOST_KEY, stored)
      : { adminToken: newSecret(), signingSecret: newSecret(), nextKeyspaceId: REGISTRY_KEYSPACE_ID + 1 };
    const registry = new Registry(store, keyspace, host);
    for (const keyspaceId of await registry.#readAll<number>(ORPHAN_PREFIX)) await registry.drop(keyspaceId);
    return registry;
  }

  /** Resource Manager keeps its records here too, under keys that begin with `arm/`. */
  get keyspace(): Keyspace {
    return this.#keyspace;
  }

  get host(): HostRecord {
    return this.#host;
  }

  readNamespaces(): Promise<NamespaceRecord[]> {
    return this.#readAll(NAMESPACE_PREFIX);
  }

  /** An empty keyspace. The next start drops it, unless `save` has given it to a namespace. */
  reserveKeyspace(): Promise<number> {
    return this.#hostChanges.run(async () => {
      const keyspaceId = this.#host.nextKeyspaceId;
      this.#host = { ...this.#host, nextKeyspaceId: keyspaceId + 1 };
      await this.#commit([put(HOST_KEY, this.#host), put(ORPHAN_PREFIX + keyspaceId, keyspaceId)]);
      return keyspaceId;
    });
  }

  /** Stores all of it or none. */
  save(records: readonly NamespaceRecord[], hostChanges: Partial<HostRecord> = {}): Promise<void> {
    const writes = records.flatMap((record) => [
      put(NAMESPACE_PREFIX + record.keyspaceId, record),
      erase(ORPHAN_PREFIX + record.keyspaceId),
    ]);
    return this.#hostChanges.run(async () => {
      const host = { ...this.#host, ...hostChanges };
      await this.#commit([put(HOST_KEY, host), ...writes]);
      this.#host = host;
    });
  }

  /** From here on the namespace is gone, though its data stays until `drop`. */
  remove(keyspaceId: number): Promise<void> {
    return this.#commit([erase(NAMESPACE_PREFIX + keyspaceId), put(ORPHAN_PREFIX + keyspaceId, keyspaceId)]);
  }

  /** Deletes the data of a keyspace that no namespace owns. */
  async drop(keyspaceId: number): Promise<void> {
    await this.#store.drop(keyspaceId);
    await this.#commit([erase(ORPHAN_PREFIX + keyspaceId)]);
  }

  /** A rejected commit may have landed all the same, and memory must follow what is stored. */
  async #commit(entries: Write[]): Promise<void> {
    const writes: Writes = new Map(entries);
    try {
      await this.#keyspace.commit(writes);
    } catch (error) {
      const stored = await this.#keyspace.get(entries.map(([key]) => key));
      if (!entries.every(([, value], index) => isSame(value, stored[index]))) throw error;
    }
  }

  async #readAll<Value>(prefix: string): Promise<Value[]> {
    const values: Value[] = [];
    for (let from = prefix; ; ) {
      const records = await this.#keyspace.range({ from, to: `${prefix}\xff`, limit: RECORDS_PER_READ });
      const last = records.at(-1);
      if (!last) return values;
      values.push(...records.map(({ key, value }) => parse<Value>(key, value)));
      from = `${last.key}\0`;
    }
  }
}

type Write = readonly [Key, Buffer | undefined];

function put(key: Key, value: unknown): Write {
  return [key, sealRecord(key, Buffer.from(JSON.stringify(value)))];
}

function erase(key: Key): Write {
  return [key, undefined];
}

function parse<Value>(key: Key, record: Buffer): Value {
  return JSON.parse(openRecord(key, record).toString());
}

function isSame(one: Buffer | undefined, other: Buffer | undefined): boolean {
  return one && other ? one.equals(other) : one === other;
}
