/** The date part of a time, as people and spreadsheets spell it. */

import type { ReadingOptions } from "./recording.ts";

export type DateOrder = NonNullable<ReadingOptions["dateOrder"]>;

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +/;
const DIGITS = /^(\d{1,4}) ?([-/.]) ?(\d\d?) ?\2 ?(\d{1,4})\.?$/;
const COMPACT = /^(\d{4})(\d\d)(\d\d)$/;
const DAY_THEN_NAME = /^(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?([a-z]{3})[a-z]*\.?,?[-/ ]?(\d\d|\d{4})$/;
const NAME_THEN_DAY = /^([a-z]{3})[a-z]*\.?[-/ ](\d\d?)(?:st|nd|rd|th)?,?[-/ ](\d\d|\d{4})$/;

/** Midnight as if in UTC, under each order in which the text is a date. */
export type Readings = Readonly<Partial<Record<DateOrder, number>>>;

/** Undefined if it is no date in any order. */
export function readDate(written: string): Readings | undefined {
  const text = written.toLowerCase().replace(WEEKDAY, "");
  const readings = DIGITS.test(text) ? readDigits(text) : inEveryOrder(readPlain(text));
  return Object.values(readings).some((ms) => ms !== undefined) ? readings : undefined;
}

/** The orders worth considering for a date, when nobody has named one. */
export function likelyOrders(written: string): DateOrder[] {
  const [, first = "", separator, , last = ""] = DIGITS.exec(written) ?? [];
  // Nobody puts the month first and then a point.
  if (separator === "." && first.length <= 2) return ["dmy"];
  return separator === "-" && first.length === 2 && last.length === 2
    ? ["dmy", "mdy", "ymd"]
    : ["dmy", "mdy"];
}

function readDigits(text: string): Readings {
  const [, first = "", , second = "", last = ""] = DIGITS.exec(text) ?? [];
  if (first.length > 2) return inEveryOrder(midnight(first, Number(second), last));
  return {
    dmy: midnight(last, Number(second), first),
    mdy: midnight(last, Number(first), second),
    ymd: midnight(first, Number(second), last),
  };
}

function readPlain(text: string): number | undefined {
  const month = (name = "") => MONTHS.indexOf(name) + 1;
  let parts = COMPACT.exec(text);
  if (parts) return midnight(parts[1], Number(parts[2]), parts[3]);
  parts = DAY_THEN_NAME.exec(text);
  if (parts) return midnight(parts[3], month(parts[2]), parts[1]);
  parts = NAME_THEN_DAY.exec(text);
  return parts ? midnight(parts[3], month(parts[1]), parts[2]) : undefined;
}

function inEveryOrder(ms: number | undefined): Readings {
  return { dmy: ms, mdy: ms, ymd: ms };
}

function midnight(yearText = "", month: number, dayText = ""): number | undefined {
  const year = Number(yearText) + (yearText.length === 2 ? (Number(yearText) < 70 ? 2000 : 1900) : 0);
  const date = new Date(Date.UTC(year, month - 1, Number(dayText)));
  const isReal = date.getUTCMonth() === month - 1 && date.getUTCFullYear() === year;
  return isReal && year >= 1970 && year < 2200 && dayText.length <= 2 ? date.getTime() : undefined;
}
