/** What a namespace was asked to do, which is more than its CPU shows once that is full. */

import { UNIT_PERCENT } from "../loads/load.ts";

/** Retries inflate what is unmet, so one minute is believed only this far. */
const UNMET_MAX = 3;
/** Whatever the backlog says, a full namespace needs the next size. */
const UNMET_MIN = 0.01;

/** In percent of one unit. `unmet` is the work that piled up or was refused, as a share of the work done. */
export function demandWhenFull(units: number, unmet: number): number {
  return units * UNIT_PERCENT * (1 + Math.min(Math.max(unmet, UNMET_MIN), UNMET_MAX));
}
