/** Which profile applies when. */

import { DAY_MS, MINUTE_MS, WEEK_MS } from "../../time/units.ts";
import { DAYS, type Profile } from "../setting/setting.ts";
import { fixedInstant, instantOf } from "../setting/time-zones.ts";

const FIRST_SUNDAY_MS = 3 * DAY_MS;

/** A time through which the choice stays the same. The next span may choose the same profile. */
export interface Span {
  /** An index into the profiles, or -1 if none applies. */
  readonly profile: number;
  readonly fromMs: number;
  readonly untilMs: number;
}

interface Start {
  readonly profile: number;
  readonly atMs: number;
}

/** Time zones are slow to consult, so it remembers the last span and the starts of the weeks around it. */
export class ProfileSchedule {
  readonly #profiles: readonly Profile[];
  readonly #fixed: readonly Span[];
  #startsByWeek = new Map<number, Start[]>();
  #span: Span = { profile: -1, fromMs: 0, untilMs: 0 };

  constructor(profiles: readonly Profile[]) {
    this.#profiles = profiles;
    this.#fixed = profiles.flatMap(({ fixedDate }, profile) => {
      if (!fixedDate) return [];
      const { start, end, timeZone } = fixedDate;
      // Ends are written as 23:59, which means the whole of that minute.
      const untilMs = (Math.floor(fixedInstant(end, timeZone) / MINUTE_MS) + 1) * MINUTE_MS;
      return [{ profile, fromMs: fixedInstant(start, timeZone), untilMs }];
    });
  }

  at(nowMs: number): Span {
    if (nowMs < this.#span.fromMs || nowMs >= this.#span.untilMs) this.#span = this.#find(nowMs);
    return this.#span;
  }

  /** When another profile takes over, if one does within the time. */
  nextChange(nowMs: number, withinMs: number): Span | undefined {
    const current = this.at(nowMs);
    for (let span = current; span.untilMs <= nowMs + withinMs; ) {
      const next = this.at(span.untilMs);
      if (next.profile !== current.profile) return { ...next, fromMs: span.untilMs };
      span = next;
    }
    return undefined;
  }

  #find(nowMs: number): Span {
    let { profile, fromMs, untilMs } = this.#weeklyAt(nowMs);
    for (const edgeMs of this.#fixed.flatMap((span) => [span.fromMs, span.untilMs])) {
      if (edgeMs <= nowMs) fromMs = Math.max(fromMs, edgeMs);
      else untilMs = Math.min(untilMs, edgeMs);
    }
    profile = this.#fixed.find((span) => span.fromMs <= nowMs && nowMs < span.untilMs)?.profile ?? profile;
    return { profile, fromMs, untilMs };
  }

  /** A recurrence has no end: the one that started last applies, and the first listed wins a tie. */
  #weeklyAt(nowMs: number): Span {
    let profile = this.#profiles.findIndex(({ fixedDate, recurrence }) => !fixedDate && !recurrence);
    let fromMs = -Infinity;
    let untilMs = Infinity;
    for (const starts of this.#weeksAround(nowMs)) {
      for (const start of starts) {
        if (start.atMs > nowMs) untilMs = Math.min(untilMs, start.atMs);
        else if (start.atMs > fromMs || (start.atMs === fromMs && start.profile < profile)) {
          profile = start.profile;
          fromMs = start.atMs;
        }
      }
    }
    return { profile, fromMs, untilMs };
  }

  /** A zone's week is up to 14 hours from UTC's, so the last start may be two weeks back, or the next two ahead. */
  #weeksAround(nowMs: number): Iterable<Start[]> {
    const week = Math.floor((nowMs - FIRST_SUNDAY_MS) / WEEK_MS);
    const weeks = [week - 2, week - 1, week, week + 1, week + 2];
    this.#startsByWeek = new Map(
      weeks.map((each) => [each, this.#startsByWeek.get(each) ?? this.#startsIn(each)]),
    );
    return this.#startsByWeek.values();
  }

  #startsIn(week: number): Start[] {
    return this.#profiles.flatMap(({ recurrence }, profile) => {
      if (!recurrence) return [];
      const { timeZone, days, hours, minutes } = recurrence.schedule;
      const timesMs = hours.flatMap((hour) => minutes.map((minute) => (hour * 60 + minute) * MINUTE_MS));
      return days.flatMap((day) => {
        const midnightMs = FIRST_SUNDAY_MS + week * WEEK_MS + DAYS.indexOf(day) * DAY_MS;
        return timesMs.map((timeMs) => ({ profile, atMs: instantOf(midnightMs + timeMs, timeZone) }));
      });
    });
  }
}
