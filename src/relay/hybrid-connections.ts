/** One namespace's hybrid connections: all in memory, and each a JSON record in its keyspace. */

import { isDeepStrictEqual } from "node:util";
import { hostErrors } from "../errors/host.ts";
import { relayResourceErrors } from "../errors/relay-resources.ts";
import type { Log } from "../log.ts";
import {
  checkHybridConnection,
  checkHybridConnectionCount,
  type HybridConnection,
  type HybridConnectionDescription,
  withoutTimes,
} from "../resources/hybrid-connection.ts";
import { pathKey } from "../resources/paths.ts";
import type { Quotas } from "../resources/quotas/quotas.ts";
import { QUOTAS } from "../resources/quotas/table.ts";
import { JsonRecords } from "../store/json-records.ts";
import type { Keyspace } from "../store/store.ts";
import type { Clock } from "../time/clock.ts";
import { OneAtATime } from "../time/one-at-a-time.ts";

const PREFIX = "H";
const NAME_LENGTH_MAX = QUOTAS.pathLength.max ?? Infinity;

/** By path key. A value of undefined deletes. */
type Changes = readonly (readonly [string, HybridConnection | undefined])[];

/** A change is durable when it resolves, and is seen only from then on. */
export class HybridConnections {
  readonly #quotas: Quotas;
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #turns = new OneAtATime();
  readonly #watchers = new Set<() => void>();
  #byName = new Map<string, HybridConnection>();
  #records: JsonRecords | undefined;

  constructor(quotas: Quotas, { clock, log }: { clock: Clock; log: Log }) {
    this.#quotas = quotas;
    this.#clock = clock;
    this.#log = log;
  }

  async open(keyspace: Keyspace): Promise<void> {
    this.#records = new JsonRecords(keyspace, (err) => {
      this.#log.error({ namespace: this.#quotas.plan.name, err }, "A hybrid connection's record is damaged.");
    });
    if (this.#quotas.plan.kind === "Relay") await this.#load(this.#records);
  }

  /** Waits for the changes under way, and refuses later ones. */
  close(): Promise<void> {
    return this.#turns.run(async () => {
      this.#records = undefined;
    });
  }

  get size(): number {
    return this.#byName.size;
  }

  find(name: string): HybridConnection | undefined {
    return this.#byName.get(pathKey(name));
  }

  get(name: string): HybridConnection {
    const found = this.find(name);
    if (!found) throw relayResourceErrors.notFound(name);
    return found;
  }

  /** The one with the longest name that is this bare path, or whole segments at its start. */
  match(path: string): HybridConnection | undefined {
    let end = path.length <= NAME_LENGTH_MAX ? path.length : path.lastIndexOf("/", NAME_LENGTH_MAX);
    for (; end > 0; end = path.lastIndexOf("/", end - 1)) {
      const found = this.find(path.slice(0, end));
      if (found) return found;
    }
    return undefined;
  }

  /** In order of name. */
  list(): HybridConnection[] {
    return [...this.#byName.keys()].sort().map((name) => this.get(name));
  }

  /** Hears of every change to a hybrid connection, or to a key that opens one. Returns the way to stop. */
  watch(onChanged: () => void): () => void {
    this.#watchers.add(onChanged);
    return () => this.#watchers.delete(onChanged);
  }

  tellWatchers(): void {
    for (const watcher of this.#watchers) watcher();
  }

  /** Creates or replaces all of them, or none. */
  put(descriptions: readonly HybridConnectionDescription[]): Promise<void> {
    return this.#turns.run(() => this.#put(descriptions));
  }

  /** As `put`, with no other change between the reading and the writing. */
  revise(
    name: string,
    describe: (current: HybridConnection | undefined) => HybridConnectionDescription,
  ): Promise<HybridConnection> {
    return this.#turns.run(async () => {
      await this.#put([describe(this.find(name))]);
      return this.get(name);
    });
  }

  /** As `revise`, for one that must exist. */
  change(
    name: string,
    describe: (current: HybridConnectionDescription) => HybridConnectionDescription,
  ): Promise<HybridConnection> {
    return this.revise(name, () => describe(withoutTimes(this.get(name))));
  }

  /** `check` may refuse it. */
  delete(name: string, check?: (current: HybridConnection | undefined) => void): Promise<void> {
    return this.#turns.run(async () => {
      check?.(this.find(name));
      await this.#commit([[pathKey(this.get(name).name), undefined]]);
    });
  }

  async #put(descriptions: readonly HybridConnectionDescription[]): Promise<void> {
    const nowMs = this.#clock.now();
    const changes = descriptions.flatMap((description): Changes => {
      const previous = this.find(description.name);
      checkHybridConnection(this.#quotas, description, previous);
      const { name = description.name, createdAtMs = nowMs, updatedAtMs = nowMs } = previous ?? {};
      const next = { ...description, name, createdAtMs, updatedAtMs };
      return isDeepStrictEqual(next, previous) ? [] : [[pathKey(name), { ...next, updatedAtMs: nowMs }]];
    });
    const added = changes.filter(([key]) => !this.#byName.has(key));
    checkHybridConnectionCount(this.#quotas, this.size, this.size + added.length);
    if (changes.length > 0) await this.#commit(changes);
  }

  async #commit(changes: Changes): Promise<void> {
    const records = this.#records;
    if (!records) throw hostErrors.namespaceUnavailable(this.#quotas.plan.name ?? "");
    try {
      await records.commit(changes.map(([key, value]) => [PREFIX + key, value]));
    } catch (error) {
      // A rejected commit may have landed all the same, and memory must follow what is stored.
      await this.#load(records);
      throw error;
    }
    for (const [key, value] of changes) {
      if (value) this.#byName.set(key, value);
      else this.#byName.delete(key);
    }
    this.#changed();
  }

  async #load(records: JsonRecords): Promise<void> {
    const stored = await records.all<HybridConnection>(PREFIX);
    this.#byName = new Map(stored.map((connection) => [pathKey(connection.name), connection]));
    this.#changed();
  }

  #changed(): void {
    this.#quotas.note("entities", this.size);
    this.tellWatchers();
  }
}
