/** What the Scale page edits, and the resource that it comes to. */

import type { ConditionSet, OffsetOf, ResourceJson } from "./conditions.ts";
import { readProfiles } from "./read-profiles.ts";
import { writeProfiles } from "./write-profiles.ts";

export interface Draft extends ConditionSet {
  /** Everything but the conditions is edited here, so that what the page does not know is carried along. */
  readonly resource: ResourceJson;
  /** Chosen by hand. */
  readonly units?: number;
}

export function toDraft(resource: ResourceJson, offsetOf: OffsetOf): Draft {
  return { resource, ...readProfiles(resource.properties.profiles, offsetOf) };
}

export function withProperties(
  resource: ResourceJson,
  changes: Partial<ResourceJson["properties"]>,
): ResourceJson {
  return { ...resource, properties: { ...resource.properties, ...changes } };
}

/** Until a condition is changed, the profiles stay exactly as they were written. */
export function toResource(draft: Draft, offsetOf: OffsetOf): ResourceJson {
  const { resource } = draft;
  const profiles = writeProfiles(draft, offsetOf);
  const untouched = writeProfiles(toDraft(resource, offsetOf), offsetOf);
  return isSame(profiles, untouched) ? resource : withProperties(resource, { profiles });
}

export const isSame = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);
