/** An autoscale setting's predictive metrics. */

import { targetNamespace } from "../../autoscale/setting/resource-uri.ts";
import { SETTING_TYPE } from "../../autoscale/setting/setting.ts";
import { METRICS } from "../../metrics/catalogue.ts";
import { readChoice } from "../../resources/fields.ts";
import { forecastOf } from "../host/errands.ts";
import { type Answer, type Call, GROUP, type Route } from "./call.ts";
import { readQuestion } from "./metric-question.ts";
import { resourceIdOf } from "./resource-routes.ts";

const CPU = METRICS.NamespaceCpuUsage.name;

/** The value is the mean of the total load that is forecast for an interval, as a percentage of one unit. */
async function getForecast(call: Call): Promise<Answer> {
  const id = resourceIdOf({ ...call, name: "", rest: `${SETTING_TYPE}/${call.name}` });
  const { properties } = call.management.resources.get(id);
  const { namespaces } = call.host;
  const namespace = namespaces.get(targetNamespace(properties) ?? "");
  const metricName = readChoice("metricName", call.query("metricName") ?? CPU, [CPU]);
  const { query, interval } = readQuestion(call, call.management.clock.now());
  const { fromMs, toMs, grainMs } = query;

  const intervals = new Map<number, number[]>();
  for (const { time, forecast } of (await namespaces.atOwner(namespace, forecastOf)).points) {
    const timeMs = Date.parse(time);
    if (forecast === null || timeMs < fromMs || timeMs >= toMs) continue;
    const startMs = timeMs - ((timeMs - fromMs) % grainMs);
    intervals.set(startMs, [...(intervals.get(startMs) ?? []), forecast]);
  }
  const data = [...intervals].map(([startMs, values]) => ({
    timeStamp: new Date(startMs).toISOString(),
    value: Number((values.reduce((sum, value) => sum + value, 0) / values.length).toFixed(1)),
  }));
  const timespan = [fromMs, toMs].map((timeMs) => new Date(timeMs).toISOString()).join("/");
  return { body: { timespan, interval, metricName, targetResourceId: properties.targetResourceUri, data } };
}

export const FORECAST_ROUTES: readonly Route[] = [
  {
    method: "GET",
    pattern: `${GROUP}/providers/${SETTING_TYPE}/:name/predictiveMetrics`,
    answer: getForecast,
  },
];
