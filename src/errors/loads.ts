/** Refusals of a load. Each names the place, the cause, and the flag or the edit that settles it. */

import { BuswayError } from "./busway-error.ts";
import { oneOf, printable, shown } from "./resources.ts";

export interface Place {
  readonly file: string;
  /** It counts from 1, as a spreadsheet's do. */
  readonly row?: number;
  readonly item?: string;
}

interface PlacedCell {
  readonly place: Place;
  readonly cell: unknown;
}

const NAMES_SHOWN_MAX = 12;
const ORDERS: Readonly<Record<string, string>> = { dmy: "day first", mdy: "month first", ymd: "year first" };

function at({ file, row, item }: Place, reason: string): BuswayError {
  const within = row ? `, row ${row}` : item ? `, ${item}` : "";
  return new BuswayError("setup", printable(`${file}${within}: ${reason}`));
}

function listed(names: readonly string[]): string {
  const more = names.length - NAMES_SHOWN_MAX;
  return oneOf([...names.slice(0, NAMES_SHOWN_MAX).map(shown), ...(more > 0 ? [`${more} more`] : [])]);
}

/** A command that is safe to paste, whatever the file held. */
export function finerExport(
  resourceId: string | undefined,
  metrics: readonly string[],
  from: string,
  until: string,
): string {
  const resource = resourceId && /^[\w./-]+$/.test(resourceId) ? resourceId : "NAMESPACE_RESOURCE_ID";
  const names = new Set([...metrics, "NamespaceCpuUsage", "NamespaceMemoryUsage"]);
  return (
    `az monitor metrics list --resource ${resource} --metrics ${[...names].join(" ")} --interval PT1M ` +
    `--aggregation Average Maximum Total --start-time ${from} --end-time ${until} --output json > load.json`
  );
}

