/** Forecasts the total CPU load, in percent of one unit, from the same time on past weeks and days. */

import { BlockValues, blockOf, DAY_BLOCKS, WEEK_BLOCKS } from "./blocks.ts";

/** As in Azure. */
export const DAYS_NEEDED = 7;
const WEEKS_USED = 3;
/** The level follows the last few days. */
const LEVEL_WEIGHT = 1 / (2 * DAY_BLOCKS);
const LEVEL_MAX = 2;

export class Forecaster {
  readonly #means = new BlockValues();
  /** What was expected of each block as it began. */
  readonly #expected = new BlockValues();
  /** The coming day's shapes, which no new minute can change. */
  readonly #shapes = new BlockValues();
  #firstBlock = Infinity;
  #block = -Infinity;
  #sum = 0;
  #count = 0;
  #recentActual = 0;
  #recentShape = 0;

  get daysOfHistory(): number {
    return Math.max(0, this.#block + 1 - this.#firstBlock) / DAY_BLOCKS;
  }

  get isReady(): boolean {
    return this.daysOfHistory >= DAYS_NEEDED;
  }

  /** Minutes are numbered from 1970, and come in order. NaN is a gap. */
  observe(minute: number, load: number): void {
    const block = blockOf(minute);
    if (block !== this.#block) this.#begin(block);
    if (Number.isNaN(load)) return;
    this.#firstBlock = Math.min(this.#firstBlock, block);
    this.#sum += load;
    this.#count++;
    this.#means.set(block, this.#sum / this.#count);
  }

  actual(block: number): number {
    return this.#means.at(block);
  }

  /** For a past block, what was forecast at the time. NaN if nothing is known of such a time. */
  forecast(block: number): number {
    if (block <= this.#block) return this.#expected.at(block);
    if (!this.isReady) return Number.NaN;
    const level = this.#recentShape > 0 ? this.#recentActual / this.#recentShape : 1;
    return this.#shapeOf(block) * Math.min(Math.max(level, 1 / LEVEL_MAX), LEVEL_MAX);
  }

  #begin(block: number): void {
    const [actual, shape] = [this.#means.at(this.#block), this.#shapes.at(this.#block)];
    if (!Number.isNaN(actual + shape)) {
      this.#recentActual += (actual - this.#recentActual) * LEVEL_WEIGHT;
      this.#recentShape += (shape - this.#recentShape) * LEVEL_WEIGHT;
    }
    this.#expected.set(block, this.forecast(block));
    this.#block = block;
    this.#sum = 0;
    this.#count = 0;
  }

  /** A median, so that one odd week is not expected again. The past days break a tie between two weeks. */
  #shapeOf(block: number): number {
    const known = this.#shapes.at(block);
    if (!Number.isNaN(known)) return known;
    const values = this.#before(block, WEEK_BLOCKS, WEEKS_USED);
    if (values.length % 2 === 0) values.push(median(this.#before(block, DAY_BLOCKS, DAYS_NEEDED)));
    const shape = median(values);
    if (block - DAY_BLOCKS <= this.#block - 1) this.#shapes.set(block, shape);
    return shape;
  }

  #before(block: number, step: number, count: number): number[] {
    const values: number[] = [];
    for (let back = 1; back <= count; back++) {
      const value = this.#means.at(block - back * step);
      if (!Number.isNaN(value)) values.push(value);
    }
    return values;
  }
}

function median(values: number[]): number {
  return values.sort((one, other) => one - other)[values.length >> 1] ?? Number.NaN;
}
