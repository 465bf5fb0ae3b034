/** Refusals of what `autoscale check` and `autoscale simulate` are given. */

import { BuswayError } from "./busway-error.ts";
import { configFileErrors } from "./config-file.ts";

export const simulationErrors = {
  noLoad: () =>
    new BuswayError(
      "setup",
      "There is no load to replay. Give --load FILE, or --history for a running Busway's.",
    ),

  reportOverInput: (file: string) =>
    configFileErrors.at(
      file,
      "The report would overwrite an input. Give --report another name, such as report.html.",
    ),

  noSetting: (file: string) =>
    configFileErrors.at(
      file,
      "It holds no autoscale setting. Give a setting, or a template with a Microsoft.Insights/autoscaleSettings resource.",
    ),

  otherTarget: (file: string) =>
    configFileErrors.at(
      file,
      "The setting's target is not a Service Bus namespace, and Busway scales nothing else.",
    ),
};