export const loadErrors = {
  tooLarge: (file: string, mibMax: number) =>
    at({ file }, `It holds more than ${mibMax} MiB. Export a shorter period, or fewer metrics.`),

  jsonExcess: (file: string, excess: string) =>
    at({ file }, `It ${excess}. Export a shorter period, or fewer metrics.`),

  tooLong: (file: string, from: string, until: string, yearsMax: number) =>
    at(
      { file },
      `It runs from ${from} to ${until}, and a load may last ${yearsMax} years. Look for a mistyped date.`,
    ),

  tooManyValues: (file: string, series: number, max: number) =>
    at(
      { file },
      `Its ${series} series come to more than ${max / 1e6} million minutes. Export fewer, or a shorter period.`,
    ),

  tooManyColumns: (file: string, max: number) =>
    at({ file }, `It has more than ${max} columns. Put each time in a row of its own.`),

  noTable: (file: string) =>
    at(
      { file },
      "No column of times with numbers beside it was found. Write rows such as 2030-01-31 09:00,1250, " +
        "parted by commas, semicolons or tabs.",
    ),

  noValues: (file: string) =>
    at({ file }, "It has no values. Export a period in which the namespace was in use."),

  unknownJson: (file: string) =>
    at(
      { file },
      "It holds neither metrics nor scale actions. Give the output of 'az monitor metrics list' or " +
        "'az monitor activity-log list'. If the units never changed, give --units.",
    ),

  badWorkbook: (file: string) =>
    at({ file }, "It cannot be read as an .xlsx workbook. Save it as one, without a password, or as CSV."),

  noSuchSheet: (file: string, wanted: unknown, names: readonly string[]) =>
    at({ file }, `It has no sheet ${shown(wanted)}. Give --sheet ${listed(names)}.`),

  ambiguousSheet: (file: string, names: readonly string[]) =>
    at({ file }, `Several sheets hold a load. Choose one with --sheet: ${listed(names)}.`),

  badQuotes: (place: Place) =>
    at(
      place,
      "A double quote is not closed, or has text after it. Close it, and write one within a cell twice.",
    ),

  endlessRow: (place: Place) =>
    at(place, "The row runs on for more than 256 KiB. Look for a double quote that is not closed."),

  longRow: (place: Place, width: number) =>
    at(
      place,
      `The row has more cells than the ${width} headings. If a comma is part of a number, quote the number, ` +
        "or part the cells with semicolons.",
    ),

  badTime: (place: Place, cell: unknown) =>
    at(place, `${shown(cell ?? "")} is not a time. Write one such as 2030-01-31 09:00, or remove the row.`),

  ambiguousDate: ({ place, cell }: PlacedCell, orders: readonly string[]) =>
    at(
      place,
      `The date order of ${shown(cell)} is ambiguous: it may be ${oneOf(orders.map((order) => ORDERS[order] as string))}. ` +
        `Give ${oneOf(orders.map((order) => `--date-order ${order}`))}.`,
    ),

  otherDateOrder: ({ place, cell }: PlacedCell, [order = ""]: readonly string[]) =>
    at(
      place,
      `${shown(cell)} is no date when read ${ORDERS[order]}, as the others are. Correct it, or give another --date-order.`,
    ),

  unknownZone: (name: string) =>
    new BuswayError(
      "setup",
      `--time-zone ${shown(name)} is not a time zone. Give one such as Europe/Berlin, 'Eastern Standard Time' or +02:00.`,
    ),

  badNumber: (place: Place, cell: unknown, mark: string) =>
    at(
      place,
      `${shown(cell)} is not a number with a decimal ${mark}. Correct it, or leave the cell empty for a gap.`,
    ),

  negative: (place: Place, cell: unknown) =>
    at(place, `${shown(cell)} is negative, which no load is. Leave the cell empty for a gap.`),

  ambiguousNumber: (place: Place, cell: string) =>
    at(
      place,
      `${shown(cell)} is ambiguous: it may have decimals or thousands. Give --decimal-mark point or --decimal-mark comma.`,
    ),

  ambiguousTimeColumn: (place: Place, names: readonly string[]) =>
    at(place, `Several columns hold times. Choose one with --time-column: ${listed(names)}.`),

  ambiguousColumn: (place: Place, flag: string, names: readonly string[]) =>
    at(
      place,
      `The column is ambiguous: it may be ${listed(names)}. Choose one with ${flag}, by its name or its number.`,
    ),

  noSuchColumn: (place: Place, flag: string, wanted: string, names: readonly string[]) =>
    at(place, `There is no column ${shown(wanted)}. Give ${flag} ${listed(names)}.`),

  noLoad: (place: Place, names: readonly string[]) =>
    at(
      place,
      `No column is CPU in percent. Give --unit-capacity, and name the load with --column: ${listed(names)}.`,
    ),

  noCapacity: (place: Place, label: string) =>
    at(
      place,
      `Give --unit-capacity: how much of ${shown(label)} one unit carries at 100%. ` +
        "If it is CPU in percent, give --units: the units held when it was recorded.",
    ),

  noUnits: (place: Place, label: string) =>
    at(
      place,
      `${shown(label)} is a percentage of units that the file does not give. Add --units N, ` +
        "a --load with ObservedCapacity, or --activity-log FILE.",
    ),

  notPercent: (place: Place, label: string, value: number) =>
    at(
      place,
      `${shown(label)} reaches ${value}, so it is no percentage. ` +
        "For a load in another measure give --unit-capacity; rename any other column.",
    ),

  ambiguousScale: (place: Place, label: string) =>
    at(
      place,
      `${shown(label)} never exceeds 1, which may mean 1% or 100%. ` +
        "Give --full-scale 1 for fractions, or --full-scale 100 for percentages.",
    ),

  coarse: (file: string, stepMinutes: number, command: string) =>
    at(
      { file },
      `Its values each cover ${stepMinutes} minutes, and such averages hide the spikes that overload a namespace. ` +
        `Use --coarse to replay them all the same, or export minutes: ${command}`,
    ),

  noHistory: (name: string) =>
    new BuswayError(
      "argument",
      `The namespace ${shown(name)} has no whole minute of CPU history in that period. Only Premium namespaces record one.`,
    ),
};
