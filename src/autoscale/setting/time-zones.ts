/** Windows time zone ids, which are what Azure's schedules name, and local times in them. */

import { DateTime, IANAZone } from "luxon";
import { findWindows, WINDOWS_TO_IANA_MAP } from "windows-iana";
import { resourceErrors } from "../../errors/resources.ts";
import { closestChoice } from "../../resources/suggestions.ts";
import { DAY_MS, MINUTE_MS } from "../../time/units.ts";
import { readShortText } from "./values.ts";

const WHOLE_WORLD = "001";

const IANA_NAMES = new Map<string, string>([
  ...WINDOWS_TO_IANA_MAP.filter(({ territory }) => territory === WHOLE_WORLD).map(
    ({ windowsName, iana }) => [windowsName, iana[0]] as const,
  ),
  // Azure still lists these two, which Windows has retired.
  ["Mid-Atlantic Standard Time", "Etc/GMT+2"],
  ["Kamchatka Standard Time", "Asia/Kamchatka"],
]);

export const TIME_ZONES: readonly string[] = [...IANA_NAMES.keys()];

/** Any other name is given back as it is. */
export function ianaNameOf(timeZone: string): string {
  return IANA_NAMES.get(timeZone) ?? timeZone;
}

export function readTimeZone(property: string, value: unknown): string {
  const text = readShortText(property, value).trim();
  const id = TIME_ZONES.find((known) => known.toLowerCase() === text.toLowerCase());
  if (id !== undefined) return id;
  const suggestion = findWindows(text)[0] ?? closestChoice(text, TIME_ZONES);
  const expected = "a Windows time zone id, such as UTC or Eastern Standard Time";
  throw resourceErrors.invalidValue(property, value, expected, suggestion);
}

/**
 * The instant at which the zone's clocks first show a time, given as if it were UTC. A repeated time
 * happens once, and a skipped one when the clocks jump.
 */
export function instantOf(localMs: number, timeZone: string): number {
  const zone = IANAZone.create(ianaNameOf(timeZone));
  const offsetMs = (instantMs: number) => zone.offset(instantMs) * MINUTE_MS;
  const byOldOffset = localMs - offsetMs(localMs - DAY_MS);
  const byNewOffset = localMs - offsetMs(localMs + DAY_MS);
  if (byOldOffset === byNewOffset || byOldOffset + offsetMs(byOldOffset) === localMs) return byOldOffset;
  if (byNewOffset + offsetMs(byNewOffset) === localMs) return byNewOffset;

  let jumpMs = Math.floor(byNewOffset / MINUTE_MS) * MINUTE_MS;
  while (jumpMs + offsetMs(jumpMs) < localMs) jumpMs += MINUTE_MS;
  return jumpMs;
}

/**
 * A fixed date's instant, or NaN. Azure's own tools write `Z` beside any zone, so with a zone the digits
 * are local time. Without one the suffix counts, and none means UTC.
 */
export function fixedInstant(text: string, timeZone: string | undefined): number {
  if (!/^\d{4}-\d\d-\d\d/.test(text)) return Number.NaN;
  const written = DateTime.fromISO(text.replace(" ", "T"), { zone: "utc", setZone: true });
  if (!written.isValid || timeZone === undefined) return written.toMillis();
  return instantOf(written.toMillis() + written.offset * MINUTE_MS, timeZone);
}
