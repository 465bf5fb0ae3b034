/** One time, in whichever spelling it has. */

import { DAY_MS, MINUTE_MS } from "../../time/units.ts";
import { type Readings, readDate } from "./dates.ts";
import type { Cell } from "./recording.ts";

const TIME_CHARACTERS_MAX = 80;
const CLOCK_START =
  /(?:,? +(?:at )?|(?<=\d)[Tt_])(?=\d\d?:\d\d|\d\d\.\d\d(?:\.\d\d)?$|\d{4}(?:\d\d)?[Z+-]|\d{6}$)/;
const CLOCK =
  /^(\d\d?)[:.]?(\d\d)(?:[:.]?(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\.?)? ?(z|utc|gmt)?(?: ?([+-])(\d\d?):?(\d\d)?)?(?: \(.*\))?$/;
/** Spreadsheets count days from the end of 1899. */
const SERIAL_OF_1970 = 25_569;

interface Clock {
  readonly ms: number;
  /** Undefined if it names no zone. */
  readonly offsetMs: number | undefined;
}

const MIDNIGHT: Clock = { ms: 0, offsetMs: undefined };

/** A date, with or without a time of day. */
export function isDate(cell: Cell): boolean {
  return cell instanceof Date
    ? cell.getTime() > 0
    : typeof cell === "string" && new TimeReader().accepts(cell);
}

/** A time of day alone, which a workbook gives as a date in 1899. */
export function clockText(cell: Cell): string | undefined {
  if (cell instanceof Date && cell.getTime() < 0)
    return new Date(toSecond(cell.getTime())).toISOString().slice(11, 19);
  return typeof cell === "string" && cell.includes(":") && readClock(cell.trim()) ? cell.trim() : undefined;
}

/** Unix time in seconds, milliseconds or less, or a spreadsheet's date or count of days. */
export function readCounted(cell: Cell): { ms: number; isLocal: boolean } | undefined {
  if (cell instanceof Date) return isDate(cell) ? { ms: toSecond(cell.getTime()), isLocal: true } : undefined;
  const count = typeof cell === "string" ? Number(cell.replace(",", ".")) : cell;
  if (typeof count !== "number") return undefined;
  if (count > 36_000 && count < 80_000)
    return { ms: toSecond((count - SERIAL_OF_1970) * DAY_MS), isLocal: true };
  const ms = [count * 1000, count, count / 1e3, count / 1e6].find((each) => each > 9e11 && each < 5e12);
  return ms === undefined ? undefined : { ms, isLocal: false };
}

/** A year of minutes has few different dates and times of day, so each is read once. */
export class TimeReader {
  readonly dates = new Map<string, Readings>();
  /** Those of the text that was last accepted. */
  date: Readings = {};
  clock = MIDNIGHT;
  readonly #clocks = new Map<string, Clock>();
  /** The last date with what parted it from its clock. */
  #prefix = "";

  accepts(written: string): boolean {
    if (written.length > TIME_CHARACTERS_MAX) return false;
    const { length } = this.#prefix;
    const isSameDay = length > 0 && written.slice(0, length) === this.#prefix;
    if (isSameDay && this.#acceptsClock(written.slice(length))) return true;

    const text = written.replace(/\s+/g, " ").trim();
    const parting = CLOCK_START.exec(text);
    const dateText = text.slice(0, parting?.index);
    const date = this.dates.get(dateText) ?? readDate(dateText);
    if (!date) return false;
    this.dates.set(dateText, date);
    this.date = date;
    this.clock = MIDNIGHT;
    this.#prefix = parting ? dateText + parting[0] : "";
    return !parting || this.#acceptsClock(text.slice(this.#prefix.length));
  }

  #acceptsClock(text: string): boolean {
    let clock = this.#clocks.get(text);
    if (!clock) {
      clock = readClock(text);
      if (!clock) return false;
      if (this.#clocks.size < 100_000) this.#clocks.set(text, clock);
    }
    this.clock = clock;
    return true;
  }
}

function readClock(text: string): Clock | undefined {
  const parts = CLOCK.exec(text.toLowerCase().replace(/\s/g, " "));
  if (!parts) return undefined;
  const [, hours, minutes, seconds = 0, half, utc, sign, zoneHours, zoneMinutes = 0] = parts;
  const hour = half ? (Number(hours) % 12) + (half === "p" ? 12 : 0) : Number(hours);
  const ms = (hour * 60 + Number(minutes)) * MINUTE_MS + Number(seconds) * 1000;
  if (ms > DAY_MS || Number(minutes) > 59 || Number(seconds) > 60 || (half && Number(hours) > 12))
    return undefined;
  if (!sign) return { ms, offsetMs: utc ? 0 : undefined };
  return { ms, offsetMs: Number(`${sign}1`) * (Number(zoneHours) * 60 + Number(zoneMinutes)) * MINUTE_MS };
}

/** A count of days is a fraction, and may fall just short of the minute that it means. */
function toSecond(ms: number): number {
  return Math.round(ms / 1000) * 1000;
}
