/** A figure is one row of the report: what was measured, what it is compared with, and its goal. */

export function percentile(values, fraction) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * fraction)];
}

export function median(values) {
  return percentile(values, 0.5);
}

/** The median of the rounds. `of` says whose it is, or in what conditions. */
export function reading(rounds, of) {
  return { value: median(rounds), of, rounds };
}

/** The highest of the rounds, for a goal that must always hold. */
export function highest(rounds, of) {
  return { value: Math.max(...rounds), of, rounds };
}

export const goals = {
  under: (max) => ({ on: "value", max }),
  ratioAtLeast: (min) => ({ on: "ratio", min }),
  ratioAtMost: (max) => ({ on: "ratio", max }),
  ratioWithin: (part) => ({ on: "ratio", min: 1 - part, max: 1 + part }),
  excessUnder: (max) => ({ on: "excess", max }),
};

/** `measured` and `reference` are readings. `met` stays undefined if the goal needs an absent reference. */
export function figure({ label, unit, measured, reference, goal, note }) {
  const ratio = reference?.value ? measured.value / reference.value : undefined;
  const excess = reference && measured.value - reference.value;
  const judged = goal && { value: measured.value, ratio, excess }[goal.on];
  const isWithinGoal = judged >= (goal?.min ?? -Infinity) && judged <= (goal?.max ?? Infinity);
  const met = judged === undefined ? undefined : isWithinGoal;
  return { label, unit, measured, reference, ratio, goal, met, note };
}

export function formatNumber(value) {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 3 });
}

export function counted(count, noun) {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatAmount(value, unit) {
  return `${formatNumber(value)}${/^[/%]/.test(unit) ? "" : " "}${unit}`;
}
