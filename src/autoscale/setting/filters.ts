import type { DimensionFilter } from "../../metrics/query.ts";
import { parseBusUri } from "./resource-uri.ts";
import type { MetricTrigger } from "./setting.ts";

/** A trigger's dimensions, and the entity that its URI names. */
export function filtersOf({ dimensions, metricResourceUri }: MetricTrigger): DimensionFilter[] {
  const filters: DimensionFilter[] = dimensions.map(({ DimensionName, Operator, Values }) => ({
    dimension: DimensionName,
    operator: Operator,
    values: Values,
  }));
  const entityPath = parseBusUri(metricResourceUri)?.entityPath;
  if (entityPath !== undefined)
    filters.push({ dimension: "EntityName", operator: "Equals", values: [entityPath] });
  return filters;
}
