/** Durations as .NET reads them from XML: ISO 8601, with years of 365 days and months of 30. */

import { resourceErrors } from "../errors/resources.ts";
import { DAY_MS } from "../time/units.ts";
import type { Duration } from "./descriptions.ts";

/** .NET's `TimeSpan.MaxValue`, which Azure uses for "never". */
export const MAX_DURATION: Duration = "P10675199DT2H48M5.4775807S";

const MAX_DURATION_MS = 922_337_203_685_477;
/** SDKs and templates round the maximum, some by a whole day. */
const UNLIMITED_FROM_MS = 10_675_198 * DAY_MS;

const DURATION =
  /^P(?!$)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)D)?(?:T(?!$)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)(?:\.(\d+))?S)?)?$/;

/** Whole milliseconds, `Infinity` for Azure's maximum, or undefined if Azure could not read the text. */
export function parseDuration(text: string): number | undefined {
  if (text === MAX_DURATION) return Infinity;
  const match = DURATION.exec(text);
  if (!match) return undefined;

  const [, years = 0, months = 0, days = 0, hours = 0, minutes = 0, seconds = 0, fraction = ""] = match;
  const totalDays = Number(years) * 365 + Number(months) * 30 + Number(days);
  const totalSeconds = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  const totalMs = totalDays * DAY_MS + totalSeconds * 1000 + Number(fraction.slice(0, 3).padEnd(3, "0"));

  if (totalMs > MAX_DURATION_MS) return undefined;
  return totalMs >= UNLIMITED_FROM_MS ? Infinity : totalMs;
}

/** Whole milliseconds, or `Infinity` for Azure's maximum. */
export function durationMs(duration: Duration): number {
  const ms = parseDuration(duration);
  if (ms === undefined) throw resourceErrors.invalidValue("duration", duration, "an ISO 8601 duration");
  return ms;
}
