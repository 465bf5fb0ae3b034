/** Autoscale's part of a namespace's keyspace: JSON under keys that begin with `A`. */

import { openRecord, sealRecord } from "../../store/checksum.ts";
import type { Key, Keyspace } from "../../store/store.ts";

export const SETTING_KEY = "As";
export const STATE_KEY = "Ac";
export const HISTORY = "Ah";
export const OUTBOX = "An";

/** A value of undefined deletes. */
export type Change = readonly [Key, unknown];

const RECORDS_PER_READ = 200;

export function numberedKey(prefix: string, id: number): Key {
  return prefix + id.toString(16).padStart(12, "0");
}

export class Records {
  readonly #keyspace: Keyspace;
  readonly #onDamage: (error: unknown) => void;

  constructor(keyspace: Keyspace, onDamage: (error: unknown) => void) {
    this.#onDamage = onDamage;
    this.#keyspace = keyspace;
  }

  async hasWork(): Promise<boolean> {
    const [[setting], notices] = await Promise.all([
      this.#keyspace.get([SETTING_KEY]),
      this.#keyspace.range({ from: OUTBOX, to: `${OUTBOX}\xff`, limit: 1 }),
    ]);
    return setting !== undefined || notices.length > 0;
  }

  async get<Value>(key: Key): Promise<Value | undefined> {
    const [record] = await this.#keyspace.get([key]);
    return record && parse(key, record);
  }

  /** Skips what is damaged: a lost entry or notice must not keep the namespace from serving. */
  async *newestFirst<Value>(prefix: string, beforeId?: number): AsyncGenerator<Value> {
    let to = beforeId === undefined ? `${prefix}\xff` : numberedKey(prefix, beforeId);
    for (;;) {
      const page = await this.#keyspace.range({ from: prefix, to, limit: RECORDS_PER_READ, reverse: true });
      for (const { key, value } of page) {
        yield* this.#unlessDamaged<Value>(key, value);
        to = key;
      }
      if (page.length < RECORDS_PER_READ) return;
    }
  }

  commit(changes: readonly Change[]): Promise<void> {
    const seal = (key: Key, value: unknown) => sealRecord(key, Buffer.from(JSON.stringify(value)));
    return this.#keyspace.commit(
      new Map(changes.map(([key, value]) => [key, value === undefined ? undefined : seal(key, value)])),
    );
  }

  #unlessDamaged<Value>(key: Key, record: Buffer): Value[] {
    try {
      return [parse(key, record)];
    } catch (error) {
      this.#onDamage(error);
      return [];
    }
  }
}

function parse<Value>(key: Key, record: Buffer): Value {
  return JSON.parse(openRecord(key, record).toString());
}
