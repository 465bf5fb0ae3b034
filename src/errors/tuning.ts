/** Refusals of what `autoscale tune` is asked. */

import { BuswayError } from "./busway-error.ts";
import { ResourceError, shown } from "./resources.ts";

function refusal(reason: string): ResourceError {
  return new ResourceError(reason, { prefix: "", path: [] });
}

export const tuningErrors = {
  tooLittleData: (minutes: number) =>
    refusal(
      `There is too little data to tune on: ${minutes} minutes. It takes a day at least, and two weeks are advised.`,
    ),

  nothingToChoose: (minimum: number, maximum: number) =>
    refusal(
      `Bounds of ${minimum} to ${maximum} units leave no choice of size, so there is nothing to tune. ` +
        "Give a wider minimum or maximum (--min, --max).",
    ),

  noTarget: () =>
    refusal("The setting names no namespace for the rules to read. Give it a targetResourceUri."),

  noRoom: (what: "profiles" | "rules", max: number) =>
    refusal(`The ${what} that must be kept leave no room for tuned ones: Azure allows ${max}. Remove some.`),

  twoGoals: () => refusal("Give a budget or a tolerance for overload, not both."),

  isBusy: () => new BuswayError("serverBusy", "Another setting is being tuned. Try again in a few seconds."),

  stopped: () => new BuswayError("serverBusy", "The tuning was stopped before it had an answer."),

  outOverInput: (file: string) =>
    refusal(`--out names ${shown(file)}, which is an input. Choose another file.`),

  severalSettings: (count: number) =>
    refusal(`The file holds ${count} autoscale settings, and one is tuned at a time. Give a file with one.`),
};
