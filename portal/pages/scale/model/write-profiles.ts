/**
 * Conditions to Azure's profiles. A recurrence has no end, so an end time becomes a companion: a profile that
 * starts then, and is a copy of the condition that should hold from then on.
 */

import { displayName } from "../../../../src/autoscale/setting/companion-name.ts";
import { DAYS, type Day } from "../../../../src/autoscale/setting/setting.ts";
import { DAY_MINUTES, WEEK_MINUTES } from "../../../../src/time/units.ts";
import {
  type Condition,
  type ConditionSet,
  isDefault,
  type OffsetOf,
  type ProfileJson,
  toProfile,
  type Weekly,
} from "./conditions.ts";
import { modulo } from "./week-time.ts";

export function writeProfiles(set: ConditionSet, offsetOf: OffsetOf): ProfileJson[] {
  const { conditions, keepsDefaultProfile } = set;
  const companions = conditions.flatMap((condition) => companionsOf(condition, conditions, offsetOf));
  const isReplaced = (condition: Condition) =>
    isDefault(condition) && !keepsDefaultProfile && companions.some(({ copied }) => copied === condition);
  // Of two profiles that start together the first listed wins, so companions come last.
  return [
    ...conditions.filter((condition) => !isReplaced(condition)).map(toProfile),
    ...companions.map(({ profile }) => profile),
  ];
}

export interface Companion {
  readonly copied: Condition;
  readonly profile: ProfileJson;
}

/** One for each condition that takes over from this one, which may differ from day to day. */
export function companionsOf(ending: Condition, all: readonly Condition[], offsetOf: OffsetOf): Companion[] {
  const { weekly } = ending;
  if (weekly?.end === undefined) return [];
  const { timeZone, end } = weekly;
  const daysBySuccessor = new Map<Condition, Day[]>();
  for (const startDay of weekly.days) {
    const dayIndex = (DAYS.indexOf(startDay) + (endsNextDay(weekly) ? 1 : 0)) % DAYS.length;
    const successor = holderAt(dayIndex * DAY_MINUTES + end - offsetOf(timeZone), all, offsetOf);
    if (!successor || successor === ending) continue;
    daysBySuccessor.set(successor, [...(daysBySuccessor.get(successor) ?? []), DAYS[dayIndex] as Day]);
  }
  return [...daysBySuccessor].map(([copied, days]) => {
    const name = JSON.stringify({ name: displayName(copied), for: ending.name });
    const start = { timeZone, days, hours: [Math.floor(end / 60)], minute: end % 60 };
    return { copied, profile: toProfile({ ...copied, name, weekly: start }) };
  });
}

export function startOf({ hours: [hour = 0], minute }: Weekly): number {
  return hour * 60 + minute;
}

export function endsNextDay(weekly: Weekly): boolean {
  return weekly.end !== undefined && weekly.end <= startOf(weekly);
}

function lengthOf(weekly: Weekly): number {
  if (weekly.end === undefined) return Infinity;
  return weekly.end - startOf(weekly) + (endsNextDay(weekly) ? DAY_MINUTES : 0);
}

/** Of the weekly conditions under way at a minute of UTC's week, the one that started last. Or else the default. */
function holderAt(weekMinute: number, conditions: readonly Condition[], offsetOf: OffsetOf) {
  let holder = conditions.find(isDefault);
  let leastAge = Infinity;
  for (const condition of conditions) {
    const { weekly } = condition;
    if (!weekly) continue;
    const localMinute = weekMinute + offsetOf(weekly.timeZone);
    const age = Math.min(...startsOf(weekly).map((start) => modulo(localMinute - start, WEEK_MINUTES)));
    if (age >= lengthOf(weekly) || age >= leastAge) continue;
    holder = condition;
    leastAge = age;
  }
  return holder;
}

function startsOf({ days, hours, minute }: Weekly): number[] {
  return days.flatMap((day) => hours.map((hour) => DAYS.indexOf(day) * DAY_MINUTES + hour * 60 + minute));
}
