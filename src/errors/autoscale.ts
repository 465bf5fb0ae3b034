/** Refusals of an autoscale setting, and of what is asked of one. */

import { capitalized, type InputPath, ResourceError, shown } from "./resources.ts";

function at(path: InputPath, reason: string): ResourceError {
  return new ResourceError(reason, { prefix: "", path });
}

export const settingErrors = {
  tooLong: (property: string, max: number) =>
    at([property], `The value of ${shown(property)} is longer than ${max} characters. Shorten it.`),

  listLength: (property: string, length: number, min: number, max: number) =>
    at(
      [property],
      `The list '${capitalized(property)}' has ${length} entries. ` +
        `It must have ${min === max ? `exactly ${max}` : `${min} to ${max}`}.`,
    ),

  tooManyEntries: (property: string, count: number, max: number) =>
    at([], `The property '${capitalized(property)}' has ${count} entries. Keep at most ${max}.`),

  tagTooLong: (name: string, nameMax: number, valueMax: number) =>
    at(["tags", name], `A tag's name may have ${nameMax} characters, and its value ${valueMax}. Shorten it.`),

  badName: (property: string, name: string) =>
    at(
      [property],
      `${shown(name)} cannot name an autoscale setting. Use up to 260 characters, none of < > % & \\ ? /, ` +
        "and no space or period at the end.",
    ),

  twoDefaultProfiles: (firstName: string, index: number) =>
    at(
      ["profiles", index],
      `Only one profile may have no schedule, and ${shown(firstName)} has none already. ` +
        "Give this one a recurrence or a fixedDate.",
    ),

  twoSchedules: () =>
    at(["recurrence"], "The profile has both a fixedDate and a recurrence. Keep one, or make two profiles."),

  minimumOverMaximum: (minimum: number, maximum: number) =>
    at(
      ["minimum"],
      `The minimum, ${minimum}, is above the maximum, ${maximum}. Lower it, or raise the maximum.`,
    ),

  stepOverSpan: (value: number, span: number) =>
    at(
      ["scaleAction", "value"],
      `InvalidActionValue: a step of ${value} is more than the ${span} between the profile's minimum and ` +
        "maximum. Use a smaller step, or the type ServiceAllowedNextValue.",
    ),

  windowUnderGrain: (timeWindow: string, timeGrain: string) =>
    at(
      ["timeWindow"],
      `The timeWindow, ${timeWindow}, is shorter than the timeGrain, ${timeGrain}. Lengthen it.`,
    ),

  endBeforeStart: () => at(["end"], "The fixed date ends before it starts. Swap the two, or correct one."),

  fixedDateTooLong: (daysMax: number) =>
    at(["end"], `A fixed date lasts at most ${daysMax} days. End it sooner, or split it into two profiles.`),

  // The URL may hold a secret, so it is not shown.
  badWebhook: () =>
    at(["serviceUri"], "The webhook's serviceUri is not a URL. Start it with https:// or http://."),
};
