/** The server words things as the JSON does. This page has fields in place of keys, and minutes in place of durations. */

import { formatTime, plural } from "../../../format.ts";
import { metricLabel, minutesOf } from "./rules.ts";

const REWORDINGS: readonly [RegExp, string][] = [
  [/^The specified value .* is invalid\. The property '\w+' must/g, "This must"],
  [/an ISO 8601 duration from/g, "from"],
  [/the type ServiceAllowedNextValue( with the value "1")?/g, "the operation that goes to the next size"],
];

/** Users' names are in quotes, and are matched only to be passed over. */
const TERMS =
  /(?<!\w)'[^']*'|\b(PT\d+[HM]\w*|P\d+D)\b|\b(Namespace(?:Cpu|Memory)Usage)\b|\b(\d{4}-\S+Z)|\b(profile)/g;

export function inPageWords(text: string): string {
  const reworded = REWORDINGS.reduce((result, [pattern, words]) => result.replace(pattern, words), text);
  return reworded.replace(TERMS, (found, duration, metric, time, profile) => {
    if (duration) return plural(minutesOf(duration), "minute");
    if (metric) return metricLabel(metric).replace("Memory", "memory");
    if (time) return formatTime(time);
    return profile ? "condition" : found;
  });
}
