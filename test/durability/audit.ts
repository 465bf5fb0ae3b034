/** Works out from the runs what every other record must say, and compares. It holds after every commit. */

import assert from "node:assert/strict";
import { TABLES_PER_ENTITY } from "../../src/broker/entity.ts";
import { Block } from "../../src/broker/storage/block.ts";
import { BlockContent } from "../../src/broker/storage/block-format.ts";
import { EntryState } from "../../src/broker/storage/entry.ts";
import { idOf, keys, lastNumberOf, readDueKey, withNumber } from "../../src/broker/storage/keys.ts";
import { blockIdOfRun, decodeRun } from "../../src/broker/storage/run-format.ts";
import { Table } from "../../src/broker/storage/table.ts";
import { CHECKSUM_BYTES } from "../../src/store/checksum.ts";
import type { Disk } from "./disk.ts";

/** The first letters of the keys that messages and sessions leave. */
export const MESSAGE_KEYS = "abdgijrsuyz";

export function audit(disk: Disk) {
  const read = (key) => disk.records.get(key)?.subarray(0, -CHECKSUM_BYTES);
  const runs = disk.keysOf("r").map((key) => {
    const { dueAtMs, entries } = decodeRun(read(key), undefined);
    const entity = read(keys.entity(Math.floor(idOf(key) / TABLES_PER_ENTITY)));
    assert(entity, `the run ${key} has no entity`);
    return {
      tableId: idOf(key),
      first: lastNumberOf(key),
      blockId: blockIdOfRun(read(key)),
      entries: entries.filter(Boolean),
      entity: JSON.parse(entity),
      dueAtMs,
    };
  });
  auditBlocks(disk, read, runs);
  auditIndexes(disk, runs);
  auditCounts(disk, read, runs);
}

function auditBlocks(disk, read, runs) {
  const blockIds = [...new Set(runs.map(({ blockId }) => blockId))];
  assert.deepEqual(disk.keysOf("b"), blockIds.map(keys.usage).sort(), "usage records");
  assert.deepEqual(disk.keysOf("z"), blockIds.map(keys.block).sort(), "blocks");
  const chunkKeys = new Set();
  for (const blockId of blockIds) {
    const usage = Block.decode(undefined, blockId, read(keys.usage(blockId)));
    const content = new BlockContent(read(keys.block(blockId)), []);
    const counts = usage.referenceCounts.map(() => 0);
    let liveBytes = 0;
    for (const { envelope } of runs.flatMap((run) => (run.blockId === blockId ? run.entries : []))) {
      if (counts[envelope.slot]++ === 0) liveBytes += envelope.size;
      const { start, end } = content.message(envelope.slot);
      assert(end > start, "a slot in use is empty");
    }
    assert.deepEqual([usage.referenceCounts, usage.liveBytes], [counts, liveBytes], "reference counts");
    for (let at = 0; at < usage.chunkCount; at++) chunkKeys.add(keys.chunk(blockId, at));
  }
  const staged = disk.keysOf("g").map((key) => keys.chunk(lastNumberOf(key), 0).slice(0, key.length));
  const published = disk.keysOf("y").filter((key) => !staged.some((prefix) => key.startsWith(prefix)));
  assert.deepEqual(published, [...chunkKeys].sort(), "chunks");
}

function auditIndexes(disk, runs) {
  const indexKeys = new Set();
  const dueKeys = new Set();
  for (const { tableId, first, entries, entity, dueAtMs } of runs) {
    assert(entries.length > 0, "an empty run is stored");
    const isMain = tableId % TABLES_PER_ENTITY === 0;
    const hasSessions = isMain && entity.description.requiresSession;
    for (const { state, envelope } of entries) {
      const isActive = state === EntryState.active;
      const ofSession = isActive ? keys.activeInSession : keys.waitingInSession;
      if (isActive) indexKeys.add(withNumber(keys.activeRuns(tableId), first));
      if (hasSessions) indexKeys.add(withNumber(ofSession(tableId, envelope.sessionId), first));
      if (state === EntryState.scheduled) assert(dueAtMs <= envelope.scheduledAtMs, "a schedule is not due");
      if (isActive && isMain && !hasSessions && Number.isFinite(envelope.ttlMs)) {
        assert(Number.isFinite(dueAtMs), "an expiry is not due");
      }
    }
    if (!Number.isFinite(dueAtMs)) continue;
    const dueKey = keys.dueRun(dueAtMs, tableId, first);
    if (!entity.isDeleted || disk.records.has(dueKey)) dueKeys.add(dueKey);
  }
  assert.deepEqual(disk.keysOf("aij"), [...indexKeys].sort(), "indexes");
  const storedDueKeys = disk.keysOf("d").filter((key) => readDueKey(key).run);
  assert.deepEqual(storedDueKeys, [...dueKeys].sort(), "due times");
}

function auditCounts(disk, read, runs) {
  const living = runs.filter(({ entity }) => !entity.isDeleted);
  for (const tableId of new Set([...disk.keysOf("n").map(idOf), ...living.map((run) => run.tableId)])) {
    const table = new Table({ storedBytes: 0 }, { id: tableId });
    table.restore(read(keys.counts(tableId)));
    const entries = living.flatMap((run) => (run.tableId === tableId ? run.entries : []));
    const states = disk.keysOf("s").filter((key) => idOf(key) === tableId);
    const sizes = [
      ...entries.map(({ envelope }) => envelope.size),
      ...states.map((key) => read(key).length - 8),
    ];
    const scheduled = entries.filter(({ state }) => state === EntryState.scheduled);
    assert.deepEqual(
      [table.count, table.scheduledCount, table.stateCount, table.bytes],
      [entries.length, scheduled.length, states.length, sizes.reduce((sum, size) => sum + size, 0)],
      "counts",
    );
  }
}
