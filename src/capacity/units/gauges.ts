import { availableParallelism } from "node:os";
import { performance } from "node:perf_hooks";

/** What the meter reads of the process. Each reading only rises, from any start, in fractions of a millisecond. */
export interface Gauges {
  elapsedMs(): number;
  /** Of all threads. */
  cpuMs(): number;
  /** How long the event loop has waited with nothing to do. */
  idleMs(): number;
  readonly coreCount: number;
}

export const processGauges: Gauges = {
  elapsedMs: () => performance.now(),
  cpuMs() {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000;
  },
  idleMs: () => performance.nodeTiming.idleTime,
  coreCount: availableParallelism(),
};
