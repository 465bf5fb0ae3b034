/** Where an action leads, among the sizes that the target can take. Sizes are in rising order. */

import type { ScaleAction } from "../setting/setting.ts";

/** Infinity if there is none. */
export function sizeAtLeast(sizes: readonly number[], units: number): number {
  for (const size of sizes) if (size >= units) return size;
  return Infinity;
}

/** -Infinity if there is none. */
export function sizeAtMost(sizes: readonly number[], units: number): number {
  let found = -Infinity;
  for (const size of sizes) if (size <= units) found = size;
  return found;
}

/**
 * The size before the profile's bounds apply. A count between two sizes is rounded up, but a step moves by
 * at least one size. An exact count that lies against the direction gives undefined.
 */
export function stepOf(action: ScaleAction, units: number, sizes: readonly number[]): number | undefined {
  const { type, value } = action;
  const isIncrease = action.direction === "Increase";
  if (type === "ExactCount") {
    const isOpposed = isIncrease ? value < units : value > units;
    return isOpposed ? undefined : sizeAtLeast(sizes, value);
  }

  let change = 0;
  if (type === "ChangeCount") change = value;
  if (type === "PercentChangeCount") change = (units * value) / 100;
  if (isIncrease) return sizeAtLeast(sizes, units + Math.max(change, 1));
  return Math.min(sizeAtLeast(sizes, units - change), sizeAtMost(sizes, units - 1));
}
