/** Resource Manager's JSON for a setting, in any letter case, to a validated setting. */

import { settingErrors } from "../../errors/autoscale.ts";
import { isObject, readAt, readBoolean, readChoice, Shape } from "../../resources/fields.ts";
import { isAdaptive } from "./adaptive-tag.ts";
import { cooldownReadingOf } from "./cooldown-tag.ts";
import { readNotification } from "./read-notification.ts";
import { readProfile } from "./read-profile.ts";
import {
  PROFILES_MAX,
  type PredictivePolicy,
  type Profile,
  SCALE_MODES,
  SETTING_TYPE,
  type Setting,
  type SettingResource,
  type TextMap,
} from "./setting.ts";
import {
  nested,
  optional,
  readBoundedList,
  readDuration,
  readName,
  readShortText,
  readTextMap,
} from "./values.ts";

const NOTIFICATIONS_MAX = 10;
const TAGS_MAX = 15;
const TAG_NAME_CHARACTERS_MAX = 128;
const TAG_VALUE_CHARACTERS_MAX = 256;

const RESOURCE = new Shape("an autoscale setting's resource", [
  "name",
  "type",
  "location",
  "tags",
  "properties",
  // What a reply or a template adds says nothing about the setting.
  "id",
  "systemData",
  "apiVersion",
  "dependsOn",
  "comments",
  "metadata",
]);
const SETTING = new Shape("an autoscale setting", [
  "name",
  "enabled",
  "targetResourceUri",
  "targetResourceLocation",
  "profiles",
  "notifications",
  "predictiveAutoscalePolicy",
  "provisioningState",
]);
const POLICY = new Shape("a predictive policy", ["scaleMode", "scaleLookAheadTime"]);

/** Takes a whole resource, its `properties` alone, or the two merged, as `az` and the SDKs print them. */
export function readSettingResource(input: unknown): SettingResource {
  const fields = RESOURCE.read(isObject(input) ? unflattened(input) : input);
  if (fields.type !== undefined) readChoice("type", fields.type, [SETTING_TYPE]);
  const path = isObject(input) && hasProperties(input) ? ["properties"] : [];
  const properties = RESOURCE.required(fields, "properties");
  return {
    ...optional("name", fields.name, readSettingName),
    ...optional("location", fields.location, readShortText),
    tags: readTags(fields.tags),
    setting: readAt(path, () => readSetting(properties)),
  };
}

/** Takes a resource's `properties`. */
export function readSetting(input: unknown): Setting {
  const fields = SETTING.read(input);
  return {
    ...optional("name", fields.name, readShortText),
    enabled: readBoolean("enabled", fields.enabled ?? true),
    ...optional("targetResourceUri", fields.targetResourceUri, readName),
    ...optional("targetResourceLocation", fields.targetResourceLocation, readShortText),
    profiles: readProfiles(SETTING.required(fields, "profiles")),
    notifications: readBoundedList(
      "notifications",
      fields.notifications,
      [0, NOTIFICATIONS_MAX],
      readNotification,
    ),
    ...optional("predictiveAutoscalePolicy", fields.predictiveAutoscalePolicy, nested(readPolicy)),
  };
}

export function readSettingName(property: string, value: unknown): string {
  const name = readName(property, value);
  if (name.length > 260 || /[<>%&\\?/\p{C}]|[ .]$/u.test(name)) throw settingErrors.badName(property, name);
  return name;
}

function hasProperties(input: object): boolean {
  return Object.keys(input).some((key) => key.toLowerCase() === "properties");
}

function unflattened(input: Record<string, unknown>): Record<string, unknown> {
  if (hasProperties(input)) return input;
  const entries = Object.entries(input);
  const outer = entries.filter(([key]) => /^(id|name|type|location|tags|systemData)$/i.test(key));
  const isAdded = (key: string) => /^(resourceGroup|namePropertiesName)$/i.test(key);
  const inner = entries.filter((entry) => !outer.includes(entry) && !isAdded(entry[0]));
  return { ...Object.fromEntries(outer), properties: Object.fromEntries(inner) };
}

function readProfiles(value: unknown): Profile[] {
  const profiles = readBoundedList("profiles", value, [1, PROFILES_MAX], readProfile);
  const [first, second] = profiles.filter((profile) => !profile.fixedDate && !profile.recurrence);
  if (first && second) throw settingErrors.twoDefaultProfiles(first.name, profiles.indexOf(second));
  return profiles;
}

function readPolicy(input: unknown): PredictivePolicy {
  const fields = POLICY.read(input);
  return {
    scaleMode: readChoice("scaleMode", POLICY.required(fields, "scaleMode"), SCALE_MODES),
    ...optional("scaleLookAheadTime", fields.scaleLookAheadTime, (key, value) =>
      readDuration(key, value, "PT1M", "PT60M"),
    ),
  };
}

function readTags(value: unknown): TextMap {
  const tags = readTextMap("tags", value, TAGS_MAX);
  for (const [name, text] of Object.entries(tags)) {
    if (name.length <= TAG_NAME_CHARACTERS_MAX && text.length <= TAG_VALUE_CHARACTERS_MAX) continue;
    throw settingErrors.tagTooLong(name, TAG_NAME_CHARACTERS_MAX, TAG_VALUE_CHARACTERS_MAX);
  }
  cooldownReadingOf(tags);
  isAdaptive(tags);
  return tags;
}
