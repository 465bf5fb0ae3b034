import { setImmediate as nextTurn } from "node:timers/promises";

/** A simulated process: its gauges and its real clock. Time passes only when work is done or the loop waits. */
export class Machine {
  coreCount = 4;
  /** How much of the time that it runs is really given to it. Other processes take the rest. */
  speed = 1;
  timers = new Set<{ timeMs: number; task: () => unknown }>();
  #elapsedMs = 0;
  #cpuMs = 0;
  #idleMs = 0;
  // On a whole second, so that a test starts with a second's credits.
  #startMs = Math.floor(Date.now() / 1000) * 1000;

  elapsedMs = () => this.#elapsedMs;
  cpuMs = () => this.#cpuMs;
  idleMs = () => this.#idleMs;
  now = () => this.#startMs + Math.floor(this.#elapsedMs);

  at(timeMs, task) {
    const timer = { timeMs: Math.ceil(timeMs), task };
    this.timers.add(timer);
    return { cancel: () => this.timers.delete(timer) };
  }

  work(cpuMs) {
    this.#cpuMs += cpuMs;
    this.#elapsedMs += cpuMs / this.speed;
  }

  workOnAnotherThread(cpuMs) {
    this.#cpuMs += cpuMs;
  }

  /** Runs the event loop. `poll` does what input is ready, and tells whether there was any. */
  async run(durationMs, poll = () => false) {
    const endMs = this.#elapsedMs + durationMs;
    while (this.#elapsedMs < endMs) {
      await nextTurn();
      if (!poll()) this.#waitUntil(Math.min(endMs, this.#nextTimerMs()));
      for (const timer of [...this.timers].filter(({ timeMs }) => timeMs <= this.now())) {
        if (this.timers.delete(timer)) timer.task();
      }
    }
    await nextTurn();
  }

  #nextTimerMs() {
    return Math.min(...[...this.timers].map(({ timeMs }) => timeMs - this.#startMs));
  }

  #waitUntil(elapsedMs) {
    this.#idleMs += Math.max(0, elapsedMs - this.#elapsedMs);
    this.#elapsedMs = Math.max(this.#elapsedMs, elapsedMs);
  }
}
