/** A weekly schedule of minimums, one for each local hour from Sunday 00:00, learned from a load. */

import { IANAZone } from "luxon";
import { MINUTE_MS } from "../../time/units.ts";
import { sizeAtLeast } from "../decision/steps.ts";
import { type Load, needOf, UNIT_PERCENT } from "../loads/load.ts";
import { ianaNameOf } from "../setting/time-zones.ts";
import type { Recipe } from "./recipe.ts";

const WEEK_HOURS = 168;
/** 1970 began on a Thursday. */
const EPOCH_HOUR = 4 * 24;

/** A pattern needs each of its hours to have been seen several times. */
const PATTERNS = {
  flat: { daysMin: 0, groupOf: () => 0 },
  daily: { daysMin: 3, groupOf: (hour: number) => hour % 24 },
  workweek: { daysMin: 10, groupOf: (hour: number) => (hour % 24) + (hour < 24 || hour >= 144 ? 24 : 0) },
  weekly: { daysMin: 20, groupOf: (hour: number) => hour },
};

/** One weekly profile. Azure allows it one time of day, on any days. */
export interface Start {
  readonly hour: number;
  readonly minimum: number;
  /** From 0 for Sunday. */
  readonly days: number[];
}

export class Floors {
  /** For each minute of the load. */
  readonly hourOfWeek: Uint8Array;
  readonly #sizes: readonly number[];
  readonly #startsMax: number;
  readonly #days: number;
  /** The hour of the week, and the size that was needed, of each minute with data. */
  readonly #minutes: { hour: number; size: number }[] = [];
  readonly #learned = new Map<string, Uint8Array>();

  constructor(load: Load, timeZone: string, sizes: readonly number[], startsMax: number) {
    this.hourOfWeek = hoursOfWeek(load, timeZone);
    this.#sizes = sizes;
    this.#startsMax = startsMax;
    for (const [minute, need] of needOf(load).entries()) {
      if (Number.isNaN(need)) continue;
      const size = sizeAtLeast(sizes, need / UNIT_PERCENT);
      this.#minutes.push({ hour: this.hourOfWeek[minute] as number, size });
    }
    this.#days = this.#minutes.length / 1440;
  }

  of({ pattern, floorExcess }: Recipe): Uint8Array {
    const { daysMin, groupOf } = PATTERNS[pattern];
    const key = `${pattern} ${floorExcess}`;
    let floors = this.#learned.get(key);
    if (!floors) {
      floors = this.#learn(this.#days < daysMin ? PATTERNS.flat.groupOf : groupOf, floorExcess);
      while (startsOf(floors).length > this.#startsMax) raiseCheapest(floors);
      this.#learned.set(key, floors);
    }
    return floors;
  }

  #learn(groupOf: (hour: number) => number, excess: number): Uint8Array {
    const groups = Array.from({ length: WEEK_HOURS }, (): number[] => []);
    for (const { hour, size } of this.#minutes) groups[groupOf(hour)]?.push(size);
    const floors = groups.map((needed) => {
      const suffices = (size: number) =>
        needed.filter((each) => each > size).length <= excess * needed.length;
      return this.#sizes.find(suffices) ?? (this.#sizes.at(-1) as number);
    });
    return Uint8Array.from(floors, (_, hour) => floors[groupOf(hour)] as number);
  }
}

/** None if the minimum never changes. */
export function startsOf(floors: Uint8Array): Start[] {
  const starts = new Map<string, Start>();
  for (const [hourOfWeek, minimum] of floors.entries()) {
    if (minimum === floors.at(hourOfWeek - 1)) continue;
    const hour = hourOfWeek % 24;
    const start = starts.get(`${hour} ${minimum}`) ?? { hour, minimum, days: [] };
    start.days.push(Math.floor(hourOfWeek / 24));
    starts.set(`${hour} ${minimum}`, start);
  }
  return [...starts.values()].sort((one, other) => one.hour - other.hour);
}

/** Moves one start by an hour, so that it may join another. Minimums only rise, so repeating it ends. */
function raiseCheapest(floors: Uint8Array): void {
  const moves = startsOf(floors).map(({ hour, minimum, days }) => {
    const raises = days.map((day) => {
      const at = day * 24 + hour;
      const before = floors.at(at - 1) as number;
      const raised = before > minimum ? at : (at + WEEK_HOURS - 1) % WEEK_HOURS;
      return { raised, to: Math.max(before, minimum), added: Math.abs(before - minimum) };
    });
    return { raises, added: raises.reduce((sum, { added }) => sum + added, 0) };
  });
  const cheapest = moves.reduce((best, move) => (move.added < best.added ? move : best));
  for (const { raised, to } of cheapest.raises) floors[raised] = to;
}

function hoursOfWeek({ startMs, cpu }: Load, timeZone: string): Uint8Array {
  const zone = IANAZone.create(ianaNameOf(timeZone));
  const first = startMs / MINUTE_MS;
  let offset = zone.offset(startMs);
  return Uint8Array.from(cpu, (_, index) => {
    const minute = first + index;
    if (minute % 60 === 0) offset = zone.offset(minute * MINUTE_MS);
    const hour = Math.floor((minute + offset) / 60) + EPOCH_HOUR;
    return ((hour % WEEK_HOURS) + WEEK_HOURS) % WEEK_HOURS;
  });
}
