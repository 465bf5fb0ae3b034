/** The series in a CSV file or a sheet. Rows are taken one by one, since keeping a year of them is what takes the time. */

import type { BuswayError } from "../../errors/busway-error.ts";
import { loadErrors, type Place } from "../../errors/loads.ts";
import { isBlank, type Layout, textOf } from "./layout.ts";
import { CPU, MEMORY, measureOf } from "./measures.ts";
import { isNumber, NumberColumn } from "./numbers.ts";
import type { Cell, Measure, ReadingOptions, Row, Series } from "./recording.ts";
import { RowGroups } from "./row-groups.ts";
import { TimeColumn } from "./time-column.ts";
import { clockText } from "./times.ts";

const ROW_NUMBER_HEADING = /^(?:|#|id|index|row|no\.?|nr\.?|unnamed: 0)$/i;

interface Column {
  readonly index: number;
  readonly measure: Measure;
  readonly numbers: NumberColumn;
}

export class TableReader {
  readonly #file: string;
  readonly #layout: Layout;
  readonly #options: ReadingOptions;
  readonly #times: TimeColumn;
  readonly #groups: RowGroups;
  readonly #columns: readonly Column[];
  #rowCount = 0;
  #hasData = false;
  /** Of a row without a time, which is a footer if no data follows. */
  #stray: BuswayError | undefined;

  constructor(file: string, layout: Layout, options: ReadingOptions, hasSemicolons = false) {
    this.#file = file;
    this.#layout = layout;
    this.#options = options;
    const placeOf = (row: number): Place => ({ file, row });
    this.#times = new TimeColumn(placeOf);
    this.#groups = new RowGroups(layout);
    const indexes = layout.numberColumns.filter((index) => !this.#groups.isKey(index));
    this.#columns = indexes.map((index) => {
      const measure = measureOf(layout.headings[index] ?? "");
      const isPercent = measure.metric === CPU || measure.metric === MEMORY;
      const context = { decimalMark: options.decimalMark, hasSemicolons, isPercent, placeOf };
      return { index, measure, numbers: new NumberColumn(context) };
    });
  }

  /** Every row, from the very first. */
  add(row: Row): void {
    const number = ++this.#rowCount;
    const { headingRow, width } = this.#layout;
    if (number <= headingRow + 1) return;
    const time = this.#timeIn(row);
    if (!this.#times.add(time, number)) {
      this.#passOver(row, time);
      return;
    }
    if (this.#stray) throw this.#stray;
    if (row.length > width && row.slice(width).some(isNumber)) {
      throw loadErrors.longRow({ file: this.#file, row: number }, width);
    }
    this.#hasData = true;
    this.#groups.add(row);
    for (const { index, numbers } of this.#columns) numbers.add(row[index], number);
  }

  finish(): Series[] {
    const { headings, headingRow, timeColumn } = this.#layout;
    const isUtc = /\b(?:UTC|GMT)\b(?![+-])/i.test(headings[timeColumn]?.replaceAll("_", " ") ?? "");
    const { timesMs, assumedZone } = this.#times.finish(
      isUtc ? { ...this.#options, timeZone: "UTC" } : this.#options,
    );

    return this.#columns.flatMap(({ index, measure: own, numbers }) => {
      const values = numbers.finish();
      if (values.every(Number.isNaN) || (this.#columns.length > 1 && isRowNumber(own.label, values)))
        return [];
      const label = own.label || `column ${index + 1}`;
      return this.#groups.all().map(({ measure, dimensions, positions }) => ({
        ...(measure ? combined(measure, own) : { ...own, label, name: own.label ? own.name : label }),
        file: this.#file,
        dimensions,
        timesMs: pick(timesMs, positions),
        values: pick(values, positions),
        heading: { row: Math.max(headingRow, 0) + 1, column: index + 1 },
        hasPercentSigns: numbers.hasPercentSigns,
        assumedZone: isUtc ? undefined : assumedZone,
      }));
    });
  }

  #timeIn(row: Row): Cell {
    const { timeColumn, clockColumn } = this.#layout;
    const cell = row[timeColumn];
    if (clockColumn === undefined) return cell;
    const date = cell instanceof Date ? cell.toISOString().slice(0, 10) : textOf(cell);
    return `${date} ${clockText(row[clockColumn]) ?? textOf(row[clockColumn])}`;
  }

  /** Empty rows, comments, repeated headings, a line of units and a footer are no faults. */
  #passOver(row: Row, time: Cell): void {
    const { headings, timeColumn } = this.#layout;
    const text = textOf(row[timeColumn]);
    if (isBlank(row) || (text !== "" && text === headings[timeColumn])) return;
    const fault = () => loadErrors.badTime({ file: this.#file, row: this.#rowCount }, time);
    if (/^\d+[-/.]\d/.test(text)) throw this.#stray ?? fault();
    if (this.#hasData) this.#stray ??= fault();
  }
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
