/** The comparison operators, as C# binds them. */

import { ruleFailures } from "../../errors/rules.ts";
import { convertToGuid } from "./conversion.ts";
import { alignDecimals } from "./decimal.ts";
import { promote } from "./promotion.ts";
import {
  isDate,
  isNumeric,
  isTimeSpan,
  isTyped,
  operandName,
  plainNumber,
  type Result,
  type Truth,
  type Value,
  type Whole,
} from "./value.ts";

/** An operator as its answer for each way that the left operand can stand to the right. */
export interface Comparison {
  /** As C# spells it, for errors. */
  readonly symbol: string;
  readonly below: boolean;
  readonly equal: boolean;
  readonly above: boolean;
  /** The operands differ and have no order, like two strings or a NaN. */
  readonly apart: boolean;
}

export const COMPARISONS = {
  "=": { symbol: "==", below: false, equal: true, above: false, apart: false },
  "<>": { symbol: "!=", below: true, equal: false, above: true, apart: true },
  "<": { symbol: "<", below: true, equal: false, above: false, apart: false },
  "<=": { symbol: "<=", below: true, equal: true, above: false, apart: false },
  ">": { symbol: ">", below: false, equal: false, above: true, apart: false },
  ">=": { symbol: ">=", below: false, equal: true, above: true, apart: false },
} as const satisfies Record<string, Comparison>;

export const needsOrder = (comparison: Comparison) => comparison.below !== comparison.above;

export function compareNumbers(comparison: Comparison, left: Whole, right: Whole): boolean {
  if (left < right) return comparison.below;
  if (left > right) return comparison.above;
  return left === right ? comparison.equal : comparison.apart;
}

export function compare(comparison: Comparison, left: Result, right: Result): Truth {
  if (left === undefined || right === undefined) return undefined;
  const leftNumber = plainNumber(left);
  const rightNumber = plainNumber(right);
  if (leftNumber !== undefined && rightNumber !== undefined) {
    return compareNumbers(comparison, leftNumber, rightNumber);
  }

  const numbers = promote(left, right);
  if (numbers?.type === "decimal") {
    const [leftUnits, rightUnits] = alignDecimals(numbers.left, numbers.right);
    return compareNumbers(comparison, leftUnits, rightUnits);
  }
  if (numbers !== undefined) return compareNumbers(comparison, numbers.left, numbers.right);
  if ((isDate(left) && isDate(right)) || (isTimeSpan(left) && isTimeSpan(right))) {
    return compareNumbers(comparison, left.value, right.value);
  }

  if (needsOrder(comparison)) {
    if (isLifted(left, right)) return false;
  } else {
    const isEqual = equals(left, right);
    if (isEqual !== undefined) return isEqual ? comparison.equal : comparison.apart;
  }
  throw ruleFailures.operands(comparison.symbol, operandName(left), operandName(right));
}

/** C# extends the operators of numbers and times to null: an order is then false, and a sum null. */
export function isLifted(left: Value, right: Value): boolean {
  if (left !== null && right !== null) return false;
  const other = left ?? right;
  return other === null || isNumeric(other) || isDate(other) || isTimeSpan(other);
}

/** For types without an order. Undefined when the two cannot be compared. */
function equals(left: Value, right: Value): boolean | undefined {
  if (left === null || right === null) return left === right;
  if (!isTyped(left)) {
    if (isTyped(right)) return equals(right, left);
    return typeof left === typeof right ? left === right : undefined;
  }
  if (!isTyped(right)) {
    if (left.type !== "guid" || typeof right !== "string") return undefined;
    return left.value === convertToGuid(right);
  }
  if (left.type === "binary" && right.type === "binary") return left.value.equals(right.value);
  return left.type === right.type && left.type !== "opaque" ? left.value === right.value : undefined;
}
