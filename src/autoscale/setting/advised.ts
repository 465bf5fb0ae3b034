/** The setting that Microsoft advises for a namespace, for those who know only their bounds. */

import type { Capacity, Direction, Rule, Setting } from "./setting.ts";

/** Halving the units doubles the load, so each scale-in threshold is under half of its scale-out threshold. */
const THRESHOLDS = [
  { metricName: "NamespaceCpuUsage", Increase: 70, Decrease: 30 },
  { metricName: "NamespaceMemoryUsage", Increase: 60, Decrease: 25 },
];

const PACE = {
  Increase: { operator: "GreaterThan", timeWindow: "PT5M", cooldown: "PT5M" },
  Decrease: { operator: "LessThan", timeWindow: "PT30M", cooldown: "PT35M" },
} as const;

export function advisedSetting(targetResourceUri: string, capacity: Capacity): Setting {
  const rulesTo = (direction: Exclude<Direction, "None">) =>
    THRESHOLDS.map((thresholds): Rule => {
      const { operator, timeWindow, cooldown } = PACE[direction];
      return {
        metricTrigger: {
          metricName: thresholds.metricName,
          metricNamespace: "microsoft.servicebus/namespaces",
          metricResourceUri: targetResourceUri,
          timeGrain: "PT1M",
          statistic: "Average",
          timeWindow,
          timeAggregation: "Average",
          operator,
          threshold: thresholds[direction],
          dimensions: [],
          dividePerInstance: false,
        },
        scaleAction: { direction, type: "ServiceAllowedNextValue", value: 1, cooldown },
      };
    });
  const rules = [...rulesTo("Increase"), ...rulesTo("Decrease")];
  return {
    enabled: true,
    targetResourceUri,
    profiles: [{ name: "Default", capacity, rules }],
    notifications: [],
  };
}
