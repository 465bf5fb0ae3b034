/** A load in delimited text. */

import Papa from "papaparse";
import { loadErrors } from "../../errors/loads.ts";
import { findLayout } from "./layout.ts";
import type { ReadingOptions, Series } from "./recording.ts";
import { readTable } from "./table.ts";

/** The comma comes last, since it is also found in numbers and dates. */
const DELIMITERS = ["\t", ";", "|", ","];
const SAMPLE_CHARACTERS = 64 * 1024;

export function readCsv(file: string, written: string, options: ReadingOptions): Series[] {
  // The parser expects one kind of line end, and a file that was added to may have two.
  const text = written.includes("\r") ? written.replace(/\r\n?/g, "\n") : written;
  const delimiter = chooseDelimiter(text);
  const { data: rows, errors } = Papa.parse<string[]>(text, { delimiter, newline: "\n" });
  const unclosed = errors.find(({ type }) => type === "Quotes");
  if (unclosed) throw loadErrors.badQuotes({ file, row: (unclosed.row ?? 0) + 1 });

  const trimmed = /[ \t]"/.test(text) ? rows.map((row) => row.map(unquoted)) : rows;
  const layout = findLayout(file, trimmed, options.timeColumn);
  if (!layout) throw loadErrors.noTable(file);
  return readTable({ file, rows: trimmed, layout, hasSemicolons: delimiter === ";" }, options);
}

/** The parser's own guess is misled by title rows and decimal commas, so only lines with a time or a number count. */
function chooseDelimiter(text: string): string {
  const lines = text
    .slice(0, SAMPLE_CHARACTERS)
    .split("\n")
    .filter((line) => /\d:\d\d|^"?\d/.test(line) && !line.startsWith("#"))
    .map((line) => line.replace(/"[^"]*"/g, "0").trim());
  const isInMost = (delimiter: string) =>
    2 * lines.filter((line) => line.includes(delimiter)).length > lines.length;
  const countOf = (delimiter: string) => lines.filter((line) => line.includes(delimiter)).length;
  return (
    DELIMITERS.find(isInMost) ??
    (DELIMITERS.toSorted((one, other) => countOf(other) - countOf(one))[0] as string)
  );
}

/** A space after the delimiter hides a cell's quotes from the parser. */
function unquoted(cell: string): string {
  return cell.replace(/^\s+"(.*)"\s*$/, "$1");
}
