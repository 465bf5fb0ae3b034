/** `format()`, which is .NET's composite formatting: `{index,width:style}`. */

import { type Arguments, carries, type Functions } from "../arguments.ts";
import { isInteger, toText } from "../values.ts";
import { joined } from "./text.ts";

const PIECE = /\{\{|\}\}|\{(\d+) *(?:, *(-?\d{1,4}) *)?(?::([^{}]*))?\}|[{}]|[^{}]+/g;

const STEPS_PER_STYLE = 200;

function decimal(value: number | bigint, options: Intl.NumberFormatOptions): string {
  return new Intl.NumberFormat("en-US", { useGrouping: false, ...options }).format(value);
}

const withPlaces = (places: number) => ({ minimumFractionDigits: places, maximumFractionDigits: places });

function styled(value: number | bigint, style: string): string | undefined {
  const [, letter = "", digits] = /^([a-z])(1?\d)?$/i.exec(style) ?? [];
  const places = Number(digits ?? 2);
  if (/[dx]/i.test(letter) && !isInteger(value)) return undefined;
  switch (letter.toUpperCase()) {
    case "G":
      return String(value);
    case "D":
      return String(value).replace(/\d+/, (number) => number.padStart(Number(digits ?? 0), "0"));
    case "X": {
      const hex = BigInt.asUintN(64, BigInt(value)).toString(16);
      return (letter === "X" ? hex.toUpperCase() : hex).padStart(Number(digits ?? 0), "0");
    }
    case "F":
      return decimal(value, withPlaces(places));
    case "N":
      return decimal(value, { ...withPlaces(places), useGrouping: true });
  }

  const [pattern, whole = "", zeros = "", optional = ""] =
    /^([#,]*0{0,20})(?:\.(0{0,10})(#{0,10}))?$/.exec(style) ?? [];
  if (pattern === undefined) return undefined;
  return decimal(value, {
    useGrouping: whole.includes(","),
    minimumIntegerDigits: Math.max(1, whole.replace(/[#,]/g, "").length),
    minimumFractionDigits: zeros.length,
    maximumFractionDigits: zeros.length + optional.length,
  });
}

function formatPiece([piece, index, width = "0", style]: RegExpMatchArray, args: Arguments): string {
  if (piece === "{{" || piece === "}}") return piece.charAt(0);
  if (piece === "{" || piece === "}") args.refuse(0, "a format whose plain braces are doubled");
  if (index === undefined) return piece;
  if (!args.has(Number(index) + 1)) args.refuse(0, `a format with places for ${args.length - 1} values`);

  const value = args.any(Number(index) + 1);
  const isStyled = style && (typeof value === "number" || typeof value === "bigint");
  args.spend(isStyled ? STEPS_PER_STYLE : 1);
  const text = isStyled ? styled(value, style) : toText(value);
  if (text === undefined) return args.refuse(0, "a format whose styles are D, F, G, N, X or digits");
  return width.startsWith("-") ? text.padEnd(-Number(width)) : text.padStart(Number(width));
}

export const formatFunctions: Functions = {
  format: carries(1, Infinity, (args) => {
    return joined(Array.from(args.text(0).matchAll(PIECE), (match) => formatPiece(match, args)));
  }),
};
