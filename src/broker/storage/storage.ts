import { damagedRecord } from "../../store/checksum.ts";
import type { Key } from "../../store/store.ts";
import type { Background } from "../background.ts";
import type { Randomness } from "../randomness.ts";
import { Block } from "./block.ts";
import { Bodies } from "./bodies.ts";
import type { CacheBudget } from "./body-cache.ts";
import { Journal, type JournalOptions } from "./journal.ts";
import { keys, withNumber } from "./keys.ts";
import { Pool } from "./pool.ts";
import { Entry, Run, type RunStorage, type RunTable } from "./run.ts";
import { blockIdOfRun, decodeRun } from "./run-format.ts";
import type { View } from "./view.ts";

/** What stays in memory when nothing uses it. */
export interface Budgets extends CacheBudget {
  readonly idleEntries: number;
}

const DEFAULT_BUDGETS: Budgets = { idleEntries: 32_768, cacheBytesMax: 32 * 1024 * 1024 };

export interface StorageOptions extends Omit<JournalOptions, "onReleased"> {
  readonly background: Background;
  readonly randomness: Randomness;
  readonly budgets: Budgets | undefined;
}

export interface RunName {
  readonly table: RunTable;
  readonly first: number;
}

/** One namespace's records, and the part of them that is in memory. */
export class Storage implements RunStorage {
  readonly journal: Journal;
  readonly bodies: Bodies;
  readonly runs: Pool<Key, Run>;
  readonly blocks: Pool<number, Block>;
  /** What all tables hold, as the namespace's quota counts it. */
  storedBytes = 0;
  onDue: (timeMs: number) => void = () => {};
  #isSweepScheduled = false;

  constructor(options: StorageOptions) {
    const { budgets = DEFAULT_BUDGETS } = options;
    this.journal = new Journal({ ...options, onReleased: () => this.sweepSoon() });
    this.bodies = new Bodies(this.journal, options.background, options.randomness, budgets);
    this.runs = new Pool(this.journal, budgets.idleEntries);
    this.blocks = this.bodies.pool;
  }

  /** The runs that still exist, in the order asked for. They stay in memory until the view ends. */
  async loadRuns(view: View, names: readonly RunName[]): Promise<Run[]> {
    const wanted = names.map((name) => ({ ...name, key: withNumber(keys.runs(name.table.id), name.first) }));
    const missing = wanted.filter(({ key }) => !this.runs.get(key));
    const records = await view.get(missing.map(({ key }) => key));
    await this.#loadBlocks(view, records.filter((record) => record !== undefined).map(blockIdOfRun));
    for (const [at, name] of missing.entries()) {
      const record = records[at];
      if (record && !this.runs.get(name.key)) this.#addRun(name, record);
    }
    return wanted.flatMap(({ key }) => this.runs.get(key) ?? []);
  }

  /** Lets go of what is over the budgets, in a turn of its own. */
  sweepSoon(): void {
    if (this.#isSweepScheduled) return;
    this.#isSweepScheduled = true;
    setImmediate(() => {
      this.#isSweepScheduled = false;
      this.runs.sweep();
      this.blocks.sweep();
      this.bodies.cache.trim();
    });
  }

  async #loadBlocks(view: View, blockIds: readonly number[]): Promise<void> {
    const missing = [...new Set(blockIds)].filter((blockId) => !this.blocks.get(blockId));
    const usages = await view.get(missing.map(keys.usage));
    for (const [at, blockId] of missing.entries()) {
      const usage = usages[at];
      if (usage && !this.blocks.get(blockId)) this.blocks.add(Block.decode(this.bodies, blockId, usage));
    }
  }

  #addRun({ table, first }: RunName, record: Buffer): void {
    const blockId = blockIdOfRun(record);
    const block = this.blocks.get(blockId);
    if (!block) throw damagedRecord(keys.usage(blockId));
    const { dueAtMs, entries } = decodeRun(record, block);
    const run = new Run(this, table, first, block);
    run.phase = "published";
    run.dueAtMs = dueAtMs;
    for (const stored of entries) {
      const sequence = first + run.entries.length;
      run.entries.push(
        stored && new Entry(run, sequence, stored.envelope, stored.state, stored.deliveryCount),
      );
      if (stored) run.liveCount++;
    }
    this.runs.add(run);
  }
}
