/** What the host itself must remember: its secrets and its namespaces. It lives in keyspace 0. */

import { newSecret } from "../auth/secrets.ts";
import type { NamespaceDescription } from "../resources/descriptions.ts";
import { decodeJson, encodeJson, recordsUnder } from "../store/json-records.ts";
import type { Key, Keyspace, Store, Writes } from "../store/store.ts";
import { OneAtATime } from "../time/one-at-a-time.ts";

export interface HostRecord {
  readonly adminToken: string;
  /** Signs the bearer tokens that Busway issues. */
  readonly signingSecret: string;
  /** Only ever rises, so that a new namespace cannot meet an old one's data. */
  readonly nextKeyspaceId: number;
  /** Rises with each change of a namespace or a secret, so that the nodes of a cluster can tell. */
  readonly revision: number;
  /** Undefined until the first start has finished. */
  readonly defaultKeyspaceId?: number;
}

export interface NamespaceRecord {
  readonly keyspaceId: number;
  readonly description: NamespaceDescription;
  /** Its own port. The default namespace needs none. */
  readonly port?: number;
  /** How often the bearer tokens issued for it have been revoked, if ever. */
  readonly tokenRevocations?: number;
  readonly createdAtMs: number;
  readonly updatedAtMs: number;
}

export const REGISTRY_KEYSPACE_ID = 0;
const HOST_KEY = "host";
export const NAMESPACE_PREFIX = "namespace/";
/** Marks a keyspace that no namespace owns: one that is half made or half deleted. */
const ORPHAN_PREFIX = "orphan/";

export class Registry {
  readonly #store: Store;
  readonly #hostChanges = new OneAtATime();
  #keyspace: Keyspace;
  #host: HostRecord;

  private constructor(store: Store, keyspace: Keyspace, host: HostRecord) {
    this.#store = store;
    this.#keyspace = keyspace;
    this.#host = host;
  }

  /** It writes nothing. */
  static async open(store: Store): Promise<Registry> {
    const host = {
      adminToken: newSecret(),
      signingSecret: newSecret(),
      nextKeyspaceId: REGISTRY_KEYSPACE_ID + 1,
      revision: 0,
    };
    const registry = new Registry(store, await store.open(REGISTRY_KEYSPACE_ID), host);
    await registry.reload();
    return registry;
  }

  /** In a cluster, other nodes write it too. */
  async reload(): Promise<void> {
    const [stored] = await this.#keyspace.get([HOST_KEY]);
    if (stored) this.#host = decodeJson({ key: HOST_KEY, value: stored });
  }

  /** From here on it is written through this keyspace, which sees to a cluster's lease. */
  share(keyspace: Keyspace): void {
    this.#keyspace = keyspace;
  }

  /** The keyspaces whose creation or deletion a crash cut short. */
  readOrphans(): Promise<number[]> {
    return this.#readAll(ORPHAN_PREFIX);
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
    return this.#revise(writes, hostChanges);
  }

  /** From here on the namespace is gone, though its data stays until `drop`. */
  remove(keyspaceId: number): Promise<void> {
    return this.#revise([erase(NAMESPACE_PREFIX + keyspaceId), put(ORPHAN_PREFIX + keyspaceId, keyspaceId)]);
  }

  /** Deletes the data of a keyspace that no namespace owns. */
  async drop(keyspaceId: number): Promise<void> {
    await this.#store.drop(keyspaceId);
    await this.#commit([erase(ORPHAN_PREFIX + keyspaceId)]);
  }

  #revise(writes: Write[], hostChanges: Partial<HostRecord> = {}): Promise<void> {
    return this.#hostChanges.run(async () => {
      const host = { ...this.#host, ...hostChanges, revision: this.#host.revision + 1 };
      await this.#commit([put(HOST_KEY, host), ...writes]);
      this.#host = host;
    });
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
    return (await recordsUnder(this.#keyspace, prefix)).map(decodeJson<Value>);
  }
}

type Write = readonly [Key, Buffer | undefined];

function put(key: Key, value: unknown): Write {
  return [key, encodeJson(key, value)];
}

function erase(key: Key): Write {
  return [key, undefined];
}

function isSame(one: Buffer | undefined, other: Buffer | undefined): boolean {
  return one && other ? one.equals(other) : one === other;
}
