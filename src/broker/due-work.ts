import { BuswayError } from "../errors/busway-error.ts";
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
/** What a topic's entries may become, if every subscription takes them. */
const SLICE_COPIES = 16_384;
/** More than a busy commit adds, or the history would outgrow its window. */
const SLICE_ID_LIST_BYTES = 512 * 1024;
const SLICE_LOADED_BYTES = 8 * 1024 * 1024;
const RETRY_MS = 10_000;

interface DueRun {
  readonly entity: Entity;
  readonly key: Key;
}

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
  readonly #retryAlarm: Alarm;
  /** The keys of the index whose records could not be read. */
  readonly #damaged = new Set<Key>();
  #state: "idle" | "running" | "runAgain" = "idle";

  constructor(
    context: Context,
    duplicates: Duplicates,
    entityOfTable: (tableId: number) => Entity | undefined,
  ) {
    this.#context = context;
    this.#duplicates = duplicates;
    this.#entityOfTable = entityOfTable;
    this.#alarm = new Alarm(context.deadlines, () => this.#start());
    this.#retryAlarm = new Alarm(context.deadlines, () => {
      this.#damaged.clear();
      this.#start();
    });
    context.storage.onDue = (timeMs) => this.#alarm.ringBy(timeMs);
  }

  /** Sets the alarm before the start ends, so that a manual clock cannot pass what is due unnoticed. */
  async restore(view: View): Promise<void> {
    try {
      const [first] = await view.range({ from: keys.due, to: after(keys.due), limit: 1 });
      if (first) this.#alarm.ringBy(readDueKey(first.key).timeMs);
    } catch {
      // The work reports the fault and tries again. The rest of the namespace can be served meanwhile.
      this.#start();
    }
  }

  #start(): void {
    if (this.#state !== "idle") {
      this.#state = "runAgain";
      return;
    }
    const { background, clock } = this.#context;
    background.run(
      () => this.#run(),
      () => this.#retryAlarm.ringBy(clock.now() + RETRY_MS),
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
    const limit = SLICE_RECORDS + this.#damaged.size;
    const records = await view.range({ from: keys.due, to: after(keys.due), limit });
    const nowMs = this.#context.clock.now();
    const named = records
      .filter(({ key }) => !this.#damaged.has(key))
      .map((record) => ({ ...record, ...readDueKey(record.key) }));
    const due = named.filter(({ timeMs }) => timeMs <= nowMs);
    if (due.length === 0) {
      this.#alarm.ringBy(named[0]?.timeMs ?? Number.POSITIVE_INFINITY);
      return false;
    }
    const runs = new Map<Run, DueRun>();
    let idListBytes = 0;
    const handleRecord = async ({ key, value, run }: (typeof due)[number]) => {
      if (run) return this.#loadRun(view, key, run, runs);
      if (idListBytes > SLICE_ID_LIST_BYTES) return;
      idListBytes += value.length;
      await this.#duplicates.forget(view, key, value);
    };
    await Promise.all(due.map((record) => this.#unlessDamaged(record.key, handleRecord(record))));

    // Runs beyond this slice may hold earlier times than what is later than its last key.
    const horizonMs = due.length >= SLICE_RECORDS ? (due.at(-1)?.timeMs ?? nowMs) : nowMs;
    await this.#handle(runs, horizonMs, nowMs);
    return true;
  }

  /** Damage is reported and passed over for a while, so that it holds up nothing else. */
  async #unlessDamaged(key: Key, work: Promise<void>): Promise<void> {
    const { background, clock } = this.#context;
    try {
      await work;
    } catch (error) {
      if (!(error instanceof BuswayError && error.kind === "internal")) throw error;
      background.report(error);
      this.#damaged.add(key);
      this.#retryAlarm.ringBy(clock.now() + RETRY_MS);
    }
  }

  async #loadRun(view: View, key: Key, name: { tableId: number; first: number }, runs: Map<Run, DueRun>) {
    const entity = this.#entityOfTable(name.tableId);
    // A deleted entity's runs are removed by the reaper, and need no due time meanwhile.
    if (!entity) return this.#context.journal.delete(key);
    for (const run of await entity.main.table.loadIndexed(view, [name.first])) runs.set(run, { entity, key });
  }

  async #handle(runs: Map<Run, DueRun>, horizonMs: number, nowMs: number): Promise<void> {
    const { cache } = this.#context.storage.bodies;
    const due = [...runs].flatMap(([run, { entity }]) => dueEntries(run, entity, horizonMs, nowMs));
    const slice = firstSlice(due);
    const routed = new Set(slice.filter(({ entity }) => entity.fanout).map(({ entry }) => entry.run));
    try {
      await cache.load([...routed].map(({ block }) => block));
    } catch {
      // One by one, to find the block at fault. The next slice does the rest.
      for (const [run, { key }] of runs) {
        if (routed.has(run)) await this.#unlessDamaged(key, cache.load([run.block]));
      }
      return;
    }

    // Writing a run sets its due time anew, also when a lock has kept its messages from expiring.
    for (const run of runs.keys()) run.change();
    // The reads may have been slow, or the clock set back meanwhile.
    const handledAtMs = this.#context.clock.now();
    for (const { entity, entry } of slice) {
      if (entity.closedBy || entry.run.dueTimeOf(entry) > handledAtMs) continue;
      if (entry.state === EntryState.scheduled) activate(entity, entry, handledAtMs);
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
  let copies = 0;
  for (const [at, { entity, entry }] of due.entries()) {
    if (at === SLICE_ENTRIES || loadedBytes > SLICE_LOADED_BYTES || copies > SLICE_COPIES) {
      return due.slice(0, at);
    }
    copies += entity.fanout?.subscriptions.size ?? 0;
    const { block } = entry.envelope;
    if (entity.fanout && !blocks.has(block)) loadedBytes += block.storedBytes;
    blocks.add(block);
  }
  return due;
}

/** It joins the back of the queue with a new number, and its time to live starts now. */
function activate(entity: Entity, entry: Entry, nowMs: number): void {
  entity.touch(nowMs);
  const envelope = cappedTtl({ ...entry.envelope, enqueuedAtMs: nowMs }, entity.settings.ttlMs);
  entity.main.history?.recordArrival("activated", entity.main, envelope);
  enqueue(entity, envelope, undefined);
  entity.main.table.remove(entry);
}
