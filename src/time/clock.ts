export interface Timer {
  cancel(): void;
}

export interface Clock {
  /** Whole milliseconds since the Unix epoch. */
  now(): number;
  /**
   * Runs the task once, at that time or soon after, and never from inside this call. Setting the clock back
   * does not lengthen the wait, so a task that must not be early looks at the time itself.
   */
  at(timeMs: number, task: () => void | Promise<void>): Timer;
}

// Node fires a longer timeout at once. Waking each minute also follows a jump of the wall clock.
const WAIT_MS_MAX = 60_000;
/** The two clocks round differently, and the wall clock decides unless it has been set back. */
const ROUNDING_MS = 2;

const turn = { nowMs: 0 };
const turnEnded = Promise.resolve();

function forgetTime(): void {
  turn.nowMs = 0;
}

/** A class, since each connection keeps one, and closures would take more memory. */
class SystemTimer implements Timer {
  readonly #timeMs: number;
  /** The same moment by the clock that nobody can set. */
  readonly #steadyMs: number;
  readonly #task: () => void | Promise<void>;
  #timeout: NodeJS.Timeout;

  constructor(timeMs: number, task: () => void | Promise<void>) {
    this.#timeMs = timeMs;
    this.#steadyMs = Math.ceil(performance.now() + timeMs - systemClock.now()) + ROUNDING_MS;
    this.#task = task;
    this.#timeout = this.#wait();
  }

  cancel(): void {
    clearTimeout(this.#timeout);
  }

  get #leftMs(): number {
    return Math.min(this.#timeMs - Date.now(), Math.ceil(this.#steadyMs - performance.now()));
  }

  #wait(): NodeJS.Timeout {
    return setTimeout(SystemTimer.#wake, Math.max(0, Math.min(this.#leftMs, WAIT_MS_MAX)), this);
  }

  static #wake(timer: SystemTimer): void {
    if (timer.#leftMs <= 0) void timer.#task();
    else timer.#timeout = timer.#wait();
  }
}

export const systemClock: Clock = {
  /** Read once for each stretch of synchronous work, which may handle thousands of messages. */
  now() {
    if (turn.nowMs === 0) {
      turn.nowMs = Date.now();
      void turnEnded.then(forgetTime);
    }
    return turn.nowMs;
  },
  at: (timeMs, task) => new SystemTimer(timeMs, task),
};
