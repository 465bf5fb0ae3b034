/** A namespace's load in each of some minutes, in percent of one unit. NaN is a gap. */

import type { MetricName } from "../../metrics/catalogue.ts";
import type { NamespaceMetrics } from "../../metrics/namespace-metrics.ts";
import type { DimensionFilter } from "../../metrics/query.ts";
import { MINUTE_MS } from "../../time/units.ts";
import { demandWhenFull } from "../adaptive/demand.ts";

/** A namespace that is being paced can read as low as 92, and stay there. */
const FULL_PERCENT = 90;
const FOR_CPU: DimensionFilter = { dimension: "MessagingErrorSubCode", operator: "Equals", values: ["CPU"] };

export class LoadReader {
  readonly #metrics: NamespaceMetrics;
  readonly #from: number;
  readonly #until: number;

  /** Minutes are numbered from 1970. */
  constructor(metrics: NamespaceMetrics, from: number, until: number) {
    this.#metrics = metrics;
    this.#from = from;
    this.#until = until;
  }

  async cpu(): Promise<number[]> {
    const units = await this.#units();
    return (await this.#read("NamespaceCpuUsage")).map(
      (percent, index) => percent * (units[index] as number),
    );
  }

  /** The greater of CPU and memory. A backlog counts only while CPU is full: otherwise units would not help. */
  async demand(): Promise<number[]> {
    const units = await this.#units();
    const cpu = await this.#read("NamespaceCpuUsage");
    const memory = await this.#read("NamespaceMemoryUsage");
    const unmet = cpu.some((percent) => percent >= FULL_PERCENT) ? await this.#unmet() : [];
    return cpu.map((percent, index) => {
      const held = units[index] as number;
      const ofCpu = percent >= FULL_PERCENT ? demandWhenFull(held, unmet[index] || 0) : percent * held;
      return Math.max(ofCpu, (memory[index] || 0) * held);
    });
  }

  async #unmet(): Promise<number[]> {
    const backlog = await this.#read("ActiveMessages", [], this.#from - 1);
    const refused = await this.#read("ThrottledRequests", [FOR_CPU]);
    const incoming = await this.#read("IncomingMessages");
    const outgoing = await this.#read("OutgoingMessages");
    return incoming.map((taken, index) => {
      const growth = Math.max(0, (backlog[index + 1] as number) - (backlog[index] as number)) || 0;
      const done = taken + (outgoing[index] as number);
      return done > 0 ? (growth + (refused[index] as number)) / done : 0;
    });
  }

  /** Below Premium there are none, and so no load. */
  async #units(): Promise<number[]> {
    return (await this.#read("MessagingUnits")).map((units) => units || Number.NaN);
  }

  async #read(metric: MetricName, filters: DimensionFilter[] = [], from = this.#from): Promise<number[]> {
    const query = { metric, filters, fromMs: from * MINUTE_MS, toMs: this.#until * MINUTE_MS };
    const points = (await this.#metrics.query(query)).series[0]?.points ?? [];
    return Array.from({ length: this.#until - from }, (_, index) => points[index]?.value ?? Number.NaN);
  }
}
