/** A machine's time, which moves only when the simulation moves it. */

/** A timer looks at the wall clock at least this often, as the system clock's do. */
const LOOK_MS = 60_000;

export class Time {
  nowMs = Date.UTC(2030, 0, 1);
  #elapsedMs = 0;
  #moment = 0;
  readonly #timers = new Set();
  readonly #setbacks = [];

  now(): number {
    return this.nowMs;
  }

  /** It rings when the wall clock gets there, or when it would have if nobody had set it back. */
  at(timeMs: number, task) {
    const timer = { timeMs, task, steadyMs: this.#elapsedMs + timeMs - this.nowMs, wakeMs: 0 };
    this.#sleep(timer);
    this.#timers.add(timer);
    return { cancel: () => this.#timers.delete(timer) };
  }

  /** Moments order events, however the wall clock behaves. */
  moment(): number {
    return ++this.#moment;
  }

  /** The latest that the wall clock has shown. */
  highestSince(moment: number): number {
    return Math.max(this.nowMs, ...this.#setbacksSince(moment).map(({ fromMs }) => fromMs));
  }

  lowestSince({ startedAt, startMs }): number {
    return Math.min(startMs, ...this.#setbacksSince(startedAt).map(({ toMs }) => toMs));
  }

  pass(durationMs: number) {
    this.#elapsedMs += durationMs;
    this.nowMs += durationMs;
  }

  /** Time passes for timers while the wall clock stands still, so that nothing new falls due. */
  idle() {
    this.#elapsedMs++;
  }

  jump(byMs: number) {
    if (byMs < 0) this.#setbacks.push({ at: this.moment(), fromMs: this.nowMs, toMs: this.nowMs + byMs });
    this.nowMs += byMs;
  }

  /** Runs the timers that wake now and are due, and tells how many. `isEager` wakes them all. */
  ring({ isEager = false } = {}): number {
    let count = 0;
    for (const timer of [...this.#timers]) {
      if (!isEager && timer.wakeMs > this.#elapsedMs) continue;
      this.#sleep(timer);
      if (timer.wakeMs > this.#elapsedMs || !this.#timers.delete(timer)) continue;
      timer.task();
      count++;
    }
    return count;
  }

  #setbacksSince(moment: number) {
    return this.#setbacks.slice(this.#setbacks.findLastIndex(({ at }) => at < moment) + 1);
  }

  #sleep(timer) {
    timer.wakeMs = Math.min(this.#elapsedMs + Math.min(timer.timeMs - this.nowMs, LOOK_MS), timer.steadyMs);
  }
}
