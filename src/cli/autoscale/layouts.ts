/** Autoscale's answers, laid out for people. */

import { isDeepStrictEqual } from "node:util";
import type { AutoscaleView } from "../../api/host/autoscale-routes.ts";
import type { DeliveryReport, Explanation, HistoryEntry } from "../../autoscale/contract.ts";
import { isAdaptive } from "../../autoscale/setting/adaptive-tag.ts";
import { displayName } from "../../autoscale/setting/companion-name.ts";
import {
  countUnits,
  describeDuration,
  describeMeasure,
  describeThreshold,
  describeTime,
} from "../../autoscale/setting/phrases.ts";
import { readSettingResource } from "../../autoscale/setting/read-setting.ts";
import type { Notification, Profile, Rule, ScaleAction } from "../../autoscale/setting/setting.ts";
import { details, sentence, table } from "../layout.ts";

export function describeSetting(view: AutoscaleView): string {
  const { name, tags, setting } = readSettingResource(view.resource);
  const destinations = setting.notifications.flatMap(destinationsOf);
  const facts = details({
    Setting: name,
    Namespace: view.namespace,
    State: view.enabled ? "enabled" : "disabled",
    Mode: isAdaptive(tags) ? "adaptive, so rules are not read" : undefined,
    Predictive: setting.predictiveAutoscalePolicy?.scaleMode,
    Units: view.units,
    Notifies: destinations.length > 0 ? destinations : undefined,
  });
  const warnings = view.warnings.map((warning) => sentence(`Warning: ${warning}`)).join("");
  return [facts, ...setting.profiles.map(describeProfile), describeExplanation(view) + warnings].join("\n");
}

/** Rules that repeat those shown last are left out, since a weekly schedule repeats them all. */
export function describeProfiles(resource: unknown): string {
  let shown: readonly Rule[] = [];
  const texts = readSettingResource(resource).setting.profiles.map((profile) => {
    const isRepeat = isDeepStrictEqual(profile.rules, shown);
    if (profile.rules.length > 0) shown = profile.rules;
    return describeProfile(isRepeat ? { ...profile, rules: [] } : profile);
  });
  return texts.join("");
}

export function describeExplanation({ run, lastScale, nextProfile }: Explanation): string {
  if (!run) return sentence("Autoscale had not run by then.");
  const line = (entry: HistoryEntry) => `${shortTime(entry.time)}  ${entry.sentence}`;
  const next =
    nextProfile?.name === null ? "No profile applies." : `Profile '${nextProfile?.name}' takes over.`;
  return details({
    "Last scale": lastScale && lastScale.id !== run.id ? line(lastScale) : undefined,
    Latest: line(run),
    "Same since": run.runs > 1 ? `${shortTime(run.since)}  ${describeRepeats(run)}` : undefined,
    Next: nextProfile ? `${shortTime(nextProfile.time)}  ${next}` : undefined,
  });
}

/** Oldest first, so that the newest ends up by the prompt. */
export function describeHistory(entries: readonly HistoryEntry[]): string {
  return table(entries.toReversed(), {
    SINCE: ({ since }) => shortTime(since),
    RUNS: ({ runs }) => runs,
    OUTCOME: ({ outcome }) => outcome,
    REASON: (entry) => entry.sentence,
  });
}

export function describeDeliveries(reports: readonly DeliveryReport[]): string {
  return table(reports, {
    DESTINATION: ({ destination }) => destination,
    RESULT: ({ delivered, cause }) => (delivered ? "delivered" : `failed: ${cause}`),
  });
}

function describeRepeats({ runs, rules = [] }: HistoryEntry): string {
  const ranges = rules.flatMap(({ metric, range }) =>
    range ? `, ${metric} from ${range.map((value) => Number(value.toFixed(1))).join(" to ")}` : [],
  );
  return `${runs} runs${[...new Set(ranges)].join("")}.`;
}

function describeProfile(profile: Profile): string {
  const { minimum, maximum, default: fallback } = profile.capacity;
  const units =
    minimum === maximum ? countUnits(minimum) : `${minimum} to ${maximum} units, default ${fallback}`;
  const heading = `Profile '${displayName(profile)}': ${units}, ${describeSchedule(profile)}`;
  return [heading, ...profile.rules.map((rule) => `  ${describeRule(rule)}`)].map(sentence).join("");
}

function describeSchedule({ fixedDate, recurrence }: Profile): string {
  if (fixedDate) return `from ${fixedDate.start} to ${fixedDate.end} ${fixedDate.timeZone ?? ""}`.trimEnd();
  if (!recurrence) return "when no other applies";
  const { days, hours, minutes, timeZone } = recurrence.schedule;
  const twoDigits = (number: number) => String(number).padStart(2, "0");
  const times = hours.flatMap((hour) => minutes.map((minute) => `${twoDigits(hour)}:${twoDigits(minute)}`));
  return `starting ${days.join(", ")} at ${times.join(", ")} ${timeZone}`;
}

function describeRule({ metricTrigger, scaleAction }: Rule): string {
  const condition = `${describeMeasure(metricTrigger)} is ${describeThreshold(metricTrigger)}`;
  return `${describeAction(scaleAction)} if ${condition}; cooldown ${describeDuration(scaleAction.cooldown)}`;
}

function describeAction({ direction, type, value }: ScaleAction): string {
  if (direction === "None") return "Nothing";
  const steps = {
    ChangeCount: `by ${value}`,
    PercentChangeCount: `by ${value}%`,
    ExactCount: `to ${value}`,
    ServiceAllowedNextValue: "one size",
  };
  return `${direction === "Increase" ? "Out" : "In"} ${steps[type]}`;
}

/** A webhook's path and query may be its secret. */
function destinationsOf({ webhooks, email }: Notification): string[] {
  return [
    ...webhooks.map(({ serviceUri }) => new URL(serviceUri).origin),
    ...(email?.sendToSubscriptionAdministrator ? ["administrators"] : []),
    ...(email?.sendToSubscriptionCoAdministrators ? ["co-administrators"] : []),
    ...(email?.customEmails ?? []),
  ];
}

function shortTime(time: string): string {
  return describeTime(Date.parse(time));
}
