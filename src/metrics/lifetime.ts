/** For Prometheus: each counter's sum since the process started, and each sample's latest value. */

import { isByEntity, type Metric } from "./catalogue.ts";
import { getOrAdd, type SeriesKey, type Summary, withoutEntity } from "./series.ts";

export class Lifetime {
  /** By entity first, so that a deleted one is forgotten in one step. */
  readonly #byEntity = new Map<string, Map<string, number>>();

  add(metric: Metric, series: SeriesKey, summary: Summary): void {
    const rest = isByEntity(metric) ? withoutEntity(series) : series;
    const values = getOrAdd(this.#byEntity, series.slice(0, series.length - rest.length), () => new Map());
    const key = `${metric.name}/${rest}`;
    const value = typeof summary === "number" ? summary : summary[1] / summary[0];
    values.set(key, metric.kind === "counter" ? value + (values.get(key) ?? 0) : value);
  }

  forget(entityName: string): void {
    this.#byEntity.delete(entityName);
  }

  valuesOf(metric: Metric): Map<SeriesKey, number> {
    const prefix = `${metric.name}/`;
    const found = new Map<SeriesKey, number>();
    for (const [entityName, values] of this.#byEntity) {
      for (const [key, value] of values) {
        if (key.startsWith(prefix)) found.set(entityName + key.slice(prefix.length), value);
      }
    }
    return found;
  }
}
