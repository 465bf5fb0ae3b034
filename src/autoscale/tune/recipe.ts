/** The few choices from which a tuned setting is made. Every combination follows the advice that `check` knows. */

export const CHOICES = {
  outThreshold: [30, 40, 50, 60, 65, 70, 75, 80, 85, 90, 95],
  /** How the window is reduced, and its minutes. */
  outWindow: [
    ["Last", 5],
    ["Average", 5],
    ["Average", 10],
    ["Average", 15],
    ["Minimum", 10],
  ],
  outCooldown: [5, 10, 15, 20],
  /** Of the highest threshold that does not flap. */
  inShare: [0.3, 0.45, 0.6, 0.7, 0.8, 0.9, 1],
  inWindow: [
    ["Average", 20],
    ["Average", 30],
    ["Average", 60],
    ["Average", 120],
    ["Maximum", 20],
    ["Maximum", 30],
    ["Maximum", 45],
    ["Maximum", 60],
    ["Maximum", 120],
    ["Maximum", 240],
  ],
  inCooldown: [35, 60, 120],
  /** Saturated for this many minutes, it goes straight to the maximum. 0 is no such rule. */
  surgeMinutes: [0, 5, 10],
  /** Which days share their hourly minimums. */
  pattern: ["flat", "daily", "workweek", "weekly"],
  /** The share of an hour's past minutes that may lie above its minimum. */
  floorExcess: [0.003, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.25, 0.4, 0.6, 1],
} as const;

export type Knob = keyof typeof CHOICES;
export type Recipe = { readonly [Name in Knob]: (typeof CHOICES)[Name][number] };

/** Close to Microsoft's advice. */
export const FIRST_RECIPE: Recipe = {
  outThreshold: 75,
  outWindow: CHOICES.outWindow[1],
  outCooldown: 10,
  inShare: 0.9,
  inWindow: CHOICES.inWindow[1],
  inCooldown: 35,
  surgeMinutes: 0,
  pattern: "flat",
  floorExcess: 0.25,
};

/** Halving the units doubles the load, so it is under half of the scale-out threshold. */
export function inThresholdOf({ outThreshold, inShare }: Recipe): number {
  return Math.round((Math.ceil(outThreshold / 2) - 1) * inShare);
}
