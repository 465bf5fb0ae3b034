/** The metrics that a setting's rules see during a replay. */

import { findMetric, METRICS } from "../../metrics/catalogue.ts";
import type { DimensionFilter } from "../../metrics/query.ts";
import type { Metrics, Minutes } from "../decision/decision.ts";
import type { Load, RecordedMetric } from "../loads/load.ts";
import { filtersOf } from "../setting/filters.ts";
import type { MetricTrigger } from "../setting/setting.ts";
import type { Past } from "./replay.ts";

const presences = new WeakMap<Float64Array, Uint8Array>();

export class ReplayedMetrics implements Metrics {
  readonly delayMs: number;
  readonly #past: Past;
  readonly #load: Load;
  readonly #byTrigger = new Map<MetricTrigger, Minutes | undefined>();

  constructor(past: Past, load: Load, delayMs: number) {
    this.#past = past;
    this.#load = load;
    this.delayMs = delayMs;
  }

  read(trigger: MetricTrigger): Minutes | undefined {
    return this.#byTrigger.get(trigger) ?? this.#find(trigger);
  }

  #find(trigger: MetricTrigger): Minutes | undefined {
    if (this.#byTrigger.has(trigger)) return undefined;
    const minutes = this.#gauge(trigger) ?? this.#recorded(trigger);
    this.#byTrigger.set(trigger, minutes);
    return minutes;
  }

  #gauge(trigger: MetricTrigger): Minutes | undefined {
    const name = gaugeOf(trigger);
    const needed = name && this.#load[name];
    const shown = name && this.#past[name];
    if (!needed || !shown) return undefined;
    const max = this.#past[`${name}Maximum`] ?? shown;
    return { startMs: this.#load.startMs, count: presenceOf(needed), sum: shown, min: shown, max };
  }

  #recorded(trigger: MetricTrigger): Minutes | undefined {
    const [first, ...others] = recordedFor(trigger, this.#load).map(({ values }) => values);
    if (!first) return undefined;
    const sum = others.reduce(addPresent, first);
    return { startMs: this.#load.startMs, count: presenceOf(sum), sum, min: sum, max: sum };
  }
}

export function hasData(trigger: MetricTrigger, load: Load): boolean {
  const name = gaugeOf(trigger);
  return (name !== undefined && load[name] !== undefined) || recordedFor(trigger, load).length > 0;
}

function gaugeOf({ metricName }: MetricTrigger): "cpu" | "memory" | undefined {
  const metric = findMetric(metricName);
  if (metric === METRICS.NamespaceCpuUsage) return "cpu";
  return metric === METRICS.NamespaceMemoryUsage ? "memory" : undefined;
}

/** A total says nothing of one entity, so a filter passes only series that have its dimension. */
function recordedFor(trigger: MetricTrigger, load: Load): RecordedMetric[] {
  const name = findMetric(trigger.metricName)?.name;
  const filters = filtersOf(trigger);
  const passing = load.recorded.filter(
    ({ metric, dimensions }) => metric === name && filters.every((filter) => passes(dimensions, filter)),
  );
  const total = passing.find(({ dimensions }) => Object.keys(dimensions).length === 0);
  return total ? [total] : passing;
}

function passes(dimensions: RecordedMetric["dimensions"], filter: DimensionFilter): boolean {
  const value = dimensions[filter.dimension.toLowerCase()];
  if (value === undefined) return false;
  return filter.values.some((each) => each.toLowerCase() === value) === (filter.operator === "Equals");
}

function addPresent(sum: Float64Array, values: Float64Array): Float64Array {
  return sum.map((total, minute) => {
    const value = values[minute] as number;
    return Number.isNaN(total) ? value : total + (value || 0);
  });
}

function presenceOf(values: Float64Array): Uint8Array {
  let presence = presences.get(values);
  if (!presence) {
    presence = new Uint8Array(values.length);
    for (let minute = 0; minute < values.length; minute++) {
      presence[minute] = Number.isNaN(values[minute]) ? 0 : 1;
    }
    presences.set(values, presence);
  }
  return presence;
}
