/** A setting as Resource Manager's JSON, which reads back to the same setting. */

import { type Profile, SETTING_TYPE, type Setting, type SettingResource } from "./setting.ts";

export function writeSettingResource({ name, location, tags, setting }: SettingResource) {
  return { type: SETTING_TYPE, name, location, tags, properties: writeSetting(setting) };
}

/** A resource's `properties`. */
export function writeSetting(setting: Setting) {
  return { ...setting, profiles: setting.profiles.map(writeProfile) };
}

/** Azure writes counts as text. */
function writeProfile(profile: Profile) {
  const { capacity, rules } = profile;
  return {
    ...profile,
    capacity: {
      minimum: String(capacity.minimum),
      maximum: String(capacity.maximum),
      default: String(capacity.default),
    },
    rules: rules.map(({ metricTrigger, scaleAction }) => ({
      metricTrigger,
      scaleAction: { ...scaleAction, value: String(scaleAction.value) },
    })),
  };
}
