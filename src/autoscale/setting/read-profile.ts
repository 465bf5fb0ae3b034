import { settingErrors } from "../../errors/autoscale.ts";
import { resourceErrors } from "../../errors/resources.ts";
import { readAt, readChoice, Shape } from "../../resources/fields.ts";
import { DAY_MS } from "../../time/units.ts";
import { COUNT_MAX, readRule } from "./read-rule.ts";
import {
  type Capacity,
  DAYS,
  type Day,
  type FixedDate,
  type Profile,
  type Recurrence,
  RULES_MAX,
  type Rule,
  type Schedule,
} from "./setting.ts";
import { fixedInstant, readTimeZone } from "./time-zones.ts";
import { nested, optional, readBoundedList, readIntegerIn, readName, readShortText } from "./values.ts";

const FIXED_DAYS_MAX = 365;

const PROFILE = new Shape("a profile", ["name", "capacity", "rules", "fixedDate", "recurrence"]);
const CAPACITY = new Shape("a capacity", ["minimum", "maximum", "default"]);
const FIXED_DATE = new Shape("a fixed date", ["timeZone", "start", "end"]);
const RECURRENCE = new Shape("a recurrence", ["frequency", "schedule"]);
const SCHEDULE = new Shape("a schedule", ["timeZone", "days", "hours", "minutes"]);

export function readProfile(input: unknown): Profile {
  const fields = PROFILE.read(input);
  if (fields.fixedDate !== undefined && fields.recurrence !== undefined) throw settingErrors.twoSchedules();
  const capacity = nested(readCapacity)("capacity", PROFILE.required(fields, "capacity"));
  return {
    name: readName("name", PROFILE.required(fields, "name")),
    capacity,
    rules: readBoundedList("rules", fields.rules, [0, RULES_MAX], (rule) =>
      fitting(readRule(rule), capacity),
    ),
    ...optional("fixedDate", fields.fixedDate, nested(readFixedDate)),
    ...optional("recurrence", fields.recurrence, nested(readRecurrence)),
  };
}

function readCapacity(input: unknown): Capacity {
  const fields = CAPACITY.read(input);
  const count = (key: keyof Capacity) => readIntegerIn(key, CAPACITY.required(fields, key), 0, COUNT_MAX);
  const minimum = count("minimum");
  const maximum = count("maximum");
  if (minimum > maximum) throw settingErrors.minimumOverMaximum(minimum, maximum);
  return { minimum, maximum, default: readIntegerIn("default", count("default"), minimum, maximum) };
}

/** A profile of one size may keep its rules, as it does when someone pins it for a while. */
function fitting(rule: Rule, { minimum, maximum }: Capacity): Rule {
  const { type, value } = rule.scaleAction;
  const span = maximum - minimum;
  if (type === "ChangeCount" && span > 0 && value > span) throw settingErrors.stepOverSpan(value, span);
  return rule;
}

function readFixedDate(input: unknown): FixedDate {
  const fields = FIXED_DATE.read(input);
  const zone = optional("timeZone", fields.timeZone, readTimeZone);
  const read = (key: "start" | "end") => {
    const text = readShortText(key, FIXED_DATE.required(fields, key)).trim();
    const ms = fixedInstant(text, zone.timeZone);
    if (Number.isNaN(ms)) throw resourceErrors.invalidValue(key, text, "a time such as 2030-12-24T18:00:00");
    return { text, ms };
  };
  const start = read("start");
  const end = read("end");
  if (end.ms < start.ms) throw settingErrors.endBeforeStart();
  if (end.ms - start.ms > FIXED_DAYS_MAX * DAY_MS) throw settingErrors.fixedDateTooLong(FIXED_DAYS_MAX);
  return { ...zone, start: start.text, end: end.text };
}

function readRecurrence(input: unknown): Recurrence {
  const fields = RECURRENCE.read(input);
  const schedule = RECURRENCE.required(fields, "schedule");
  return {
    frequency: readChoice("frequency", RECURRENCE.required(fields, "frequency"), ["Week"]),
    schedule: readAt(["schedule"], () => readSchedule(schedule)),
  };
}

function readSchedule(input: unknown): Schedule {
  const fields = SCHEDULE.read(input);
  const list = <Item>(key: keyof Schedule, max: number, readItem: (item: unknown) => Item) =>
    readBoundedList(key, SCHEDULE.required(fields, key), [1, max], readItem);
  return {
    timeZone: readTimeZone("timeZone", SCHEDULE.required(fields, "timeZone")),
    days: list("days", DAYS.length, readDay),
    hours: list("hours", 24, (hour) => readIntegerIn("hours", hour, 0, 23)),
    minutes: list("minutes", 1, (minute) => readIntegerIn("minutes", minute, 0, 59)),
  };
}

/** Microsoft's own examples also number the days, as .NET does: from 0 for Sunday. */
function readDay(value: unknown): Day {
  const isNumber = typeof value === "number" || (typeof value === "string" && /^\d$/.test(value));
  return (isNumber && DAYS[Number(value)]) || readChoice("days", value, DAYS);
}
