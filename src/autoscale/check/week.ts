/** Which profile applies when, over the present week. */

import { DateTime } from "luxon";
import { WEEK_MINUTES } from "../../time/units.ts";
import { ProfileSchedule, type Span } from "../decision/schedule.ts";
import { displayName } from "../setting/companion-name.ts";
import type { Profile } from "../setting/setting.ts";
import { ianaNameOf } from "../setting/time-zones.ts";

export interface WeekSchedule {
  /** The Windows id of the first recurrence's zone, or UTC. */
  readonly timeZone: string;
  /** They cover the week from Monday 00:00, as it is when no fixed date applies. */
  readonly spans: readonly WeekSpan[];
  readonly fixedDates: readonly DatedSpan[];
}

interface ProfileView {
  /** Null where no profile applies. */
  readonly profileIndex: number | null;
  readonly profile: string | null;
  readonly minimum: number | null;
  readonly maximum: number | null;
}

export interface WeekSpan extends ProfileView {
  /** Minutes on the zone's clocks since Monday 00:00. */
  readonly fromMinute: number;
  readonly untilMinute: number;
  /** As in `Sat 06:00`. */
  readonly from: string;
  readonly until: string;
}

export interface DatedSpan extends ProfileView {
  /** ISO 8601, in UTC. */
  readonly from: string;
  readonly until: string;
}

export class Week {
  readonly timeZone: string;
  readonly #profiles: readonly Profile[];
  readonly #monday: DateTime;

  constructor(profiles: readonly Profile[], nowMs: number) {
    this.#profiles = profiles;
    this.timeZone = profiles.find(({ recurrence }) => recurrence)?.recurrence?.schedule.timeZone ?? "UTC";
    this.#monday = DateTime.fromMillis(nowMs, { zone: ianaNameOf(this.timeZone) }).startOf("week");
  }

  /** The instants in this week at which a recurrence starts. */
  startsOf(profile: Profile): number[] {
    if (!profile.recurrence) return [];
    const spans = this.#spansOf(new ProfileSchedule([profile]));
    return spans.map(({ fromMs }) => fromMs).filter((fromMs) => fromMs >= this.#monday.toMillis());
  }

  label(atMs: number): string {
    return this.#local(atMs).toFormat("ccc HH:mm", { locale: "en-US" });
  }

  view(): WeekSchedule {
    return { timeZone: this.timeZone, spans: this.#weekSpans(), fixedDates: this.#datedSpans() };
  }

  #weekSpans(): WeekSpan[] {
    const weekly = this.#profiles.filter(({ fixedDate }) => !fixedDate);
    const changes = this.#spansOf(new ProfileSchedule(weekly))
      .filter((span, index, all) => span.profile !== all[index - 1]?.profile)
      .map(({ profile, fromMs }) => {
        const atMs = Math.max(fromMs, this.#monday.toMillis());
        const { weekday, hour, minute } = this.#local(atMs);
        const fromMinute = ((weekday - 1) * 24 + hour) * 60 + minute;
        return { ...this.#viewOf(weekly[profile]), fromMinute, from: this.label(atMs) };
      });
    return changes.map((change, index) => {
      const { fromMinute = WEEK_MINUTES, from = "Sun 24:00" } = changes[index + 1] ?? {};
      return { ...change, untilMinute: fromMinute, until: from };
    });
  }

  #datedSpans(): DatedSpan[] {
    return this.#profiles
      .filter(({ fixedDate }) => fixedDate)
      .map((profile) => {
        const schedule = new ProfileSchedule([profile]);
        const { fromMs, untilMs } = schedule.at(schedule.at(Number.MIN_SAFE_INTEGER).untilMs);
        const [from, until] = [new Date(fromMs).toISOString(), new Date(untilMs).toISOString()];
        return { ...this.#viewOf(profile), from, until };
      });
  }

  #spansOf(schedule: ProfileSchedule): Span[] {
    const endMs = this.#monday.plus({ weeks: 1 }).toMillis();
    let span = schedule.at(this.#monday.toMillis());
    const spans = [span];
    while (span.untilMs < endMs) {
      span = schedule.at(span.untilMs);
      spans.push(span);
    }
    return spans;
  }

  #local(atMs: number): DateTime {
    return DateTime.fromMillis(atMs, { zone: this.#monday.zone });
  }

  #viewOf(profile: Profile | undefined): ProfileView {
    if (!profile) return { profileIndex: null, profile: null, minimum: null, maximum: null };
    const { minimum, maximum } = profile.capacity;
    return { profileIndex: this.#profiles.indexOf(profile), profile: displayName(profile), minimum, maximum };
  }
}
