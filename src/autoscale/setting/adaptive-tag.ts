/** Azure's schema has no field for adaptive mode, so a tag turns it on. Azure ignores that, and follows the rules. */

import { readAt, readChoice } from "../../resources/fields.ts";
import type { TextMap } from "./setting.ts";

const TAG = "busway.scaling";
const MODES = ["rules", "adaptive"] as const;

export function isAdaptive(tags: TextMap): boolean {
  const [key, value] = Object.entries(tags).find(([name]) => name.toLowerCase() === TAG) ?? [];
  return key !== undefined && readAt(["tags"], () => readChoice(key, value, MODES)) === "adaptive";
}

export function withAdaptive(tags: TextMap): TextMap {
  return { ...withoutMode(tags), [TAG]: "adaptive" };
}

/** The same object, if they are not adaptive. */
export function withoutAdaptive(tags: TextMap): TextMap {
  return isAdaptive(tags) ? withoutMode(tags) : tags;
}

function withoutMode(tags: TextMap): TextMap {
  return Object.fromEntries(Object.entries(tags).filter(([name]) => name.toLowerCase() !== TAG));
}
