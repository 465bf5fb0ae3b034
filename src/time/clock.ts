export interface Timer {
  cancel(): void;
}

export interface Clock {
  /** Whole milliseconds since the Unix epoch. */
  now(): number;
  /** Runs the task once, at that time or soon after, and never from inside this call. */
  at(timeMs: number, task: () => void | Promise<void>): Timer;
}

// Node fires a longer timeout at once. Waking each minute also follows a jump of the wall clock.
const WAIT_MS_MAX = 60_000;

const turn = { nowMs: 0 };
const turnEnded = Promise.resolve();

function forgetTime(): void {
  turn.nowMs = 0;
}

/** A class, since each connection keeps one, and closures would take more memory. */
class SystemTimer implements Timer {
  readonly #timeMs: number;
  readonly #task: () => void | Promise<void>;
  #timeout: NodeJS.Timeout;

  constructor(timeMs: number, task: () => void | Promise<void>) {
    this.#timeMs = timeMs;
    this.#task = task;
    this.#timeout = this.#wait();
  }

  cancel(): void {
    clearTimeout(this.#timeout);
  }

  #wait(): NodeJS.Timeout {
    return setTimeout(SystemTimer.#wake, Math.max(0, Math.min(this.#timeMs - Date.now(), WAIT_MS_MAX)), this);
  }

  static #wake(timer: SystemTimer): void {
    if (Date.now() >= timer.#timeMs) void timer.#task();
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
