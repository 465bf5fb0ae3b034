/** The series in a CSV file or a sheet: one a column, or one for each metric and entity that its rows name. */

import type { Place } from "../../errors/loads.ts";
import { METRICS } from "../../metrics/catalogue.ts";
import { type Layout, textOf } from "./layout.ts";
import { CPU, MEMORY, measureOf } from "./measures.ts";
import { isMissing, readNumbers } from "./numbers.ts";
import type { Cell, Measure, ReadingOptions, Row, Series } from "./recording.ts";
import { clockText, readTimes } from "./times.ts";

const DIMENSIONS = new Set(
  Object.values(METRICS).flatMap(({ dimensions }) => dimensions.map((name) => name.toLowerCase())),
);
const METRIC_HEADING = /^(?:metric(?:name)?|name|series|measure|counter)$/;
const ENTITY_HEADING = /^(?:entity|queue|topic)(?:name)?$/;
const ROW_NUMBER_HEADING = /^(?:|#|id|index|row|no\.?|nr\.?|unnamed: 0)$/i;

export interface Table {
  readonly file: string;
  readonly rows: readonly Row[];
  readonly layout: Layout;
  readonly hasSemicolons?: boolean;
}

interface Group {
  readonly measure?: Measure;
  readonly dimensions: Record<string, string>;
  /** Among the data rows. Undefined for all of them. */
  readonly positions?: number[];
}

export function readTable(table: Table, options: ReadingOptions): Series[] {
  const { file, rows, layout, hasSemicolons = false } = table;
  const { dataRows, headings, headingRow } = layout;
  const placeOf = (position: number): Place => ({ file, row: (dataRows[position] as number) + 1 });
  const cellsOf = (column: number) => dataRows.map((index) => rows[index]?.[column]);

  const isUtc = /\b(?:UTC|GMT)\b(?![+-])/i.test(headings[layout.timeColumn]?.replaceAll("_", " ") ?? "");
  const times = readTimes(
    timeCells(layout, cellsOf),
    isUtc ? { ...options, timeZone: "UTC" } : options,
    placeOf,
  );
  const groups = groupRows(layout, cellsOf);

  return layout.numberColumns.flatMap((column) => {
    const own = measureOf(headings[column] ?? "");
    const cells = cellsOf(column);
    if (cells.every(isMissing)) return [];
    const isPercent = own.metric === CPU || own.metric === MEMORY || textOf(cells[0]).endsWith("%");
    const values = readNumbers(cells, {
      decimalMark: options.decimalMark,
      hasSemicolons,
      isPercent,
      placeOf,
    });
    if (layout.numberColumns.length > 1 && isRowNumber(own.label, values)) return [];

    const label = own.label || `column ${column + 1}`;
    return groups.map(({ measure, dimensions, positions }) => ({
      ...(measure ? combined(measure, own) : { ...own, label, name: own.label ? own.name : label }),
      file,
      dimensions,
      timesMs: pick(times.timesMs, positions),
      values: pick(values, positions),
      heading: { row: Math.max(headingRow, 0) + 1, column: column + 1 },
      assumedZone: times.assumedZone,
    }));
  });
}

function timeCells({ timeColumn, clockColumn }: Layout, cellsOf: (column: number) => Cell[]): Cell[] {
  const dates = cellsOf(timeColumn);
  if (clockColumn === undefined) return dates;
  const dateTexts = dates.map((cell) =>
    cell instanceof Date ? cell.toISOString().replace("T00:00:00.000Z", "") : textOf(cell),
  );
  // Beside whole times, a column such as 00:01:00 is a duration.
  if (dateTexts.some((text) => text.includes(":"))) return dates;
  return cellsOf(clockColumn).map(
    (cell, position) => `${dateTexts[position]} ${clockText(cell) ?? textOf(cell)}`,
  );
}

/** A long table has a row for each time and series, and text columns that say which series. */
function groupRows({ textColumns, headings }: Layout, cellsOf: (column: number) => Cell[]): Group[] {
  const keyed = textColumns.flatMap((column) => {
    const heading = (headings[column] ?? "").toLowerCase().replace(/[^a-z]/g, "");
    const name = ENTITY_HEADING.test(heading) ? "entityname" : heading;
    const isKey = DIMENSIONS.has(name) || METRIC_HEADING.test(name);
    return isKey ? [{ name, texts: cellsOf(column).map(textOf) }] : [];
  });
  const [first] = keyed;
  if (!first) return [{ dimensions: {} }];

  const metricColumn = keyed.find(({ name }) => METRIC_HEADING.test(name));
  const groups = new Map<string, Group>();
  for (let position = 0; position < first.texts.length; position++) {
    const key = keyed.map(({ texts }) => texts[position]).join("\n");
    let group = groups.get(key);
    if (!group) {
      const named = keyed.filter((each) => each !== metricColumn && each.texts[position] !== "");
      const dimensions = Object.fromEntries(
        named.map(({ name, texts }) => [name, (texts[position] as string).toLowerCase()]),
      );
      const measure = metricColumn && measureOf(metricColumn.texts[position] as string);
      group = { measure, dimensions, positions: [] };
      groups.set(key, group);
    }
    group.positions?.push(position);
  }
  return [...groups.values()];
}

/** The row names the metric, and the column its aggregation or, if it is another thing, that. */
function combined(ofRow: Measure, ofColumn: Measure): Measure {
  if (ofColumn.name === "") return { ...ofRow, aggregation: ofColumn.aggregation ?? ofRow.aggregation };
  const label = `${ofRow.label} ${ofColumn.label}`;
  return { ...ofColumn, label, name: label, metric: ofColumn.metric ?? ofRow.metric };
}

function isRowNumber(heading: string, values: Float64Array): boolean {
  return (
    ROW_NUMBER_HEADING.test(heading) &&
    values.every((value, index) => value === (values[0] as number) + index)
  );
}

function pick(values: Float64Array, positions: readonly number[] | undefined): Float64Array {
  return positions ? Float64Array.from(positions, (position) => values[position] as number) : values;
}
