/** A column of numbers, with either decimal mark and any grouping of thousands. */

import { loadErrors, type Place } from "../../errors/loads.ts";
import type { Cell, ReadingOptions } from "./recording.ts";

type Mark = NonNullable<ReadingOptions["decimalMark"]>;

const NUMBER_CHARACTERS_MAX = 64;
const MISSING = /^(?:|-+|[–—?]|#?n\/?a|null|nil|nan|none|undefined|missing|no data|\\n)$/i;
const SPACING = /[\s'’%]/g;
const WHOLE = /^\d+$/;
const SPELLINGS: Readonly<Record<Mark, RegExp>> = {
  point: /^[+-]?(?:\d+\.?\d*|\.\d+|[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+(?:\.\d*)?)(?:e[+-]?\d+)?$/i,
  comma: /^[+-]?(?:\d+,?\d*|,\d+|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?)(?:e[+-]?\d+)?$/i,
};

export function isMissing(cell: Cell): boolean {
  return cell === undefined || cell === null || (typeof cell === "string" && MISSING.test(cell.trim()));
}

export function isNumber(cell: Cell): boolean {
  return typeof cell === "number" || (typeof cell === "string" && marksOf(cell).length > 0);
}

export interface NumberContext {
  readonly decimalMark: Mark | undefined;
  /** Semicolons part the cells mostly where a point groups thousands. */
  readonly hasSemicolons: boolean;
  readonly isPercent: boolean;
  placeOf(index: number): Place;
}

/** A missing value becomes NaN. */
export function readNumbers(cells: readonly Cell[], context: NumberContext): Float64Array {
  const mark = context.decimalMark ?? chooseMark(cells, context);
  const values = new Float64Array(cells.length);
  for (let index = 0; index < cells.length; index++) {
    const cell = cells[index];
    const value =
      typeof cell === "string" ? readNumber(cell, mark) : typeof cell === "number" ? cell : Number.NaN;
    values[index] = value;
    if (value >= 0 && value < Infinity) continue;
    if (value < 0) throw loadErrors.negative(context.placeOf(index), cell);
    if (!isMissing(cell)) throw loadErrors.badNumber(context.placeOf(index), cell, mark);
  }
  return values;
}

function readNumber(cell: string, mark: Mark): number {
  if (cell.length > NUMBER_CHARACTERS_MAX) return Number.NaN;
  const spelling = SPELLINGS[mark];
  if (mark === "point" && spelling.test(cell) && !cell.includes(",")) return Number(cell);
  const text = cell.normalize("NFKC").replace(SPACING, "");
  if (!spelling.test(text)) return Number.NaN;
  return Number(mark === "point" ? text.replaceAll(",", "") : text.replaceAll(".", "").replace(",", "."));
}

function marksOf(cell: string): Mark[] {
  return (["point", "comma"] as const).filter((mark) => !Number.isNaN(readNumber(cell, mark)));
}

/** One cell that can be read in only one way settles it. Only the likes of 1,234 leave a doubt. */
function chooseMark(cells: readonly Cell[], context: NumberContext): Mark {
  let doubtful = -1;
  let longestWhole = 0;
  for (let index = 0; index < cells.length; index++) {
    const cell = cells[index];
    if (typeof cell !== "string") continue;
    if (WHOLE.test(cell)) {
      longestWhole = Math.max(longestWhole, cell.length);
      continue;
    }
    const [mark, other] = marksOf(cell);
    if (mark && !other) return mark;
    if (other && doubtful < 0 && /[.,]/.test(cell)) doubtful = index;
  }
  if (doubtful < 0) return "point";

  const cell = cells[doubtful] as string;
  const [written, other] = cell.includes(",") ? (["comma", "point"] as const) : (["point", "comma"] as const);
  const isDecimal = context.isPercent || longestWhole > 3 || (written === "point" && !context.hasSemicolons);
  if (isDecimal) return written;
  // Hundreds stand bare, and every other number has just three digits after the mark.
  if (longestWhole === 3) return other;
  throw loadErrors.ambiguousNumber(context.placeOf(doubtful), cell);
}
