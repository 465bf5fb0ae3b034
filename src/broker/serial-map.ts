const SLOTS_MIN = 16;

/**
 * A map for items whose ids rise one by one and which mostly leave in that order.
 * A `Map` that turns over this fast keeps its old tables, and all they held, until a full collection.
 */
export class SerialMap<Item extends { readonly id: number }> {
  size = 0;
  /** An item's place is the low bits of its id. */
  #slots: (Item | undefined)[] = [];
  /** Those that stayed until a later id needed their place. */
  #stragglers: Map<number, Item> | undefined;

  get(id: number): Item | undefined {
    const item = this.#slots[id & (this.#slots.length - 1)];
    return item?.id === id ? item : this.#stragglers?.get(id);
  }

  add(item: Item): void {
    if (++this.size > this.#slots.length) this.#resize(Math.max(this.#slots.length * 4, SLOTS_MIN));
    this.#place(item);
  }

  /** The item must be in the map. */
  delete(item: Item): void {
    const at = item.id & (this.#slots.length - 1);
    if (this.#slots[at] === item) this.#slots[at] = undefined;
    else this.#stragglers?.delete(item.id);
    this.size--;
  }

  /** In no particular order. */
  values(): Item[] {
    if (this.size === 0) return [];
    return [...this.#slots.filter((item) => item !== undefined), ...(this.#stragglers?.values() ?? [])];
  }

  clear(): void {
    this.size = 0;
    this.#slots = [];
    this.#stragglers = undefined;
  }

  #place(item: Item): void {
    const at = item.id & (this.#slots.length - 1);
    const earlier = this.#slots[at];
    this.#slots[at] = item;
    if (!earlier) return;
    this.#stragglers ??= new Map();
    this.#stragglers.set(earlier.id, earlier);
  }

  #resize(slotCount: number): void {
    const items = this.values();
    this.#slots = Array.from({ length: slotCount }, () => undefined);
    this.#stragglers = undefined;
    for (const item of items) this.#place(item);
  }
}
