/** A setting's profiles as the Scale page shows them: conditions, which may have an end time. */

import { displayName } from "../../../../src/autoscale/setting/companion-name.ts";
import type { Day, FixedDate } from "../../../../src/autoscale/setting/setting.ts";
import type { writeSettingResource } from "../../../../src/autoscale/setting/write-setting.ts";

export type ResourceJson = ReturnType<typeof writeSettingResource>;
export type ProfileJson = ResourceJson["properties"]["profiles"][number];
export type RuleJson = ProfileJson["rules"][number];

export interface Weekly {
  readonly timeZone: string;
  readonly days: readonly Day[];
  /** Only a template gives more than one. */
  readonly hours: readonly number[];
  readonly minute: number;
  /** Minutes since midnight. At or before the start it is on the next day. Without it, another start ends this one. */
  readonly end?: number;
}

/** With neither schedule, it is the default condition. */
export interface Condition extends Pick<ProfileJson, "name" | "capacity" | "rules"> {
  /** Tells conditions apart while they are renamed and moved. */
  readonly id: number;
  /** A specific number of units. The rules and limits are kept beside it, for a change of mind. */
  readonly units?: string;
  readonly fixedDate?: FixedDate;
  readonly weekly?: Weekly;
}

export interface ConditionSet {
  readonly conditions: readonly Condition[];
  /** Azure's command line leaves the default profile beside its companions, and Azure's portal removes it. */
  readonly keepsDefaultProfile: boolean;
}

/** How many minutes a zone's clocks are ahead of UTC. */
export type OffsetOf = (timeZone: string) => number;

export const isDefault = ({ fixedDate, weekly }: Condition) => !fixedDate && !weekly;

export function toCondition(profile: ProfileJson, id: number): Condition {
  const { name, capacity, rules, fixedDate, recurrence } = profile;
  const condition = { id, name, capacity, rules, fixedDate };
  const units = rules.length === 0 && capacity.minimum === capacity.maximum ? capacity.default : undefined;
  if (!recurrence) return { ...condition, units };
  const { minutes, ...schedule } = recurrence.schedule;
  return { ...condition, units, weekly: { ...schedule, minute: minutes[0] ?? 0 } };
}

export function toProfile({ name, capacity, rules, units, fixedDate, weekly }: Condition): ProfileJson {
  const profile =
    units === undefined
      ? { name, capacity, rules }
      : { name, capacity: { minimum: units, maximum: units, default: units }, rules: [] };
  if (!weekly) return fixedDate ? { ...profile, fixedDate } : profile;
  const { timeZone, days, hours, minute } = weekly;
  const schedule = { timeZone, days, hours, minutes: [minute] };
  return { ...profile, recurrence: { frequency: "Week", schedule } };
}

type Capacity = Condition["capacity"];

/** A minimum or a maximum that passes the default takes it along. */
export function withLimit(capacity: Capacity, key: keyof Capacity, value: string): Capacity {
  const lead = Number(value) - Number(capacity.default);
  const isPassed = key === "minimum" ? lead > 0 : lead < 0;
  return { ...capacity, default: isPassed ? value : capacity.default, [key]: value };
}

/** Azure has no adaptive mode and follows the rules, so a condition that adapts is given some if it has none. */
export function withFallbackRules(condition: Condition, advised: ResourceJson): Condition {
  if (condition.units !== undefined || condition.rules.length > 0) return condition;
  return { ...condition, rules: advised.properties.profiles.flatMap(({ rules }) => rules) };
}

/** The condition whose limits and rules a profile carries. */
export function conditionOf(profile: ProfileJson, conditions: readonly Condition[]): Condition | undefined {
  return (
    conditions.find(({ name }) => name === profile.name) ??
    conditions.find((condition) => displayName(condition) === displayName(profile))
  );
}
