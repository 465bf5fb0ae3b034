/** CSV that a spreadsheet opens as data. */

export type Cell = string | number | undefined;

/** What a spreadsheet would take for the start of a formula. */
const FORMULA = /^[\s]*[=+\-@]|^[\t\r]/;

export function toCsv<Row>(
  rows: readonly Row[],
  columns: Readonly<Record<string, (row: Row) => Cell>>,
): string {
  const cellsOf = (row: Row) => Object.values(columns).map((cellOf) => cellOf(row));
  const lines = [Object.keys(columns), ...rows.map(cellsOf)];
  return lines.map((cells) => `${cells.map(textOf).join(",")}\r\n`).join("");
}

function textOf(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = FORMULA.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
