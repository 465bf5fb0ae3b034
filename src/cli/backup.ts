import { backupErrors } from "../errors/backup.ts";
import { type BackupSummary, readBackup, saveBackup } from "../store/backup/backup-file.ts";
import { Client } from "./client.ts";

export { checkBackup } from "../store/backup/backup-file.ts";

export async function backUp(file: string, overwrite: boolean): Promise<BackupSummary> {
  const client = await Client.connect();
  // Exiting, unlike dying of the signal, removes the unfinished file.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
  return saveBackup(file, overwrite, async function* () {
    const response = await client.download("/backup");
    try {
      yield* response;
    } catch {
      throw backupErrors.interrupted();
    }
  });
}

export async function restore(
  file: string,
  target: { data: string } | { postgres: string },
  overwrite: boolean,
) {
  if ("postgres" in target) {
    const { restoreDatabase } = await import("../store/postgres/snapshots.ts");
    return restoreDatabase(target.postgres, readBackup(file), overwrite);
  }
  const { restoreFolder } = await import("../store/backup/restore-folder.ts");
  return restoreFolder(target.data, readBackup(file), overwrite);
}
