/** Bounds and actions against the sizes that a Premium namespace can take. */

import { oneOf } from "../../errors/resources.ts";
import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import { sizeAtLeast, sizeAtMost } from "../decision/steps.ts";
import { countUnits } from "../setting/phrases.ts";
import type { Capacity, ScaleAction } from "../setting/setting.ts";
import { error, type Finding, warning } from "./finding.ts";

const SIZES: readonly number[] = MESSAGING_UNITS;
const ALLOWED = `A namespace has ${oneOf(SIZES)} units`;

export function sizesWithin({ minimum, maximum }: Capacity): number[] {
  return SIZES.filter((size) => size >= minimum && size <= maximum);
}

export function* checkBounds(capacity: Capacity): Iterable<Finding> {
  for (const bound of ["minimum", "maximum", "default"] as const) {
    const units = capacity[bound];
    if (SIZES.includes(units)) continue;
    const message = `${ALLOWED}, so it cannot take the ${bound} of ${units}.`;
    yield error("impossible-bound", [bound], message, `Make it ${nearestSizes(units)}.`);
  }
}

export function* checkAction(action: ScaleAction, capacity: Capacity): Iterable<Finding> {
  const { type, value } = action;
  if (type === "ServiceAllowedNextValue") {
    if (value === 1) return;
    const message = `ServiceAllowedNextValue moves by one size, and Azure does not say what a value of ${value} does.`;
    yield warning("step-value", ["value"], message, 'Set the value to "1".');
  } else if (type === "ExactCount") {
    yield* checkExactCount(action, capacity);
  } else {
    yield* checkStep(action, capacity);
  }
}

function* checkExactCount({ direction, value }: ScaleAction, capacity: Capacity): Iterable<Finding> {
  const { minimum, maximum } = capacity;
  if (!SIZES.includes(value)) {
    const message = `${ALLOWED}, so it cannot go to exactly ${value}.`;
    yield error("impossible-step", ["value"], message, `Make it ${nearestSizes(value)}.`);
  } else if (minimum < maximum && (direction === "Increase" ? value <= minimum : value >= maximum)) {
    const message = `Within bounds of ${minimum} to ${maximum}, going to exactly ${value} never scales ${direction === "Increase" ? "out" : "in"}.`;
    yield warning("rule-never-acts", ["value"], message, "Change the count, or the direction.");
  } else if (value < minimum || value > maximum) {
    const message = `The count of ${value} lies outside the bounds of ${minimum} to ${maximum}, which win.`;
    yield warning("count-out-of-bounds", ["value"], message, "Change the count, or widen the bounds.");
  }
}

function* checkStep({ direction, type, value }: ScaleAction, capacity: Capacity): Iterable<Finding> {
  const isPercent = type === "PercentChangeCount";
  for (const from of sizesWithin(capacity)) {
    const change = Math.max(1, isPercent ? (from * value) / 100 : value);
    const asked = Math.ceil(direction === "Increase" ? from + change : from - change);
    const to = Math.min(Math.max(asked, capacity.minimum), capacity.maximum);
    if (SIZES.includes(to)) continue;
    const step = `${direction === "Increase" ? "+" : "-"}${value}${isPercent ? "%" : ""}`;
    const message = `A step of ${step} leads from ${countUnits(from)} to ${to}. ${ALLOWED}, so in Azure that fails.`;
    yield error(
      "impossible-step",
      ["type"],
      message,
      'Use the type ServiceAllowedNextValue with the value "1".',
    );
    return;
  }
}

function nearestSizes(units: number): string {
  return [sizeAtMost(SIZES, units), sizeAtLeast(SIZES, units)].filter(Number.isFinite).join(" or ");
}
