/** What a tuned setting takes over from the present one. */

import { isDeepStrictEqual } from "node:util";
import { tuningErrors } from "../../errors/tuning.ts";
import { findMetric, METRICS } from "../../metrics/catalogue.ts";
import { checkAction, sizesWithin } from "../check/sizes.ts";
import type { Load } from "../loads/load.ts";
import { advisedRules } from "../setting/advised.ts";
import { parseBusUri } from "../setting/resource-uri.ts";
import type { Capacity, Profile, Rule, Setting } from "../setting/setting.ts";
import { PROFILES_MAX, RULES_MAX } from "../setting/setting.ts";
import { hasData } from "../simulate/replayed-metrics.ts";

export interface FrameOptions {
  readonly minimum?: number;
  readonly maximum?: number;
  /** A Windows id, for the weekly schedule. */
  readonly timeZone?: string;
}

export interface Frame {
  readonly present: Setting;
  /** Rising, from the minimum to the maximum. */
  readonly sizes: readonly number[];
  readonly defaultUnits: number;
  readonly timeZone: string;
  readonly fixedDates: readonly Profile[];
  /** How many weekly profiles there is room for. */
  readonly startsMax: number;
  /** The advised scale-out rule on CPU, of which the tuned rules are variations. */
  readonly cpuRule: Rule;
  /** Every profile has these: the memory rules, and those that the search cannot judge. */
  readonly commonRules: readonly Rule[];
  readonly hasRoomForSurge: boolean;
  readonly notes: readonly string[];
}

export function frameOf(present: Setting, load: Load, options: FrameOptions): Frame {
  const fixedDates = present.profiles.filter(({ fixedDate }) => fixedDate);
  const regular = present.profiles.filter(({ fixedDate }) => !fixedDate);
  if (fixedDates.length >= PROFILES_MAX) throw tuningErrors.noRoom("profiles", PROFILES_MAX);
  const capacity = capacityOf(regular.length > 0 ? regular : fixedDates, options);
  const sizes = sizesWithin(capacity);
  if (sizes.length < 2) throw tuningErrors.nothingToChoose(capacity.minimum, capacity.maximum);

  const rules = regular.flatMap((profile) => profile.rules);
  const uri = present.targetResourceUri ?? rules[0]?.metricTrigger.metricResourceUri;
  if (uri === undefined) throw tuningErrors.noTarget();
  const advised = advisedRules(uri);
  const kept = distinct(rules.filter((rule) => !isReplaced(rule, load, uri)));
  const covers = (wanted: Rule) => (rule: Rule) =>
    isOnMemory(rule) && rule.scaleAction.direction === wanted.scaleAction.direction;
  const memoryRules = advised
    .filter((rule) => isOnMemory(rule) && !kept.some(covers(rule)))
    .map((rule) => withoutFlapping(rule, kept));
  const possible = kept.map((rule) => withPossibleStep(rule, capacity));
  const commonRules = [...memoryRules, ...possible];
  if (commonRules.length + 2 > RULES_MAX) throw tuningErrors.noRoom("rules", RULES_MAX);

  const names = (some: Rule[]) => [...new Set(some.map((rule) => rule.metricTrigger.metricName))].join(", ");
  const mended = possible.filter((rule) => !kept.includes(rule));
  const notes = [
    kept.length > 0 &&
      `The rules on ${names(kept)} were not tuned. They are kept, in every profile that scales.`,
    mended.length > 0 && `The rules on ${names(mended)} now move by one size: Azure cannot take their steps.`,
    memoryRules.length > 0 && "Microsoft's advised rules on memory were added.",
  ];
  return {
    present,
    sizes,
    defaultUnits: capacity.default,
    timeZone: options.timeZone ?? "UTC",
    fixedDates,
    startsMax: PROFILES_MAX - fixedDates.length,
    cpuRule: advised[0] as Rule,
    commonRules,
    hasRoomForSurge: commonRules.length + 3 <= RULES_MAX,
    notes: notes.filter((note) => note !== false),
  };
}

function capacityOf(profiles: readonly Profile[], options: FrameOptions): Capacity {
  const all = (bound: keyof Capacity) => profiles.map(({ capacity }) => capacity[bound]);
  return {
    minimum: options.minimum ?? Math.min(...all("minimum")),
    maximum: options.maximum ?? Math.max(...all("maximum")),
    default: Math.min(...all("default")),
  };
}

/** Only the target's CPU and memory answer to its units, so only their rules can be judged. */
function isReplaced(rule: Rule, load: Load, targetUri: string): boolean {
  const nameIn = (uri: string) => parseBusUri(uri)?.namespaceName.toLowerCase();
  if (nameIn(rule.metricTrigger.metricResourceUri) !== nameIn(targetUri)) return false;
  const isOnCpu = findMetric(rule.metricTrigger.metricName) === METRICS.NamespaceCpuUsage;
  return (isOnCpu || isOnMemory(rule)) && hasData(rule.metricTrigger, load);
}

export function isOnMemory({ metricTrigger }: Rule): boolean {
  return findMetric(metricTrigger.metricName) === METRICS.NamespaceMemoryUsage;
}

/** An added scale-in rule stays under half of any kept scale-out rule on memory. */
function withoutFlapping(rule: Rule, kept: readonly Rule[]): Rule {
  if (rule.scaleAction.direction !== "Decrease") return rule;
  const limits = kept
    .filter((other) => isOnMemory(other) && other.scaleAction.direction === "Increase")
    .map(({ metricTrigger }) => Math.max(1, Math.ceil(metricTrigger.threshold / 2) - 1));
  const threshold = Math.min(rule.metricTrigger.threshold, ...limits);
  return { ...rule, metricTrigger: { ...rule.metricTrigger, threshold } };
}

function withPossibleStep(rule: Rule, capacity: Capacity): Rule {
  const findings = [...checkAction(rule.scaleAction, capacity)];
  if (!findings.some(({ severity }) => severity === "error")) return rule;
  return { ...rule, scaleAction: { ...rule.scaleAction, type: "ServiceAllowedNextValue", value: 1 } };
}

function distinct(rules: readonly Rule[]): Rule[] {
  return rules.filter((rule, index) => rules.findIndex((other) => isDeepStrictEqual(other, rule)) === index);
}
