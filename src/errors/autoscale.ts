/** Refusals of an autoscale setting, and of what is asked of one. */

import { BuswayError } from "./busway-error.ts";
import { configFileErrors } from "./config-file.ts";
import { capitalized, type InputPath, oneOf, ResourceError, shown } from "./resources.ts";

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

export const autoscaleErrors = {
  notPremium: (namespaceName: string, tier: string) =>
    at(
      ["targetResourceUri"],
      `Only Premium namespaces scale, and ${shown(namespaceName)} is ${tier}. Make it Premium first.`,
    ),

  otherTarget: () =>
    at(
      ["targetResourceUri"],
      "The setting's target is not a Service Bus namespace. End the targetResourceUri with " +
        "/providers/Microsoft.ServiceBus/namespaces/NAME.",
    ),

  noSize: (minimum: number, maximum: number, sizes: readonly number[]) =>
    at(
      ["capacity"],
      `A namespace has ${oneOf(sizes)} messaging units, and none of these is from ${minimum} to ${maximum}. ` +
        "Change the minimum or the maximum.",
    ),

  unknownMetric: (name: string, closest: string | undefined) =>
    at(
      ["metricName"],
      `${shown(name)} is not a metric of a namespace. ` +
        (closest ? `Did you mean '${closest}'?` : "Use one such as NamespaceCpuUsage or ActiveMessages."),
    ),

  unknownDimension: (path: InputPath, metric: string, name: string, known: readonly string[]) =>
    at(
      path,
      `The metric ${metric} has no dimension ${shown(name)}. ` +
        (known.length > 0 ? `Use ${oneOf(known)}.` : "Remove the filter."),
    ),

  /** `others` are the namespaces that have one. */
  noSetting: (namespaceName: string, others: readonly string[] = []) =>
    new BuswayError(
      "notFound",
      `The namespace ${shown(namespaceName)} has no autoscale setting. Give it one with 'busway autoscale set'` +
        (others.length === 0 ? "." : `, or add --namespace with ${oneOf(others.slice(0, 5).map(shown))}.`),
    ),

  nameTaken: (name: string, holder: string) =>
    new BuswayError(
      "alreadyExists",
      `The setting ${shown(name)} already scales the namespace ${shown(holder)}. Give this one another name.`,
    ),

  absentTarget: (namespaceName: string) =>
    new BuswayError(
      "notFound",
      `The setting is for the namespace ${shown(namespaceName)}, which is not on this server. ` +
        "Create it, or apply the setting to another with --namespace.",
    ),

  noNotifications: () =>
    new BuswayError("argument", "The setting has no webhook or mail address. Add one under 'notifications'."),

  severalSettings: (file: string, count: number) =>
    configFileErrors.at(
      file,
      `It holds ${count} autoscale settings. Choose one by its target with 'busway autoscale set --namespace'.`,
    ),

  // The URL may hold a password, so it is not shown.
  badSmtpUrl: () =>
    new BuswayError(
      "setup",
      "The mail server's URL cannot be used. Write it as smtp://host:587 or smtps://user:password@host, " +
        "with special characters percent-encoded.",
    ),

  badMailAddress: (flag: string, text: string) =>
    new BuswayError(
      "setup",
      `${flag} ${shown(text)} is not a mail address. Give one such as ops@example.com.`,
    ),

  mailWithoutServer: (flag: string) =>
    new BuswayError("setup", `${flag} needs a mail server. Give --smtp-url, or set BUSWAY_SMTP_URL.`),
};
