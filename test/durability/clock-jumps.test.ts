import { afterEach, expect, test, vi } from "vitest";
import { systemClock } from "../../src/time/clock.ts";

const HOUR_MS = 3_600_000;

afterEach(() => vi.useRealTimers());

function timerAfterJump(waitMs: number, jumpMs: number) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date", "performance"] });
  const task = vi.fn();
  systemClock.at(systemClock.now() + waitMs, task);
  vi.setSystemTime(Date.now() + jumpMs);
  return task;
}

// Commits, pacing and heartbeats wait on such timers, and would stop for as long as the clock went back.
test("setting the clock back does not lengthen a wait", () => {
  const task = timerAfterJump(100, -HOUR_MS);
  vi.advanceTimersByTime(99);
  expect(task).not.toHaveBeenCalled();
  vi.advanceTimersByTime(5);
  expect(task).toHaveBeenCalledOnce();
});

test("a wait ends within a minute of the clock being set past it", () => {
  const task = timerAfterJump(HOUR_MS, HOUR_MS);
  vi.advanceTimersByTime(60_000);
  expect(task).toHaveBeenCalledOnce();
});
