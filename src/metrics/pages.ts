/** How history is stored: consecutive rows of one metric and one hour make a page, which is deflated JSON. */

import { promisify } from "node:util";
import { deflateRaw, inflateRaw } from "node:zlib";
import { openRecord, sealRecord } from "../store/checksum.ts";
import type { Key, StoredRecord } from "../store/store.ts";
import type { Row, SeriesKey } from "./series.ts";

/** Pages are dropped by shelf and hour: `e` holds rows by entity, `t` totals, and `b` what bills need. */
export type Shelf = "e" | "t" | "b";

const NUMBER_DIGITS = 10;

const hex = (value: number) => value.toString(16).padStart(NUMBER_DIGITS, "0");

export const keys = {
  state: "Ms",
  /** The bytes that an hour takes on a shelf. */
  sizes: "Mh",
  size: (shelf: Shelf, hour: number): Key => `Mh${shelf}${hex(hour)}`,
  hour: (shelf: Shelf, hour: number): Key => `Mp${shelf}${hex(hour)}`,
  pages: (shelf: Shelf, hour: number, metric: string): Key => `${keys.hour(shelf, hour)}${metric}/`,
  page: (prefix: Key, number: number): Key => prefix + hex(number),
  /** Where a level stood when its last row was written. */
  levels: "Mv",
  level: (metric: string, series: SeriesKey): Key => `Mv${metric}/${Buffer.from(series).toString("latin1")}`,
};

export function lastNumberOf(key: Key): number {
  return Number.parseInt(key.slice(-NUMBER_DIGITS), 16);
}

export function hourOf(minute: number): number {
  return Math.floor(minute / 60);
}

export async function encodePage(key: Key, rows: readonly Row[]): Promise<Buffer> {
  return sealRecord(key, await promisify(deflateRaw)(JSON.stringify(rows)));
}

export async function decodePage({ key, value }: StoredRecord): Promise<Row[]> {
  return JSON.parse((await promisify(inflateRaw)(openRecord(key, value))).toString());
}
