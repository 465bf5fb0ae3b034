/** What every store requires of its arguments. A breach is a fault of the caller's, never of a client's. */

import assert from "node:assert";
import type { Key, KeyRange } from "./store.ts";

export const KEY_BYTES_MAX = 1024;

const BEYOND_LATIN1 = /[\u0100-\uffff]/;

export function checkKey(key: Key): void {
  assert(key.length <= KEY_BYTES_MAX, "a key is too long");
  assert(!BEYOND_LATIN1.test(key), "a key is not latin1");
}

/** A bound may be longer than any key, as the one just past a longest key is. */
export function checkRange({ from, to }: KeyRange): void {
  assert(!BEYOND_LATIN1.test(from) && !BEYOND_LATIN1.test(to), "a range's bound is not latin1");
}

export function checkKeyspaceId(keyspaceId: number): void {
  assert(keyspaceId >>> 0 === keyspaceId, "a keyspace's number is out of range");
}
