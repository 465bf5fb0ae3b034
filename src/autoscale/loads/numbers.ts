/** A column of numbers, with either decimal mark and any grouping of thousands. */

import { loadErrors, type Place } from "../../errors/loads.ts";
import type { Cell, ReadingOptions } from "./recording.ts";

type Mark = NonNullable<ReadingOptions["decimalMark"]>;

const NUMBER_CHARACTERS_MAX = 64;
const MISSING = /^(?:|-+|[–—?]|#?n\/?a|null|nil|nan|none|undefined|missing|no data|\\n)$/i;
const SPACING = /[\s'’%]/g;
/** A double holds so many digits exactly, so that one division rounds as `Number` does. */
const EXACT_DIGITS = 15;
const ZERO = "0".charCodeAt(0);
const PLAIN = /^\d+(?:\.\d+)?$/;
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
  placeOf(position: number): Place;
}

/** One cell that can be read in only one way settles the mark. Only the likes of 1,234 wait for that. */
export class NumberColumn {
  hasPercentSigns = false;
  readonly #context: NumberContext;
  readonly #values: number[] = [];
  readonly #doubts: { index: number; cell: string; position: number }[] = [];
  #mark: Mark | undefined;
  #hasHundreds = false;
  #hasThousands = false;

  constructor(context: NumberContext) {
    this.#context = context;
    this.#mark = context.decimalMark;
  }

  add(cell: Cell, position: number): void {
    if (typeof cell !== "string") {
      this.#values.push(this.#checked(typeof cell === "number" ? cell : Number.NaN, cell, position));
      return;
    }
    if (cell.endsWith("%")) this.hasPercentSigns = true;
    if (this.#mark === undefined) this.#learnFrom(cell, position);
    this.#values.push(this.#checked(readNumber(cell, this.#mark ?? "point"), cell, position));
  }

  /** A missing value is NaN. */
  finish(): Float64Array {
    const values = new Float64Array(this.#values);
    const [first] = this.#doubts;
    const mark = this.#mark ?? (first && this.#likelyMark(first.cell, first.position));
    for (const { index, cell } of this.#doubts) values[index] = readNumber(cell, mark as Mark);
    return values;
  }

  #learnFrom(cell: string, position: number): void {
    if (WHOLE.test(cell)) {
      this.#hasHundreds ||= cell.length === 3;
      this.#hasThousands ||= cell.length > 3;
      return;
    }
    const [mark, other] = marksOf(cell);
    if (!other) this.#mark = mark;
    else if (/[.,]/.test(cell)) this.#doubts.push({ index: this.#values.length, cell, position });
  }

  #likelyMark(cell: string, position: number): Mark {
    const { isPercent, hasSemicolons, placeOf } = this.#context;
    const written = cell.includes(",") ? "comma" : "point";
    const isDecimal = isPercent || this.hasPercentSigns || this.#hasThousands;
    if (isDecimal || (written === "point" && !hasSemicolons)) return written;
    // Hundreds stand bare, and every other number has just three digits after the mark.
    if (this.#hasHundreds) return written === "comma" ? "point" : "comma";
    throw loadErrors.ambiguousNumber(placeOf(position), cell);
  }

  #checked(value: number, cell: Cell, position: number): number {
    if ((value >= 0 && value < Infinity) || isMissing(cell)) return value;
    const place = this.#context.placeOf(position);
    throw value < 0
      ? loadErrors.negative(place, cell)
      : loadErrors.badNumber(place, cell, this.#mark ?? "point");
  }
}

function readNumber(cell: string, mark: Mark): number {
  if (cell.length > NUMBER_CHARACTERS_MAX) return Number.NaN;
  const plain = readPlain(cell, mark === "point" ? "." : ",");
  if (plain >= 0) return plain;
  if (mark === "point" && PLAIN.test(cell)) return Number(cell);
  const text = cell.normalize("NFKC").replace(SPACING, "");
  if (!SPELLINGS[mark].test(text)) return Number.NaN;
  return Number(mark === "point" ? text.replaceAll(",", "") : text.replaceAll(".", "").replace(",", "."));
}

/** Digits with at most one mark among them, as nearly every cell is, or else -1. */
function readPlain(cell: string, mark: string): number {
  if (cell.length === 0 || cell.length > EXACT_DIGITS) return -1;
  let digits = 0;
  let scale = 0;
  for (let index = 0; index < cell.length; index++) {
    const digit = cell.charCodeAt(index) - ZERO;
    if (digit >= 0 && digit <= 9) {
      digits = digits * 10 + digit;
      scale *= 10;
    } else if (cell[index] === mark && scale === 0 && index > 0) {
      scale = 1;
    } else {
      return -1;
    }
  }
  return digits / (scale || 1);
}

function marksOf(cell: string): Mark[] {
  return (["point", "comma"] as const).filter((mark) => !Number.isNaN(readNumber(cell, mark)));
}
