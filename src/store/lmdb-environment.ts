/** One LMDB environment with latin1 keys: all that depends on how lmdb-js behaves. */

import { statSync } from "node:fs";
import { join } from "node:path";
import type { RootDatabase, Transaction } from "lmdb";
import { DATA_FILE, FILE_MODE } from "./data-folder.ts";
import { loadLmdb } from "./native.ts";
import type { Key, KeyRange, StoredRecord } from "./store.ts";

/** A put, or a delete where the value is `undefined`. */
export type Write = readonly [key: Key, value: Buffer | undefined];

export interface FileUse {
  readonly fileBytes: number;
  readonly usedBytes: number;
}

interface TreeStats {
  readonly pageSize: number;
  readonly treeBranchPageCount: number;
  readonly treeLeafPageCount: number;
  readonly overflowPages: number;
}

const OPTIONS = {
  // Otherwise a path with a dot is taken for a file.
  noSubdir: false,
  // Otherwise a write resolves before it is on the disk.
  overlappingSync: false,
  permissionsMode: FILE_MODE,
  // Address space, not memory or disk. LMDB doubles it when needed, but never unmaps the outgrown maps.
  mapSize: 64 * 2 ** 30,
  // The writer thread starts once a batch is whole and one more instruction follows it. See `write`.
  eventTurnBatching: false,
  batchStartThreshold: Number.POSITIVE_INFINITY,
  txnStartThreshold: 1,
  encoding: "binary",
  keyEncoder: {
    writeKey: (key: Key, target: Buffer, start: number) => start + target.write(key, start, "latin1"),
    readKey: (source: Buffer, start: number, end: number) => source.toString("latin1", start, end),
  },
} as const;

const SNAPSHOT_BATCH_BYTES = 256 * 1024;
/** Each takes one of LMDB's 126 readers, and with none left every other read would fail. */
const SNAPSHOTS_MAX = 64;

export class LmdbEnvironment {
  readonly #folder: string;
  /** Each is the way to end one. Snapshots that begin in the same turn share a transaction, which counts them. */
  readonly #snapshots = new Set<() => void>();
  /** Set while it starts afresh after a failed commit. Reads must wait for it. */
  reopening: Promise<void> | undefined;
  #opened: RootDatabase<Buffer, Key> | undefined;

  constructor(folder: string) {
    this.#folder = folder;
    this.#database();
  }

  /** A copy, which stays valid. lmdb-js ends its read transaction at each commit and after each turn. */
  get(key: Key): Buffer | undefined {
    return this.#database().getBinary(key);
  }

  range({ from, to, limit, reverse }: KeyRange): StoredRecord[] {
    const bounds = reverse
      ? { start: to, end: from, reverse, exclusiveStart: true, inclusiveEnd: true }
      : { start: from, end: to };
    // Read to the end at once: an open cursor would keep freed pages from being used again.
    return [...this.#database().getRange({ ...bounds, limit })];
  }

  keys({ from, to, limit }: Omit<KeyRange, "reverse">): Key[] {
    return [...this.#database().getKeys({ start: from, end: to, limit })];
  }

  /** One read transaction. While it lasts, freed pages are not used again. */
  *snapshot(): Generator<StoredRecord[]> {
    if (this.#snapshots.size >= SNAPSHOTS_MAX) throw new Error("too many snapshots are open");
    const transaction = this.#database().useReadTransaction();
    const end = (): void => {
      if (this.#snapshots.delete(end)) transaction.done();
    };
    this.#snapshots.add(end);
    try {
      let batch = this.#batchAfter("", transaction);
      for (let last = batch.at(-1); last; last = batch.at(-1)) {
        yield batch;
        if (!this.#snapshots.has(end)) throw new Error("the store was closed during a snapshot");
        batch = this.#batchAfter(last.key, transaction);
      }
    } finally {
      end();
    }
  }

  fileUse(): FileUse {
    const stats = this.#database().getStats() as TreeStats & { free: TreeStats };
    const pagesOf = (tree: TreeStats) =>
      tree.treeBranchPageCount + tree.treeLeafPageCount + tree.overflowPages;
    const fileBytes = statSync(join(this.#folder, DATA_FILE), { throwIfNoEntry: false })?.size ?? 0;
    // The counts come from a header, where a flipped bit could otherwise make any disk look full.
    return {
      fileBytes,
      usedBytes: Math.min(fileBytes, (pagesOf(stats) + pagesOf(stats.free)) * stats.pageSize),
    };
  }

  /**
   * One transaction and its sync. Call it once at a time, and with valid keys alone:
   * a batch that throws halfway keeps its earlier puts.
   */
  async write(writes: readonly Write[]): Promise<void> {
    const database = this.#database();
    const committed = database.batch(() => {
      for (const [key, value] of writes) {
        if (value === undefined) database.remove(key);
        else database.put(key, value);
      }
    });
    // This joins the same transaction, and starts the writer now instead of in the next turn.
    database.batch(() => {});
    try {
      await committed;
    } catch (error) {
      const cause = await causeOf(error);
      // After a failed write of its meta page, LMDB never answers another transaction. So start afresh.
      this.reopening = this.close().finally(() => {
        this.reopening = undefined;
      });
      await this.reopening;
      throw cause;
    }
  }

  async close(): Promise<void> {
    for (const end of this.#snapshots) end();
    await this.#opened?.close();
    this.#opened = undefined;
  }

  #batchAfter(key: Key, transaction: Transaction): StoredRecord[] {
    const batch: StoredRecord[] = [];
    let bytes = 0;
    for (const record of this.#database().getRange({ start: `${key}\0`, transaction })) {
      batch.push(record);
      bytes += record.key.length + record.value.length;
      if (bytes >= SNAPSHOT_BATCH_BYTES) break;
    }
    return batch;
  }

  #database(): RootDatabase<Buffer, Key> {
    this.#opened ??= loadLmdb().open<Buffer, Key>(this.#folder, OPTIONS);
    return this.#opened;
  }
}

/** The system's error comes as a second rejected promise, which would end the process if left unhandled. */
function causeOf(error: unknown): Promise<unknown> {
  const { commitError } = error as { commitError?: Promise<never> };
  return Promise.race([commitError, error]).then(
    () => error,
    (cause: unknown) => cause,
  );
}
