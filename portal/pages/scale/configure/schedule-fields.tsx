import { useState } from "react";
import type { EditorView } from "../../../../src/api/host/autoscale-editor.ts";
import type { FixedDate } from "../../../../src/autoscale/setting/setting.ts";
import { MINUTE_MS } from "../../../../src/time/units.ts";
import { Choices, SelectField, TextField } from "../../../ui/fields.tsx";
import { useEditor } from "../editor.ts";
import { refusalAt } from "../findings.tsx";
import { type Condition, isDefault, type Weekly } from "../model/conditions.ts";
import { formatClock, parseClock, WEEKDAYS } from "../model/week-time.ts";
import { endsNextDay, startOf } from "../model/write-profiles.ts";
import type { ConditionProps } from "./condition-card.tsx";

const KINDS = [
  { value: "dates", label: "Specify start/end dates" },
  { value: "weekly", label: "Repeat specific days" },
];
/** For a setting from a template, which need not have a default condition. */
const KINDS_WITH_DEFAULT = [...KINDS, { value: "none", label: "Make it the default" }];

/** In the zone of the other conditions, or else the browser's. */
export function newWeekly(conditions: readonly Condition[], { timeZones }: EditorView): Weekly {
  const used = conditions.map(({ weekly, fixedDate }) => (weekly ?? fixedDate)?.timeZone).find(Boolean);
  const own = timeZones.find(({ iana }) => iana === Intl.DateTimeFormat().resolvedOptions().timeZone);
  return {
    timeZone: used ?? own?.id ?? "UTC",
    days: WEEKDAYS.slice(0, 5),
    hours: [6],
    minute: 0,
    end: 18 * 60,
  };
}

export function ScheduleFields({ condition, findings }: ConditionProps) {
  const { draft, choices, zones, editCondition } = useEditor();
  const { id, weekly, fixedDate } = condition;

  function setKind(kind: string): void {
    const fresh = newWeekly([condition, ...draft.conditions], choices);
    const { timeZone } = fresh;
    const today = new Date(Date.parse(choices.now) + zones.offsetOf(timeZone) * MINUTE_MS)
      .toISOString()
      .slice(0, 10);
    const dates = { timeZone, start: `${today}T00:00:00`, end: `${today}T23:59:00` };
    editCondition(id, {
      weekly: kind === "weekly" ? fresh : undefined,
      fixedDate: kind === "dates" ? dates : undefined,
    });
  }

  return (
    <>
      <Choices
        label="Schedule"
        isLabelHidden
        options={draft.conditions.some(isDefault) ? KINDS : KINDS_WITH_DEFAULT}
        value={weekly ? "weekly" : "dates"}
        onChange={setKind}
      />
      {weekly && (
        <WeeklyFields
          value={weekly}
          findings={findings}
          onChange={(changes) => editCondition(id, { weekly: { ...weekly, ...changes } })}
        />
      )}
      {fixedDate && (
        <DateFields
          value={fixedDate}
          findings={findings}
          onChange={(changes) => editCondition(id, { fixedDate: { ...fixedDate, ...changes } })}
        />
      )}
    </>
  );
}

interface FieldsProps<Value> extends Pick<ConditionProps, "findings"> {
  readonly value: Value;
  onChange(changes: Partial<Value>): void;
}

function WeeklyFields({ value: weekly, findings, onChange }: FieldsProps<Weekly>) {
  const { days, hours, minute, end } = weekly;
  // A time that is half typed has no value.
  const [isStartBlank, setStartBlank] = useState(false);
  const laterStarts = hours.slice(1).map((hour) => formatClock(hour * 60 + minute));

  function setStart(text: string): void {
    const start = parseClock(text);
    setStartBlank(start === undefined);
    if (start !== undefined) onChange({ hours: hours.with(0, Math.floor(start / 60)), minute: start % 60 });
  }

  const endHint =
    end === undefined ? "Lasts until another starts." : endsNextDay(weekly) && "On the following day.";
  return (
    <>
      <fieldset className="field">
        <legend>Repeat every</legend>
        <div className="segments days">
          {WEEKDAYS.map((day) => (
            <label key={day}>
              <input
                type="checkbox"
                aria-label={day}
                checked={days.includes(day)}
                onChange={() =>
                  onChange({ days: WEEKDAYS.filter((each) => days.includes(each) !== (each === day)) })
                }
              />
              {day.slice(0, 3)}
            </label>
          ))}
        </div>
        {refusalAt(findings, "days") && (
          <p className="field-error" role="alert">
            Choose at least one day.
          </p>
        )}
      </fieldset>
      <div className="times">
        <TextField
          type="time"
          label="Start time"
          hint={laterStarts.length > 0 && `Also at ${laterStarts.join(", ")}.`}
          value={isStartBlank ? "" : formatClock(startOf(weekly))}
          onChange={setStart}
          onBlur={() => setStartBlank(false)}
        />
        <TextField
          type="time"
          label="End time"
          hint={endHint}
          disabled={laterStarts.length > 0}
          value={end === undefined ? "" : formatClock(end)}
          onChange={(text) => onChange({ end: parseClock(text) })}
        />
        <ZoneField value={weekly.timeZone} onChange={(timeZone) => onChange({ timeZone })} />
      </div>
    </>
  );
}

function DateFields({ value: dates, findings, onChange }: FieldsProps<FixedDate>) {
  // Without a zone a suffix counts, so such dates are shown in UTC, and written so once one is changed.
  const isInUtc = (text: string) => dates.timeZone === undefined && /T.*[+-]/.test(text);
  const local = (text: string) => (isInUtc(text) ? new Date(text).toISOString() : text.replace(" ", "T"));
  const set = (changes: Partial<FixedDate>) =>
    onChange({
      timeZone: dates.timeZone ?? "UTC",
      start: local(dates.start),
      end: local(dates.end),
      ...changes,
    });
  const field = (key: "start" | "end") => ({
    type: "datetime-local",
    value: dates[key] && `${local(dates[key])}T00:00`.slice(0, 16),
    error: refusalAt(findings, key),
    onChange: (text: string) => set({ [key]: text && `${text}:00` }),
  });
  return (
    <div className="times dates">
      <TextField label="Start date" {...field("start")} />
      <TextField label="End date" {...field("end")} />
      <ZoneField value={dates.timeZone ?? "UTC"} onChange={(timeZone) => set({ timeZone })} />
    </div>
  );
}

function ZoneField(binding: { value: string; onChange(timeZone: string): void }) {
  return <SelectField label="Time zone" options={useEditor().zones.options()} {...binding} />;
}
