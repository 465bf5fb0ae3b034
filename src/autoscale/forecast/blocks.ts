/** Loads are learned in blocks of five minutes, numbered from 1970. */

export const BLOCK_MINUTES = 5;
export const HOUR_BLOCKS = 12;
export const DAY_BLOCKS = 24 * HOUR_BLOCKS;
export const WEEK_BLOCKS = 7 * DAY_BLOCKS;

/** A little over four weeks. */
const KEPT = 8192;

export function blockOf(minute: number): number {
  return Math.floor(minute / BLOCK_MINUTES);
}

/** A number for each recent block. One that was never set, or is forgotten, reads as NaN. */
export class BlockValues {
  readonly #values = new Float64Array(KEPT).fill(Number.NaN);
  readonly #blocks = new Int32Array(KEPT);

  at(block: number): number {
    const place = block & (KEPT - 1);
    return this.#blocks[place] === block ? (this.#values[place] as number) : Number.NaN;
  }

  set(block: number, value: number): void {
    const place = block & (KEPT - 1);
    this.#blocks[place] = block;
    this.#values[place] = value;
  }

  /** Of the `count` blocks that lie one, two and more steps before this one. NaN if none is known. */
  meanBefore(block: number, step: number, count: number): number {
    let sum = 0;
    let known = 0;
    for (let back = 1; back <= count; back++) {
      const value = this.at(block - back * step);
      if (Number.isNaN(value)) continue;
      sum += value;
      known++;
    }
    return sum / known;
  }

  /** Of the `count` blocks before this one. -Infinity if none is known. */
  peakBefore(block: number, count: number): number {
    let peak = -Infinity;
    for (let back = 1; back <= count; back++) {
      const value = this.at(block - back);
      if (value > peak) peak = value;
    }
    return peak;
  }
}
