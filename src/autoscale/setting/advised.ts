/** The setting that Microsoft advises for a namespace, for those who know only their bounds. */

import { settingErrors } from "../../errors/autoscale.ts";
import { readBoolean, readChoice, Shape } from "../../resources/fields.ts";
import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import { withAdaptive, withoutAdaptive } from "./adaptive-tag.ts";
import { namespaceUri } from "./resource-uri.ts";
import type { Capacity, Direction, Rule, SettingResource } from "./setting.ts";
import { readIntegerIn } from "./values.ts";

const BOUNDS = new Shape("the bounds", ["minimum", "maximum", "default", "adaptive"]);

/** Halving the units doubles the load, so each scale-in threshold is under half of its scale-out threshold. */
const THRESHOLDS = [
  { metricName: "NamespaceCpuUsage", Increase: 70, Decrease: 30 },
  { metricName: "NamespaceMemoryUsage", Increase: 60, Decrease: 25 },
];

const PACE = {
  Increase: { operator: "GreaterThan", timeWindow: "PT5M", cooldown: "PT5M" },
  Decrease: { operator: "LessThan", timeWindow: "PT30M", cooldown: "PT35M" },
} as const;

/** A former setting's notifications and other tags stay. In adaptive mode the rules serve only in Azure. */
export function advisedResource(
  bounds: unknown,
  namespace: Parameters<typeof namespaceUri>[0],
  former?: SettingResource,
): SettingResource {
  const targetResourceUri = namespaceUri(namespace);
  const profiles = [
    { name: "Default", capacity: readBounds(bounds), rules: advisedRules(targetResourceUri) },
  ];
  const notifications = former?.setting.notifications ?? [];
  const isAdaptive = readBoolean("adaptive", BOUNDS.read(bounds).adaptive ?? false);
  const tags = (isAdaptive ? withAdaptive : withoutAdaptive)(former?.tags ?? {});
  return { ...former, tags, setting: { enabled: true, targetResourceUri, profiles, notifications } };
}

function readBounds(input: unknown): Capacity {
  const fields = BOUNDS.read(input);
  const size = (key: string, value: unknown) =>
    Number(readChoice(key, String(value), MESSAGING_UNITS.map(String)));
  const minimum = size("minimum", fields.minimum ?? 1);
  const maximum = size("maximum", BOUNDS.required(fields, "maximum"));
  if (minimum > maximum) throw settingErrors.minimumOverMaximum(minimum, maximum);
  return {
    minimum,
    maximum,
    default: readIntegerIn("default", size("default", fields.default ?? minimum), minimum, maximum),
  };
}

export function advisedRules(metricResourceUri: string): Rule[] {
  const rulesTo = (direction: Exclude<Direction, "None">) =>
    THRESHOLDS.map((thresholds): Rule => {
      const { operator, timeWindow, cooldown } = PACE[direction];
      return {
        metricTrigger: {
          metricName: thresholds.metricName,
          metricNamespace: "microsoft.servicebus/namespaces",
          metricResourceUri,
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
  return [...rulesTo("Increase"), ...rulesTo("Decrease")];
}
