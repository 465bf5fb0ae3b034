/** The contract between the broker and whatever keeps its data. */

/** One byte a character (latin1), so that keys order the same as strings and as bytes. At most 1,024. */
export type Key = string;

/** Puts, and deletes where the value is `undefined`. */
export type Writes = ReadonlyMap<Key, Buffer | undefined>;

export interface KeyRange {
  /** Inclusive. */
  readonly from: Key;
  /** Exclusive. */
  readonly to: Key;
  readonly limit: number;
  /** Starts from the high end. The bounds keep their meaning. */
  readonly reverse?: boolean;
}

export interface StoredRecord {
  readonly key: Key;
  readonly value: Buffer;
}

/**
 * One namespace's ordered keys. A read sees every commit that resolved before it was called, and all or
 * none of a commit still in flight. Neither side changes a buffer after handing it over.
 */
export interface Keyspace {
  /** Absent if the store cannot tell how full it is. */
  readonly room?: Room | undefined;
  /** Atomic, and synced to the disk when it resolves. After a rejection its outcome is unknown. */
  commit(writes: Writes): Promise<void>;
  get(keys: readonly Key[]): Promise<(Buffer | undefined)[]>;
  range(range: KeyRange): Promise<StoredRecord[]>;
}

export interface SnapshotRecord extends StoredRecord {
  readonly keyspaceId: number;
}

/** Records in batches of bounded size. Whoever stops early must return from it. */
export type Snapshot = AsyncGenerator<SnapshotRecord[]>;

export interface Room {
  /** Whether this much more may be stored. It is cheap while the answer is yes. */
  admits(bytes: number): boolean;
}

export interface Store {
  /** Keyspaces are numbered from 0 to 2^32 - 1, and an unused one is empty. */
  open(keyspaceId: number): Promise<Keyspace>;
  /** Deletes all that the keyspace holds, in commits of bounded size. */
  drop(keyspaceId: number): Promise<void>;
  /** Every record, by keyspace and key, as they were when the first batch was asked for. Commits go on meanwhile. */
  snapshot(): Snapshot;
  /** Waits for the commits in flight. */
  close(): Promise<void>;
}
