/** Claims a folder for one process, and makes sure that it holds whole data of a format that we know. */

import fs from "node:fs";
import { dirname, join } from "node:path";
import { storeErrors } from "../errors/store-errors.ts";
import { tryLockFile } from "./native.ts";

export const FORMAT_VERSION = 1;
export const FILE_MODE = 0o600;
const FOLDER_MODE = 0o700;

export const RESERVE_FILE = "reserve";
export const LAST_RUN_FILE = "running";
export const DATA_FILE = "data.mdb";
const READERS_FILE = "lock.mdb";
const LOCK_FILE = "busway.lock";
const VERSION_FILE = "format-version";
/** Stands in for the version until the data file is whole, so a crash in the first start is not taken for damage. */
const PENDING_VERSION_FILE = "format-version.pending";
const OUR_FILES = [
  DATA_FILE,
  READERS_FILE,
  LOCK_FILE,
  VERSION_FILE,
  PENDING_VERSION_FILE,
  RESERVE_FILE,
  LAST_RUN_FILE,
];

/** Returns how to free it. */
export function lockFolder(folder: string): () => void {
  const lock = fs.openSync(join(folder, LOCK_FILE), "a", FILE_MODE);
  try {
    if (!tryLockFile(lock)) throw storeErrors.folderInUse(folder);
  } catch (error) {
    fs.closeSync(lock);
    throw error;
  }
  return () => fs.closeSync(lock);
}

/** `open` opens the database, creating it if there is none. The folder stays locked until `release`. */
export function claimDataFolder<Database>(
  folder: string,
  findDamage: (dataFile: string) => string | undefined,
  open: () => Database,
): { database: Database; release(): void } {
  const topmostCreated = fs.mkdirSync(folder, { recursive: true, mode: FOLDER_MODE });
  // Asked before the lock too, so that a folder that is not ours does not even gain a lock file.
  holdsKnownFormat(folder);

  const release = lockFolder(folder);
  try {
    const holdsData = holdsKnownFormat(folder);
    const damage = holdsData && findDamage(join(folder, DATA_FILE));
    if (damage) throw storeErrors.damagedData(folder, damage);
    restrictToOwner(folder);
    if (!holdsData) beginCreation(folder);
    const database = open();
    if (!holdsData) finishCreation(folder, topmostCreated);
    return { database, release };
  } catch (error) {
    release();
    throw error;
  }
}

/** Locks the folder while `replace` runs, which may move in the data of another, closed one. What is here may be damaged. */
export async function replaceData(
  folder: string,
  replace: (holdsData: boolean, moveInFrom: (source: string) => void) => Promise<void>,
): Promise<void> {
  const topmostCreated = fs.mkdirSync(folder, { recursive: true, mode: FOLDER_MODE });
  const has = (name: string) => fs.existsSync(join(folder, name));
  // Another program's database is never replaced.
  if (!has(VERSION_FILE)) holdsKnownFormat(folder);

  function moveInFrom(source: string): void {
    fs.rmSync(join(folder, READERS_FILE), { force: true });
    // In this order a crash between the two stops the next start, which asks for a restore.
    for (const name of [VERSION_FILE, DATA_FILE]) {
      fs.renameSync(join(source, name), join(folder, name));
      syncFolder(folder);
    }
    fs.rmSync(join(folder, LAST_RUN_FILE), { force: true });
    syncCreated(folder, topmostCreated);
  }

  const release = lockFolder(folder);
  try {
    await replace(has(VERSION_FILE) && has(DATA_FILE), moveInFrom);
  } finally {
    release();
  }
}

/** False for a folder without data, and throws for data that we cannot read. */
export function holdsKnownFormat(folder: string): boolean {
  const names = fs.readdirSync(folder);
  if (!names.includes(VERSION_FILE)) {
    if (names.includes(DATA_FILE) && !names.includes(PENDING_VERSION_FILE)) {
      throw storeErrors.unversionedData(folder);
    }
    return false;
  }
  const version = Number(fs.readFileSync(join(folder, VERSION_FILE), "utf8").trim());
  if (!Number.isSafeInteger(version) || version < 1) {
    throw storeErrors.damagedFile(folder, VERSION_FILE, "not a version number");
  }
  if (version > FORMAT_VERSION) throw storeErrors.newerFormat(folder, version, FORMAT_VERSION);
  return true;
}

/** A folder that also holds other things, such as a home folder, keeps its mode: ours are private anyway. */
function restrictToOwner(folder: string): void {
  const names = fs.readdirSync(folder);
  const ours = names.filter((name) => OUR_FILES.includes(name));
  for (const name of ours) setModeIfOwner(join(folder, name), FILE_MODE);
  if (ours.length === names.length) setModeIfOwner(folder, FOLDER_MODE);
}

/** A mounted volume often belongs to root, with a group that may write. Windows has no modes. */
function setModeIfOwner(path: string, mode: number): void {
  if (fs.statSync(path).uid === process.getuid?.()) fs.chmodSync(path, mode);
}

function beginCreation(folder: string): void {
  // What an interrupted first start left behind has never held a commit.
  fs.rmSync(join(folder, DATA_FILE), { force: true });
  fs.writeFileSync(join(folder, PENDING_VERSION_FILE), `${FORMAT_VERSION}\n`, {
    mode: FILE_MODE,
    flush: true,
  });
  syncFolder(folder);
}

function finishCreation(folder: string, topmostCreated: string | undefined): void {
  sync(join(folder, DATA_FILE), "r+");
  syncFolder(folder);
  fs.renameSync(join(folder, PENDING_VERSION_FILE), join(folder, VERSION_FILE));
  syncFolder(folder);
  syncCreated(folder, topmostCreated);
}

function syncCreated(folder: string, topmostCreated: string | undefined): void {
  if (topmostCreated === undefined) return;
  // A new folder survives a power cut only once its parent is synced.
  for (let created = folder; created.length >= topmostCreated.length; created = dirname(created)) {
    syncFolder(dirname(created));
  }
}

export function syncFolder(folder: string): void {
  // Windows cannot sync a folder. NTFS journals its entries.
  if (process.platform !== "win32") sync(folder, "r");
}

function sync(path: string, flags: string): void {
  const descriptor = fs.openSync(path, flags);
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
