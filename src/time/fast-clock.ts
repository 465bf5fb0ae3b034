import type { Clock } from "./clock.ts";

/** A clock that starts at another's time and runs `speed` times as fast. */
export function fastClock(base: Clock, speed: number): Clock {
  const startMs = base.now();
  return {
    now: () => startMs + Math.round((base.now() - startMs) * speed),
    at: (timeMs, task) => base.at(startMs + Math.ceil((timeMs - startMs) / speed), task),
  };
}
