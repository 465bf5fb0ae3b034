/** The arithmetic operators, as checked C# binds them. */

import { ruleFailures } from "../../errors/rules.ts";
import { LIMITS } from "../limits.ts";
import { isLifted } from "./comparison.ts";
import { calculateDecimal } from "./decimal.ts";
import { type Promoted, promote } from "./promotion.ts";
import { toText } from "./text.ts";
import { isDateInRange } from "./ticks.ts";
import {
  fits,
  isDate,
  isInteger,
  isNumeric,
  isReal,
  isTimeSpan,
  operandName,
  type Result,
  type TimeValue,
  toWhole,
  type Value,
  type Whole,
} from "./value.ts";

export type Sign = "+" | "-";
export type ArithmeticOperator = Sign | "*" | "/" | "%";

export function calculate(operator: ArithmeticOperator, left: Result, right: Result): Result {
  if (left === undefined || right === undefined) return undefined;
  if (operator === "+" && (typeof left === "string" || typeof right === "string")) {
    return concatenate(toText(left), toText(right));
  }
  const numbers = promote(left, right);
  if (numbers !== undefined) return calculateNumbers(operator, numbers);
  if (isLifted(left, right)) return null;
  const time = operator === "+" || operator === "-" ? calculateTimes(operator, left, right) : undefined;
  if (time === undefined) throw ruleFailures.operands(operator, operandName(left), operandName(right));
  return time;
}

export function applySign(sign: Sign, operand: Result): Result {
  if (operand === undefined || operand === null) return operand;
  if (isReal(operand)) return sign === "+" ? operand : { type: operand.type, value: -operand.value };
  if (isTimeSpan(operand)) return calculate(sign, { type: "timeSpan", value: 0n }, operand);
  const isUnsignedLong = isInteger(operand) && operand.type === "ulong";
  if (!isNumeric(operand) || (isUnsignedLong && sign === "-")) {
    throw ruleFailures.operand(sign, operandName(operand));
  }
  // The zero's type brings about unary promotion: a negated uint is a long, and the rest at least an int.
  return calculate(sign, { type: sign === "-" ? "int" : "ubyte", value: 0 }, operand);
}

function concatenate(left: string, right: string): string {
  if (left.length + right.length > LIMITS.builtTextLength) {
    throw ruleFailures.tooLong("A concatenated string", LIMITS.builtTextLength);
  }
  return left + right;
}

function calculateNumbers(operator: ArithmeticOperator, numbers: Promoted): Value {
  switch (numbers.type) {
    case "decimal":
      return { type: "decimal", value: calculateDecimal(operator, numbers.left, numbers.right) };
    case "double":
      return { type: "double", value: calculateReals(operator, numbers.left, numbers.right) };
    case "float":
      return { type: "float", value: Math.fround(calculateReals(operator, numbers.left, numbers.right)) };
    default: {
      const value = calculateWholes(operator, numbers.left, numbers.right);
      if (!fits(numbers.type, value)) throw ruleFailures.overflow();
      return { type: numbers.type, value };
    }
  }
}

function calculateReals(operator: ArithmeticOperator, left: number, right: number): number {
  switch (operator) {
    case "+":
      return left + right;
    case "-":
      return left - right;
    case "*":
      return left * right;
    case "/":
      return left / right;
    case "%":
      return left % right;
  }
}

const BIG_OPERATORS: Readonly<Record<ArithmeticOperator, (left: bigint, right: bigint) => bigint>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
  "%": (left, right) => left % right,
};

function calculateWholes(operator: ArithmeticOperator, left: Whole, right: Whole): Whole {
  if (right === 0 && (operator === "/" || operator === "%")) throw ruleFailures.divideByZero();
  if (typeof left === "number" && typeof right === "number") {
    // Taking off the remainder first makes the division exact.
    const result = calculateReals(operator, operator === "/" ? left - (left % right) : left, right);
    // Adding zero turns -0, which integers lack, into 0.
    if (Number.isSafeInteger(result)) return result + 0;
  }
  return toWhole(BIG_OPERATORS[operator](BigInt(left), BigInt(right)));
}

function calculateTimes(sign: Sign, left: Value, right: Value): TimeValue | undefined {
  if (isDate(left) && isTimeSpan(right)) {
    const value = BIG_OPERATORS[sign](left.value, right.value);
    if (!isDateInRange(value)) throw ruleFailures.dateOverflow();
    return { type: left.type, value };
  }
  if ((isTimeSpan(left) && isTimeSpan(right)) || (sign === "-" && isDate(left) && isDate(right))) {
    const value = BIG_OPERATORS[sign](left.value, right.value);
    if (!fits("long", value)) throw ruleFailures.timeSpanOverflow();
    return { type: "timeSpan", value };
  }
  return undefined;
}
