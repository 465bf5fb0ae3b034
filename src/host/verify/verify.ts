/** Checks a data folder without changing its data, and saves what is sound into a new one if asked. */

import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { storeErrors } from "../../errors/store-errors.ts";
import { openRecord } from "../../store/checksum.ts";
import { DATA_FILE, holdsKnownFormat, lockFolder, syncFolder } from "../../store/data-folder.ts";
import { LmdbFile } from "../../store/lmdb-file.ts";
import { folderRefusal, openLmdbStore } from "../../store/lmdb-store.ts";
import { whyUnreadable } from "../../store/start-check.ts";
import type { SnapshotRecord } from "../../store/store.ts";
import { NAMESPACE_PREFIX, type NamespaceRecord, REGISTRY_KEYSPACE_ID } from "../registry.ts";
import { type Salvage, salvage } from "./salvage.ts";
import { type Finding, survey } from "./survey.ts";

export interface Verification {
  readonly folder: string;
  readonly isSound: boolean;
  readonly soundRecords: number;
  readonly findings: { readonly namespace?: string; readonly text: string; readonly count: number }[];
  readonly saved?: Salvage & { readonly folder: string };
}

export async function verifyFolder(path: string, savePath: string | undefined): Promise<Verification> {
  const folder = resolve(path);
  const target = savePath === undefined ? undefined : resolve(savePath);
  if (target && existsSync(target) && readdirSync(target).length > 0) throw storeErrors.notEmpty(target);
  try {
    if (!existsSync(folder) || !holdsKnownFormat(folder)) throw storeErrors.noData(folder);
    const release = lockFolder(folder);
    return await verifyLocked(folder, target).finally(release);
  } catch (error) {
    throw folderRefusal(folder, error);
  }
}

async function verifyLocked(folder: string, target: string | undefined): Promise<Verification> {
  if (!existsSync(join(folder, DATA_FILE))) throw storeErrors.damagedFile(folder, DATA_FILE, "missing");
  const file = new LmdbFile(join(folder, DATA_FILE));
  const found: Finding[] = [];
  const names = new Map<number | undefined, string>();
  let soundRecords = 0;

  function* records(): Generator<SnapshotRecord> {
    for (const record of survey(file, found)) {
      soundRecords++;
      if (record.keyspaceId === REGISTRY_KEYSPACE_ID && record.key.startsWith(NAMESPACE_PREFIX)) {
        const namespace: NamespaceRecord = JSON.parse(openRecord(record.key, record.value).toString());
        names.set(namespace.keyspaceId, namespace.description.name);
      }
      yield record;
    }
  }

  try {
    const hopeless = whyUnreadable(file);
    if (hopeless) throw storeErrors.damagedFile(folder, DATA_FILE, hopeless);
    const saved = target === undefined ? undefined : await saveInto(target, records());
    if (!saved) for (const _record of records());
    return { folder, isSound: found.length === 0, soundRecords, findings: merged(found, names), saved };
  } finally {
    file.close();
  }
}

/** The folder gets its name last, so that a copy which was cut short cannot pass for a whole one. */
async function saveInto(folder: string, records: Iterable<SnapshotRecord>) {
  const draft = `${folder}.unfinished-${process.pid}`;
  try {
    const store = await openLmdbStore(draft);
    const saved = await salvage(records, store).finally(() => store.close());
    rmSync(folder, { recursive: true, force: true });
    renameSync(draft, folder);
    syncFolder(resolve(folder, ".."));
    return { folder, ...saved };
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    throw folderRefusal(folder, error);
  }
}

function merged(found: readonly Finding[], names: ReadonlyMap<number | undefined, string>) {
  const byText = new Map<string, { namespace?: string; text: string; count: number }>();
  for (const { keyspaceId, text } of found) {
    const same = byText.get(`${keyspaceId} ${text}`) ?? { namespace: names.get(keyspaceId), text, count: 0 };
    same.count++;
    byText.set(`${keyspaceId} ${text}`, same);
  }
  return [...byText.values()];
}
