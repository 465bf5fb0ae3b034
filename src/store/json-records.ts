/** JSON values in a keyspace, each with its checksum. */

import { openRecord, sealRecord } from "./checksum.ts";
import type { Key, Keyspace, StoredRecord } from "./store.ts";

/** A value of undefined deletes. */
export type Change = readonly [Key, unknown];

const RECORDS_PER_READ = 200;

export function numberedKey(prefix: string, id: number): Key {
  return prefix + id.toString(16).padStart(12, "0");
}

export function encodeJson(key: Key, value: unknown): Buffer {
  return sealRecord(key, Buffer.from(JSON.stringify(value)));
}

export function decodeJson<Value>({ key, value }: StoredRecord): Value {
  return JSON.parse(openRecord(key, value).toString());
}

export async function recordsUnder(keyspace: Keyspace, prefix: Key): Promise<StoredRecord[]> {
  const records: StoredRecord[] = [];
  for (let from = prefix; ; ) {
    const read = await keyspace.range({ from, to: `${prefix}\xff`, limit: RECORDS_PER_READ });
    records.push(...read);
    if (read.length < RECORDS_PER_READ) return records;
    from = `${read.at(-1)?.key}\0`;
  }
}

export class JsonRecords {
  protected readonly keyspace: Keyspace;
  readonly #onDamage: (error: unknown) => void;

  constructor(keyspace: Keyspace, onDamage: (error: unknown) => void) {
    this.keyspace = keyspace;
    this.#onDamage = onDamage;
  }

  async get<Value>(key: Key): Promise<Value | undefined> {
    const [record] = await this.keyspace.get([key]);
    return record && decodeJson({ key, value: record });
  }

  /** In falling order of key. Skips what is damaged: one lost entry must not keep the rest from serving. */
  async *newestFirst<Value>(
    prefix: string,
    beforeId?: number,
    limit = RECORDS_PER_READ,
  ): AsyncGenerator<Value> {
    let to = beforeId === undefined ? `${prefix}\xff` : numberedKey(prefix, beforeId);
    for (;;) {
      const page = await this.keyspace.range({ from: prefix, to, limit, reverse: true });
      for (const { key, value } of page) {
        yield* this.#unlessDamaged<Value>(key, value);
        to = key;
      }
      if (page.length < limit) return;
    }
  }

  async all<Value>(prefix: string): Promise<Value[]> {
    const values: Value[] = [];
    for await (const value of this.newestFirst<Value>(prefix)) values.push(value);
    return values;
  }

  commit(changes: readonly Change[]): Promise<void> {
    return this.keyspace.commit(
      new Map(changes.map(([key, value]) => [key, value === undefined ? undefined : encodeJson(key, value)])),
    );
  }

  #unlessDamaged<Value>(key: Key, record: Buffer): Value[] {
    try {
      return [decodeJson({ key, value: record })];
    } catch (error) {
      this.#onDamage(error);
      return [];
    }
  }
}
