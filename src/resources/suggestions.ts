/** Guesses at what a mistaken key or value was meant to be. They appear in messages and are never acted on. */

import { parseDuration } from "./duration.ts";

const COMPARED_CHARACTERS_MAX = 64;
/** The choices may be the keys of a user's own file. */
const CHOICES_MAX = 1000;

/** Levenshtein's distance, one row at a time. */
function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (const [index, character] of from.split("").entries()) {
    const next = [index + 1];
    for (let column = 0; column < to.length; column++) {
      const replaced = (row[column] ?? 0) + (character === to[column] ? 0 : 1);
      const removed = (row[column + 1] ?? 0) + 1;
      const inserted = (next[column] ?? 0) + 1;
      next.push(Math.min(replaced, removed, inserted));
    }
    row = next;
  }
  return row[to.length] ?? 0;
}

/** The choice that the word misspells, shortens or extends, if there is one. */
export function closestChoice(word: string, choices: readonly string[]): string | undefined {
  const typed = word.slice(0, COMPARED_CHARACTERS_MAX).toLowerCase();
  let closest: string | undefined;
  let closestDistance = Infinity;
  for (const choice of choices.slice(0, CHOICES_MAX)) {
    const known = choice.slice(0, 2 * COMPARED_CHARACTERS_MAX).toLowerCase();
    const distance = editDistance(typed, known);
    const isMisspelt = distance <= Math.ceil(Math.max(typed.length, known.length) * 0.35);
    const isPart =
      Math.min(typed.length, known.length) > 4 && (known.includes(typed) || typed.includes(known));
    if ((isMisspelt || isPart) && distance < closestDistance) {
      closest = choice;
      closestDistance = distance;
    }
  }
  return closest;
}

/** The ISO 8601 form of `5 minutes`, `30s`, `pt1m` or .NET's `1.00:05:00`. */
export function suggestDuration(text: string): string | undefined {
  const upperCase = text.toUpperCase();
  if (parseDuration(upperCase) !== undefined) return upperCase;

  const days = /^(?:PT)?(\d{1,7}) ?(?:D|DAYS?)$/.exec(upperCase);
  if (days) return `P${days[1]}D`;

  const words = /^P?(\d{1,9}) ?(H|HOURS?|M|MINS?|MINUTES?|S|SECS?|SECONDS?)$/.exec(upperCase);
  if (words) return `PT${words[1]}${words[2]?.charAt(0)}`;

  const clock = /^(?:(\d{1,8})\.)?(\d\d?):(\d\d):(\d\d)$/.exec(text);
  if (!clock) return undefined;
  const part = (index: number, letter: string) =>
    Number(clock[index]) > 0 ? Number(clock[index]) + letter : "";
  const time = part(2, "H") + part(3, "M") + part(4, "S");
  const duration = `P${part(1, "D")}${time && `T${time}`}`;
  return duration === "P" ? undefined : duration;
}
