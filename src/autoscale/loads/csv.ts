/** A load in delimited text. */

import Papa from "papaparse";
import { loadErrors } from "../../errors/loads.ts";
import { findLayout } from "./layout.ts";
import type { ReadingOptions, Row, Series } from "./recording.ts";
import { TableReader } from "./table.ts";

/** The comma comes last, since it is also found in numbers and dates. */
const DELIMITERS = ["\t", ";", "|", ","];
const CHUNK_CHARACTERS = 64 * 1024;
const CHUNKS_IN_ROW_MAX = 4;
const HEAD_ROWS = 1000;

export function readCsv(file: string, written: string, options: ReadingOptions): Series[] {
  // The parser expects one kind of line end, and a file that was added to may have two.
  const text = written.includes("\r") ? written.replace(/\r\n?/g, "\n") : written;
  const delimiter = chooseDelimiter(text);
  const parse = (visit: (rows: Row[]) => void, rowsMax = 0) =>
    parseRows(file, text, delimiter, rowsMax, visit);
  const layoutWithin = (rowsMax: number) => {
    const parts: Row[][] = [];
    parse((rows) => parts.push([...rows]), rowsMax);
    return findLayout(file, parts.flat(), options.timeColumn);
  };
  // An export may begin with a long gap.
  const layout = layoutWithin(HEAD_ROWS) ?? layoutWithin(HEAD_ROWS * 100);
  if (!layout) throw loadErrors.noTable(file);

  const reader = new TableReader(file, layout, options, delimiter === ";");
  parse((rows) => {
    for (const row of rows) reader.add(row);
  });
  return reader.finish();
}

/** Stops soon after `rowsMax`, unless that is 0. */
function parseRows(
  file: string,
  text: string,
  delimiter: string,
  rowsMax: number,
  visit: (rows: Row[]) => void,
): void {
  const hasPaddedQuotes = text.includes(' "');
  let rowCount = 0;
  let chunksInRow = 0;
  const chunk = ({ data, errors }: Papa.ParseResult<string[]>, parser: Papa.Parser) => {
    // A chunk's unfinished last row is parsed again with the next.
    const fault = errors.find(({ type, row = 0 }) => type === "Quotes" && row < data.length);
    if (fault) throw loadErrors.badQuotes({ file, row: rowCount + (fault.row ?? 0) + 1 });
    chunksInRow = data.length === 0 ? chunksInRow + 1 : 0;
    if (chunksInRow > CHUNKS_IN_ROW_MAX) throw loadErrors.endlessRow({ file, row: rowCount + 1 });
    visit(hasPaddedQuotes ? data.map((row) => row.map(unquoted)) : data);
    rowCount += data.length;
    // The parser recurses from chunk to chunk, and would keep each one's rows until the end.
    data.length = 0;
    if (rowsMax > 0 && rowCount >= rowsMax) parser.abort();
  };
  // Its "fast mode" splits twice, and takes half as long again.
  const config = { delimiter, newline: "\n", fastMode: false, chunkSize: CHUNK_CHARACTERS, chunk };
  Papa.parse(text, config as Papa.ParseConfig);
}

/** The parser's own guess is misled by title rows and decimal commas, so only lines with a time or a number count. */
function chooseDelimiter(text: string): string {
  const lines = text
    .slice(0, CHUNK_CHARACTERS)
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
