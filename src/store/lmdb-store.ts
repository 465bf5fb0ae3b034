/** The durable store. All keyspaces share one LMDB environment, each behind a prefix of four bytes. */

import assert from "node:assert";
import { resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { getSystemErrorMap } from "node:util";
import { BuswayError } from "../errors/busway-error.ts";
import { storeErrors } from "../errors/store-errors.ts";
import { type Log, silentLog } from "../log.ts";
import { claimDataFolder } from "./data-folder.ts";
import { costOf, DiskRoom, makeRoomToStart } from "./disk-room.ts";
import { GroupCommit } from "./group-commit.ts";
import { checkKey, checkKeyspaceId, checkRange, KEY_BYTES_MAX } from "./keys.ts";
import { lastEnding, RunMark } from "./last-run.ts";
import { LmdbEnvironment, type Write } from "./lmdb-environment.ts";
import { PREFIX_BYTES } from "./lmdb-file.ts";
import { findDamage } from "./start-check.ts";
import type { Key, KeyRange, Keyspace, Snapshot, Store, StoredRecord, Writes } from "./store.ts";

/** What a bound holds beyond this many bytes cannot change how it compares with a key. */
const BOUND_BYTES_MAX = KEY_BYTES_MAX + 1;
const PAST_EVERY_KEY = "\xff".repeat(BOUND_BYTES_MAX);
const DROPPED_KEYS_PER_COMMIT = 1000;

export async function openLmdbStore(folder: string, log: Log = silentLog): Promise<Store> {
  const path = resolve(folder);
  try {
    const check = (dataFile: string) => findDamage(dataFile, lastEnding(path), log);
    const { database, release } = claimDataFolder(path, check, () => {
      makeRoomToStart(path);
      const mark = new RunMark(path, lastEnding(path));
      return { mark, environment: mark.inside(() => new LmdbEnvironment(path)) };
    });
    return new LmdbStore({ ...database, folder: path, release, log });
  } catch (error) {
    throw folderRefusal(path, error);
  }
}

export function folderRefusal(folder: string, error: unknown): BuswayError {
  if (error instanceof BuswayError) return error;
  return storeErrors.folderUnusable(folder, reasonOf(error as NodeJS.ErrnoException), error);
}

function reasonOf({ code, errno, message }: NodeJS.ErrnoException): string {
  if (code === "EEXIST" || code === "ENOTDIR") return "a file is in its place";
  const [, description] = getSystemErrorMap().get(errno ?? 0) ?? [];
  return description ?? message.replace(/\n.*/s, "");
}

interface OpenFolder {
  readonly folder: string;
  readonly environment: LmdbEnvironment;
  readonly mark: RunMark;
  readonly log: Log;
  release(): void;
}

class LmdbStore implements Store {
  readonly #environment: LmdbEnvironment;
  readonly #mark: RunMark;
  readonly #room: DiskRoom;
  readonly #releaseFolder: () => void;
  readonly #commits: GroupCommit<Write>;
  #closed: Promise<void> | undefined;

  constructor({ folder, environment, mark, log, release }: OpenFolder) {
    this.#environment = environment;
    this.#releaseFolder = release;
    this.#mark = mark;
    const fileUse = () => (environment.reopening || this.#closed ? undefined : environment.fileUse());
    this.#room = new DiskRoom(folder, fileUse, log);
    this.#commits = new GroupCommit((writes) => this.#transact(writes));
  }

  async open(keyspaceId: number): Promise<Keyspace> {
    this.#checkOpen();
    const prefix = prefixOf(keyspaceId);
    return {
      room: this.#room,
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
      keys = await this.#read(() => this.#environment.keys(slice));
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
      .then(() => this.#room.idle())
      .then(() => this.#environment.close())
      .then(() => this.#mark.remove())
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
    const bytes = costOf(prefixed);
    this.#room.beginCommit(bytes);
    try {
      await this.#commits.commit(prefixed);
    } finally {
      this.#room.endCommit(bytes);
    }
  }

  /** A new try writes every page again, so it never trusts what a failed sync left in the system's cache. */
  async #transact(writes: readonly Write[]): Promise<void> {
    for (;;) {
      try {
        return await this.#environment.write(writes);
      } catch (error) {
        if (!(await this.#room.makeRoomAfter(error, costOf(writes)))) throw error;
      }
    }
  }

  #read<Result>(read: () => Result): Result | Promise<Result> {
    this.#checkOpen();
    return this.#environment.reopening?.then(() => this.#read(read)) ?? this.#mark.inside(read);
  }

  async #get(prefix: Key, keys: readonly Key[]): Promise<(Buffer | undefined)[]> {
    for (const key of keys) checkKey(key);
    return this.#read(() => keys.map((key) => this.#environment.get(prefix + key)));
  }

  async #range(prefix: Key, range: KeyRange): Promise<StoredRecord[]> {
    checkRange(range);
    const prefixed = {
      ...range,
      from: prefix + range.from.slice(0, BOUND_BYTES_MAX),
      to: prefix + range.to.slice(0, BOUND_BYTES_MAX),
    };
    return this.#read(() =>
      this.#environment.range(prefixed).map(({ key, value }) => ({ key: key.slice(PREFIX_BYTES), value })),
    );
  }
}

function prefixOf(keyspaceId: number): Key {
  checkKeyspaceId(keyspaceId);
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(keyspaceId);
  return prefix.toString("latin1");
}
