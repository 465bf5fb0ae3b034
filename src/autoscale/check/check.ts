/** Finds what is wrong or unwise in an autoscale setting, with no server and no load. */

import { ResourceError, shown } from "../../errors/resources.ts";
import type { NamespaceDescription } from "../../resources/descriptions.ts";
import { planOf } from "../decision/plan.ts";
import { isAdaptive } from "../setting/adaptive-tag.ts";
import { member } from "../setting/member.ts";
import { readSettingResource } from "../setting/read-setting.ts";
import { targetNamespace } from "../setting/resource-uri.ts";
import type { Setting, SettingResource, TextMap } from "../setting/setting.ts";
import { error, type Finding, info, SEVERITIES, warning, within } from "./finding.ts";
import { checkRules } from "./rules.ts";
import { ScheduleCheck } from "./schedules.ts";
import { Week, type WeekSchedule } from "./week.ts";

export interface CheckOptions {
  /** It chooses the week, and tells which fixed dates are past. */
  readonly nowMs: number;
  /** The one that the setting is meant for, if that is known. */
  readonly namespace?: Pick<NamespaceDescription, "name" | "tier">;
  /** The target as the setting's own template declares it, perhaps for Azure. */
  readonly declared?: CheckOptions["namespace"];
}

export interface CheckResult {
  /** The gravest first. */
  readonly findings: readonly Finding[];
  /** Null for a setting that cannot be read. */
  readonly schedule: WeekSchedule | null;
}

/** For JSON that may not be a valid setting. What Azure would refuse becomes a finding. */
export function checkDraft(input: unknown, options: CheckOptions): CheckResult {
  let resource: SettingResource;
  try {
    resource = readSettingResource(input);
  } catch (refusal) {
    if (!(refusal instanceof ResourceError)) throw refusal;
    const path = refusal.path[0] === "properties" ? refusal.path.slice(1) : refusal.path;
    return { findings: [invalid(refusal.reason, path)], schedule: null };
  }
  const { findings, schedule } = checkSetting(resource, options);
  // To Busway itself, a setting that does not say is enabled.
  if (options.namespace) return { findings, schedule };
  return { findings: gravestFirst([...findings, ...checkEnabledIsGiven(input)]), schedule };
}

export function invalid(reason: string, path: Finding["path"] = []): Finding {
  return error("invalid", path, reason, "Correct this, and check again to see the rest.");
}

export function checkSetting(
  { setting, tags = {} }: Pick<SettingResource, "setting"> & Partial<SettingResource>,
  options: CheckOptions,
): CheckResult {
  const week = new Week(setting.profiles, options.nowMs);
  const schedule = week.view();
  const isForOther = setting.targetResourceUri !== undefined && !targetNamespace(setting);
  const ofRules = planOf(setting).profiles.flatMap((each, index) =>
    within(["profiles", index], checkRules(each)),
  );
  const findings = [
    ...(isForOther ? [otherTarget()] : [...checkWhole(setting, options), ...forMode(ofRules, tags)]),
    ...new ScheduleCheck(setting.profiles, week, schedule).findings(options.nowMs),
  ];
  return { findings: gravestFirst(findings), schedule };
}

function gravestFirst(findings: readonly Finding[]): Finding[] {
  return SEVERITIES.flatMap((severity) => findings.filter((finding) => finding.severity === severity));
}

/** Adaptive mode needs no rules. Any that it has are for Azure, and are checked as such. */
function forMode(ofRules: readonly Finding[], tags: TextMap): readonly Finding[] {
  if (!isAdaptive(tags)) return ofRules;
  const message =
    "Busway scales this setting adaptively, within each profile's bounds. Azure follows its rules.";
  const mode = info(
    "adaptive",
    [],
    message,
    "To follow the rules on Busway too, remove the tag busway.scaling.",
  );
  return [mode, ...ofRules.filter(({ code }) => code !== "no-rules")];
}

function otherTarget(): Finding {
  return error(
    "other-target",
    ["targetResourceUri"],
    "The target is not a Service Bus namespace, so only the schedule was checked.",
    "End the targetResourceUri with /providers/Microsoft.ServiceBus/namespaces/NAME.",
  );
}

function* checkWhole(setting: Setting, { namespace, declared }: CheckOptions): Iterable<Finding> {
  const target = namespace ?? declared;
  if (target && target.tier !== "Premium") {
    const message = `Only Premium namespaces scale, and ${shown(target.name)} is ${target.tier}.`;
    yield error("not-premium", ["targetResourceUri"], message, "Make it Premium.");
  }
  if (!namespace && setting.targetResourceUri === undefined) {
    const message = "Azure refuses to create a setting without a targetResourceUri.";
    yield warning("no-target", ["targetResourceUri"], message, "Give the namespace's resource id.");
  }
  if (!setting.enabled) {
    yield warning(
      "disabled",
      ["enabled"],
      "The setting is disabled, so nothing scales.",
      "Set enabled to true.",
    );
  }
  if ((setting.predictiveAutoscalePolicy?.scaleMode ?? "Disabled") !== "Disabled") {
    const message = "Azure offers predictive autoscale only for virtual machines.";
    const path = ["predictiveAutoscalePolicy", "scaleMode"];
    yield info("predictive", path, message, "For a namespace in Azure, set it to Disabled.");
  }
  for (const [index, { email }] of setting.notifications.entries()) {
    if (!email?.sendToSubscriptionAdministrator && !email?.sendToSubscriptionCoAdministrators) continue;
    const message = "Azure has retired mail to a subscription's administrators.";
    const fix = "Set both flags to false, and list the addresses in customEmails.";
    yield warning("administrator-mail", ["notifications", index, "email"], message, fix);
  }
}

function* checkEnabledIsGiven(input: unknown): Iterable<Finding> {
  if (member(member(input, "properties") ?? input, "enabled") !== undefined) return;
  const message = "The setting does not say whether it is enabled, and Azure's tools differ on the default.";
  yield warning("enabled-not-given", ["enabled"], message, 'Add "enabled": true.');
}
