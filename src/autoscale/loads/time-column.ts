/** Gathers a column of times. Their date order and their zone can be settled only once all are known. */

import { loadErrors, type Place } from "../../errors/loads.ts";
import { type DateOrder, likelyOrders, type Readings } from "./dates.ts";
import type { Cell, ReadingOptions } from "./recording.ts";
import { readCounted, TimeReader } from "./times.ts";
import { toInstants, zoneNamed } from "./zone.ts";

export interface Times {
  readonly timesMs: Float64Array;
  /** Undefined if every time names its zone. */
  readonly assumedZone?: string;
}

/** Consecutive times that share a date and are all local, or all not. */
interface Stretch {
  readonly start: number;
  /** Undefined for times that are whole already. */
  readonly date: Readings | undefined;
  readonly isLocal: boolean;
  readonly cell: Cell;
  readonly position: number;
}

export class TimeColumn {
  readonly #placeOf: (position: number) => Place;
  readonly #reader = new TimeReader();
  /** Without their dates. */
  readonly #timesMs: number[] = [];
  readonly #stretches: Stretch[] = [];
  #last: Stretch | undefined;

  constructor(placeOf: (position: number) => Place) {
    this.#placeOf = placeOf;
  }

  /** False, and nothing is added, if the cell is no time. */
  add(cell: Cell, position: number): boolean {
    const reader = this.#reader;
    if (typeof cell === "string" && reader.accepts(cell)) {
      const { ms, offsetMs } = reader.clock;
      this.#push(ms - (offsetMs ?? 0), reader.date, offsetMs === undefined, cell, position);
      return true;
    }
    const counted = readCounted(cell);
    if (counted) this.#push(counted.ms, undefined, counted.isLocal, cell, position);
    return counted !== undefined;
  }

  finish({ dateOrder, timeZone }: ReadingOptions): Times {
    const order = this.#chooseOrder(dateOrder);
    const timesMs = new Float64Array(this.#timesMs);
    const locals: number[] = [];
    for (const [at, { start, date, isLocal }] of this.#stretches.entries()) {
      const end = this.#stretches[at + 1]?.start ?? timesMs.length;
      const midnightMs = date?.[order] ?? 0;
      for (let index = start; index < end; index++) {
        timesMs[index] = (timesMs[index] as number) + midnightMs;
        if (isLocal && timeZone !== undefined) locals.push(index);
      }
    }
    if (!this.#stretches.some(({ isLocal }) => isLocal)) return { timesMs };
    if (timeZone === undefined) return { timesMs, assumedZone: "UTC" };

    const zone = zoneNamed(timeZone);
    const shifted = new Float64Array(locals.map((index) => timesMs[index] as number));
    toInstants(shifted, zone);
    for (const [at, index] of locals.entries()) timesMs[index] = shifted[at] as number;
    return { timesMs, assumedZone: zone.name };
  }

  #push(ms: number, date: Readings | undefined, isLocal: boolean, cell: Cell, position: number): void {
    if (this.#last?.date !== date || this.#last?.isLocal !== isLocal) {
      this.#last = { start: this.#timesMs.length, date, isLocal, cell, position };
      this.#stretches.push(this.#last);
    }
    this.#timesMs.push(ms);
  }

  /** The one order that reads every date. A doubt that would change a date is the user's to settle. */
  #chooseOrder(given: DateOrder | undefined): DateOrder {
    const placed = ({ cell, position }: Stretch) => ({ cell, place: this.#placeOf(position) });
    const [firstText = ""] = this.#reader.dates.keys();
    let orders = given ? [given] : likelyOrders(firstText);
    for (const stretch of this.#stretches) {
      const fitting = orders.filter((order) => !stretch.date || stretch.date[order] !== undefined);
      if (fitting.length === 0) throw loadErrors.otherDateOrder(placed(stretch), orders);
      orders = fitting;
    }
    const [order = "dmy"] = orders;
    const doubtful = this.#stretches.find(({ date }) =>
      orders.some((other) => date?.[other] !== date?.[order]),
    );
    if (doubtful) throw loadErrors.ambiguousDate(placed(doubtful), orders);
    return order;
  }
}
