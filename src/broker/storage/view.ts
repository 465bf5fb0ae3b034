import { openRecord } from "../../store/checksum.ts";
import type { Key, KeyRange, Keyspace, StoredRecord, Writes } from "../../store/store.ts";
import { after } from "./keys.ts";

const SCAN_PAGE = 1000;

/** One operation's reads of the store, with checksums checked. */
export class View {
  /** When it began, on the journal's count. Nothing used since then leaves memory until it ends. */
  readonly tick: number;
  readonly #keyspace: Keyspace;
  /** The writes that were pending when it began or have come since, oldest first. */
  readonly #pending: Writes[];
  readonly #fetched = new Map<Key, Buffer | undefined>();
  #hasEnded = false;

  constructor(keyspace: Keyspace, tick: number, pending: Writes[]) {
    this.#keyspace = keyspace;
    this.tick = tick;
    this.#pending = pending;
  }

  follow(writes: Writes): void {
    this.#pending.push(writes);
  }

  /** A read that returns later is refused, since nothing keeps its result from being out of date. */
  end(): void {
    this.#hasEnded = true;
  }

  /** What has been committed. */
  async get(keys: readonly Key[]): Promise<(Buffer | undefined)[]> {
    if (keys.length === 0) return [];
    const records = await this.#keyspace.get(keys);
    this.#checkOpen();
    return records.map((record, at) => record && openRecord(keys[at] as Key, record));
  }

  /** What has been committed. */
  async range(range: KeyRange): Promise<StoredRecord[]> {
    const records = await this.#keyspace.range(range);
    this.#checkOpen();
    return records.map(({ key, value }) => ({ key, value: openRecord(key, value) }));
  }

  async all(prefix: Key): Promise<StoredRecord[]> {
    const records: StoredRecord[] = [];
    for (let from = prefix; ; from = `${records.at(-1)?.key}\0`) {
      const page = await this.range({ from, to: after(prefix), limit: SCAN_PAGE });
      records.push(...page);
      if (page.length < SCAN_PAGE) return records;
    }
  }

  /** Reads these keys, so that `latest` can answer for them without waiting. */
  async fetch(keys: readonly Key[]): Promise<void> {
    const values = await this.get(keys);
    for (const [at, key] of keys.entries()) this.#fetched.set(key, values[at]);
  }

  /** A fetched key's value at this moment, pending writes included. */
  latest(key: Key): Buffer | undefined {
    const writes = this.#pending.findLast((candidate) => candidate.has(key));
    if (!writes) return this.#fetched.get(key);
    const record = writes.get(key);
    return record && openRecord(key, record);
  }

  #checkOpen(): void {
    if (this.#hasEnded) throw new Error("A read outlasted its view.");
  }
}
