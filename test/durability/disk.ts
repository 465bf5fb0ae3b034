import { setImmediate as nextTurn } from "node:timers/promises";
import { MemoryStore } from "../../src/store/memory-store.ts";

/** A keyspace that outlives its brokers, and can be slow, fill up, fail and lose power. */
export class Disk {
  /** What is stored, for inspection. */
  readonly records = new Map<string, Buffer>();
  /** The key of each record that has been read. */
  reads: string[] = [];
  commitCount = 0;
  /** How many turns the next half of a read or commit takes. */
  delay = (_kind: "read" | "commit") => 0;
  /** "before" or "after" fails this commit on that side of applying it. */
  fault = (_writes): string | undefined => undefined;
  failsRead = () => false;
  isFull = false;
  onCommitted = (_writes) => {};
  readonly #keyspace = new MemoryStore().open(0);
  #powerCuts = 0;
  #applying: Promise<unknown> = Promise.resolve();

  /** No handle works afterwards. A commit in flight is applied whole or not at all, and never confirmed. */
  async cutPower() {
    this.#powerCuts++;
    await this.#applying;
  }

  async apply(writes) {
    await (await this.#keyspace).commit(writes);
    for (const [key, value] of writes) {
      if (value) this.records.set(key, value);
      else this.records.delete(key);
    }
  }

  keysOf(letters: string) {
    return [...this.records.keys()].filter((key) => letters.includes(key[0])).sort();
  }

  connect() {
    const powerCuts = this.#powerCuts;
    const isDead = () => powerCuts !== this.#powerCuts;
    const travel = async (kind) => {
      for (let turns = this.delay(kind); turns > 0; turns--) await nextTurn();
      if (isDead()) throw new Error("The power is off.");
    };
    const read = async (operation) => {
      await travel("read");
      if (this.failsRead()) throw new Error("The read failed.");
      const result = await operation(await this.#keyspace);
      await travel("read");
      return result;
    };
    return {
      isDead,
      room: { admits: () => !this.isFull },
      get: (keys) => {
        this.reads.push(...keys);
        return read((keyspace) => keyspace.get(keys));
      },
      range: async (range) => {
        const records = await read((keyspace) => keyspace.range(range));
        this.reads.push(...records.map(({ key }) => key));
        return records;
      },
      commit: async (writes) => {
        await travel("commit");
        const fault = this.fault(writes);
        if (fault === "before" || isDead()) throw new Error("The commit failed.");
        this.#applying = this.apply(writes);
        await this.#applying;
        this.commitCount++;
        this.onCommitted(writes);
        await travel("commit");
        if (fault === "after") throw new Error("The commit's answer was lost.");
      },
    };
  }
}
