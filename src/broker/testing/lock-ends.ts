import type { Clock } from "../../time/clock.ts";

/** What to tell a client of a lock that ends then, and lasts so long. */
export type ShowLockEnd = (untilMs: number, lockMs: number) => number;

/**
 * A manual clock falls behind the real one, by which the SDKs judge a lock: Python refuses to settle once its
 * end seems past, and JS renews it without pause. So a lock that would seem half spent is shown from real time.
 */
export function lockEndsBy(realClock: Clock): ShowLockEnd {
  return (untilMs, lockMs) => (untilMs - realClock.now() < lockMs / 2 ? realClock.now() + lockMs : untilMs);
}
