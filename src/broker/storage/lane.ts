import { setImmediate as nextTurn } from "node:timers/promises";
import TinyQueue from "tinyqueue";
import type { Background } from "../background.ts";
import type { Block } from "./block.ts";
import { EntryState } from "./entry.ts";
import type { Journal } from "./journal.ts";
import { keys } from "./keys.ts";
import type { Entry, Hold, Run } from "./run.ts";
import type { Table } from "./table.ts";

/** How many entries a lane keeps ready. The rest stay on disk until it nears them. */
const WINDOW_ENTRIES = 8192;
/** A waiting entry keeps its whole run in memory, so a session's window is bounded in numbers too. */
const SESSION_WINDOW_SPAN = 4 * WINDOW_ENTRIES;
const PAGE_ENTRIES = 2048;
const PAGE_RUNS_MIN = 4;
const PAGE_RUNS_MAX = 256;
const READ_AHEAD_BYTES = 1024 * 1024;
const READ_AHEAD_ENTRIES = 1024;

const QUEUED: Hold = { untilMs: 0 };

export interface LaneOptions {
  readonly journal: Journal;
  readonly background: Background;
  readonly table: Table;
  /** Undefined for the whole table. */
  readonly sessionId: string | undefined;
  onPaged(): void;
  onError(error: unknown): void;
}

/** The available messages of a queue or of one session, oldest first. It exists while someone receives. */
export class Lane {
  readonly #options: LaneOptions;
  #fresh: Entry[] = [];
  #headAt = 0;
  /** Given back after a delivery, so usually older than the fresh ones. */
  readonly #returned = new TinyQueue<Entry>([], (left, right) => left.sequence - right.sequence);
  /** The first run that may hold entries not seen yet; undefined when the lane has seen all. */
  #unreadFrom: number | undefined = 0;
  #pageRuns = PAGE_RUNS_MIN;
  /** As many as the last page brought, so that a thin session does not read the whole queue ahead. */
  #refillBelow = 1;
  /** Where the page that is being read starts. */
  #pagingFrom: number | undefined;
  #isClosed = false;

  constructor(options: LaneOptions) {
    this.#options = options;
  }

  /** When `head` gives nothing and this is false, the lane is empty. */
  get isPaging(): boolean {
    return this.#pagingFrom !== undefined;
  }

  head(): Entry | undefined {
    for (;;) {
      if (this.#unreadFrom !== undefined && this.#freshCount < this.#refillBelow) {
        this.#pageIn(this.#unreadFrom);
      }
      const entry = this.#returnedComesFirst ? this.#returned.peek() : this.#fresh[this.#headAt];
      // An entry may have been removed, as by expiry, while it waited here.
      if (!entry || entry.hold === QUEUED) return entry;
      this.shift();
    }
  }

  /** Passes the head. The caller locks or removes it. */
  shift(): void {
    if (this.#returnedComesFirst) {
      this.#returned.pop();
    } else if (++this.#headAt * 2 >= this.#fresh.length) {
      this.#fresh = this.#fresh.slice(this.#headAt);
      this.#headAt = 0;
    }
  }

  /** A new entry is durable. */
  offer(entry: Entry): void {
    const isCaughtUp = this.#unreadFrom === undefined && !this.isPaging;
    if (isCaughtUp && this.#hasRoomFor(entry)) this.#take(entry);
    else this.#markUnread(entry.run.first);
  }

  giveBack(entry: Entry): void {
    entry.setHold(QUEUED);
    this.#returned.push(entry);
  }

  /** The blocks to read in one go when the head's bytes are not in memory. */
  upcomingBlocks(head: Entry): Set<Block> {
    const blocks = new Set([head.envelope.block]);
    let bytes = head.envelope.block.storedBytes;
    for (const { envelope } of this.#fresh.slice(this.#headAt, this.#headAt + READ_AHEAD_ENTRIES)) {
      if (blocks.has(envelope.block)) continue;
      bytes += envelope.block.storedBytes;
      if (bytes > READ_AHEAD_BYTES) break;
      blocks.add(envelope.block);
    }
    return blocks;
  }

  close(): void {
    this.#isClosed = true;
    for (const entry of [...this.#fresh.slice(this.#headAt), ...this.#returned.data]) {
      if (entry.hold === QUEUED) entry.setHold(undefined);
    }
    this.#fresh = [];
  }

  get #freshCount(): number {
    return this.#fresh.length - this.#headAt;
  }

  get #returnedComesFirst(): boolean {
    const returned = this.#returned.peek();
    if (!returned) return false;
    const unseenFrom = Math.min(this.#pagingFrom ?? Infinity, this.#unreadFrom ?? Infinity);
    return returned.sequence < (this.#fresh[this.#headAt]?.sequence ?? unseenFrom);
  }

  #hasRoomFor(entry: Entry): boolean {
    if (this.#freshCount >= WINDOW_ENTRIES) return false;
    if (this.#options.sessionId === undefined) return true;
    return entry.sequence - (this.#fresh[this.#headAt] ?? entry).sequence < SESSION_WINDOW_SPAN;
  }

  #take(entry: Entry): void {
    if (entry.hold || entry.state !== EntryState.active) return;
    entry.setHold(QUEUED);
    this.#fresh.push(entry);
  }

  #markUnread(first: number): void {
    this.#unreadFrom = Math.min(this.#unreadFrom ?? first, first);
  }

  #pageIn(from: number): void {
    if (this.isPaging) return;
    this.#pagingFrom = from;
    this.#unreadFrom = undefined;
    const { journal, background, table, sessionId, onPaged, onError } = this.#options;
    const index =
      sessionId === undefined ? keys.activeRuns(table.id) : keys.activeInSession(table.id, sessionId);
    background.run(async () => {
      // A turn for each page, so that a long stretch of expired messages cannot hold up other clients.
      await nextTurn();
      await journal.read(async (view) => {
        const { runs, next } = await table.page(view, index, from, this.#pageRuns);
        if (next !== undefined) this.#markUnread(next);
        if (!this.#isClosed) this.#takePage(runs);
      });
      this.#pagingFrom = undefined;
      if (!this.#isClosed) onPaged();
    }, onError);
  }

  #takePage(runs: readonly Run[]): void {
    const { sessionId } = this.#options;
    const countBefore = this.#freshCount;
    let entryCount = 1;
    for (const run of runs) {
      entryCount += run.entries.length;
      for (const entry of run.visibleEntries()) {
        if (sessionId === undefined || entry.envelope.sessionId === sessionId) this.#take(entry);
      }
    }
    this.#refillBelow = Math.max(1, Math.min(this.#freshCount - countBefore, PAGE_ENTRIES));
    const fitting = Math.round((PAGE_ENTRIES * runs.length) / entryCount);
    this.#pageRuns = Math.max(PAGE_RUNS_MIN, Math.min(fitting, this.#pageRuns * 4, PAGE_RUNS_MAX));
  }
}
