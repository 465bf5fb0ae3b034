/** Finds the table among a sheet's rows: its heading, its times, and which columns hold numbers. */

import { loadErrors } from "../../errors/loads.ts";
import { DAY_MS } from "../../time/units.ts";
import { isMissing, isNumber } from "./numbers.ts";
import type { Cell, Row } from "./recording.ts";
import { clockText, isDate, readCounted } from "./times.ts";

const SAMPLES = 64;
const COLUMNS_MAX = 1000;
const TIME_HEADING = /time|date|zeit|datum|^ts$|epoch/i;
const END_HEADING = /(?:^|[^a-z])(?:end|until|to)(?![a-z])/i;

export interface Layout {
  /** An index into the rows, or -1. */
  readonly headingRow: number;
  readonly headings: readonly string[];
  /** A number beyond this many cells is astray. */
  readonly width: number;
  readonly timeColumn: number;
  /** Where the time of day has a column of its own. */
  readonly clockColumn: number | undefined;
  readonly numberColumns: readonly number[];
  readonly textColumns: readonly number[];
}

export function textOf(cell: Cell): string {
  return String(cell ?? "").trim();
}

/** Undefined if the rows hold no times with numbers beside them. */
export function findLayout(file: string, rows: readonly Row[], timeColumn?: string): Layout | undefined {
  const sample = sampleOf(rows).filter((row) => !isBlank(row));
  const width = Math.max(0, ...sample.map(({ length }) => length));
  if (width > COLUMNS_MAX) throw loadErrors.tooManyColumns(file, COLUMNS_MAX);
  const columns = Array.from({ length: width }, (_, column) => column);

  for (const isTime of [isDate, (cell: Cell) => readCounted(cell) !== undefined]) {
    const isData = (row: Row) =>
      row.some((cell, at) => isTime(cell) && row.some((each, other) => other !== at && isNumber(each)));
    const dataSample = sample.filter(isData);
    const mostly = (test: (cell: Cell) => boolean) => (column: number) =>
      2 * dataSample.filter((row) => test(row[column])).length > dataSample.length;
    const timeColumns = columns.filter(mostly(isTime));
    const [first] = timeColumns;
    if (first === undefined) continue;

    const headingRow = findHeading(
      rows,
      rows.findIndex((row) => isTime(row[first]) && isData(row)),
      (row) => isTime(row[first]),
    );
    const headings = (rows[headingRow] ?? []).map(textOf);
    const place = { file, row: headingRow + 1 };
    // Large numbers pass for times too, so those need the first column or a heading.
    const likely =
      isTime === isDate
        ? timeColumns
        : timeColumns.filter((at) => at === 0 || TIME_HEADING.test(headings[at] ?? ""));
    const time = chooseTimeColumn(likely, headings, timeColumn, place);
    if (time === undefined) continue;

    // Beside whole times, a column such as 00:01:00 is a duration.
    const clockColumns = mostly(isDateAlone)(time)
      ? columns.filter(mostly((cell) => clockText(cell) !== undefined))
      : [];
    const clockColumn = clockColumns.find((column) => column > time) ?? clockColumns[0];
    const others = columns.filter((column) => !likely.includes(column) && column !== clockColumn);
    const isText = mostly((cell) => !isMissing(cell) && !isNumber(cell));
    const hasNumbers = (column: number) => dataSample.some((row) => isNumber(row[column]));
    const isNumbers = (column: number) =>
      !isText(column) && (hasNumbers(column) || Boolean(headings[column]));
    return {
      headingRow,
      headings,
      width: headings.filter(Boolean).length >= 2 ? headings.length : COLUMNS_MAX,
      timeColumn: time,
      clockColumn,
      numberColumns: others.filter(isNumbers),
      textColumns: others.filter(isText),
    };
  }
  return undefined;
}

/** By its heading, in any letter case, or by its number. */
export function isColumnNamed(wanted: string, heading: string, number: number | undefined): boolean {
  const name = wanted.trim().toLowerCase();
  return name === heading.toLowerCase() || name === String(number);
}

function sampleOf<Item>(items: readonly Item[]): Item[] {
  const count = Math.min(items.length, SAMPLES);
  // Uneven steps, so that rows which alternate, as when every second one is empty, are all seen.
  const at = (index: number) => Math.floor(((index + ((index * 0.618) % 1)) * items.length) / count);
  return Array.from({ length: count }, (_, index) => items[at(index)] as Item);
}

export function isBlank(row: Row): boolean {
  return /^(?:#|\/\/)(?: |$|\p{L}{2})/u.test(textOf(row[0])) || row.every((cell) => textOf(cell) === "");
}

function isDateAlone(cell: Cell): boolean {
  return cell instanceof Date ? cell.getTime() % DAY_MS === 0 : !textOf(cell).includes(":");
}

/** The nearest row above the data that names two things or more. A line of units may lie between. */
function findHeading(rows: readonly Row[], firstData: number, hasTime: (row: Row) => boolean): number {
  let nearest = -1;
  for (let index = firstData - 1; index >= 0; index--) {
    const row = rows[index] as Row;
    if (isBlank(row) || (nearest < 0 && hasTime(row))) continue;
    const names = row.map(textOf).filter((text) => /\p{L}/u.test(text) && !/^[([].*[)\]]$/.test(text));
    if (names.length >= 2) return index;
    if (nearest < 0) nearest = index;
    if (names.length === 1 && textOf(row[0]) === "") return index;
  }
  return nearest;
}

function chooseTimeColumn(
  columns: readonly number[],
  headings: readonly string[],
  wanted: string | undefined,
  place: { file: string; row: number },
): number | undefined {
  const names = columns.map((column) => headings[column] || `${column + 1}`);
  if (wanted !== undefined && columns.length > 0) {
    const found = columns.find((column) => isColumnNamed(wanted, headings[column] ?? "", column + 1));
    if (found === undefined) throw loadErrors.noSuchColumn(place, "--time-column", wanted, names);
    return found;
  }
  const starts = columns.filter((column) => !END_HEADING.test(headings[column] ?? ""));
  if (starts.length > 1) throw loadErrors.ambiguousTimeColumn(place, names);
  return starts[0] ?? columns[0];
}
