/**
 * Makes a namespace whole again from the records that survived damage. A run stays if its bodies did, and
 * all that is derived from runs is written anew: indexes, usages and counts.
 */

import { randomFillSync } from "node:crypto";
import { uint32At } from "../../amqp/cursor.ts";
import { entityPath } from "../../resources/paths.ts";
import type { Key, Keyspace, StoredRecord } from "../../store/store.ts";
import type { Clock } from "../../time/clock.ts";
import { Background } from "../background.ts";
import { type EntityRecord, SUBQUEUES, TABLES_PER_ENTITY } from "../entity.ts";
import { Randomness } from "../randomness.ts";
import { Block, type BlockOwner } from "../storage/block.ts";
import { EntryState } from "../storage/entry.ts";
import { after, idOf, keys, lastNumberOf, readDueKey } from "../storage/keys.ts";
import { Entry, Run } from "../storage/run.ts";
import { blockIdOfRun, decodeRun } from "../storage/run-format.ts";
import { Storage } from "../storage/storage.ts";
import { Table } from "../storage/table.ts";
import type { View } from "../storage/view.ts";
import { mendEntities } from "./mend-entities.ts";

export interface Tally {
  readonly entity: string;
  /** Dead letters included. */
  readonly savedMessages: number;
  /** Null if the entity's own count is lost too. */
  readonly lostMessages: number | null;
}

const RECORDS_PER_COMMIT = 100;
const STATE_TIME_BYTES = 8;
/** A message in chunks is larger than its block by far more than the sections that are not stored. */
const UNSTORED_BYTES_MAX = 64 * 1024;
const doNothing = () => {};

export function mendNamespace(keyspace: Keyspace, clock: Clock) {
  return new Mender(keyspace, clock).mend();
}

class Mender {
  readonly #clock: Clock;
  readonly #storage: Storage;
  /** It never repacks, since a block's use is not known until the last run has been read. */
  readonly #blockOwner: BlockOwner;
  readonly #blocks = new Map<number, Block | undefined>();
  readonly #tables = new Map<number, Table>();
  #entities: ReadonlyMap<number, EntityRecord> = new Map();

  constructor(keyspace: Keyspace, clock: Clock) {
    this.#clock = clock;
    const [background, randomness] = [new Background(doNothing), new Randomness(randomFillSync)];
    const services = { keyspace, realClock: clock, background, randomness };
    this.#storage = new Storage({ ...services, budgets: undefined, onFailure: doNothing });
    const { journal, blocks: pool } = this.#storage;
    this.#blockOwner = { journal, pool, seal: doNothing, repack: doNothing, dropContent: doNothing };
  }

  async mend(): Promise<{ entities: Tally[]; notes: string[] }> {
    const { journal } = this.#storage;
    const { records, notes } = await journal.read((view) => mendEntities(journal, view, this.#clock.now()));
    this.#entities = records;
    const formerCounts = await this.#restartCounts();
    for (const index of "aij") await this.#each(index, ({ key }) => journal.delete(key));
    await this.#each(keys.due, ({ key }) => readDueKey(key).run && journal.delete(key));

    await this.#each("r", (record, view) => this.#mendRun(record, view));
    await this.#each("s", ({ key, value }) => this.#countState(key, value));
    for (const letter of "byz") await this.#each(letter, ({ key }) => this.#deleteIfUnused(key));
    await this.#each(keys.stagings, ({ key }) => journal.delete(key));
    for (const table of this.#tables.values()) table.change();
    await journal.committed();
    return { entities: this.#tallies(formerCounts), notes };
  }

  /** Visits the records under the prefix, and commits as it goes. */
  async #each(prefix: Key, visit: (record: StoredRecord, view: View) => unknown): Promise<void> {
    const { journal } = this.#storage;
    for (let from: Key | undefined = prefix; from !== undefined; ) {
      const range = { from, to: after(prefix), limit: RECORDS_PER_COMMIT };
      from = await journal.read(async (view): Promise<Key | undefined> => {
        const records = await view.range(range);
        for (const record of records) await visit(record, view);
        return records.length < RECORDS_PER_COMMIT ? undefined : `${records.at(-1)?.key}\0`;
      });
      await journal.committed();
    }
  }

  /** Undefined if its entity is lost or deleted. */
  #table(id: number): Table | undefined {
    const entity = this.#entities.get(Math.floor(id / TABLES_PER_ENTITY));
    if (!entity || entity.isDeleted) return undefined;
    const isMain = SUBQUEUES[id % TABLES_PER_ENTITY] === "main";
    const hasSessions = isMain && entity.description.kind !== "topic" && entity.description.requiresSession;
    const shape = { id, hasSessions, expiresByItself: isMain && !hasSessions };
    if (!this.#tables.has(id)) this.#tables.set(id, new Table(this.#storage, shape));
    return this.#tables.get(id);
  }

  /** Keeps each table's next sequence number. Returns how many messages each had. */
  async #restartCounts(): Promise<Map<number, number>> {
    const counts = new Map<number, number>();
    await this.#each(keys.allCounts, ({ key, value }) => {
      const table = this.#table(idOf(key));
      if (!table) return this.#storage.journal.delete(key);
      table.restore(value);
      counts.set(table.id, table.count);
      Object.assign(table, { count: 0, scheduledCount: 0, stateCount: 0, bytes: 0 });
    });
    return counts;
  }

