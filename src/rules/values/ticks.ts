/** .NET's dates and durations, in ticks of 100 ns, and their texts. A parser gives undefined for bad text. */

import { fits } from "./value.ts";

export const TICKS_PER_MS = 10_000n;
const SECOND = 1000n * TICKS_PER_MS;
const MINUTE = 60n * SECOND;
const HOUR = 60n * MINUTE;
const DAY = 24n * HOUR;
const UNIX_EPOCH = 621_355_968_000_000_000n;
/** The last tick of the year 9999. */
export const DATE_MAX = 3_155_378_975_999_999_999n;

const ISO_DATE =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:\.(\d+))?)?)? ?(?:Z|([+-])(\d\d):([0-5]\d))?$/;
const INVARIANT_DATE = /^(\d\d)\/(\d\d)\/(\d{4})/;
const TIME_SPAN = /^(-)?(?:(\d{1,8})\.)?([01]?\d|2[0-3]):([0-5]?\d)(?::([0-5]?\d)(?:\.(\d{1,7}))?)?$/;
const XML_DURATION =
  /^(-)?P(?=.)(?:(\d{1,20})Y)?(?:(\d{1,20})M)?(?:(\d{1,20})D)?(?:T(?=.)(?:(\d{1,20})H)?(?:(\d{1,20})M)?(?:(\d{1,20})(?:\.(\d+))?S)?)?$/;

export const isDateInRange = (ticks: bigint) => ticks >= 0n && ticks <= DATE_MAX;

/** A time outside .NET's years becomes the nearest one inside. */
export function clampDate(ticks: bigint): bigint {
  if (isDateInRange(ticks)) return ticks;
  return ticks < 0n ? 0n : DATE_MAX;
}

export const dateFromUnixMs = (unixMs: number) => BigInt(Math.floor(unixMs)) * TICKS_PER_MS + UNIX_EPOCH;
export const dateToUnixMs = (ticks: bigint) => Number(ticks / TICKS_PER_MS - UNIX_EPOCH / TICKS_PER_MS);

function clockTicks(hours = "0", minutes = "0", seconds = "0", fraction = ""): bigint {
  const fractionTicks = BigInt(fraction.slice(0, 7).padEnd(7, "0"));
  return BigInt(hours) * HOUR + BigInt(minutes) * MINUTE + BigInt(seconds) * SECOND + fractionTicks;
}

function signedSpan(sign: string | undefined, ticks: bigint): bigint | undefined {
  const signed = sign === "-" ? -ticks : ticks;
  return fits("long", signed) ? signed : undefined;
}

function splitSpan(ticks: bigint) {
  const length = ticks < 0n ? -ticks : ticks;
  return {
    sign: ticks < 0n ? "-" : "",
    days: length / DAY,
    hours: (length % DAY) / HOUR,
    minutes: (length % HOUR) / MINUTE,
    seconds: (length % MINUTE) / SECOND,
    fraction: length % SECOND === 0n ? "" : `.${String(length % SECOND).padStart(7, "0")}`,
  };
}

const trimFraction = (fraction: string) => fraction.replace(/0+$/, "");

/** ISO 8601. Without a zone, the time is UTC. */
export function parseIsoDate(text: string): bigint | undefined {
  const parts = ISO_DATE.exec(text);
  if (parts === null) return undefined;
  const [, day, time = "00:00", seconds = "00", fraction, zoneSign, zoneHours, zoneMinutes] = parts;
  const wallClock = `${day}T${time}:${seconds}.000Z`;
  const date = new Date(wallClock);
  // Date takes 30 February for a day in March.
  if (date.toJSON() !== wallClock) return undefined;
  const local = dateFromUnixMs(date.getTime()) + clockTicks("0", "0", "0", fraction);
  const zone = clockTicks(zoneHours, zoneMinutes);
  const ticks = zoneSign === "-" ? local + zone : local - zone;
  return isDateInRange(ticks) ? ticks : undefined;
}

export function formatIsoDate(ticks: bigint): string {
  const toTheSecond = new Date(dateToUnixMs(ticks)).toISOString().slice(0, 19);
  return `${toTheSecond}${trimFraction(splitSpan(ticks).fraction)}Z`;
}

/** ISO 8601, or what `formatDate` writes. */
export function parseDate(text: string): bigint | undefined {
  return parseIsoDate(text.replace(INVARIANT_DATE, "$3-$1-$2"));
}

/** As .NET's invariant culture: `12/31/2030 23:59:00`. */
export function formatDate(ticks: bigint): string {
  return formatIsoDate(ticks).replace(/^(\d+)-(\d+)-(\d+)T(.{8}).*/, "$2/$3/$1 $4");
}

/** As `TimeSpan.Parse`: `[-][d.]hh:mm[:ss[.fffffff]]`, or a number of days. */
export function parseTimeSpan(text: string): bigint | undefined {
  const parts = TIME_SPAN.exec(/^-?\d+$/.test(text) ? `${text}.00:00` : text);
  if (parts === null) return undefined;
  const [, sign, days = "0", ...clock] = parts;
  return signedSpan(sign, BigInt(days) * DAY + clockTicks(...clock));
}

export function formatTimeSpan(ticks: bigint): string {
  const { sign, days, hours, minutes, seconds, fraction } = splitSpan(ticks);
  const clock = [hours, minutes, seconds].map((part) => String(part).padStart(2, "0")).join(":");
  return `${sign}${days > 0n ? `${days}.` : ""}${clock}${fraction}`;
}

/** XML Schema's duration. As in .NET, a year is 365 days and a month 30. */
export function parseXmlDuration(text: string): bigint | undefined {
  const parts = XML_DURATION.exec(text);
  if (parts === null) return undefined;
  const [, sign, years = "0", months = "0", days = "0", ...clock] = parts;
  const allDays = BigInt(years) * 365n + BigInt(months) * 30n + BigInt(days);
  return signedSpan(sign, allDays * DAY + clockTicks(...clock));
}

export function formatXmlDuration(ticks: bigint): string {
  if (ticks === 0n) return "PT0S";
  const { sign, days, hours, minutes, seconds, fraction } = splitSpan(ticks);
  const part = (amount: bigint, unit: string) => (amount > 0n ? `${amount}${unit}` : "");
  const secondsPart = fraction === "" ? part(seconds, "S") : `${seconds}${trimFraction(fraction)}S`;
  const clock = part(hours, "H") + part(minutes, "M") + secondsPart;
  return `${sign}P${part(days, "D")}${clock === "" ? "" : `T${clock}`}`;
}
