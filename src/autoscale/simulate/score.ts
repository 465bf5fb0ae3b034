/** What a course of units costs and how often it falls short, and the two courses that it is measured against. */

import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import { MINUTE_MS } from "../../time/units.ts";
import { sizeAtLeast } from "../decision/steps.ts";
import { type Load, needOf, UNIT_PERCENT } from "../loads/load.ts";

export interface Score {
  /** Each clock hour counts in full, at its peak. */
  readonly unitHours: number;
  readonly overloadedMinutes: number;
}

export interface Course extends Score {
  /** Those held in each minute of the load. */
  readonly units: Uint8Array;
}

/** Counts from the minute `from` on. A gap is billed, and is never overloaded. */
export function score(load: Load, units: Uint8Array, from = 0): Score {
  const need = needOf(load);
  let unitHours = 0;
  let overloadedMinutes = 0;
  forEachHour(load, from, (start, end) => {
    let peak = 0;
    for (let minute = start; minute < end; minute++) {
      const held = units[minute] as number;
      if (held > peak) peak = held;
      if ((need[minute] as number) > held * UNIT_PERCENT) overloadedMinutes++;
    }
    unitHours += peak;
  });
  return { unitHours, overloadedMinutes };
}

/** The smallest size that never overloads, or the largest if every size does. */
export function cheapestFixed(load: Load, from = 0, sizes: readonly number[] = MESSAGING_UNITS): Course {
  const need = needOf(load);
  let size = sizes[0] as number;
  forEachHour(load, from, (start, end) => {
    size = Math.max(size, sizeFor(need, start, end, sizes));
  });
  const units = new Uint8Array(need.length).fill(size);
  return { units, ...score(load, units, from) };
}

/** For each clock hour, the smallest size that carries its peak. Nothing can overload less, or as little for less. */
export function perfectForesight(load: Load, from = 0, sizes: readonly number[] = MESSAGING_UNITS): Course {
  const need = needOf(load);
  const units = new Uint8Array(need.length);
  forEachHour(load, from, (start, end) => units.fill(sizeFor(need, start, end, sizes), start, end));
  return { units, ...score(load, units, from) };
}

function sizeFor(need: Float64Array, start: number, end: number, sizes: readonly number[]): number {
  let peak = 0;
  for (let minute = start; minute < end; minute++) {
    if ((need[minute] as number) > peak) peak = need[minute] as number;
  }
  return Math.min(sizeAtLeast(sizes, peak / UNIT_PERCENT), sizes.at(-1) as number);
}

function forEachHour(load: Load, from: number, visit: (start: number, end: number) => void): void {
  const { length } = load.cpu;
  const intoHour = new Date(load.startMs + from * MINUTE_MS).getUTCMinutes();
  for (let start = from, end = from + 60 - intoHour; start < length; start = end, end += 60) {
    visit(start, Math.min(end, length));
  }
}
