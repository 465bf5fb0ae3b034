import type { Key } from "../store.ts";

interface Write {
  readonly keyspaceId: number;
  readonly key: Key;
  readonly value: Buffer | undefined;
}

const DELETED = -1;

/**
 * The keyspaces, where each write starts, the sizes of the keys and of the values, and then keys and values end
 * to end in one buffer, which pg sends as it is. An array of buffers would go as hex.
 */
export function packWrites(writes: readonly Write[]): unknown[] {
  const starts: number[] = [];
  let length = 0;
  for (const { key, value } of writes) {
    starts.push(length + 1);
    length += key.length + (value?.length ?? 0);
  }
  const bytes = Buffer.allocUnsafe(length);
  let offset = 0;
  for (const { key, value } of writes) {
    offset += bytes.write(key, offset, "latin1");
    offset += value?.copy(bytes, offset) ?? 0;
  }
  const keyspaces = writes.map(({ keyspaceId }) => keyspaceId);
  const keySizes = writes.map(({ key }) => key.length);
  const valueSizes = writes.map(({ value }) => value?.length ?? DELETED);
  return [...[keyspaces, starts, keySizes, valueSizes].map((numbers) => `{${numbers.join()}}`), bytes];
}
