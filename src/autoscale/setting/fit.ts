/** Whether a valid setting can work on a given namespace. */

import { autoscaleErrors } from "../../errors/autoscale.ts";
import { oneOf, shown } from "../../errors/resources.ts";
import { findMetric, METRICS } from "../../metrics/catalogue.ts";
import type { NamespaceDescription } from "../../resources/descriptions.ts";
import { readAt } from "../../resources/fields.ts";
import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import { closestChoice } from "../../resources/suggestions.ts";
import { appliesToForecast, isPredictive } from "../forecast/predictive.ts";
import { parseBusUri, targetNamespace } from "./resource-uri.ts";
import type { MetricTrigger, Profile, Setting } from "./setting.ts";

/** Returns warnings. A refusal's path starts inside the resource's `properties`. */
export function checkFit(
  setting: Setting,
  { name, tier }: Pick<NamespaceDescription, "name" | "tier">,
): string[] {
  if (setting.targetResourceUri !== undefined && !targetNamespace(setting))
    throw autoscaleErrors.otherTarget();
  if (tier !== "Premium") throw autoscaleErrors.notPremium(name, tier);

  const warnings = setting.profiles.flatMap((profile, index) =>
    readAt(["profiles", index], () => checkProfile(profile)),
  );
  if (isPredictive(setting) && !setting.profiles.some(({ rules }) => rules.some(appliesToForecast))) {
    warnings.push("Predictive scaling has no effect without a rule that scales out on NamespaceCpuUsage.");
  }
  return [...new Set(warnings)];
}

function checkProfile({ name, capacity, rules }: Profile): string[] {
  const { minimum, maximum } = capacity;
  const sizes = MESSAGING_UNITS.filter((size) => size >= minimum && size <= maximum);
  if (sizes.length === 0) throw autoscaleErrors.noSize(minimum, maximum, MESSAGING_UNITS);

  const warnings = rules.flatMap(({ metricTrigger }, index) =>
    readAt(["rules", index, "metricTrigger"], () => checkTrigger(metricTrigger)),
  );
  if (!sizes.includes(minimum) || !sizes.includes(maximum)) {
    warnings.push(
      `The profile ${shown(name)} asks for ${minimum} to ${maximum} units, and can have ${oneOf(sizes)}.`,
    );
  }
  return warnings;
}

function checkTrigger({ metricName, metricResourceUri, dimensions }: MetricTrigger): string[] {
  const source = parseBusUri(metricResourceUri);
  if (!source) {
    return [
      `The rule on ${shown(metricName)} reads a resource that is not Service Bus. ` +
        "It will have no data, which blocks scale-in.",
    ];
  }
  const metric = findMetric(metricName);
  if (!metric)
    throw autoscaleErrors.unknownMetric(metricName, closestChoice(metricName, Object.keys(METRICS)));

  const filters = dimensions.map(({ DimensionName }, index) => ({
    name: DimensionName,
    path: ["dimensions", index, "DimensionName"],
  }));
  if (source.entityPath !== undefined) filters.push({ name: "EntityName", path: ["metricResourceUri"] });
  for (const { name, path } of filters) {
    if (metric.dimensions.some((known) => known.toLowerCase() === name.toLowerCase())) continue;
    throw autoscaleErrors.unknownDimension(path, metric.name, name, metric.dimensions);
  }
  return [];
}
