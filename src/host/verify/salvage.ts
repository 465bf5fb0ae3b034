/** Copies sound records into a new store, and makes a whole host of them. */

import { newKey } from "../../auth/secrets.ts";
import { mendNamespace, type Tally } from "../../broker/mending/mend.ts";
import { MIB } from "../../bytes.ts";
import { storeErrors } from "../../errors/store-errors.ts";
import { describeNamespace } from "../../resources/namespace.ts";
import type { Key, SnapshotRecord, Store } from "../../store/store.ts";
import { systemClock } from "../../time/clock.ts";
import { REGISTRY_KEYSPACE_ID, Registry } from "../registry.ts";

export interface Salvage {
  readonly entities: (Tally & { readonly namespace: string })[];
  /** What stands in for lost settings. */
  readonly notes: string[];
}

const COMMIT_BYTES = 8 * MIB;

/** Returns the keyspaces that have anything. */
async function copy(records: Iterable<SnapshotRecord>, store: Store): Promise<Set<number>> {
  const keyspaceIds = new Set<number>();
  let batch = { keyspaceId: REGISTRY_KEYSPACE_ID, writes: new Map<Key, Buffer>(), bytes: 0 };
  const commit = async () => (await store.open(batch.keyspaceId)).commit(batch.writes);
  for (const { keyspaceId, key, value } of records) {
    if (keyspaceId !== batch.keyspaceId || batch.bytes > COMMIT_BYTES) {
      await commit();
      batch = { keyspaceId, writes: new Map(), bytes: 0 };
    }
    keyspaceIds.add(keyspaceId);
    batch.writes.set(key, value);
    batch.bytes += key.length + value.length;
  }
  await commit();
  return keyspaceIds;
}

export async function salvage(records: Iterable<SnapshotRecord>, store: Store): Promise<Salvage> {
  const keyspaceIds = await copy(records, store);
  if (keyspaceIds.size === 0) throw storeErrors.nothingToSave();
  const registry = await Registry.open(store);
  for (const keyspaceId of await registry.readOrphans()) await registry.drop(keyspaceId);
  const namespaces = await registry.readNamespaces();
  const result: Salvage = { entities: [], notes: [] };
  if (registry.host.defaultKeyspaceId === undefined) {
    result.notes.push("The admin token is lost, and there is a new one.");
  }

  for (const keyspaceId of keyspaceIds) {
    if (keyspaceId === REGISTRY_KEYSPACE_ID || namespaces.some((one) => one.keyspaceId === keyspaceId))
      continue;
    const left = await (await store.open(keyspaceId)).range({ from: "", to: "\xff", limit: 1 });
    if (left.length === 0) continue;
    const description = describeNamespace({ name: `recovered-${keyspaceId}`, units: 1 }, newKey);
    namespaces.push({ keyspaceId, description, createdAtMs: Date.now(), updatedAtMs: Date.now() });
    result.notes.push(`A namespace's name and keys are lost. Its entities are in '${description.name}'.`);
  }
  const ids = namespaces.map(({ keyspaceId }) => keyspaceId).sort((left, right) => left - right);
  await registry.save(namespaces, {
    nextKeyspaceId: Math.max(registry.host.nextKeyspaceId, (ids.at(-1) ?? 0) + 1),
    defaultKeyspaceId: registry.host.defaultKeyspaceId ?? ids[0],
  });

  for (const { keyspaceId, description } of namespaces) {
    const { entities, notes } = await mendNamespace(await store.open(keyspaceId), systemClock);
    result.entities.push(...entities.map((tally) => ({ namespace: description.name, ...tally })));
    result.notes.push(...notes.map((note) => `In '${description.name}': ${note}`));
  }
  return result;
}
