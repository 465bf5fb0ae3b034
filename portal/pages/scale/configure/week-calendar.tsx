import { displayName } from "../../../../src/autoscale/setting/companion-name.ts";
import { DAY_MINUTES } from "../../../../src/time/units.ts";
import { formatTime, plural } from "../../../format.ts";
import { COLOURS } from "../../../ui/chart.tsx";
import { Card } from "../../../ui/page.tsx";
import { Loaded } from "../../../ui/states.tsx";
import { useCheck, useEditor } from "../editor.ts";
import { type CalendarDay, calendarOf, type Stretch } from "../model/calendar.ts";
import type { Condition } from "../model/conditions.ts";
import { formatClock } from "../model/week-time.ts";

const PALETTE = Object.values(COLOURS);
const MARKED_HOURS = [0, 6, 12, 18, 24];

export function colourOf(name: string | null, conditions: readonly Condition[]): string {
  const index = conditions.findIndex((condition) => displayName(condition) === name);
  return PALETTE[index % PALETTE.length] ?? "gray";
}

const share = (minutes: number) => `${(minutes / DAY_MINUTES) * 100}%`;

function describeUnits({ minimum, maximum }: Pick<Stretch, "minimum" | "maximum">): string {
  if (minimum === null) return "units stay";
  return minimum === maximum ? plural(minimum, "unit") : `${minimum}–${maximum} units`;
}

export function WeekCalendar() {
  const { choices, zones } = useEditor();
  const check = useCheck();
  const zone = check.data?.schedule?.timeZone;
  const nowMs = Date.parse(choices.now);
  return (
    <Card title="This week" description={`Which condition holds when${zone ? `, in ${zone}` : ""}.`}>
      <Loaded query={check}>
        {({ schedule }) => {
          if (!schedule) return <p className="muted">The week is shown once the error above is corrected.</p>;
          const days = calendarOf(schedule, nowMs, (atMs) => zones.offsetOf(schedule.timeZone, atMs));
          const ahead = schedule.fixedDates.filter(({ until }) => Date.parse(until) > nowMs);
          return (
            <>
              <div className="week">
                <div className="week-hours" aria-hidden>
                  {MARKED_HOURS.map((hour) => (
                    <span key={hour}>{formatClock(hour * 60)}</span>
                  ))}
                </div>
                {days.map((day) => (
                  <Day key={day.name} {...day} />
                ))}
              </div>
              <Legend days={days} />
              {ahead.map((dates) => (
                <p key={dates.profileIndex} className="muted">
                  <b>{dates.profile}</b> takes over from {formatTime(dates.from)} until{" "}
                  {formatTime(dates.until)}, your time: {describeUnits(dates)}.
                </p>
              ))}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

function Legend({ days }: { days: readonly CalendarDay[] }) {
  const { conditions } = useEditor().draft;
  const names = new Set(days.flatMap(({ stretches }) => stretches.flatMap(({ profile }) => profile ?? [])));
  return (
    <div className="week-legend">
      {[...names].map((name) => (
        <span key={name}>
          <i className="swatch" style={{ background: colourOf(name, conditions) }} /> {name}
        </span>
      ))}
    </div>
  );
}

function Day({ name, stretches, now }: CalendarDay) {
  const { conditions } = useEditor().draft;
  return (
    <>
      <span className={now === undefined ? "muted" : "today"} aria-hidden>
        {name.slice(0, 3)}
      </span>
      <div className="week-day">
        <ul aria-label={name}>
          {stretches.map((stretch) => {
            const { from, until, profile } = stretch;
            const times = `${formatClock(from)}–${formatClock(until)}`;
            const text = `${describeUnits(stretch)} · ${profile ?? "No condition"}`;
            return (
              <li
                key={from}
                title={`${times} ${text}`}
                style={{ width: share(until - from), color: colourOf(profile, conditions) }}
              >
                <span className="unseen">{times} </span>
                <span>{text}</span>
              </li>
            );
          })}
        </ul>
        {now !== undefined && <i title={`Now, ${formatClock(now)}`} style={{ left: share(now) }} />}
      </div>
    </>
  );
}
