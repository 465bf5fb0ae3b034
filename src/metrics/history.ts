/** The finished minutes of one namespace: kept in its keyspace, within an age and a size. */

import { decodeJson, encodeJson, recordsUnder } from "../store/json-records.ts";
import type { Key, Keyspace, StoredRecord } from "../store/store.ts";
import { type KeptLevel, KeptLevels } from "./kept-levels.ts";
import { decodePage, encodePage, hourOf, keys, lastNumberOf, type Shelf } from "./pages.ts";
import { getOrAdd, minuteOf, type Row } from "./series.ts";

export const DAYS_KEPT: Readonly<Record<Shelf, number>> = { e: 30, t: 30, b: 400 };

/** A page is rewritten each minute until it has this many rows. No page is so long that reading it stalls others. */
const FULL_PAGE_ROWS = 400;
const PAGE_ROWS_MAX = 4000;
/** While the store refuses commits, this many rows wait in memory, and older ones are lost. */
const UNSAVED_ROWS_MAX = 400_000;

interface State {
  sinceMinute: number;
  /** Earlier rows by entity were dropped to make room. */
  entitiesSinceMinute: number;
  savedAtMs: number;
  nextPage: number;
  /** The clock was manual or sped up, so these times may not have come yet. */
  isSimulated: boolean;
}

interface Page {
  readonly key: Key;
  readonly shelf: Shelf;
  readonly hour: number;
  readonly rows: Row[];
  savedRows: number;
  savedBytes: number;
}

export interface HistoryOptions {
  readonly isSimulated: boolean;
  /** For the rows by entity. The other shelves are bounded by the catalogue and their age. */
  readonly bytesMax: number;
  onDamage(error: unknown): void;
}

export class History {
  readonly state: State;
  readonly levels = new KeptLevels();
  readonly #keyspace: Keyspace;
  readonly #options: HistoryOptions;
  readonly #bytesByHour: Record<Shelf, Map<number, number>> = { e: new Map(), t: new Map(), b: new Map() };
  /** Those that still grow or are not yet durable. They win over what the store returns. */
  readonly #pages = new Set<Page>();
  readonly #growing = new Map<Key, Page>();

  constructor(keyspace: Keyspace, options: HistoryOptions, nowMs: number) {
    this.#keyspace = keyspace;
    this.#options = options;
    const sinceMinute = minuteOf(nowMs);
    this.state = { sinceMinute, entitiesSinceMinute: 0, savedAtMs: nowMs, nextPage: 0, isSimulated: false };
  }

  /** Returns where the levels stood. It reads no page. */
  async load(nowMs: number): Promise<KeptLevel[]> {
    const [state] = await this.#readJson<State>(keys.state);
    Object.assign(this.state, state);
    for (const [shelf, hour, bytes] of await this.#readJson<[Shelf, number, number]>(keys.sizes)) {
      this.#bytesByHour[shelf].set(hour, bytes);
    }
    if (this.state.isSimulated && minuteOf(this.state.savedAtMs) > minuteOf(nowMs)) {
      await this.#rewind(nowMs).catch(this.#options.onDamage);
    }
    return this.#readJson<KeptLevel>(keys.levels);
  }

