/** Turns the times on a zone's clocks into instants. */

import { Info, type Zone } from "luxon";
import { loadErrors } from "../../errors/loads.ts";
import { DAY_MS, MINUTE_MS } from "../../time/units.ts";
import { ianaNameOf, TIME_ZONES } from "../setting/time-zones.ts";

/** No zone's clocks change and change back within this. */
const STRETCH_MS = 7 * DAY_MS;

export function zoneNamed(name: string): Zone {
  const text = name.trim();
  const windowsId = TIME_ZONES.find((id) => id.toLowerCase() === text.toLowerCase());
  const zone = Info.normalizeZone(
    windowsId ? ianaNameOf(windowsId) : text.replace(/^(?:GMT)?(?=[+-])/i, "UTC"),
  );
  if (!zone.isValid) throw loadErrors.unknownZone(name);
  return zone;
}

/**
 * Changes each time in place. When the clocks go back, an hour comes twice, and the rows' order tells which is
 * meant. A zone is slow to consult, so that is done once for each week.
 */
export function toInstants(localsMs: Float64Array, zone: Zone): void {
  const offsetMs = (instantMs: number) => zone.offset(instantMs) * MINUTE_MS;
  const isFalling = (localsMs[0] as number) > (localsMs.at(-1) as number);
  if (isFalling) localsMs.reverse();

  const changes = new Map<number, OffsetChange>();
  let previousMs = -Infinity;
  for (const [index, localMs] of localsMs.entries()) {
    const stretch = Math.floor(localMs / STRETCH_MS);
    const change = changes.get(stretch) ?? changeWithin(stretch, offsetMs);
    changes.set(stretch, change);
    const [byOld, byNew] = [localMs - change.oldMs, localMs - change.newMs];
    const canBeNew = byNew >= change.atMs;
    previousMs = canBeNew && (byOld >= change.atMs || byOld < previousMs) ? byNew : byOld;
    localsMs[index] = previousMs;
  }
  if (isFalling) localsMs.reverse();
}

interface OffsetChange {
  readonly oldMs: number;
  readonly newMs: number;
  readonly atMs: number;
}

function changeWithin(stretch: number, offsetMs: (instantMs: number) => number): OffsetChange {
  let beforeMs = stretch * STRETCH_MS - DAY_MS;
  let atMs = (stretch + 1) * STRETCH_MS + DAY_MS;
  const [oldMs, newMs] = [offsetMs(beforeMs), offsetMs(atMs)];
  while (oldMs !== newMs && atMs - beforeMs > MINUTE_MS) {
    const middleMs = Math.floor((beforeMs + atMs) / 2 / MINUTE_MS) * MINUTE_MS;
    if (offsetMs(middleMs) === oldMs) beforeMs = middleMs;
    else atMs = middleMs;
  }
  return { oldMs, newMs, atMs };
}
