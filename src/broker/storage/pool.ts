import type { Journal } from "./journal.ts";

export interface Pooled<Id> {
  readonly id: Id;
  pinCount: number;
  usedAtTick: number;
  /** Its share of the pool's budget while nothing pins it. It must not change meanwhile. */
  readonly weight: number;
  onEvicted(): void;
}

/**
 * Keeps the one copy in memory of each record that is in use, so that what is in memory always wins over
 * what a read returns. A record leaves only when it is unpinned, committed, and unknown to every open view.
 */
export class Pool<Id, Item extends Pooled<Id>> {
  readonly #journal: Journal;
  readonly #idleWeightMax: number;
  readonly #items = new Map<Id, Item>();
  /** Unpinned items, least recently used first. */
  readonly #idle = new Set<Item>();
  /** Unpinned items that are not worth keeping. */
  readonly #spent = new Set<Item>();
  #idleWeight = 0;

  constructor(journal: Journal, idleWeightMax: number) {
    this.#journal = journal;
    this.#idleWeightMax = idleWeightMax;
  }

  get(id: Id): Item | undefined {
    const item = this.#items.get(id);
    if (item) item.usedAtTick = this.#journal.tick;
    return item;
  }

  /** The weight of all that is in memory, pinned or not. */
  countWeight(): number {
    let weight = 0;
    for (const item of this.#items.values()) weight += item.weight;
    return weight;
  }

  add(item: Item): void {
    this.#items.set(item.id, item);
    this.#rest(item);
  }

  pin(item: Item): void {
    if (item.pinCount++ > 0) return;
    if (this.#idle.delete(item)) this.#idleWeight -= item.weight;
    else this.#spent.delete(item);
  }

  unpin(item: Item): void {
    if (--item.pinCount === 0) this.#rest(item);
  }

  sweep(): void {
    const { oldestViewTick } = this.#journal;
    for (const item of this.#spent) {
      if (item.usedAtTick >= oldestViewTick) continue;
      this.#spent.delete(item);
      this.#evict(item);
    }
    if (this.#idleWeight <= this.#idleWeightMax) return;
    for (const item of this.#idle) {
      if (this.#idleWeight <= this.#idleWeightMax) break;
      if (item.usedAtTick >= oldestViewTick) continue;
      this.#idle.delete(item);
      this.#idleWeight -= item.weight;
      this.#evict(item);
    }
  }

  #rest(item: Item): void {
    item.usedAtTick = this.#journal.tick;
    this.#idleWeight += item.weight;
    (item.weight === 0 ? this.#spent : this.#idle).add(item);
  }

  #evict(item: Item): void {
    this.#items.delete(item.id);
    item.onEvicted();
  }
}
