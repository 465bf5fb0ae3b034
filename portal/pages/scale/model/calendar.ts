/** The present week, day by day, with the fixed dates laid over the weekly schedule. */

import type { WeekSchedule } from "../../../../src/autoscale/check/week.ts";
import { DAY_MINUTES, MINUTE_MS, WEEK_MINUTES } from "../../../../src/time/units.ts";
import { modulo, WEEKDAYS } from "./week-time.ts";

type Holder = Pick<WeekSchedule["spans"][number], "profile" | "minimum" | "maximum">;

export interface Stretch extends Holder {
  /** Minutes since midnight. */
  readonly from: number;
  readonly until: number;
}

export interface CalendarDay {
  readonly name: string;
  readonly stretches: readonly Stretch[];
  /** The present minute, on the present day. */
  readonly now?: number;
}

/** The epoch was a Thursday. */
const FIRST_MONDAY = 4 * DAY_MINUTES;

/** `offsetAt` gives the minutes by which the schedule's zone is ahead of UTC at an instant. */
export function calendarOf(
  schedule: WeekSchedule,
  nowMs: number,
  offsetAt: (atMs: number) => number,
): CalendarDay[] {
  const localMinute = (atMs: number) => Math.floor(atMs / MINUTE_MS) + offsetAt(atMs);
  const now = modulo(localMinute(nowMs) - FIRST_MONDAY, WEEK_MINUTES);
  const monday = localMinute(nowMs) - now;
  const inWeek = (time: string) => Math.max(localMinute(Date.parse(time)) - monday, 0);

  const holders = new Array<Holder>(WEEK_MINUTES);
  for (const span of schedule.spans) holders.fill(span, span.fromMinute, span.untilMinute);
  for (const span of schedule.fixedDates.toReversed())
    holders.fill(span, inWeek(span.from), inWeek(span.until));

  return WEEKDAYS.map((name, index) => ({
    name,
    stretches: stretchesOf(holders.slice(index * DAY_MINUTES, (index + 1) * DAY_MINUTES)),
    now: Math.floor(now / DAY_MINUTES) === index ? now % DAY_MINUTES : undefined,
  }));
}

/** A condition and its companions read as one. */
function stretchesOf(holders: readonly Holder[]): Stretch[] {
  const stretches: (Stretch & { until: number })[] = [];
  holders.forEach(({ profile, minimum, maximum }, minute) => {
    const last = stretches.at(-1);
    if (last?.profile === profile && last.minimum === minimum && last.maximum === maximum) last.until++;
    else stretches.push({ profile, minimum, maximum, from: minute, until: minute + 1 });
  });
  return stretches;
}