  async #mendRun({ key, value }: StoredRecord, view: View): Promise<void> {
    const blockId = blockIdOfRun(value);
    const table = this.#table(idOf(key));
    if (table && !this.#blocks.has(blockId)) this.#blocks.set(blockId, await this.#findBlock(value, view));
    const block = this.#blocks.get(blockId);
    if (!table || !block) return this.#storage.journal.delete(key);

    const run = new Run(this.#storage, table, lastNumberOf(key), block);
    this.#storage.runs.add(run);
    run.change();
    for (const stored of decodeRun(value, block).entries) {
      const sequence = run.first + run.entries.length;
      run.entries.push(
        stored && new Entry(run, sequence, stored.envelope, stored.state, stored.deliveryCount),
      );
      if (!stored) continue;
      run.liveCount++;
      block.retain(stored.envelope.slot, stored.envelope.size);
      table.count++;
      table.addBytes(stored.envelope.size);
      if (stored.state === EntryState.scheduled) table.scheduledCount++;
    }
    // A dead letter keeps its number, so the main table must not give that out again either.
    for (const numbering of [table, this.#table(table.id - (table.id % TABLES_PER_ENTITY)) as Table]) {
      numbering.nextSequence = Math.max(numbering.nextSequence, run.first + run.entries.length);
    }
  }

  /** The run's block, with nothing pointing at it yet. Undefined if any of its bytes are lost. */
  async #findBlock(run: Buffer, view: View): Promise<Block | undefined> {
    const id = blockIdOfRun(run);
    const [bytes, usage] = await view.get([keys.block(id), keys.usage(id)]);
    if (!bytes) return undefined;
    const block = new Block(this.#blockOwner, id);
    const former = usage && Block.decode(this.#blockOwner, id, usage);
    block.storedBytes = former?.storedBytes ?? bytes.length;
    block.chunkCount = former?.chunkCount ?? 0;
    block.referenceCounts.push(...Array<number>(uint32At(bytes, bytes.length - 4)).fill(0));
    for (let position = 0; position < block.chunkCount; position++) {
      if (!(await view.get([keys.chunk(id, position)]))[0]) return undefined;
    }
    if (former) return block;
    // Only the usage says how many chunks there were.
    const chunks = await view.range({ from: keys.chunk(id, 0), to: keys.chunk(id + 1, 0), limit: 1 });
    const isCut = decodeRun(run, block).entries.some(
      (entry) => entry && entry.envelope.size > bytes.length + UNSTORED_BYTES_MAX,
    );
    return chunks.length > 0 || isCut ? undefined : block;
  }

  #countState(key: Key, state: Buffer): void {
    const table = this.#table(idOf(key));
    if (table) {
      table.stateCount++;
      table.addBytes(state.length - STATE_TIME_BYTES);
    } else {
      this.#storage.journal.delete(key);
    }
  }

  #deleteIfUnused(key: Key): void {
    const blockId = lastNumberOf(key.slice(0, keys.block(0).length));
    if (!this.#blocks.get(blockId)) this.#storage.journal.delete(key);
  }

  #tallies(formerCounts: ReadonlyMap<number, number>): Tally[] {
    return [...this.#entities].flatMap(([id, { description, isDeleted }]) => {
      if (isDeleted) return [];
      const tables = SUBQUEUES.flatMap((_, at) => this.#tables.get(id * TABLES_PER_ENTITY + at) ?? []);
      const savedMessages = tables.reduce((sum, { count }) => sum + count, 0);
      const former = tables.reduce((sum, table) => sum + (formerCounts.get(table.id) ?? Number.NaN), 0);
      const lostMessages = Number.isNaN(former) ? null : Math.max(0, former - savedMessages);
      return [{ entity: entityPath(description), savedMessages, lostMessages }];
    });
  }
}
