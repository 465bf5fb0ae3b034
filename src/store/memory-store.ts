/** A store that keeps nothing past the process. */

import assert from "node:assert";
import { createRequire } from "node:module";
import { setImmediate as nextTurn } from "node:timers/promises";
import { checkKey, checkKeyspaceId, checkRange } from "./keys.ts";
import type { Key, KeyRange, Keyspace, Snapshot, Store, StoredRecord, Writes } from "./store.ts";

// Loaders disagree on what the default import of a CommonJS module is. They agree on `require`.
const { default: BTree }: typeof import("sorted-btree") = createRequire(import.meta.url)("sorted-btree");

function newTree() {
  return new BTree<Key, Buffer>(undefined, (a, b) => (a < b ? -1 : Number(a > b)));
}

type Tree = ReturnType<typeof newTree>;

export class MemoryStore implements Store {
  readonly #trees = new Map<number, Tree>();
  #isClosed = false;

  async open(keyspaceId: number): Promise<Keyspace> {
    this.#checkKeyspace(keyspaceId);
    return {
      commit: (writes) => this.#commit(keyspaceId, writes),
      get: (keys) => this.#get(this.#tree(keyspaceId), keys),
      range: (range) => this.#range(this.#tree(keyspaceId), range),
    };
  }

  async drop(keyspaceId: number): Promise<void> {
    this.#checkKeyspace(keyspaceId);
    await nextTurn();
    this.#trees.delete(keyspaceId);
  }

  async *snapshot(): Snapshot {
    this.#checkOpen();
    const copies = Array.from(this.#trees, ([keyspaceId, tree]) => ({ keyspaceId, tree: tree.clone() }));
    for (const { keyspaceId, tree } of copies.sort((a, b) => a.keyspaceId - b.keyspaceId)) {
      for (const [key, value] of tree.entries()) yield [{ keyspaceId, key, value }];
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await nextTurn();
    this.#trees.clear();
  }

  #checkOpen(): void {
    assert(!this.#isClosed, "the store is closed");
  }

  #checkKeyspace(keyspaceId: number): void {
    this.#checkOpen();
    checkKeyspaceId(keyspaceId);
  }

  /** Only a commit keeps a new one, so that a dropped keyspace leaves nothing behind. */
  #tree(keyspaceId: number): Tree {
    return this.#trees.get(keyspaceId) ?? newTree();
  }

  async #commit(keyspaceId: number, writes: Writes): Promise<void> {
    this.#checkOpen();
    const entries = [...writes];
    for (const [key] of entries) checkKey(key);
    // A turn of the event loop, as on a disk, so that a chain of commits cannot starve the sockets.
    await nextTurn();
    const tree = this.#tree(keyspaceId);
    this.#trees.set(keyspaceId, tree);
    for (const [key, value] of entries) {
      if (value === undefined) tree.delete(key);
      else tree.set(key, value);
    }
  }

  async #get(tree: Tree, keys: readonly Key[]): Promise<(Buffer | undefined)[]> {
    this.#checkOpen();
    for (const key of keys) checkKey(key);
    return keys.map((key) => tree.get(key));
  }

  async #range(tree: Tree, range: KeyRange): Promise<StoredRecord[]> {
    this.#checkOpen();
    checkRange(range);
    const { from, to, limit, reverse } = range;
    const records: StoredRecord[] = [];
    const skipsUpperBound = true;
    const entries = reverse ? tree.entriesReversed(to, undefined, skipsUpperBound) : tree.entries(from);
    for (const [key, value] of entries) {
      if (records.length >= limit || key < from || key >= to) break;
      records.push({ key, value });
    }
    return records;
  }
}
