/** C#'s binary numeric promotion: the one type in which an operator sees both of its operands. */

import type { Decimal } from "./decimal.ts";
import {
  INTEGER_RANGES,
  isNumeric,
  isReal,
  isTyped,
  type NumericValue,
  plainNumber,
  type Value,
  type Whole,
} from "./value.ts";

export type Promoted =
  | { readonly type: "int" | "uint" | "long" | "ulong"; readonly left: Whole; readonly right: Whole }
  | { readonly type: "float" | "double"; readonly left: number; readonly right: number }
  | { readonly type: "decimal"; readonly left: Decimal; readonly right: Decimal };

/** Undefined unless both are numbers with a common type. */
export function promote(left: Value, right: Value): Promoted | undefined {
  // The usual case first: a property and a literal, which is a long or a double.
  if (isTyped(right) && (right.type === "long" || right.type === "double")) {
    const leftNumber = plainNumber(left);
    if (leftNumber !== undefined && typeof right.value === "number") {
      return { type: isReal(left) ? "double" : right.type, left: leftNumber, right: right.value };
    }
  }

  if (!isNumeric(left) || !isNumeric(right)) return undefined;
  if (left.type === "decimal" || right.type === "decimal") {
    if (isReal(left) || isReal(right)) return undefined;
    return { type: "decimal", left: asDecimal(left), right: asDecimal(right) };
  }
  if (left.type === "double" || right.type === "double") {
    return { type: "double", left: Number(left.value), right: Number(right.value) };
  }
  if (isReal(left) || isReal(right)) {
    return { type: "float", left: Math.fround(Number(left.value)), right: Math.fround(Number(right.value)) };
  }

  const hasSigned = INTEGER_RANGES[left.type].min !== 0 || INTEGER_RANGES[right.type].min !== 0;
  let type: Promoted["type"] = "int";
  if (left.type === "ulong" || right.type === "ulong") {
    if (hasSigned) return undefined;
    type = "ulong";
  } else if (left.type === "long" || right.type === "long") {
    type = "long";
  } else if (left.type === "uint" || right.type === "uint") {
    type = hasSigned ? "long" : "uint";
  }
  return { type, left: left.value, right: right.value };
}

function asDecimal(number: NumericValue): Decimal {
  return number.type === "decimal" ? number.value : { units: BigInt(number.value), scale: 0 };
}
