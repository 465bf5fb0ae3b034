import fs from "node:fs";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { checkBackup, readBackup, saveBackup } from "../../src/store/backup/backup-file.ts";
import { decodeBackup, encodeBackup } from "../../src/store/backup/format.ts";
import { restoreFolder } from "../../src/store/backup/restore-folder.ts";
import { contents, newFolderPath, useLmdbStore, writes } from "./support.ts";

const RECORDS = [
  { keyspaceId: 0, key: "", value: Buffer.alloc(0) },
  { keyspaceId: 1, key: "a\xff", value: Buffer.from("restored") },
];

async function* snapshot(failure) {
  yield RECORDS;
  if (failure) throw failure;
}

async function decode(...chunks) {
  return (await Readable.from(decodeBackup(Readable.from(chunks))).toArray()).flat();
}

async function folderWith(texts) {
  const folder = newFolderPath();
  const store = await useLmdbStore(folder);
  await (await store.open(1)).commit(writes(texts));
  await store.close();
  return folder;
}

async function contentsOf(folder) {
  const store = await useLmdbStore(folder);
  return contents(await store.open(1)).finally(() => store.close());
}

test("a backup is read however it is split, and refused after any cut, changed byte or addition", async () => {
  const whole = await buffer(encodeBackup(snapshot()));
  expect(await decode(...Array.from(whole, (byte) => Buffer.of(byte)))).toEqual(RECORDS);

  for (let index = 0; index < whole.length; index++) {
    await expect(decode(whole.subarray(0, index))).rejects.toThrow(/cut short|not a Busway backup/);
    const changed = Buffer.from(whole);
    changed[index] ^= 0x40;
    await expect(decode(changed)).rejects.toMatchObject({ kind: "setup" });
  }
  await expect(decode(whole, Buffer.of(0))).rejects.toThrow("damaged");
});

test("a file is private, is replaced only when asked, and only by a whole backup", async () => {
  const file = newFolderPath();
  const whole = await buffer(encodeBackup(snapshot()));
  const save = (bytes, overwrite) => saveBackup(file, overwrite, () => Readable.from([bytes]));
  await save(whole, false);

  await expect(save(whole, false)).rejects.toThrow("--overwrite");
  await expect(save(whole.subarray(0, -1), true)).rejects.toThrow("cut short");

  expect(await checkBackup(file)).toEqual({ records: 2, bytes: whole.length });
  expect(fs.readdirSync(dirname(file))).toHaveLength(1);
  if (process.platform !== "win32") expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  await expect(readBackup(`${file}.absent`).next()).rejects.toThrow("cannot be read");
});

test("a folder keeps its data unless a restore may overwrite it and gets to its end", async () => {
  const folder = await folderWith({ old: "1" });

  await expect(restoreFolder(folder, snapshot(), false)).rejects.toThrow("already holds data");
  await expect(restoreFolder(folder, snapshot(new Error("cut")), true)).rejects.toThrow();
  const inUse = await useLmdbStore(folder);
  await expect(restoreFolder(folder, snapshot(), true)).rejects.toThrow("in use");
  await inUse.close();
  expect(await contentsOf(folder)).toEqual({ old: "1" });

  await restoreFolder(folder, snapshot(), true);
  expect(await contentsOf(folder)).toEqual({ "a\xff": "restored" });
});

test("a restore replaces a damaged folder, but never another program's database", async () => {
  const folder = await folderWith({ old: "1" });
  fs.truncateSync(join(folder, "data.mdb"), 100);
  await restoreFolder(folder, snapshot(), true);
  expect(await contentsOf(folder)).toEqual({ "a\xff": "restored" });

  fs.rmSync(join(folder, "format-version"));
  await expect(restoreFolder(folder, snapshot(), true)).rejects.toThrow("another program's");
});

test("a snapshot fails, and is not cut silently, when its store closes", async () => {
  const store = await useLmdbStore(await folderWith({ a: "1" }));
  const reader = store.snapshot();
  await reader.next();

  await store.close();

  await expect(reader.next()).rejects.toThrow("closed");
});
