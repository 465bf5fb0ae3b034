/** Refusals of what `autoscale check` and `autoscale simulate` are given. */

import { configFileErrors } from "./config-file.ts";

export const simulationErrors = {
  noSetting: (file: string) =>
    configFileErrors.at(
      file,
      "It holds no autoscale setting. Give a setting, or a template with a Microsoft.Insights/autoscaleSettings resource.",
    ),

  otherTarget: (file: string) =>
    configFileErrors.at(
      file,
      "The setting's target is not a Service Bus namespace, so it cannot be replayed.",
    ),
};
