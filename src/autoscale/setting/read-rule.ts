import { settingErrors } from "../../errors/autoscale.ts";
import { resourceErrors } from "../../errors/resources.ts";
import type { Duration } from "../../resources/descriptions.ts";
import { durationMs } from "../../resources/duration.ts";
import { readAt, readBoolean, readChoice, Shape } from "../../resources/fields.ts";
import { MINUTE_MS } from "../../time/units.ts";
import {
  ACTION_TYPES,
  AGGREGATIONS,
  DIMENSION_OPERATORS,
  DIRECTIONS,
  type Dimension,
  type MetricTrigger,
  OPERATORS,
  type Rule,
  type ScaleAction,
  STATISTICS,
} from "./setting.ts";
import {
  optional,
  readBoundedList,
  readDuration,
  readIntegerIn,
  readName,
  readNumber,
  readShortText,
} from "./values.ts";

export const COUNT_MAX = 100_000;

const RULE = new Shape("a rule", ["metricTrigger", "scaleAction"]);
const TRIGGER = new Shape("a metric trigger", [
  "metricName",
  "metricNamespace",
  "metricResourceUri",
  "metricResourceLocation",
  "timeGrain",
  "statistic",
  "timeWindow",
  "timeAggregation",
  "operator",
  "threshold",
  "dimensions",
  "dividePerInstance",
]);
const DIMENSION = new Shape("a dimension", ["DimensionName", "Operator", "Values"]);
const ACTION = new Shape("a scale action", ["direction", "type", "value", "cooldown"]);

export function readRule(input: unknown): Rule {
  const fields = RULE.read(input);
  const trigger = RULE.required(fields, "metricTrigger");
  const action = RULE.required(fields, "scaleAction");
  return {
    metricTrigger: readAt(["metricTrigger"], () => readTrigger(trigger)),
    scaleAction: readAt(["scaleAction"], () => readAction(action)),
  };
}

function readTrigger(input: unknown): MetricTrigger {
  const fields = TRIGGER.read(input);
  const required = (key: keyof typeof fields) => TRIGGER.required(fields, key);
  const timeGrain = readMinutes("timeGrain", required("timeGrain"));
  const timeWindow = readMinutes("timeWindow", required("timeWindow"));
  if (durationMs(timeWindow) < durationMs(timeGrain))
    throw settingErrors.windowUnderGrain(timeWindow, timeGrain);

  return {
    metricName: readName("metricName", required("metricName")).trim(),
    ...optional("metricNamespace", fields.metricNamespace, readShortText),
    metricResourceUri: readName("metricResourceUri", required("metricResourceUri")).trim(),
    ...optional("metricResourceLocation", fields.metricResourceLocation, readShortText),
    timeGrain,
    statistic: readChoice("statistic", required("statistic"), STATISTICS),
    timeWindow,
    timeAggregation: readChoice("timeAggregation", fields.timeAggregation ?? "Average", AGGREGATIONS),
    operator: readChoice("operator", required("operator"), OPERATORS),
    threshold: readNumber("threshold", required("threshold")),
    dimensions: readBoundedList("dimensions", fields.dimensions, [0, 10], readDimension),
    dividePerInstance: readBoolean("dividePerInstance", fields.dividePerInstance ?? false),
  };
}

function readMinutes(property: string, value: unknown): Duration {
  const duration = readDuration(property, value, "PT1M", "PT12H");
  if (durationMs(duration) % MINUTE_MS === 0) return duration;
  throw resourceErrors.invalidValue(property, value, "a whole number of minutes");
}

function readDimension(input: unknown): Dimension {
  const fields = DIMENSION.read(input);
  const values = DIMENSION.required(fields, "Values");
  return {
    DimensionName: readName("DimensionName", DIMENSION.required(fields, "DimensionName")).trim(),
    Operator: readChoice("Operator", DIMENSION.required(fields, "Operator"), DIMENSION_OPERATORS),
    Values: readBoundedList("Values", values, [1, 100], (value) => readName("Values", value)),
  };
}

function readAction(input: unknown): ScaleAction {
  const fields = ACTION.read(input);
  return {
    direction: readChoice("direction", ACTION.required(fields, "direction"), DIRECTIONS),
    type: readChoice("type", ACTION.required(fields, "type"), ACTION_TYPES),
    value: readIntegerIn("value", fields.value ?? 1, 1, COUNT_MAX),
    cooldown: readDuration("cooldown", ACTION.required(fields, "cooldown"), "PT1M", "P7D"),
  };
}
