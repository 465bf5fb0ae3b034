import { TIME_MS_MAX } from "../../message/annotations.ts";
import type { Key } from "../../store/store.ts";
import type { Block } from "./block.ts";
import { EntryState, type Envelope, expiresAtMs, PARTITION_UNIT, type StoredEntry } from "./entry.ts";
import type { Flushable, Journal } from "./journal.ts";
import { keys, withNumber } from "./keys.ts";
import type { Pool, Pooled } from "./pool.ts";
import { encodeRun } from "./run-format.ts";

const NOTHING = Buffer.alloc(0);
/** What a run costs in memory beyond its entries, counted in entries. */
const RUN_WEIGHT = 8;

/** Who has an entry: a lane that will hand it out, or a lock. Holds live in memory alone. */
export interface Hold {
  readonly untilMs: number;
}

/** One message's place in a queue. */
export class Entry implements StoredEntry {
  readonly run: Run;
  readonly sequence: number;
  envelope: Envelope;
  state: EntryState;
  deliveryCount: number;
  hold: Hold | undefined = undefined;

  constructor(run: Run, sequence: number, envelope: Envelope, state: EntryState, deliveryCount: number) {
    this.run = run;
    this.sequence = sequence;
    this.envelope = envelope;
    this.state = state;
    this.deliveryCount = deliveryCount;
  }

  /** As clients see it. */
  get sequenceNumber(): number {
    return this.envelope.partition * PARTITION_UNIT + this.sequence;
  }

  /** A held entry keeps its run in memory. */
  setHold(hold: Hold | undefined): void {
    if (hold && !this.hold) this.run.storage.runs.pin(this.run);
    if (!hold && this.hold) this.run.storage.runs.unpin(this.run);
    this.hold = hold;
  }
}

export interface RunStorage {
  readonly journal: Journal;
  readonly runs: Pool<Key, Run>;
  readonly blocks: Pool<number, Block>;
  /** Something has been put in the index of due times. */
  onDue(timeMs: number): void;
}

export interface RunTable {
  readonly id: number;
  readonly hasSessions: boolean;
  /** Whether its messages expire with no receiver listening. */
  readonly expiresByItself: boolean;
  /** A new run is durable, so its messages may be delivered. */
  onPublished(run: Run): void;
}

/** The index keys that a run has, in a form that is quick to compare. */
interface Footprint {
  hasActive: boolean;
  readonly activeSessions: Set<string> | undefined;
  readonly waitingSessions: Set<string> | undefined;
}

const NO_FOOTPRINT: Footprint = { hasActive: false, activeSessions: undefined, waitingSessions: undefined };

/** Entries with consecutive numbers and one block, stored as one record. The indexes are derived from it. */
export class Run implements Pooled<Key>, Flushable {
  readonly id: Key;
  readonly storage: RunStorage;
  readonly table: RunTable;
  readonly first: number;
  readonly block: Block;
  /** By position. One that has been removed leaves a hole. */
  readonly entries: (Entry | undefined)[] = [];
  liveCount = 0;
  pinCount = 0;
  usedAtTick = 0;
  /** A new run takes entries until it is flushed, and shows them once that is durable. */
  phase: "open" | "flushed" | "published" = "open";
  dueAtMs = Number.POSITIVE_INFINITY;
  #indexed: Footprint | undefined;
  #isChanged = false;

  constructor(storage: RunStorage, table: RunTable, first: number, block: Block) {
    this.id = withNumber(keys.runs(table.id), first);
    this.storage = storage;
    this.table = table;
    this.first = first;
    this.block = block;
    storage.blocks.pin(block);
  }

  get weight(): number {
    return this.liveCount === 0 ? 0 : this.liveCount + RUN_WEIGHT;
  }

  /** The entries that clients may see. */
  visibleEntries(): Entry[] {
    return this.phase === "published" ? this.entries.filter((entry) => entry !== undefined) : [];
  }

