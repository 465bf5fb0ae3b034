/** A load, minute by minute, ready to be replayed. In every array NaN is a gap: missing data, not zero. */

import { MINUTE_MS } from "../../time/units.ts";

/** What one messaging unit carries. */
export const UNIT_PERCENT = 100;

export interface Load {
  /** A whole minute. */
  readonly startMs: number;
  /** In percent of one unit, so 250 needs two and a half. Its length is the load's. */
  readonly cpu: Float64Array;
  /** Each minute's highest reading, for rules whose statistic is `Max`. The average serves if it is absent. */
  readonly cpuMaximum?: Float64Array;
  /** In percent of one unit. */
  readonly memory?: Float64Array;
  readonly memoryMaximum?: Float64Array;
  /** Metrics that a replay takes as they were, whatever the units. */
  readonly recorded: readonly RecordedMetric[];
}

export interface RecordedMetric {
  /** As the catalogue spells it. */
  readonly metric: string;
  /** Names and values in lower case. */
  readonly dimensions: Readonly<Record<string, string>>;
  readonly values: Float64Array;
}

/** The minutes from `from` up to `to`, not copied. */
export function sliceLoad(load: Load, from: number, to = load.cpu.length): Load {
  return {
    startMs: load.startMs + from * MINUTE_MS,
    cpu: load.cpu.subarray(from, to),
    cpuMaximum: load.cpuMaximum?.subarray(from, to),
    memory: load.memory?.subarray(from, to),
    memoryMaximum: load.memoryMaximum?.subarray(from, to),
    recorded: load.recorded.map((each) => ({ ...each, values: each.values.subarray(from, to) })),
  };
}

const needs = new WeakMap<Load, Float64Array>();

/** The greater of CPU and memory, in percent of one unit. */
export function needOf(load: Load): Float64Array {
  const { cpu, memory } = load;
  if (!memory) return cpu;
  let need = needs.get(load);
  if (!need) {
    need = cpu.map((percent, minute) => {
      const other = memory[minute] as number;
      return other > percent || Number.isNaN(percent) ? other : percent;
    });
    needs.set(load, need);
  }
  return need;
}
