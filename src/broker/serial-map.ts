const SLOTS_MIN = 16;
/** A larger table shrinks once it is nearly empty, so that a burst leaves nothing behind. */
const KEPT_SLOTS_MAX = 4096;
const SLOTS_PER_ITEM_MAX = 64;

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

  get slotCount(): number {
    return this.#slots.length;
  }

  get(id: number): Item | undefined {
    const item = this.#slots[id & (this.slotCount - 1)];
    return item?.id === id ? item : this.#stragglers?.get(id);
  }

  add(item: Item): void {
    if (++this.size > this.slotCount) this.#resize(Math.max(this.slotCount * 4, SLOTS_MIN));
    this.#place(item);
  }

  /** The item must be in the map. */
  delete(item: Item): void {
    const { slotCount } = this;
    const at = item.id & (slotCount - 1);
    if (this.#slots[at] === item) this.#slots[at] = undefined;
    else this.#stragglers?.delete(item.id);
    this.size--;
    if (slotCount > KEPT_SLOTS_MAX && this.size * SLOTS_PER_ITEM_MAX < slotCount) this.#resize(slotCount / 4);
  }

  /** In no particular order. */
  values(): Item[] {
    if (this.size === 0) return [];
    return [...this.#slots.filter((item) => item !== undefined), ...(this.#stragglers?.values() ?? [])];
  }

  #place(item: Item): void {
    const at = item.id & (this.slotCount - 1);
    const earlier = this.#slots[at];
    this.#slots[at] = item;
    if (!earlier) return;
    this.#stragglers ??= new Map();
    this.#stragglers.set(earlier.id, earlier);
  }

  #resize(slotCount: number): void {
    const items = this.values();
    this.#slots = new Array(slotCount).fill(undefined);
    this.#stragglers = undefined;
    for (const item of items) this.#place(item);
  }
}
