/** The options of a tuning, as a command's flags or a request's body give them. */

import { findWindows } from "windows-iana";
import { resourceErrors } from "../../errors/resources.ts";
import { tuningErrors } from "../../errors/tuning.ts";
import { readChoice } from "../../resources/fields.ts";
import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import { zoneNamed } from "../loads/zone.ts";
import { ianaNameOf, TIME_ZONES } from "../setting/time-zones.ts";
import type { TuneOptions } from "./tuning.ts";

const MONTHS_MS = Array.from({ length: 12 }, (_, month) => Date.UTC(2030, month, 20));

type OptionName = "minimum" | "maximum" | "budget" | "maxOverload" | "timeZone";

/** The budget is money for a month, and `maxOverload` a percentage of the minutes. */
export function readTuneOptions(
  given: { readonly [Name in OptionName]?: unknown },
  unitHourPrice: number,
): TuneOptions {
  const read = <Value>(name: keyof typeof given, reader: (name: string, value: unknown) => Value) =>
    given[name] === undefined ? undefined : reader(name, given[name]);
  if (given.budget !== undefined && given.maxOverload !== undefined) throw tuningErrors.twoGoals();
  return {
    minimum: read("minimum", readSize),
    maximum: read("maximum", readSize),
    budget: read("budget", (name, value) => readBudget(name, value) / unitHourPrice),
    tolerance: read("maxOverload", readPercent),
    timeZone: read("timeZone", (_name, value) => windowsIdOf(String(value))),
  };
}

/** A zone that Windows has no id for gets one whose clocks show the same all year. */
function windowsIdOf(name: string): string {
  const zone = zoneNamed(name);
  const isAlike = (id: string) => MONTHS_MS.every((atMs) => zoneNamed(id).offset(atMs) === zone.offset(atMs));
  const named = TIME_ZONES.find((id) =>
    [id, ianaNameOf(id)].some((each) => each.toLowerCase() === name.trim().toLowerCase()),
  );
  return named ?? findWindows(zone.name)[0] ?? TIME_ZONES.find(isAlike) ?? "UTC";
}

function readSize(name: string, value: unknown): number {
  return Number(readChoice(name, String(value), MESSAGING_UNITS.map(String)));
}

function readBudget(name: string, value: unknown): number {
  const amount = numberOf(String(value).replace(/^\$/, ""));
  if (amount > 0) return amount;
  throw resourceErrors.invalidValue(name, value, "an amount for a month, such as 2500");
}

function readPercent(name: string, value: unknown): number {
  const percent = numberOf(String(value).replace(/%$/, ""));
  if (percent <= 100) return percent;
  throw resourceErrors.invalidValue(name, value, "a percentage of the minutes, such as 0.1");
}

/** NaN for anything else, such as a comma before three digits, which may group thousands or not. */
function numberOf(text: string): number {
  const plain = text.trim().replace(/,(?!\d{3}$)/, ".");
  return /^\d*\.?\d+$/.test(plain) ? Number(plain) : Number.NaN;
}
