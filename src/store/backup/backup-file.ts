/** Backups on disk. A file has its name only once it is whole, checked and synced. */

import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { open } from "node:fs/promises";
import { dirname } from "node:path";
import { MIB } from "../../bytes.ts";
import { backupErrors } from "../../errors/backup.ts";
import { BuswayError } from "../../errors/busway-error.ts";
import { FILE_MODE, syncFolder } from "../data-folder.ts";
import type { Snapshot } from "../store.ts";
import { decodeBackup } from "./format.ts";

export interface BackupSummary {
  readonly records: number;
  readonly bytes: number;
}

/** `download` is called once the file can be written. */
export async function saveBackup(
  file: string,
  overwrite: boolean,
  download: () => AsyncIterable<Buffer>,
): Promise<BackupSummary> {
  const partial = `${file}.${randomUUID().slice(0, 8)}.partial`;
  const removePartial = () => fs.existsSync(partial) && fs.rmSync(partial);
  process.once("exit", removePartial);
  try {
    checkName(file, overwrite);
    const records = await countRecords(decodeBackup(writtenTo(partial, download)));
    checkName(file, overwrite);
    fs.renameSync(partial, file);
    syncFolder(dirname(file));
    return { records, bytes: fs.statSync(file).size };
  } catch (error) {
    throw error instanceof BuswayError ? error : backupErrors.fileFailed("written", file, error);
  } finally {
    removePartial();
    process.off("exit", removePartial);
  }
}

function checkName(file: string, overwrite: boolean): void {
  const found = fs.lstatSync(file, { throwIfNoEntry: false });
  if (found && !found.isFile()) throw backupErrors.notFile(file);
  if (found && !overwrite) throw backupErrors.fileExists(file);
}

async function* writtenTo(file: string, download: () => AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const handle = await open(file, "wx", FILE_MODE);
  try {
    for await (const chunk of download()) {
      await handle.appendFile(chunk);
      yield chunk;
    }
    await handle.sync();
  } finally {
    await handle.close();
  }
}

export async function* readBackup(file: string): Snapshot {
  let stream: fs.ReadStream | undefined;
  try {
    // A pipe could not be read twice, once to check it and once to load it.
    if (!fs.statSync(file).isFile()) throw backupErrors.notFile(file);
    stream = fs.createReadStream(file, { highWaterMark: MIB });
    yield* decodeBackup(stream);
  } catch (error) {
    throw error instanceof BuswayError ? error : backupErrors.fileFailed("read", file, error);
  } finally {
    stream?.destroy();
  }
}

export async function checkBackup(file: string): Promise<BackupSummary> {
  return { records: await countRecords(readBackup(file)), bytes: fs.statSync(file).size };
}

async function countRecords(snapshot: Snapshot): Promise<number> {
  let count = 0;
  for await (const records of snapshot) count += records.length;
  return count;
}
