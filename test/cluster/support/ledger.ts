import assert from "node:assert/strict";

/**
 * What clients have been told. A copy is one message in one final destination. An operation adds and removes
 * copies; if it fails, its outcome is unknown until the next census, but must be all or nothing.
 */
export class Ledger {
  /** By copy: whether it is known to have been added and removed, and how many removals are in doubt. */
  readonly #copies = new Map<string, { isAdded: boolean; isRemoved: boolean; doubtCount: number }>();
  #inDoubt = [];

  async record({ adds = [], removes = [] }, operation) {
    for (const copy of adds) this.#copies.set(copy, { isAdded: false, isRemoved: false, doubtCount: 0 });
    let result: unknown;
    try {
      result = await operation();
    } catch (error) {
      this.doubt({ adds, removes });
      throw error;
    }
    for (const copy of adds) this.#copies.get(copy).isAdded = true;
    for (const copy of removes) this.removed(copy);
    return result;
  }

  doubt({ adds = [], removes = [] }) {
    this.#inDoubt.push({ adds, removes });
    for (const copy of removes) this.#copies.get(copy).doubtCount++;
  }

  seen(copy: string) {
    const state = this.#copies.get(copy);
    assert(state, `${copy} was never stored`);
    assert(!state.isRemoved, `${copy} came back`);
    state.isAdded = true;
  }

  removed(copy: string) {
    this.seen(copy);
    this.#copies.get(copy).isRemoved = true;
  }

  /** Compares with all that the broker holds, which settles every doubt. */
  census(copies: string[]) {
    const present = new Set(copies);
    assert.equal(present.size, copies.length, "a message is there twice");
    for (const copy of present) this.seen(copy);
    for (const { adds, removes } of this.#inDoubt) {
      const outcomes = new Set();
      for (const copy of adds) {
        const { isAdded, doubtCount } = this.#copies.get(copy);
        if (isAdded || doubtCount === 0) outcomes.add(isAdded);
      }
      for (const copy of removes) {
        const { isRemoved, doubtCount } = this.#copies.get(copy);
        if (present.has(copy) || isRemoved) outcomes.add(false);
        else if (doubtCount === 1) outcomes.add(true);
      }
      assert(outcomes.size < 2, `adding [${adds}] and removing [${removes}] was half done`);
    }
    this.#inDoubt = [];
    for (const [copy, state] of this.#copies) {
      const mayBeGone = !state.isAdded || state.isRemoved || state.doubtCount > 0;
      assert(present.has(copy) || mayBeGone, `${copy} vanished`);
      state.isRemoved = !present.has(copy);
      state.doubtCount = 0;
    }
  }
}
