import type { Clock, Timer } from "../../time/clock.ts";
import type { CpuBudget } from "./cpu-budget.ts";
import type { CpuMeter } from "./cpu-meter.ts";

const SAMPLE_MS = 500;

export interface UsageWatchOptions {
  readonly meter: CpuMeter;
  readonly cpu: CpuBudget;
  readonly realClock: Clock;
  onSample(): void;
}

/** Samples a namespace's CPU usage while it works, and once more when it has stopped. Idle, it sets no timer. */
export class UsageWatch {
  /** Of what was really available, over the last sample. */
  cpuPercent = 0;
  readonly #options: UsageWatchOptions;
  #timer: Timer | undefined;
  #hasWorked = false;
  #isClosed = false;
  #fromMs = 0;
  #busyMs = 0;

  constructor(options: UsageWatchOptions) {
    this.#options = options;
  }

  noteWork(): void {
    this.#hasWorked = true;
    if (this.#timer || this.#isClosed) return;
    this.#fromMs = this.#options.meter.nowMs();
    this.#sampleLater();
  }

  close(): void {
    this.#isClosed = true;
    this.#timer?.cancel();
  }

  #sampleLater(): void {
    const { realClock } = this.#options;
    this.#timer = realClock.at(realClock.now() + SAMPLE_MS, () => this.#sample());
  }

  #sample(): void {
    const { meter, cpu, onSample } = this.#options;
    meter.checkpoint();
    const lengthMs = meter.measuredUntilMs - this.#fromMs;
    if (lengthMs > 0) {
      const busyMs = cpu.busyMs - this.#busyMs;
      // What it is still paying for goes into the next sample, or it would look idle while it waits.
      const carriedMs = Math.min(Math.max(0, busyMs - lengthMs), cpu.pacer.debtMs);
      this.cpuPercent = Math.min(100, (busyMs / lengthMs) * 100);
      this.#fromMs = meter.measuredUntilMs;
      this.#busyMs = cpu.busyMs - carriedMs;
    }
    const isIdle = !this.#hasWorked && (lengthMs <= 0 || this.cpuPercent === 0);
    this.#hasWorked = false;
    this.#timer = undefined;
    if (isIdle) this.cpuPercent = 0;
    else this.#sampleLater();
    onSample();
  }
}
