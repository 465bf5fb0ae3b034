/** Tells from a heading such as `CPU (Avg), orders` what a column measures. */

import { findMetric, METRICS } from "../../metrics/catalogue.ts";
import type { Aggregation, Measure } from "./recording.ts";

export const CPU = METRICS.NamespaceCpuUsage.name;
export const MEMORY = METRICS.NamespaceMemoryUsage.name;
export const UNITS = METRICS.MessagingUnits.name;

const AGGREGATIONS = new Map<string, Aggregation>([
  ["avg", "average"],
  ["average", "average"],
  ["mean", "average"],
  ["max", "maximum"],
  ["maximum", "maximum"],
  ["min", "minimum"],
  ["minimum", "minimum"],
  ["sum", "total"],
  ["total", "total"],
  ["count", "count"],
]);

/** How Azure's portal and people name metrics, in lower-case words. */
const PHRASES: readonly [RegExp, string][] = [
  [/\bcpu\b/, CPU],
  [/\bmem(ory)?\b(?! [kmg]i?b\b| bytes)/, MEMORY],
  [/^(observed capacity|(messaging )?units( held)?|mus?)$/, UNITS],
  [/\bactive messages\b/, METRICS.ActiveMessages.name],
  [/\bdead ?lettered messages\b/, METRICS.DeadletteredMessages.name],
  [/\bscheduled messages\b/, METRICS.ScheduledMessages.name],
  [/^count of messages\b/, METRICS.Messages.name],
];

export function measureOf(label: string): Measure {
  const exact = metricNamed(label.trim());
  if (exact) return { label, name: exact, metric: exact };

  // The portal adds the resource's name after the aggregation.
  const [, title = label, inBrackets = ""] = /^(.*?)\((avg|max|min|sum|count)\)/is.exec(label) ?? [];
  const words = wordsOf(title);
  const last = words.at(-1) ?? "";
  const word = inBrackets.toLowerCase() || (AGGREGATIONS.has(last) ? last : words[0]) || "";
  // "Count of messages" and "request count" name a thing, and not the number of its samples.
  const aggregation =
    word === "count" && !inBrackets && words.length > 1 ? undefined : AGGREGATIONS.get(word);
  const rest = aggregation && !inBrackets ? words.filter((each) => each !== word) : words;

  const phrase = rest.join(" ");
  const metric = metricNamed(rest.join("")) ?? PHRASES.find(([pattern]) => pattern.test(phrase))?.[1];
  // Two CPU columns may be those of two namespaces, so the heading's other words keep them apart.
  const name = phrase + label.slice(inBrackets ? title.length + inBrackets.length + 2 : label.length);
  return { label, name: phrase === "value" ? "" : name, metric, aggregation };
}

function metricNamed(name: string): string | undefined {
  const metric = findMetric(name);
  return metric === METRICS.ObservedCapacity ? UNITS : metric?.name;
}

function wordsOf(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return spaced.match(/[\p{L}\p{N}]+/gu) ?? [];
}
