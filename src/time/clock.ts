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

export const systemClock: Clock = {
  /** Read once for each stretch of synchronous work, which may handle thousands of messages. */
  now() {
    if (turn.nowMs === 0) {
      turn.nowMs = Date.now();
      void turnEnded.then(forgetTime);
    }
    return turn.nowMs;
  },
  at(timeMs, task) {
    const wait = () => setTimeout(wake, Math.max(0, Math.min(timeMs - Date.now(), WAIT_MS_MAX)));
    const wake = () => {
      if (Date.now() >= timeMs) void task();
      else timeout = wait();
    };
    let timeout = wait();
    return { cancel: () => clearTimeout(timeout) };
  },
};
