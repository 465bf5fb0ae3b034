/** The stored runs of one namespace. Runs that come out the same way share an entry, so a quiet month is one. */

import type { HistoryEntry, HistoryQuery, Run } from "../contract.ts";
import { type Change, HISTORY, numberedKey, type Records } from "./records.ts";

const ENTRIES_MAX = 20_000;
const DEFAULT_TOP = 100;
/** A crash forgets at most this many repeats of the last entry. */
const REPEATS_PER_SAVE = 15;

export class RunHistory {
  readonly #records: Records;
  #last: HistoryEntry | undefined;
  #isLastSaved = true;
  /** Runs on either side of a stop never share an entry, lest it claim a time in which nothing ran. */
  #isContinuous = false;

  private constructor(records: Records, last: HistoryEntry | undefined) {
    this.#records = records;
    this.#last = last;
  }

  static async open(records: Records): Promise<RunHistory> {
    const { value } = await records.newestFirst<HistoryEntry>(HISTORY).next();
    return new RunHistory(records, value);
  }

  isRepeat(run: Run): boolean {
    const last = this.#last;
    const mayRepeat = run.outcome === "stayed" || run.outcome === "failed";
    return mayRepeat && this.#isContinuous && last !== undefined && likeness(last) === likeness(run);
  }

  /** Stores the run together with the changes. Calls must not overlap. */
  async add(run: Run, changes: readonly Change[] = []): Promise<void> {
    const last = this.#last;
    if (last && this.isRepeat(run) && changes.length === 0) {
      this.addRepeats(run, 1);
      if ((last.runs + 1) % REPEATS_PER_SAVE === 0) await this.save();
      return;
    }
    const entry = { ...run, id: (last?.id ?? 0) + 1, since: run.time, runs: 1 };
    const expired: Change[] = entry.id > ENTRIES_MAX ? [[keyOf(entry.id - ENTRIES_MAX), undefined]] : [];
    await this.#records.commit([...this.#unsaved(), [keyOf(entry.id), entry], ...expired, ...changes]);
    this.#last = entry;
    this.#isLastSaved = true;
    this.#isContinuous = true;
  }

  /** Counts runs that came out as the last entry did, of which this is the latest. */
  addRepeats(run: Run, count: number): void {
    const last = this.#last as HistoryEntry;
    const { id, since, runs } = last;
    this.#last = { ...run, id, since, runs: runs + count, rules: withRanges(run, last) };
    this.#isLastSaved = false;
  }

  async save(): Promise<void> {
    if (!this.#isLastSaved) await this.#records.commit(this.#unsaved());
    this.#isLastSaved = true;
  }

  async list(query: HistoryQuery): Promise<HistoryEntry[]> {
    const { sinceMs = -Infinity, untilMs = Infinity, beforeId, outcomes, top = DEFAULT_TOP } = query;
    const found: HistoryEntry[] = [];
    for await (const stored of this.#records.newestFirst<HistoryEntry>(HISTORY, beforeId)) {
      const entry = stored.id === this.#last?.id ? this.#last : stored;
      if (found.length === top || Date.parse(entry.time) < sinceMs) break;
      if (Date.parse(entry.since) <= untilMs && (outcomes?.includes(entry.outcome) ?? true))
        found.push(entry);
    }
    return found;
  }

  #unsaved(): Change[] {
    return this.#last && !this.#isLastSaved ? [[keyOf(this.#last.id), this.#last]] : [];
  }
}

function keyOf(id: number): string {
  return numberedKey(HISTORY, id);
}

function withRanges({ rules }: Run, earlier: Run): Run["rules"] {
  return rules?.map((rule, index) => {
    const before = earlier.rules?.[index];
    if (rule.observed === null || !before) return rule;
    const values = [rule.observed, ...(before.range ?? [before.observed ?? rule.observed])];
    return { ...rule, range: [Math.min(...values), Math.max(...values)] };
  });
}

function likeness({ outcome, reason, from, to, profile, cooldownUntil, rules = [] }: Run): string {
  const verdicts = rules.map(({ observed, fires }) => (observed === null ? null : fires));
  return JSON.stringify([outcome, reason, from, to, profile, cooldownUntil, verdicts]);
}
