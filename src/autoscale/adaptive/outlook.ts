/**
 * How high the load may go in the rest of the clock hour. Each of the hour's twelve blocks has a model of its own,
 * which weighs the recent load against the same time on past days and weeks. All of it is in logarithms.
 */

import { BlockValues, blockOf, DAY_BLOCKS, HOUR_BLOCKS, WEEK_BLOCKS } from "../forecast/blocks.ts";
import { Regression } from "./regression.ts";

const FEATURE_COUNT = 9;
/** In percent of a unit. Without it, a step from 0.1 to 1 would count like one from 40 to 400. */
const OFFSET = 25;
/** Small, so that the ridge keeps one early spike from being expected every hour. */
const CONSTANT = 0.2;
/** The long mean spans about six hours. */
const LONG_MEAN_WEIGHT = 1 / 72;

class Slot {
  readonly model = new Regression(FEATURE_COUNT);
  readonly features = new Float64Array(FEATURE_COUNT);
  /** The block that the features are for. */
  block = -1;
  /** The load just before that. Features and outcomes are differences from it. */
  base = 0;
  prediction = 0;
}

export class Outlook {
  readonly #slots = Array.from({ length: HOUR_BLOCKS }, () => new Slot());
  readonly #peaks = new BlockValues();
  /** The peak from each block to its hour's end, and how far that was above the load before the block. */
  readonly #ahead = new BlockValues();
  readonly #rises = new BlockValues();
  #block = -Infinity;
  #blockPeak = -Infinity;
  #longMean = Number.NaN;

  /** Minutes come in order, without their gaps. */
  observe(minute: number, load: number): void {
    this.#enter(blockOf(minute));
    if (load > this.#blockPeak) this.#blockPeak = load;
  }

  /** Makes the prediction for the block that begins, from the load of the minute before. */
  look(block: number, load: number): void {
    this.#enter(block);
    const slot = this.#slotOf(block);
    const base = Math.log(load + OFFSET);
    const { features } = slot;
    features[0] = CONSTANT;
    features[1] = this.#peaks.peakBefore(block, 2) - base;
    features[2] = this.#peaks.peakBefore(block, HOUR_BLOCKS) - base;
    features[3] = this.#peaks.meanBefore(block, 1, HOUR_BLOCKS) - base;
    features[4] = this.#longMean - base;
    features[5] = this.#ahead.meanBefore(block, DAY_BLOCKS, 7) - base;
    features[6] = this.#rises.meanBefore(block, DAY_BLOCKS, 7);
    features[7] = this.#ahead.meanBefore(block, WEEK_BLOCKS, 4) - base;
    features[8] = this.#rises.meanBefore(block, WEEK_BLOCKS, 4);
    for (let index = 1; index < FEATURE_COUNT; index++) {
      if (!Number.isFinite(features[index])) features[index] = 0;
    }
    slot.block = block;
    slot.base = base;
    slot.prediction = base + slot.model.predict(features);
  }

  /** That the peak exceeds this load, by the last `look`. */
  chanceOver(load: number): number {
    const { model, prediction } = this.#slotOf(this.#block);
    return model.chanceOfErrorOver(Math.log(load + OFFSET) - prediction);
  }

  #enter(block: number): void {
    if (block <= this.#block) return;
    if (this.#blockPeak >= 0) {
      const peak = Math.log(this.#blockPeak + OFFSET);
      const mean = Number.isNaN(this.#longMean) ? peak : this.#longMean;
      this.#peaks.set(this.#block, peak);
      this.#longMean = mean + (peak - mean) * LONG_MEAN_WEIGHT;
    }
    const hourStart = hourStartOf(this.#block);
    if (Number.isFinite(hourStart) && block >= hourStart + HOUR_BLOCKS) this.#learnHour(hourStart);
    this.#block = block;
    this.#blockPeak = -Infinity;
  }

  /** A gap hides the peak from every block before it, so those teach nothing. */
  #learnHour(start: number): void {
    let peak = -Infinity;
    for (let block = start + HOUR_BLOCKS - 1; block >= start; block--) {
      peak = Math.max(peak, this.#peaks.at(block));
      if (Number.isNaN(peak)) return;
      this.#ahead.set(block, peak);
      const slot = this.#slotOf(block);
      if (slot.block !== block) continue;
      this.#rises.set(block, peak - slot.base);
      slot.model.learn(slot.features, peak - slot.base);
    }
  }

  #slotOf(block: number): Slot {
    return this.#slots[block - hourStartOf(block)] as Slot;
  }
}

function hourStartOf(block: number): number {
  return Math.floor(block / HOUR_BLOCKS) * HOUR_BLOCKS;
}