  /** The rows are in order, and of one hour. */
  append(shelf: Shelf, metric: string, rows: readonly Row[]): void {
    for (let start = 0; start < rows.length; start += PAGE_ROWS_MAX) {
      const hour = hourOf(rows[0]?.[0] ?? 0);
      const prefix = keys.pages(shelf, hour, metric);
      const page = getOrAdd(this.#growing, prefix, () => {
        const key = keys.page(prefix, this.state.nextPage++);
        return { key, shelf, hour, rows: [], savedRows: 0, savedBytes: 0 };
      });
      page.rows.push(...rows.slice(start, start + PAGE_ROWS_MAX));
      this.#pages.add(page);
      this.#addBytes(shelf, hour, 0);
      if (page.rows.length >= FULL_PAGE_ROWS) this.#growing.delete(prefix);
    }
  }

  /** Rows in order of time, a page at once, from the start of that hour. What is appended later is left out. */
  read(shelf: Shelf, metric: string, fromMinute: number): AsyncIterable<readonly Row[]> {
    const hours = [...this.#bytesByHour[shelf].keys()].filter((hour) => hour >= hourOf(fromMinute));
    const prefixes = hours.sort((one, other) => one - other).map((hour) => keys.pages(shelf, hour, metric));
    const held = [...this.#pages].filter(({ key }) => key.includes(metric));
    return this.#readPages(
      prefixes,
      new Map(held.map(({ key, rows }) => [key, [...rows]])),
      this.state.nextPage,
    );
  }

  /** One at a time. After a failure the next one writes the same again. */
  async save(nowMs: number): Promise<void> {
    const writes = new Map<Key, Buffer | undefined>();
    const pages = [...this.#pages].filter((page) => page.savedRows < page.rows.length);
    const snapshots = pages.map((page) => ({ page, rows: [...page.rows] }));
    for (const { page, rows } of snapshots) {
      const record = await encodePage(page.key, rows);
      const bytes = page.key.length + record.length;
      const hourBytes = this.#addBytes(page.shelf, page.hour, bytes - page.savedBytes);
      const sizeKey = keys.size(page.shelf, page.hour);
      page.savedBytes = bytes;
      writes.set(page.key, record).set(sizeKey, encodeJson(sizeKey, [page.shelf, page.hour, hourBytes]));
    }
    Object.assign(this.state, { savedAtMs: nowMs, isSimulated: this.#options.isSimulated });
    writes.set(keys.state, encodeJson(keys.state, this.state));

    try {
      // What is left of a full disk is for the receivers that can free it.
      if (this.#keyspace.room?.admits(0) === false) return;
      await this.#keyspace.commit(writes);
      for (const { page, rows } of snapshots) page.savedRows = rows.length;
    } finally {
      this.#releasePages(hourOf(minuteOf(nowMs)));
    }
    await this.levels.save(this.#keyspace);
    await this.#trim(hourOf(minuteOf(nowMs)));
  }

  async *#readPages(prefixes: readonly Key[], held: Map<Key, Row[]>, nextPage: number) {
    for (const prefix of prefixes) {
      const pages = new Map<Key, StoredRecord | Row[]>();
      for (const record of await recordsUnder(this.#keyspace, prefix)) {
        if (lastNumberOf(record.key) < nextPage) pages.set(record.key, record);
      }
      for (const [key, rows] of held) if (key.startsWith(prefix)) pages.set(key, rows);
      for (const page of pages.values()) yield Array.isArray(page) ? page : await this.#rowsOf(page);
    }
  }

  /** Damage costs the rows of that page, and never stops messaging. */
  #rowsOf(record: StoredRecord): Promise<Row[]> {
    return decodePage(record).catch((error) => {
      this.#options.onDamage(error);
      return [];
    });
  }

  async #readJson<Value>(prefix: Key): Promise<Value[]> {
    return (await recordsUnder(this.#keyspace, prefix)).flatMap((record) => {
      try {
        return [decodeJson<Value>(record)];
      } catch (error) {
        this.#options.onDamage(error);
        return [];
      }
    });
  }

  #addBytes(shelf: Shelf, hour: number, bytes: number): number {
    const sum = (this.#bytesByHour[shelf].get(hour) ?? 0) + bytes;
    this.#bytesByHour[shelf].set(hour, sum);
    return sum;
  }

  #releasePages(nowHour: number): void {
    for (const [prefix, page] of this.#growing) if (page.hour < nowHour) this.#growing.delete(prefix);
    const growing = new Set(this.#growing.values());
    let unsavedRows = 0;
    for (const page of [...this.#pages].reverse()) {
      unsavedRows += page.rows.length - page.savedRows;
      const isDone = page.savedRows === page.rows.length || unsavedRows > UNSAVED_ROWS_MAX;
      if (isDone && !growing.has(page)) this.#pages.delete(page);
    }
  }

  async #trim(nowHour: number): Promise<void> {
    for (const [shelf, hour] of this.#hours()) {
      if (hour < nowHour - DAYS_KEPT[shelf] * 24) await this.#dropHour(shelf, hour);
    }
    const byEntity = [...this.#bytesByHour.e].sort(([one], [other]) => one - other);
    let excess = byEntity.reduce((sum, [, bytes]) => sum + bytes, -this.#options.bytesMax);
    // The running hour and the one before it stay, since autoscale's rules read them.
    for (const [hour, bytes] of byEntity) {
      if (excess <= 0 || hour >= nowHour - 1) return;
      this.state.entitiesSinceMinute = (hour + 1) * 60;
      await this.#dropHour("e", hour);
      excess -= bytes;
    }
  }

  /** Forgets what a simulated clock recorded of times that have not come, lest it mix with what will be. */
  async #rewind(nowMs: number): Promise<void> {
    const nowMinute = minuteOf(nowMs);
    this.state.savedAtMs = nowMs;
    this.state.sinceMinute = Math.min(this.state.sinceMinute, nowMinute);
    this.state.entitiesSinceMinute = Math.min(this.state.entitiesSinceMinute, nowMinute);
    for (const [shelf, hour] of this.#hours()) {
      if (hour > hourOf(nowMinute)) await this.#dropHour(shelf, hour);
      if (hour !== hourOf(nowMinute)) continue;
      const writes = new Map<Key, Buffer>();
      for (const record of await recordsUnder(this.#keyspace, keys.hour(shelf, hour))) {
        const past = (await this.#rowsOf(record)).filter(([minute]) => minute <= nowMinute);
        writes.set(record.key, await encodePage(record.key, past));
      }
      await this.#keyspace.commit(writes);
    }
  }

  #hours(): (readonly [Shelf, number])[] {
    const shelves = Object.keys(DAYS_KEPT) as Shelf[];
    return shelves.flatMap((shelf) =>
      [...this.#bytesByHour[shelf].keys()].map((hour) => [shelf, hour] as const),
    );
  }

  async #dropHour(shelf: Shelf, hour: number): Promise<void> {
    const records = await recordsUnder(this.#keyspace, keys.hour(shelf, hour));
    const writes = new Map<Key, Buffer | undefined>(records.map(({ key }) => [key, undefined]));
    writes.set(keys.size(shelf, hour), undefined).set(keys.state, encodeJson(keys.state, this.state));
    await this.#keyspace.commit(writes);
    this.#bytesByHour[shelf].delete(hour);
  }
}
