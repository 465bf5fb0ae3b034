/** Azure's sources disagree on whose cooldown counts: the rule that wants to fire, or the one that fired last. */

import { readAt, readChoice } from "../../resources/fields.ts";
import type { TextMap } from "./setting.ts";

const TAG = "busway.cooldown";
const READINGS = ["next-rule", "last-rule"] as const;

export type CooldownReading = (typeof READINGS)[number];

export function cooldownReadingOf(tags: TextMap): CooldownReading {
  const [key, value] = Object.entries(tags).find(([name]) => name.toLowerCase() === TAG) ?? [];
  return key === undefined ? "next-rule" : readAt(["tags"], () => readChoice(key, value, READINGS));
}
