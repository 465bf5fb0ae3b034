/** Adaptive mode's choice of units, the same live and in a replay. Loads are in percent of one unit. */

import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import type { AdaptiveReason } from "../decision/decision.ts";
import { sizeAtLeast, sizeAtMost } from "../decision/steps.ts";
import { blockOf } from "../forecast/blocks.ts";
import { UNIT_PERCENT } from "../loads/load.ts";
import type { Capacity } from "../setting/setting.ts";
import { Outlook } from "./outlook.ts";

/** What it spends on being early, as a share of what hindsight would have paid. */
const ALLOWANCE = 0.12;
/** In unit-hours: what it will risk to spare the namespace one overload. */
const FIRST_STAKE = 2;
const STAKE_MIN = 0.1;
const STAKE_MAX = 200;
/** How fast the stake follows the spending. */
const STAKE_GAIN = 0.1;
/** The usual bill for an hour is a mean over about a day. */
const BILL_WEIGHT = 1 / 24;

export class Planner {
  /** Why the last `plan` came out as it did. */
  cause: AdaptiveReason["cause"] = "missing";
  /** With the cause `outlook`: the chance that the next smaller size is too little in this hour. */
  chance = 0;
  /** That of the last minute observed. */
  load = Number.NaN;
  readonly #outlook = new Outlook();
  #observedMinute = Number.NaN;
  #lookedBlock = Number.NaN;
  #stake = FIRST_STAKE;
  #usualBill = Number.NaN;
  #hour = Number.NaN;
  #billed = 0;
  #needed = 0;
  #smallest = 1;
  #largest = 1;

  /** Minutes are numbered from 1970, and come in order. NaN is a gap. */
  observe(minute: number, load: number): void {
    this.#observedMinute = minute;
    this.load = load;
    if (Number.isNaN(load)) return;
    this.#outlook.observe(minute, load);
    if (Math.floor(minute / 60) === this.#hour && load >= this.#needed * UNIT_PERCENT) {
      this.#needed = Math.max(this.#needed, this.#sizeFor(load));
    }
  }

  /** The units for the minute that begins. */
  plan(minute: number, units: number, { minimum, maximum }: Capacity): number {
    const hour = Math.floor(minute / 60);
    if (hour !== this.#hour) this.#beginHour(hour);
    this.#smallest = sizeAtLeast(MESSAGING_UNITS, minimum);
    this.#largest = sizeAtMost(MESSAGING_UNITS, maximum);
    const size = this.#choose(minute, this.#bounded(units));
    if (size > this.#billed) this.#billed = size;
    return size;
  }

  #choose(minute: number, held: number): number {
    if (this.#observedMinute !== minute - 1 || Number.isNaN(this.load)) {
      this.cause = "missing";
      return held;
    }
    let size = this.#sizeFor(this.load);
    this.cause = "load";
    // An hour is billed at its peak, so after its first minute there is nothing to save.
    const isHourStart = minute % 60 === 0;
    if (!isHourStart && held > size) {
      this.cause = "paid";
      size = held;
    }
    const block = blockOf(minute);
    if (block !== this.#lookedBlock) this.#outlook.look(block, this.load);
    else if (!isHourStart) return size;
    this.#lookedBlock = block;

    while (size < this.#largest) {
      const next = sizeAtLeast(MESSAGING_UNITS, size + 1);
      const chance = this.#outlook.chanceOver(size * UNIT_PERCENT);
      // If the load does come, the larger size would have been billed anyway.
      if (chance * this.#stake <= (1 - chance) * (next - size)) break;
      this.cause = "outlook";
      this.chance = chance;
      size = next;
    }
    return size;
  }

  /** An hour that wasted less than the allowance makes it bolder, and one that wasted more, thriftier. */
  #beginHour(hour: number): void {
    const needed = this.#needed;
    if (needed > 0) {
      const usual = Number.isNaN(this.#usualBill) ? needed : this.#usualBill;
      this.#usualBill = usual + (needed - usual) * BILL_WEIGHT;
      const unspent = (needed * ALLOWANCE - Math.max(0, this.#billed - needed)) / this.#usualBill;
      this.#stake = Math.min(Math.max(this.#stake * Math.exp(STAKE_GAIN * unspent), STAKE_MIN), STAKE_MAX);
    }
    this.#hour = hour;
    this.#billed = 0;
    this.#needed = 0;
  }

  #sizeFor(load: number): number {
    return this.#bounded(sizeAtLeast(MESSAGING_UNITS, load / UNIT_PERCENT));
  }

  #bounded(units: number): number {
    return Math.min(Math.max(units, this.#smallest), this.#largest);
  }
}
