import { ByteWriter } from "../../amqp/byte-writer.ts";
import { Cursor } from "../../amqp/cursor.ts";
import { damagedRecord } from "../../store/checksum.ts";
import type { Key } from "../../store/store.ts";
import { EntryState, type Envelope, PARTITION_UNIT } from "./entry.ts";
import type { Flushable } from "./journal.ts";
import { after, keys, lastNumberOf, withNumber } from "./keys.ts";
import { Entry, Run, type RunTable } from "./run.ts";
import type { Storage } from "./storage.ts";
import type { View } from "./view.ts";

/** A run is written whole whenever one of its entries changes, so both of these keep it small. */
const RUN_ENTRIES_MAX = 256;
const RUN_AMENDMENT_BYTES_MAX = 32 * 1024;

export interface TableShape {
  readonly id: number;
  readonly hasSessions: boolean;
  readonly expiresByItself: boolean;
  /** Is told of each commit that changes the counts. */
  readonly meter?: { noteChange(): void };
}

export interface RunPage {
  readonly runs: Run[];
  /** Where the next page starts, unless this was the last. */
  readonly next: number | undefined;
}

/** The messages of one queue, subscription or dead-letter queue, in order of sequence number. */
export class Table implements RunTable, Flushable {
  readonly id: number;
  readonly hasSessions: boolean;
  readonly expiresByItself: boolean;
  onPublished: (run: Run) => void = () => {};
  /** The counts are written in the same commit as what they count, so a start scans no messages. */
  nextSequence = 1;
  count = 0;
  scheduledCount = 0;
  bytes = 0;
  accessedAtMs = 0;
  /** Of sessions that have a state. */
  stateCount = 0;
  /** Its entity has been deleted, so its counts are no longer kept. */
  #isDeleted = false;
  readonly #storage: Storage;
  readonly #meter: TableShape["meter"];
  #openRun: Run | undefined;
  #openAmendmentBytes = 0;
  #isChanged = false;

  constructor(storage: Storage, shape: TableShape) {
    this.#storage = storage;
    this.#meter = shape.meter;
    this.id = shape.id;
    this.hasSessions = shape.hasSessions;
    this.expiresByItself = shape.expiresByItself;
  }

  restore(counts: Buffer): void {
    const cursor = new Cursor(counts);
    this.nextSequence = cursor.int64();
    this.count = cursor.int64();
    this.scheduledCount = cursor.int64();
    this.addBytes(cursor.int64());
    this.accessedAtMs = cursor.int64();
    this.stateCount = cursor.int64();
  }

  addBytes(bytes: number): void {
    this.bytes += bytes;
    if (!this.#isDeleted) this.#storage.storedBytes += bytes;
  }

  /** Its room is free at once, though its messages are removed bit by bit. */
  markDeleted(): void {
    this.addBytes(-this.bytes);
    this.#isDeleted = true;
    this.change();
  }

  takeSequence(): number {
    this.change();
    return this.nextSequence++;
  }

  /** A dead letter keeps its number, so the sequence is the caller's to give. */
  add(sequence: number, envelope: Envelope, state: EntryState, deliveryCount = 0): Entry {
    const run = this.#runFor(sequence, envelope);
    const entry = new Entry(run, sequence, envelope, state, deliveryCount);
    run.entries.push(entry);
    run.liveCount++;
    envelope.block.retain(envelope.slot, envelope.size);
    this.#count(entry, 1);
    return entry;
  }

  remove(entry: Entry): void {
    const { run, envelope } = entry;
    run.change();
    this.#count(entry, -1);
    entry.state = EntryState.gone;
    entry.setHold(undefined);
    run.entries[entry.sequence - run.first] = undefined;
    run.liveCount--;
    envelope.block.release(envelope.slot, envelope.size);
  }

  change(): void {
    if (this.#isChanged) return;
    this.#isChanged = true;
    this.#storage.journal.change(this);
  }

  flush(): void {
    this.#isChanged = false;
    this.#openRun = undefined;
    if (this.#isDeleted) {
      this.#storage.journal.delete(keys.counts(this.id));
      return;
    }
    this.#meter?.noteChange();
    const writer = new ByteWriter(48);
    const { nextSequence, count, scheduledCount, bytes, accessedAtMs, stateCount } = this;
    for (const value of [nextSequence, count, scheduledCount, bytes, accessedAtMs, stateCount]) {
      writer.int64(value);
    }
    this.#storage.journal.put(keys.counts(this.id), writer.view());
  }

  /** The runs that an index names, from the one that starts at `from` or next after it. */
  async page(view: View, index: Key, from: number, limit: number): Promise<RunPage> {
    const records = await view.range({ from: withNumber(index, from), to: after(index), limit });
    const firsts = records.map(({ key }) => lastNumberOf(key));
    const runs = await this.loadIndexed(view, firsts);
    return { runs, next: firsts.length === limit ? Math.max(...firsts) + 1 : undefined };
  }

  /** For runs that this view found in an index. One that was removed since is still in memory. */
  async loadIndexed(view: View, firsts: readonly number[]): Promise<Run[]> {
    const runs = await this.load(view, firsts);
    const lost = firsts.find((first, at) => runs[at]?.first !== first);
    if (lost !== undefined) throw damagedRecord(withNumber(keys.runs(this.id), lost));
    return runs;
  }

  load(view: View, firsts: readonly number[]): Promise<Run[]> {
    const names = firsts.map((first) => ({ table: this, first }));
    return this.#storage.loadRuns(view, names);
  }

  /** Where the run that may hold this number starts. */
  async runStart(view: View, sequence: number): Promise<number> {
    const runs = keys.runs(this.id);
    const [record] = await view.range({
      from: runs,
      to: after(withNumber(runs, sequence)),
      limit: 1,
      reverse: true,
    });
    return record ? lastNumberOf(record.key) : sequence;
  }

  /** The entries with these numbers, as clients give them. Check their state after the last wait. */
  async find(view: View, sequenceNumbers: readonly number[]): Promise<(Entry | undefined)[]> {
    const entries: (Entry | undefined)[] = [];
    let run: Run | undefined;
    for (const sequenceNumber of sequenceNumbers) {
      const sequence = Math.max(sequenceNumber, 0) % PARTITION_UNIT;
      if (!run?.entries[sequence - run.first])
        [run] = await this.load(view, [await this.runStart(view, sequence)]);
      const entry = run?.phase === "published" ? run.entries[sequence - run.first] : undefined;
      entries.push(entry?.sequenceNumber === sequenceNumber ? entry : undefined);
    }
    return entries;
  }

  #count({ state, envelope }: Entry, step: 1 | -1): void {
    this.count += step;
    this.addBytes(step * envelope.size);
    if (state === EntryState.scheduled) this.scheduledCount += step;
    this.change();
  }

  #runFor(sequence: number, { block, amendments }: Envelope): Run {
    const open = this.#openRun;
    this.#openAmendmentBytes += amendments?.length ?? 0;
    const continues = open?.block === block && sequence === open.first + open.entries.length;
    if (
      continues &&
      open.entries.length < RUN_ENTRIES_MAX &&
      this.#openAmendmentBytes <= RUN_AMENDMENT_BYTES_MAX
    ) {
      return open;
    }
    const run = new Run(this.#storage, this, sequence, block);
    this.#storage.runs.add(run);
    run.change();
    this.#storage.journal.hurry();
    this.#openRun = run;
    this.#openAmendmentBytes = amendments?.length ?? 0;
    return run;
  }
}
