/** Profiles that never apply, overlap, or apply for longer than they seem to. */

import { shown } from "../../errors/resources.ts";
import { WEEK_MS } from "../../time/units.ts";
import { displayName } from "../setting/companion-name.ts";
import type { Profile } from "../setting/setting.ts";
import { checkCompanions, endedBy, nameOf } from "./companions.ts";
import { error, type Finding, info, warning, within } from "./finding.ts";
import type { Week, WeekSchedule } from "./week.ts";

export class ScheduleCheck {
  readonly #profiles: readonly Profile[];
  readonly #week: Week;
  readonly #schedule: WeekSchedule;
  readonly #starts: readonly number[][];

  constructor(profiles: readonly Profile[], week: Week, schedule: WeekSchedule) {
    this.#profiles = profiles;
    this.#week = week;
    this.#schedule = schedule;
    this.#starts = profiles.map((profile) => week.startsOf(profile));
  }

  *findings(nowMs: number): Iterable<Finding> {
    if (this.#profiles.every(({ fixedDate }) => fixedDate)) {
      const message = "Outside the fixed dates no profile applies, so the units stay as those left them.";
      yield warning("no-default-profile", ["profiles"], message, "Add a profile without a schedule.");
    }
    for (const [index, profile] of this.#profiles.entries()) {
      const path = ["profiles", index];
      if (profile.fixedDate) yield* within([...path, "fixedDate"], this.#checkFixedDate(index, nowMs));
      else if (profile.recurrence) yield* within([...path, "recurrence"], this.#checkWeekly(profile, index));
      else if (this.#spansOf(index).length === 0) yield* within(path, [this.#unreachable(profile)]);
    }
    yield* checkCompanions(this.#profiles);
  }

  #unreachable(profile: Profile): Finding {
    const never = `${shown(profile.name)} never applies: a weekly profile lasts until another one starts.`;
    // Azure's own command line leaves the original beside its companions.
    if (this.#profiles.some((other) => other !== profile && displayName(other) === profile.name)) {
      return info(
        "never-applies",
        [],
        `${never} Its companions apply instead.`,
        "Edit those too, or remove it.",
      );
    }
    return warning("never-applies", [], never, "Give it a recurrence that starts when the other should end.");
  }

  *#checkWeekly(profile: Profile, index: number): Iterable<Finding> {
    const { timeZone, hours } = (profile.recurrence as NonNullable<Profile["recurrence"]>).schedule;
    if (hours.length > 1) {
      const message = "Azure is reported to refuse more than one hour in a schedule.";
      yield warning("several-hours", ["schedule", "hours"], message, "Make one profile for each hour.");
    }
    if (timeZone !== this.#week.timeZone) {
      const message = `This profile is in ${timeZone}, and an earlier one in ${this.#week.timeZone}. They can drift apart when the clocks change.`;
      yield warning("mixed-time-zones", ["schedule", "timeZone"], message, "Use one zone for all.");
    }
    yield* this.#checkTies(profile, index);
    yield* this.#checkInterruptions(profile, index);
    yield* this.#checkExtent(profile, index);
  }

  *#checkTies(profile: Profile, index: number): Iterable<Finding> {
    for (const [earlier, other] of this.#profiles.slice(0, index).entries()) {
      const tieMs = this.#starts[index]?.find((atMs) => this.#starts[earlier]?.includes(atMs));
      // A companion that loses to the next profile, or to another companion, has still ended its own.
      const isHarmless = endedBy(profile) !== undefined && endedBy(profile) !== other.name;
      if (tieMs === undefined || isHarmless) continue;
      const tie = `It starts on ${this.#week.label(tieMs)} together with ${nameOf(other)}, which is listed first and wins.`;
      const fix = "Start them at different times, or list first the one that should win.";
      yield this.#spansOf(index).length === 0
        ? error("never-applies", ["schedule"], `This profile never applies. ${tie}`, fix)
        : warning("profiles-overlap", ["schedule"], `This profile overlaps another. ${tie}`, fix);
      return;
    }
  }

  /** Another start between a profile's own and its companion's cuts it short, unless a copy of it resumes. */
  *#checkInterruptions(profile: Profile, index: number): Iterable<Finding> {
    const startsOfAll = (isMeant: (other: Profile) => boolean) =>
      this.#profiles.flatMap((other, at) => (isMeant(other) ? (this.#starts[at] ?? []) : []));
    const ends = startsOfAll((other) => endedBy(other) === profile.name);
    const resumptions = startsOfAll((other) => other !== profile && displayName(other) === profile.name);
    if (ends.length === 0) return;
    for (const startMs of this.#starts[index] ?? []) {
      const after = (atMs: number) => (atMs - startMs + WEEK_MS) % WEEK_MS;
      const lengthMs = Math.min(...ends.map(after));
      const resumedMs = Math.max(0, ...resumptions.map(after).filter((sinceMs) => sinceMs < lengthMs));
      for (const [otherIndex, other] of this.#profiles.entries()) {
        const cutMs = this.#starts[otherIndex]?.find(
          (atMs) => after(atMs) > resumedMs && after(atMs) < lengthMs,
        );
        if (otherIndex === index || cutMs === undefined) continue;
        const message =
          `This profile should last until ${this.#week.label(startMs + lengthMs)}, but it overlaps ` +
          `${nameOf(other)}, which takes over on ${this.#week.label(cutMs)}. It does not resume.`;
        yield warning("profiles-overlap", ["schedule"], message, "Split it, or move one of the two.");
        return;
      }
    }
  }

  *#checkExtent(profile: Profile, index: number): Iterable<Finding> {
    const spans = this.#spansOf(index);
    if (spans.length === this.#schedule.spans.length) {
      const message = `${shown(displayName(profile))} runs all week: a weekly profile has no end, and no other takes over.`;
      const fix = "Add a profile that starts when this one should end, or remove the recurrence.";
      yield warning("runs-all-week", ["schedule"], message, fix);
      return;
    }
    const isWeekend = /week-?end/i.test(profile.name) && endedBy(profile) === undefined;
    const [first, second] = spans;
    if (isWeekend && first && second && second.fromMinute - first.fromMinute === 1440) {
      const times = spans.map(({ from, until }) => `${from} to ${until}`).join(" and ");
      const fix = "For the whole weekend, start it on Saturday alone, and the next profile on Monday.";
      yield info("part-of-weekend", ["schedule"], `${shown(profile.name)} covers only ${times}.`, fix);
    }
  }

  *#checkFixedDate(index: number, nowMs: number): Iterable<Finding> {
    const dates = this.#schedule.fixedDates;
    const position = dates.findIndex(({ profileIndex }) => profileIndex === index);
    const { from, until } = dates[position] as (typeof dates)[number];
    if (Date.parse(until) <= nowMs) {
      const message = `The fixed date ended on ${until.slice(0, 10)}, so this profile never applies again.`;
      yield warning("expired-profile", ["end"], message, "Remove the profile, or move its dates.");
      return;
    }
    const overlapping = dates.slice(0, position).filter((other) => other.from < until && other.until > from);
    if (overlapping.length === 0) return;
    let coveredUntil = from;
    for (const other of overlapping.toSorted((one, next) => one.from.localeCompare(next.from))) {
      if (other.from <= coveredUntil && other.until > coveredUntil) coveredUntil = other.until;
    }
    const overlap = `overlap those of ${shown(overlapping[0]?.profile)}, which is listed first and wins`;
    const fix = "Change the dates, or list first the one that should win.";
    yield coveredUntil >= until
      ? error("never-applies", [], `This profile never applies: its dates ${overlap}.`, fix)
      : warning("profiles-overlap", [], `This profile's dates ${overlap}.`, fix);
  }

  #spansOf(index: number) {
    return this.#schedule.spans.filter(({ profileIndex }) => profileIndex === index);
  }
}
