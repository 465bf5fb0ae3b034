import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openLmdbStore } from "../../src/store/lmdb-store.ts";

export const EVERYTHING = { from: "", to: "\xff".repeat(1025), limit: Number.POSITIVE_INFINITY };

/** A path where nothing is yet. Its dot would make lmdb take it for a file, by default. */
export function newFolderPath() {
  const parent = mkdtempSync(join(tmpdir(), "busway-store-"));
  onTestFinished(() => rmSync(parent, { recursive: true, force: true }));
  return join(parent, "busway.data");
}

export async function useLmdbStore(folder = newFolderPath()) {
  const store = await openLmdbStore(folder);
  onTestFinished(() => store.close());
  return store;
}

/** From `{ key: "text" }`, where `undefined` deletes. */
export function writes(texts) {
  return new Map(
    Object.entries(texts).map(([key, text]) => [key, text === undefined ? undefined : Buffer.from(text)]),
  );
}

export async function contents(keyspace) {
  const records = await keyspace.range(EVERYTHING);
  return Object.fromEntries(records.map(({ key, value }) => [key, value.toString()]));
}
