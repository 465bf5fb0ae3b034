/** The durable store. All keyspaces share one LMDB environment, each behind a prefix of four bytes. */

import assert from "node:assert";
import { resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { getSystemErrorMap } from "node:util";
import { BuswayError } from "../errors/busway-error.ts";
import { storeErrors } from "../errors/store-errors.ts";
import { claimDataFolder } from "./data-folder.ts";
import { GroupCommit } from "./group-commit.ts";
import { checkKey, checkKeyspaceId, checkRange, KEY_BYTES_MAX } from "./keys.ts";
import { LmdbEnvironment, type Write } from "./lmdb-environment.ts";
import type { Key, KeyRange, Keyspace, Snapshot, Store, StoredRecord, Writes } from "./store.ts";

const PREFIX_BYTES = 4;
/** What a bound holds beyond this many bytes cannot change how it compares with a key. */
const BOUND_BYTES_MAX = KEY_BYTES_MAX + 1;
const PAST_EVERY_KEY = "\xff".repeat(BOUND_BYTES_MAX);
const DROPPED_KEYS_PER_COMMIT = 1000;

export async function openLmdbStore(folder: string): Promise<Store> {
  const path = resolve(folder);
  try {
    const { database, release } = claimDataFolder(path, () => new LmdbEnvironment(path));
    return new LmdbStore(database, release);
  } catch (error) {
    if (error instanceof BuswayError) throw error;
    throw storeErrors.folderUnusable(path, reasonOf(error as NodeJS.ErrnoException), error);
  }
}

function reasonOf({ code, errno, message }: NodeJS.ErrnoException): string {
  if (code === "EEXIST" || code === "ENOTDIR") return "a file is in its place";
  const [, description] = getSystemErrorMap().get(errno ?? 0) ?? [];
  return description ?? message.replace(/\n.*/s, "");
}

class LmdbStore implements Store {
  readonly #environment: LmdbEnvironment;
  readonly #releaseFolder: () => void;
  readonly #commits: GroupCommit<Write>;
  #closed: Promise<void> | undefined;

  constructor(environment: LmdbEnvironment, releaseFolder: () => void) {
    this.#environment = environment;
    this.#releaseFolder = releaseFolder;
    this.#commits = new GroupCommit((writes) => environment.write(writes));
  }

  async open(keyspaceId: number): Promise<Keyspace> {
    this.#checkOpen();
    const prefix = prefixOf(keyspaceId);
    return {
      commit: (writes) => this.#commit(prefix, writes),
      get: (keys) => this.#get(prefix, keys),
      range: (range) => this.#range(prefix, range),
    };
  }

  async drop(keyspaceId: number): Promise<void> {
    const prefix = prefixOf(keyspaceId);
    const slice = { from: prefix, to: prefix + PAST_EVERY_KEY, limit: DROPPED_KEYS_PER_COMMIT };
    // The first commit is empty: it waits for those in flight, whose keys must go too.
    let keys: Key[] = [];
    do {
      this.#checkOpen();
      await this.#commits.commit(keys.map((key) => [key, undefined]));
      this.#checkOpen();
      keys = this.#environment.keys(slice);
    } while (keys.length > 0);
  }

  async *snapshot(): Snapshot {
    this.#checkOpen();
    for (const records of this.#environment.snapshot()) {
      yield records.map(({ key, value }) => ({
        keyspaceId: Buffer.from(key, "latin1").readUInt32BE(),
        key: key.slice(PREFIX_BYTES),
        value,
      }));
      // A fast reader must not keep the clients waiting.
      await nextTurn();
    }
  }

  close(): Promise<void> {
    this.#closed ??= this.#commits
      .idle()
      .then(() => this.#environment.close())
      .finally(this.#releaseFolder);
    return this.#closed;
  }

  #checkOpen(): void {
    assert(!this.#closed, "the store is closed");
  }

  async #commit(prefix: Key, writes: Writes): Promise<void> {
    this.#checkOpen();
    const prefixed: Write[] = [];
    for (const [key, value] of writes) {
      checkKey(key);
      prefixed.push([prefix + key, value]);
    }
    await this.#commits.commit(prefixed);
  }

  async #get(prefix: Key, keys: readonly Key[]): Promise<(Buffer | undefined)[]> {
    this.#checkOpen();
    for (const key of keys) checkKey(key);
    return keys.map((key) => this.#environment.get(prefix + key));
  }

  async #range(prefix: Key, range: KeyRange): Promise<StoredRecord[]> {
    this.#checkOpen();
    checkRange(range);
    const records = this.#environment.range({
      ...range,
      from: prefix + range.from.slice(0, BOUND_BYTES_MAX),
      to: prefix + range.to.slice(0, BOUND_BYTES_MAX),
    });
    return records.map(({ key, value }) => ({ key: key.slice(PREFIX_BYTES), value }));
  }
}

function prefixOf(keyspaceId: number): Key {
  checkKeyspaceId(keyspaceId);
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(keyspaceId);
  return prefix.toString("latin1");
}
