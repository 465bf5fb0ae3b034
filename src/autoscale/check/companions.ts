/** A recurrence has no end, so Azure's portal ends one with a companion: a copy of the default that starts then. */

import { isDeepStrictEqual } from "node:util";
import { shown } from "../../errors/resources.ts";
import { closestChoice } from "../../resources/suggestions.ts";
import { displayName, parseCompanionName } from "../setting/companion-name.ts";
import type { Profile } from "../setting/setting.ts";
import { type Finding, warning } from "./finding.ts";

/** The name of the profile that this one ends, if it is a companion. */
export function endedBy(profile: Profile): string | undefined {
  return parseCompanionName(profile.name)?.for;
}

export function nameOf(profile: Profile): string {
  const ended = endedBy(profile);
  return ended === undefined ? shown(profile.name) : `the companion that ends ${shown(ended)}`;
}

export function* checkCompanions(profiles: readonly Profile[]): Iterable<Finding> {
  const names = profiles
    .filter((each) => each.recurrence && endedBy(each) === undefined)
    .map(({ name }) => name);
  for (const [index, profile] of profiles.entries()) {
    const ended = endedBy(profile);
    if (ended === undefined) continue;
    if (!names.includes(ended)) {
      const meant = names.length === 1 ? names[0] : closestChoice(ended, names);
      yield warning(
        "orphan-companion",
        ["profiles", index, "name"],
        `This companion is for ${shown(ended)}, and no weekly profile has that name. ` +
          "It still applies, but Azure's portal cannot show it as an end time.",
        meant ? `Change its "for" to ${shown(meant)}.` : 'Name a weekly profile in its "for", or remove it.',
      );
    }
    const original = profiles.find((other) => displayName(other) === displayName(profile)) as Profile;
    const reference = profiles.find((other) => other.name === displayName(profile)) ?? original;
    if (!isDeepStrictEqual([reference.capacity, reference.rules], [profile.capacity, profile.rules])) {
      yield warning(
        "companion-differs",
        ["profiles", index],
        `This companion is a copy of ${shown(displayName(profile))}, but its bounds or rules differ from ` +
          `those of ${nameOf(reference)}.`,
        "Make each change in every copy.",
      );
    }
  }
}
