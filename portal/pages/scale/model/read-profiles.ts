/**
 * Azure's profiles to conditions. A companion becomes an end time only if writing that end time gives the
 * companion back. Any other stays a condition of its own, so that editing never changes what was not touched.
 */

import { displayName, parseCompanionName } from "../../../../src/autoscale/setting/companion-name.ts";
import {
  type Condition,
  type ConditionSet,
  isDefault,
  type OffsetOf,
  type ProfileJson,
  toCondition,
  toProfile,
  type Weekly,
} from "./conditions.ts";
import { companionsOf, startOf } from "./write-profiles.ts";

/** The companions of each condition, by its id. */
type Endings = Map<number, Condition[]>;

export function readProfiles(profiles: readonly ProfileJson[], offsetOf: OffsetOf): ConditionSet {
  const stored = profiles.map(toCondition);
  const endings = findEndings(stored);
  for (;;) {
    const conditions = withEndTimes(stored, endings);
    const misread = conditions.find((condition) => {
      const written = companionsOf(condition, conditions, offsetOf).map(({ profile }) => profile);
      return effectOf(written) !== effectOf((endings.get(condition.id) ?? []).map(toProfile));
    });
    if (!misread) return { conditions, keepsDefaultProfile: endings.size > 0 && hasCopiedDefault(stored) };
    endings.delete(misread.id);
  }
}

const isCompanion = ({ name, weekly }: Condition) => weekly !== undefined && !!parseCompanionName(name);

function hasCopiedDefault(stored: readonly Condition[]): boolean {
  const original = stored.find(isDefault);
  return stored.some((each) => isCompanion(each) && displayName(each) === original?.name);
}

function findEndings(stored: readonly Condition[]): Endings {
  const endable = stored.filter((each) => each.weekly?.hours.length === 1 && !isCompanion(each));
  const companions = stored.filter(isCompanion);
  const targetOf = ({ name }: Condition) => parseCompanionName(name)?.for;
  const unended = endable.filter(({ name }) => !companions.some((each) => targetOf(each) === name));
  const endings: Endings = new Map();
  for (const companion of companions) {
    // A condition that was renamed by hand, as in Microsoft's own example, leaves its companion naming nothing.
    const ended =
      endable.find(({ name }) => name === targetOf(companion)) ??
      (unended.length === 1 ? unended[0] : undefined);
    if (ended) endings.set(ended.id, [...(endings.get(ended.id) ?? []), companion]);
  }
  return endings;
}

function withEndTimes(stored: readonly Condition[], endings: Endings): Condition[] {
  const absorbed = [...endings.values()].flat();
  const conditions = stored
    .filter((each) => !absorbed.includes(each))
    .map((condition) => {
      const [companion] = endings.get(condition.id) ?? [];
      if (!companion) return condition;
      const end = startOf(companion.weekly as Weekly);
      return { ...condition, weekly: { ...(condition.weekly as Weekly), end } };
    });
  const original = conditions.find(isDefault);
  if (original) return [original, ...conditions.filter((each) => each !== original)];
  const copy = absorbed.find((each) => !conditions.some(({ name }) => name === displayName(each)));
  return copy ? [{ ...copy, name: displayName(copy), weekly: undefined }, ...conditions] : conditions;
}

/** Equal for profiles that start the same things at the same times, however they are ordered and grouped. */
function effectOf(profiles: readonly ProfileJson[]): string {
  const starts = profiles.flatMap((profile) => {
    const { days = [], timeZone, hours, minutes } = profile.recurrence?.schedule ?? {};
    const what = [displayName(profile), profile.capacity, profile.rules];
    return days.map((day) => JSON.stringify([day, timeZone, hours, minutes, what]));
  });
  return [...new Set(starts)].sort().join();
}
