/** A series as one value for each minute. */

import { MINUTE_MS } from "../../time/units.ts";
import type { Series } from "./recording.ts";

/** Evenly spaced rows that stop for longer than this have an outage, and not a steady value. */
const HOLD_MINUTES_MAX = 60;
const HOLD_STEPS_MAX = 3;
const EVEN_SHARE = 0.9;

/** Minutes are counted from 1970. */
export class Readings {
  readonly #minutes: Int32Array;
  readonly #values: Float64Array;
  readonly #holdMinutes: number;
  /** The usual time from one row to the next. */
  readonly stepMinutes: number;
  readonly isEven: boolean;
  /** Rows whose time an earlier row has too, with another value. */
  readonly conflicts: number;

  /** Several parts are one series that goes on in another file. Rows within one minute are averaged. */
  constructor(parts: readonly Series[]) {
    const { timesMs, values } = inOrder(parts);
    const minutes = new Int32Array(timesMs.length);
    const means = new Float64Array(timesMs.length);
    let last = -1;
    let count = 0;
    let conflicts = 0;
    for (let index = 0; index < timesMs.length; index++) {
      const minute = Math.floor((timesMs[index] as number) / MINUTE_MS);
      const value = values[index] as number;
      if (last < 0 || minute !== minutes[last]) {
        minutes[++last] = minute;
        means[last] = value;
        count = Number.isNaN(value) ? 0 : 1;
      } else if (!Number.isNaN(value)) {
        if (count > 0 && timesMs[index] === timesMs[index - 1] && value !== values[index - 1]) conflicts++;
        const mean = count === 0 ? 0 : (means[last] as number);
        means[last] = mean + (value - mean) / ++count;
      }
    }
    this.#minutes = minutes.subarray(0, last + 1);
    this.#values = means.subarray(0, last + 1);
    this.conflicts = conflicts;

    const interval = parts[0]?.intervalMinutes;
    const { step, share } = usualStep(this.#minutes);
    this.stepMinutes = interval ?? step;
    this.isEven = interval !== undefined || share >= EVEN_SHARE;
    const evenHold = Math.max(HOLD_MINUTES_MAX, HOLD_STEPS_MAX * step);
    this.#holdMinutes = interval ?? (this.isEven ? evenHold : Infinity);
  }

  /** From the first value to the end of the last one. Undefined if there is none. */
  span(): { from: number; to: number } | undefined {
    const isValue = (value: number) => !Number.isNaN(value);
    const first = this.#values.findIndex(isValue);
    if (first < 0) return undefined;
    return { from: this.#minutes[first] as number, to: this.#endOf(this.#values.findLastIndex(isValue)) };
  }

  /** A row's value holds until the next row. */
  over(from: number, to: number): Float64Array {
    const result = new Float64Array(to - from).fill(Number.NaN);
    for (let index = 0; index < this.#minutes.length; index++) {
      const end = Math.min(this.#endOf(index), to);
      const value = this.#values[index] as number;
      for (let minute = Math.max(this.#minutes[index] as number, from); minute < end; minute++) {
        result[minute - from] = value;
      }
    }
    return result;
  }

  /** For the units held, which stay as they are through a gap, and were so before the first row. */
  heldOver(from: number, to: number): Float64Array {
    const result = new Float64Array(to - from);
    let held = this.#values.find((value) => value > 0) ?? Number.NaN;
    for (let minute = from, next = 0; minute < to; minute++) {
      for (; next < this.#minutes.length && (this.#minutes[next] as number) <= minute; next++) {
        held = this.#values[next] || held;
      }
      result[minute - from] = held;
    }
    return result;
  }

  #endOf(index: number): number {
    const minute = this.#minutes[index] as number;
    const next = index + 1 < this.#minutes.length ? (this.#minutes[index + 1] as number) : undefined;
    if (next !== undefined && next - minute <= this.#holdMinutes) return next;
    const end = minute + this.stepMinutes;
    // Uneven rows have no true step, so a guess at one must not add an hour to the bill.
    return this.isEven ? end : Math.min(end, (Math.floor(minute / 60) + 1) * 60);
  }
}

function inOrder(parts: readonly Series[]): Pick<Series, "timesMs" | "values"> {
  const [first, second] = parts;
  if (first && !second && isRising(first.timesMs)) return first;
  const timesMs = parts.flatMap((part) => Array.from(part.timesMs));
  const values = parts.flatMap((part) => Array.from(part.values));
  const order = Array.from(timesMs.keys()).sort(
    (one, other) => (timesMs[one] as number) - (timesMs[other] as number),
  );
  return {
    timesMs: order.map((at) => timesMs[at] as number),
    values: order.map((at) => values[at] as number),
  };
}

function isRising(timesMs: ArrayLike<number>): boolean {
  for (let index = 1; index < timesMs.length; index++) {
    if ((timesMs[index] as number) < (timesMs[index - 1] as number)) return false;
  }
  return true;
}

/** The commonest, and of those the shortest. */
function usualStep(minutes: Int32Array): { step: number; share: number } {
  const counts = new Map<number, number>();
  for (let index = 1, runStart = 1; index < minutes.length; index++) {
    const step = (minutes[index] as number) - (minutes[index - 1] as number);
    if (index + 1 < minutes.length && (minutes[index + 1] as number) - (minutes[index] as number) === step)
      continue;
    counts.set(step, (counts.get(step) ?? 0) + index + 1 - runStart);
    runStart = index + 1;
  }
  const [step = 1, count = 0] =
    [...counts].sort((one, other) => other[1] - one[1] || one[0] - other[0])[0] ?? [];
  return { step, share: count / Math.max(1, minutes.length - 1) };
}
