/** Dates, in UTC and with .NET's formats. */

import { DateTime } from "luxon";
import { parseDuration } from "../../../resources/duration.ts";
import { type Arguments, type Functions, takes } from "../arguments.ts";

const UTC = { zone: "utc", locale: "en-US" };
const ISO = "yyyy-MM-ddTHH:mm:ssZ";
const COMPACT = "yyyyMMddTHHmmssZ";

const STANDARD_FORMATS = new Map([
  ["d", "MM/dd/yyyy"],
  ["D", "dddd, dd MMMM yyyy"],
  ["g", "MM/dd/yyyy HH:mm"],
  ["G", "MM/dd/yyyy HH:mm:ss"],
  ["o", "yyyy-MM-ddTHH:mm:ss.fffffffzzz"],
  ["O", "yyyy-MM-ddTHH:mm:ss.fffffffzzz"],
  ["r", "ddd, dd MMM yyyy HH:mm:ss 'GMT'"],
  ["R", "ddd, dd MMM yyyy HH:mm:ss 'GMT'"],
  ["s", "yyyy-MM-ddTHH:mm:ss"],
  ["t", "HH:mm"],
  ["T", "HH:mm:ss"],
  ["u", "yyyy-MM-dd HH:mm:ssZ"],
]);

/** Luxon's tokens, where they differ from .NET's. */
const TOKENS: Readonly<Record<string, string>> = { dddd: "cccc", ddd: "ccc", tt: "a", zzz: "ZZ", K: "'Z'" };
const TOKEN = /'([^']*)'|\\(.)|yyyy|yy|M{1,4}|d{1,4}|HH?|hh?|mm?|ss?|f{1,7}|tt|zzz|K/g;

const STEPS_PER_LETTER = 20;

function formatted(time: DateTime, format: string, args: Arguments): string {
  args.spend(format.length * STEPS_PER_LETTER);
  return (STANDARD_FORMATS.get(format) ?? format).replace(TOKEN, (token, quoted, escapedCharacter) => {
    if (token.startsWith("f")) return time.toFormat("SSS").padEnd(7, "0").slice(0, token.length);
    return quoted ?? escapedCharacter ?? time.toFormat(TOKENS[token] ?? token);
  });
}

function readTime(args: Arguments): DateTime {
  const text = args.text(0);
  const readings = [
    DateTime.fromISO(text, UTC),
    DateTime.fromSQL(text, UTC),
    DateTime.fromFormat(text, "M/d/yyyy H:mm:ss", UTC),
    DateTime.fromFormat(text, "M/d/yyyy", UTC),
  ];
  return readings.find((time) => time.isValid) ?? args.refuse(0, "a time, such as 2030-01-31T12:00:00Z");
}

export const dateFunctions: Functions = {
  utcNow: takes(0, 1, (args) => {
    const now = DateTime.fromMillis(args.frame.names.run.options.nowMs, UTC);
    return formatted(now, args.has(0) ? args.text(0) : COMPACT, args);
  }),
  dateTimeAdd: takes(2, 3, (args) => {
    const text = args.text(1);
    const ms = parseDuration(text.replace(/^-/, "")) ?? Infinity;
    if (ms === Infinity) args.refuse(1, "an ISO 8601 duration, such as P1D or -PT2H");
    return formatted(
      readTime(args).plus(text.startsWith("-") ? -ms : ms),
      args.has(2) ? args.text(2) : ISO,
      args,
    );
  }),
  dateTimeToEpoch: takes(1, 1, (args) => readTime(args).toUnixInteger()),
  dateTimeFromEpoch: takes(1, 1, (args) => formatted(DateTime.fromSeconds(args.integer(0), UTC), ISO, args)),
};
