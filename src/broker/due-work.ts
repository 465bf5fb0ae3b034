import type { Key } from "../store/store.ts";
import type { Context } from "./context.ts";
import { Alarm } from "./deadlines.ts";
import type { Duplicates } from "./duplicates.ts";
import { cappedTtl, enqueue } from "./enqueue.ts";
import type { Entity } from "./entity.ts";
import { EntryState } from "./storage/entry.ts";
import { after, keys, readDueKey } from "./storage/keys.ts";
import type { Entry, Run } from "./storage/run.ts";
import type { View } from "./storage/view.ts";

/** One slice of work reads this many records of the index, and then waits for its commit. */
const SLICE_RECORDS = 64;
const SLICE_ENTRIES = 4096;
const SLICE_ID_LISTS = 2;
const SLICE_LOADED_BYTES = 8 * 1024 * 1024;
const RETRY_MS = 10_000;

interface DueEntry {
  readonly entity: Entity;
  readonly entry: Entry;
  readonly timeMs: number;
}

/** Activates scheduled messages, expires old ones and forgets old ids, from an index that stays on disk. */
export class DueWork {
  readonly #context: Context;
  readonly #duplicates: Duplicates;
  readonly #entityOfTable: (tableId: number) => Entity | undefined;
  readonly #alarm: Alarm;
  #state: "idle" | "running" | "runAgain" = "idle";

  constructor(
    context: Context,
    duplicates: Duplicates,
    entityOfTable: (tableId: number) => Entity | undefined,
  ) {
    this.#context = context;
    this.#duplicates = duplicates;
    this.#entityOfTable = entityOfTable;
    this.#alarm = new Alarm(context.deadlines, () => this.start());
    context.storage.onDue = (timeMs) => this.#alarm.ringBy(timeMs);
  }

  start(): void {
    if (this.#state !== "idle") {
      this.#state = "runAgain";
      return;
    }
    const { background, clock } = this.#context;
    background.run(
      () => this.#run(),
      () => this.#alarm.ringBy(clock.now() + RETRY_MS),
    );
  }

  async #run(): Promise<void> {
    const { journal } = this.#context;
    try {
      for (let hasMore = true; hasMore; ) {
        this.#state = "running";
        // The index is read from the store, so what is pending must be there first.
        await journal.committed();
        hasMore = (await journal.read((view) => this.#doSlice(view))) || this.#state !== "running";
      }
    } finally {
      this.#state = "idle";
    }
  }

  /** False when nothing was due. */
  async #doSlice(view: View): Promise<boolean> {
    const nowMs = this.#context.clock.now();
    const records = await view.range({ from: keys.due, to: after(keys.due), limit: SLICE_RECORDS });
    const named = records.map((record) => ({ ...record, ...readDueKey(record.key) }));
    const due = named.filter(({ timeMs }) => timeMs <= nowMs);
    if (due.length === 0) {
      this.#alarm.ringBy(named[0]?.timeMs ?? Number.POSITIVE_INFINITY);
      return false;
    }
    const idLists = due.filter(({ run }) => !run).slice(0, SLICE_ID_LISTS);
    for (const { key, value } of idLists) await this.#duplicates.forget(view, key, value);

    const runs = new Map<Run, Entity>();
    for (const { key, run } of due) {
      if (run) await this.#loadRun(view, key, run, runs);
    }
    // Runs beyond this slice may hold earlier times than what is later than its last key.
    const horizonMs = due.length === SLICE_RECORDS ? (due.at(-1)?.timeMs ?? nowMs) : nowMs;
    await this.#handle(runs, horizonMs, nowMs);
    return true;
  }

  async #loadRun(view: View, key: Key, name: { tableId: number; first: number }, runs: Map<Run, Entity>) {
    const entity = this.#entityOfTable(name.tableId);
    const [run] = (await entity?.main.table.load(view, [name.first])) ?? [];
    if (entity && run) runs.set(run, entity);
    // A deleted entity's runs are removed by the reaper, and need no due time meanwhile.
    else this.#context.journal.delete(key);
  }

  async #handle(runs: Map<Run, Entity>, horizonMs: number, nowMs: number): Promise<void> {
    const slice = firstSlice([...runs].flatMap(([run, entity]) => dueEntries(run, entity, horizonMs, nowMs)));
    const routed = slice.filter(({ entity }) => entity.fanout);
    await this.#context.storage.bodies.cache.load(routed.map(({ entry }) => entry.envelope.block));

    // Writing a run sets its due time anew, also when a lock has kept its messages from expiring.
    for (const run of runs.keys()) run.change();
    for (const { entity, entry } of slice) {
      if (entity.closedBy || entry.run.dueTimeOf(entry) > nowMs) continue;
      if (entry.state === EntryState.scheduled) activate(entity, entry, nowMs);
      else entity.main.expireUnlocked(entry);
    }
  }
}

function dueEntries(run: Run, entity: Entity, horizonMs: number, nowMs: number): DueEntry[] {
  return run.visibleEntries().flatMap((entry) => {
    const timeMs = run.dueTimeOf(entry);
    return timeMs <= (entry.state === EntryState.scheduled ? horizonMs : nowMs)
      ? [{ entity, entry, timeMs }]
      : [];
  });
}

/** The earliest entries, as many as one turn should handle. */
function firstSlice(due: DueEntry[]): DueEntry[] {
  due.sort((left, right) => left.timeMs - right.timeMs || left.entry.sequence - right.entry.sequence);
  const blocks = new Set<object>();
  let loadedBytes = 0;
  for (const [at, { entity, entry }] of due.entries()) {
    if (at === SLICE_ENTRIES || loadedBytes > SLICE_LOADED_BYTES) return due.slice(0, at);
    const { block } = entry.envelope;
    if (entity.fanout && !blocks.has(block)) loadedBytes += block.storedBytes;
    blocks.add(block);
  }
  return due;
}

/** It joins the back of the queue with a new number, and its time to live starts now. */
function activate(entity: Entity, entry: Entry, nowMs: number): void {
  entity.touch(nowMs);
  enqueue(entity, cappedTtl({ ...entry.envelope, enqueuedAtMs: nowMs }, entity.settings.ttlMs), undefined);
  entity.main.table.remove(entry);
}
