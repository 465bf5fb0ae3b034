/** A quota's amounts, as people write and read them. */

import { GIB, KIB, MIB, TIB } from "../../bytes.ts";
import { resourceErrors } from "../../errors/resources.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../time/units.ts";
import { parseDuration } from "../duration.ts";
import type { Quota, QuotaUnit } from "./table.ts";

const UNLIMITED = "unlimited";

/** Largest first. Azure's kilobyte is 1,024 bytes. */
const MULTIPLES: Readonly<Record<QuotaUnit, readonly (readonly [suffix: string, factor: number])[]>> = {
  count: [["", 1]],
  bytes: [
    ["TB", TIB],
    ["GB", GIB],
    ["MB", MIB],
    ["KB", KIB],
    ["B", 1],
  ],
  ms: [
    ["d", DAY_MS],
    ["h", HOUR_MS],
    ["min", MINUTE_MS],
    ["s", 1000],
    ["ms", 1],
  ],
};

const EXPECTED: Readonly<Record<QuotaUnit, string>> = {
  count: "a whole number",
  bytes: "a size, such as 512KB or 2GB,",
  ms: "a time, such as 90s, 10min or P14D,",
};

/** For reading: `5,000`, `1.5 GB`, `10 min`. */
export function showAmount(amount: number, unit: QuotaUnit): string {
  if (amount === Infinity) return UNLIMITED;
  const [suffix, factor] = MULTIPLES[unit].find(([, factor]) => amount >= factor) ?? ["", 1];
  // Not `toLocaleString`, whose first call loads megabytes of locale data.
  const digits = String(Number((amount / factor).toFixed(2))).replace(/\B(?=(\d{3})+(?!\d))/g, ",");
  return `${digits} ${suffix}`.trim();
}

/** Exact, and one word in a shell: `5000`, `1536MB`, `10min`. */
export function writeAmount(amount: number, unit: QuotaUnit): string {
  if (amount === Infinity) return UNLIMITED;
  const [suffix, factor] = MULTIPLES[unit].find(([, factor]) => amount % factor === 0) ?? ["", 1];
  return `${amount / factor}${suffix}`;
}

/** JSON has no infinity. */
export function finiteOrNull(limit: number): number | null {
  return Number.isFinite(limit) ? limit : null;
}

function parseAmount(text: string, unit: QuotaUnit): number | undefined {
  if (text.toLowerCase() === UNLIMITED) return Infinity;
  if (unit === "ms" && /^p/i.test(text)) return parseDuration(text.toUpperCase());
  // "5.000" is five in some countries and five thousand in others.
  if (/^[1-9]\d{0,2}\.\d{3}(?!\d)/.test(text)) return undefined;
  const [, digits, written] = /^((?:\d+|[1-9]\d{0,2}(?:[,_]\d{3})+)(?:\.\d+)?) ?([a-z]*)$/i.exec(text) ?? [];
  if (digits === undefined || written === undefined) return undefined;

  // A bare size or time is refused: an entity's sizes are in kilobytes and megabytes, so it could mean any.
  const suffix = written.toLowerCase().replace(/ib$/, "b").replace(/^m$/, "min");
  const factor = MULTIPLES[unit].find(([known]) => known.toLowerCase() === suffix)?.[1];
  const amount = Number(digits.replace(/[,_]/g, "")) * (factor ?? Number.NaN);
  const whole = unit === "count" ? amount : Math.round(amount);
  return Number.isSafeInteger(whole) ? whole : undefined;
}

/** `property` names the value in a refusal. */
export function readAmount(
  property: string,
  value: unknown,
  { unit, min = 0, max = Infinity }: Pick<Quota, "unit" | "min" | "max">,
): number {
  const isText = typeof value === "string" || typeof value === "number";
  const amount = isText ? parseAmount(String(value).trim(), unit) : undefined;
  if (amount !== undefined && amount >= min && amount <= max) return amount;
  const upper = max === Infinity ? `up, or '${UNLIMITED}'` : `to ${showAmount(max, unit)}`;
  const expected = `${EXPECTED[unit]} from ${showAmount(min, unit)} ${upper}`;
  throw resourceErrors.invalidValue(property, value, expected);
}
