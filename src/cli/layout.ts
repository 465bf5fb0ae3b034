/** Results laid out for people. Every value passes through `printable`. */

import { printable } from "./terminal-text.ts";

const GAP = "  ";

export type Columns<Row> = Readonly<Record<string, (row: Row) => unknown>>;

export function table<Row>(rows: readonly Row[], columns: Columns<Row>): string {
  const cellsOf = (row: Row) => Object.values(columns).map((cellOf) => textOf(cellOf(row)));
  return aligned([Object.keys(columns), ...rows.map(cellsOf)]);
}

/** A property a line. Those of a nested object are named by their path, as in `counts.active`. */
export function details(object: object): string {
  return aligned(propertiesOf(object, ""));
}

export function sentence(text: string): string {
  return `${printable(text)}\n`;
}

function propertiesOf(object: object, prefix: string): string[][] {
  return Object.entries(object).flatMap(([name, value]) => {
    const isNested = typeof value === "object" && value !== null && !Array.isArray(value);
    if (isNested) return propertiesOf(value, `${prefix}${name}.`);
    return value === undefined ? [] : [[printable(prefix + name), textOf(value)]];
  });
}

function textOf(value: unknown): string {
  return printable(Array.isArray(value) ? value.join(", ") : String(value ?? "-"));
}

function aligned(lines: readonly string[][]): string {
  const widths: number[] = [];
  for (const cells of lines) {
    for (const [column, cell] of cells.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const padded = (cell: string, column: number) =>
    column === widths.length - 1 ? cell : cell.padEnd(widths[column] ?? 0);
  return lines.map((cells) => `${cells.map(padded).join(GAP)}\n`).join("");
}
