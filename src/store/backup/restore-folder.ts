/** Restores into a data folder. The new database is built beside the old, and takes its place by one rename. */

import fs from "node:fs";
import { join, resolve } from "node:path";
import { backupErrors } from "../../errors/backup.ts";
import { BuswayError } from "../../errors/busway-error.ts";
import { groupBy } from "../../group-by.ts";
import { replaceData } from "../data-folder.ts";
import { openLmdbStore } from "../lmdb-store.ts";
import type { Snapshot } from "../store.ts";

const STAGING_FOLDER = "busway.restoring";

export async function restoreFolder(folder: string, snapshot: Snapshot, overwrite: boolean): Promise<void> {
  const path = resolve(folder);
  const staging = join(path, STAGING_FOLDER);
  const removeStaging = () => fs.rmSync(staging, { recursive: true, force: true });
  try {
    await replaceData(path, async (holdsData, moveInFrom) => {
      if (holdsData && !overwrite) throw backupErrors.holdsData(`The data folder ${JSON.stringify(path)}`);
      removeStaging();
      try {
        await load(staging, snapshot);
        moveInFrom(staging);
      } finally {
        removeStaging();
      }
    });
  } catch (error) {
    throw error instanceof BuswayError ? error : backupErrors.fileFailed("written", path, error);
  }
}

async function load(folder: string, snapshot: Snapshot): Promise<void> {
  const store = await openLmdbStore(folder);
  try {
    for await (const batch of snapshot) {
      for (const records of groupBy(batch, ({ keyspaceId }) => keyspaceId)) {
        const keyspace = await store.open(records[0]?.keyspaceId ?? 0);
        await keyspace.commit(new Map(records.map(({ key, value }) => [key, value])));
      }
    }
  } finally {
    await store.close();
  }
}
