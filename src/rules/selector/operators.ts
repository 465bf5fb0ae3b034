/** The operators of JMS selectors (Jakarta Messaging 3.1, 3.8.1). Unlike a rule's, they never fail or convert. */

/** An exact number is a bigint. Null is also "unknown", and an object is a value of a type that JMS lacks. */
export type SelectorValue = null | boolean | string | bigint | number | object;
export type Comparison = "=" | "<>" | "<" | "<=" | ">" | ">=";
export type Operator = "+" | "-" | "*" | "/";

const isNumeric = (value: SelectorValue) => typeof value === "bigint" || typeof value === "number";

export function not(value: SelectorValue): boolean | null {
  return typeof value === "boolean" ? !value : null;
}

export function and(left: SelectorValue, right: SelectorValue): boolean | null {
  if (left === false || right === false) return false;
  return left === true && right === true ? true : null;
}

export function or(left: SelectorValue, right: SelectorValue): boolean | null {
  return not(and(not(left), not(right)));
}

/** Values of unlike types compare as false, whatever the operator. */
export function compare(comparison: Comparison, left: SelectorValue, right: SelectorValue): boolean | null {
  if (left === null || right === null) return null;
  if (isNumeric(left) && isNumeric(right)) {
    if (typeof left === typeof right) return compareNumbers(comparison, left, right);
    return compareNumbers(comparison, Number(left), Number(right));
  }
  if (typeof left !== typeof right || typeof left === "object") return false;
  return comparison === "=" ? left === right : comparison === "<>" && left !== right;
}

function compareNumbers(comparison: Comparison, left: bigint | number, right: bigint | number): boolean {
  switch (comparison) {
    case "=":
      return left === right;
    case "<>":
      return left !== right;
    case "<":
      return left < right;
    case "<=":
      return left <= right;
    case ">":
      return left > right;
    case ">=":
      return left >= right;
  }
}

export function calculate(operator: Operator, left: SelectorValue, right: SelectorValue): SelectorValue {
  if (!isNumeric(left) || !isNumeric(right)) return null;
  if (typeof left === "number" || typeof right === "number") {
    return APPROXIMATE[operator](Number(left), Number(right));
  }
  return operator === "/" && right === 0n ? null : BigInt.asIntN(64, EXACT[operator](left, right));
}

type Arithmetic<Operand> = Readonly<Record<Operator, (left: Operand, right: Operand) => Operand>>;

const APPROXIMATE: Arithmetic<number> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
};

/** JavaScript's operators serve both types, but TypeScript cannot say so. */
const EXACT = APPROXIMATE as unknown as Arithmetic<bigint>;