  /** Call before changing an entry. */
  change(): void {
    if (this.#isChanged) return;
    this.#isChanged = true;
    this.#indexed ??= this.liveCount === 0 ? NO_FOOTPRINT : this.#footprint();
    this.storage.runs.pin(this);
    this.storage.journal.change(this);
  }

  flush(): void {
    const { journal } = this.storage;
    this.#isChanged = false;
    if (this.phase === "open") this.phase = "flushed";
    this.#writeIndexes();
    this.#writeDueTime();
    if (this.liveCount === 0) journal.delete(this.id);
    else journal.put(this.id, encodeRun(this.block.id, this.dueAtMs, this.entries));
  }

  committed(): void {
    if (this.phase === "flushed") {
      this.phase = "published";
      this.table.onPublished(this);
    }
    this.storage.runs.unpin(this);
  }

  onEvicted(): void {
    this.storage.blocks.unpin(this.block);
  }

  /** When time alone will next change the entry. */
  dueTimeOf({ state, envelope, hold }: Entry): number {
    if (state === EntryState.scheduled) return envelope.scheduledAtMs ?? 0;
    if (state !== EntryState.active || !this.table.expiresByItself) return Number.POSITIVE_INFINITY;
    // A lock's holder may still settle a message that has expired.
    return Math.max(expiresAtMs(envelope), hold?.untilMs ?? 0);
  }

  #footprint(): Footprint {
    const { hasSessions } = this.table;
    const footprint: Footprint = {
      hasActive: false,
      activeSessions: hasSessions ? new Set() : undefined,
      waitingSessions: hasSessions ? new Set() : undefined,
    };
    for (const entry of this.entries) {
      if (!entry) continue;
      const isActive = entry.state === EntryState.active;
      footprint.hasActive ||= isActive;
      if (isActive && !hasSessions) break;
      const sessions = isActive ? footprint.activeSessions : footprint.waitingSessions;
      sessions?.add(entry.envelope.sessionId ?? "");
    }
    return footprint;
  }

  #writeIndexes(): void {
    const before = this.#indexed ?? NO_FOOTPRINT;
    const now = this.#footprint();
    this.#indexed = now;
    if (now.hasActive !== before.hasActive) this.#setIndex(keys.activeRuns(this.table.id), now.hasActive);
    if (!this.table.hasSessions) return;
    this.#writeSessionIndex(keys.activeInSession, before.activeSessions, now.activeSessions);
    this.#writeSessionIndex(keys.waitingInSession, before.waitingSessions, now.waitingSessions);
  }

  #writeSessionIndex(
    prefixOf: (tableId: number, sessionId: string) => Key,
    before: ReadonlySet<string> | undefined,
    now: ReadonlySet<string> | undefined,
  ): void {
    for (const sessionId of before ?? []) {
      if (!now?.has(sessionId)) this.#setIndex(prefixOf(this.table.id, sessionId), false);
    }
    for (const sessionId of now ?? []) {
      if (!before?.has(sessionId)) this.#setIndex(prefixOf(this.table.id, sessionId), true);
    }
  }

  #setIndex(prefix: Key, isPresent: boolean): void {
    const key = withNumber(prefix, this.first);
    if (isPresent) this.storage.journal.put(key, NOTHING);
    else this.storage.journal.delete(key);
  }

  #writeDueTime(): void {
    let dueAtMs = Number.POSITIVE_INFINITY;
    for (const entry of this.entries) {
      if (entry) dueAtMs = Math.min(dueAtMs, this.dueTimeOf(entry));
    }
    if (dueAtMs > TIME_MS_MAX) dueAtMs = Number.POSITIVE_INFINITY;
    if (dueAtMs === this.dueAtMs) return;
    const { journal } = this.storage;
    if (Number.isFinite(this.dueAtMs)) journal.delete(keys.dueRun(this.dueAtMs, this.table.id, this.first));
    this.dueAtMs = dueAtMs;
    if (!Number.isFinite(dueAtMs)) return;
    journal.put(keys.dueRun(dueAtMs, this.table.id, this.first), NOTHING);
    this.storage.onDue(dueAtMs);
  }
}
