/** Why adaptive mode chose its units, as the end of a sentence. */

import { countUnits } from "../setting/phrases.ts";
import type { Capacity } from "../setting/setting.ts";
import type { AdaptiveReason, Decision } from "./decision.ts";

export function describeAdaptive(
  { cause, load, chance }: AdaptiveReason,
  { to }: Decision,
  { maximum, minimum }: Capacity,
): string {
  if (cause === "missing") return "adaptive mode has no data for the last minute";
  // Rounded up, so that a load just over a size does not seem to fit it.
  const needed = Math.ceil(load / 10) / 10;
  const seen = `adaptive mode saw a load of ${countUnits(needed)}`;
  if (cause === "paid") return `${seen}, and this hour is paid for`;
  if (cause === "outlook") {
    return `${seen}, and a ${Math.max(1, Math.round(chance * 100))}% chance of more than ${to / 2} in the hour`;
  }
  if (needed > to) return `${seen}, but the maximum is ${maximum}`;
  return to > 1 && needed <= to / 2 ? `${seen}, but the minimum is ${minimum}` : seen;
}
