/** Divides a load into a period to fit, and a later one to judge by. */

import { tuningErrors } from "../../errors/tuning.ts";
import { DAY_MINUTES } from "../../time/units.ts";
import { type Load, needOf, sliceLoad } from "../loads/load.ts";
import type { Extent } from "./goal.ts";

/** Older weeks say little about the next one, and would only make the search slower. */
export const DAYS_MAX = 77;
const HELD_OUT_SHARE = 0.25;

export interface Part extends Extent {
  readonly load: Load;
  /** The minutes before this one only bring a setting to the state in which it enters the period. */
  readonly from: number;
}

/** It counts minutes with data, so that a gap cannot take up either period. */
export function split(load: Load): { fitted: Part; heldOut: Part; isShortened: boolean } {
  const all: number[] = [];
  for (const [minute, need] of needOf(load).entries()) if (!Number.isNaN(need)) all.push(minute);
  const end = (all.at(-1) ?? 0) + 1;
  const used = all.filter((minute) => minute >= end - DAYS_MAX * DAY_MINUTES);
  if (used.length < DAY_MINUTES) throw tuningErrors.tooLittleData(used.length);

  const fittedCount = Math.round(used.length * (1 - HELD_OUT_SHARE));
  const start = used[0] as number;
  const middle = used[fittedCount] as number;
  const warmUp = Math.min(DAY_MINUTES, middle - start);
  const part = (first: number, from: number, until: number, minutesWithData: number): Part => ({
    load: sliceLoad(load, first, until),
    from,
    hours: clockHours(load, first + from, until),
    minutesWithData,
  });
  return {
    fitted: part(start, 0, middle, fittedCount),
    heldOut: part(middle - warmUp, warmUp, end, used.length - fittedCount),
    isShortened: used.length < all.length,
  };
}

/** Those that are billed, which a period may only touch. */
function clockHours({ startMs }: Load, from: number, until: number): number {
  const intoHour = new Date(startMs).getUTCMinutes();
  return Math.ceil((intoHour + until) / 60) - Math.floor((intoHour + from) / 60);
}
