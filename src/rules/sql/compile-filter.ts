/**
 * Turns a predicate into a closure. Most tests hold one property against constants; those get a closure that
 * answers the usual types by itself and leaves the rest to the general operators.
 */

import { LIMITS } from "../limits.ts";
import type { MessageReader } from "../message-reader.ts";
import { COMPARISONS, type Comparison, compare, compareNumbers, needsOrder } from "../values/comparison.ts";
import { toText } from "../values/text.ts";
import { plainNumber, type Result, type Truth } from "../values/value.ts";
import { compileExpression, type FieldOf, type Operand, precompute } from "./compile-expression.ts";
import { compileLike, type LikePattern } from "./like.ts";
import type { Expression, Predicate } from "./syntax.ts";

export type Test = (message: MessageReader) => Truth;

/** What a predicate compiles to when no message can change its answer, such as `1=1`. */
export const ALWAYS: Test = () => true;
export const NEVER: Test = () => false;

/** Reading a pattern costs about as much as scanning this many characters, for each of its own. */
const STEPS_PER_PATTERN_CHARACTER = 256;

export function compileFilter(predicate: Predicate, fieldOf: FieldOf): Test {
  const operand = (expression: Expression) => compileExpression(expression, fieldOf);
  switch (predicate.kind) {
    case "and":
    case "or": {
      const left = compileFilter(predicate.left, fieldOf);
      const right = compileFilter(predicate.right, fieldOf);
      return junction(predicate.kind === "or", left, right);
    }
    case "not":
      return negation(compileFilter(predicate.operand, fieldOf));
    case "exists": {
      const field = fieldOf(predicate.property);
      return (message) => message.read(field) !== undefined;
    }
    case "isNull": {
      const field = fieldOf(predicate.property);
      return (message) => (message.read(field) ?? null) === null;
    }
    case "compare":
      return comparisonTest(predicate.comparison, operand(predicate.left), operand(predicate.right));
    case "in":
      return membershipTest(operand(predicate.subject), predicate.items.map(operand));
    case "like":
      return likeTest(operand(predicate.subject), operand(predicate.pattern), operand(predicate.escapeText));
  }
}

/** AND or OR. `decisive` is the answer that settles it: false for AND, true for OR. */
function junction(decisive: boolean, left: Test, right: Test): Test {
  if (left === ALWAYS || left === NEVER) return (left === ALWAYS) === decisive ? left : right;
  return (message) => {
    const first = left(message);
    if (first === decisive) return decisive;
    const second = right(message);
    return first === undefined && second !== decisive ? undefined : second;
  };
}

function negation(operand: Test): Test {
  if (operand === ALWAYS) return NEVER;
  if (operand === NEVER) return ALWAYS;
  return (message) => {
    const truth = operand(message);
    return truth === undefined ? undefined : !truth;
  };
}

function comparisonTest(comparison: Comparison, left: Operand, right: Operand): Test {
  const known = precompute(() => compare(comparison, left.constant, right.constant));
  if (known !== undefined) return known ? ALWAYS : NEVER;

  const general: Test = (message) => compare(comparison, left.evaluate(message), right.evaluate(message));
  const { field } = left;
  const { constant } = right;
  if (field === undefined || constant === undefined) return general;

  const limit = plainNumber(constant);
  if (limit !== undefined) {
    return (message) => {
      const value = message.read(field);
      if (value === undefined) return undefined;
      const number = plainNumber(value);
      return number === undefined ? general(message) : compareNumbers(comparison, number, limit);
    };
  }
  if (typeof constant === "string" && !needsOrder(comparison)) {
    const { equal } = comparison;
    return (message) => {
      const value = message.read(field);
      if (value === undefined) return undefined;
      return typeof value === "string" ? (value === constant) === equal : general(message);
    };
  }
  return general;
}

function membershipTest(subject: Operand, items: readonly Operand[]): Test {
  const constants = items.map((item) => item.constant);
  const texts = constants.every((item) => typeof item === "string") ? new Set(constants) : undefined;
  const plainNumbers = constants.map(plainNumber);
  const numbers = plainNumbers.every((item) => item !== undefined && !Number.isNaN(item))
    ? new Set(plainNumbers)
    : undefined;

  const { field, evaluate } = subject;
  return (message) => {
    const value = field ? message.read(field) : evaluate(message);
    if (value === undefined) return undefined;
    if (texts !== undefined && typeof value === "string") return texts.has(value);
    const number = plainNumber(value);
    if (numbers !== undefined && number !== undefined) return numbers.has(number);

    let truth: Truth = false;
    for (const item of items) {
      const isEqual = compare(COMPARISONS["="], value, item.evaluate(message));
      if (isEqual) return true;
      if (isEqual === undefined) truth = undefined;
    }
    return truth;
  };
}

function likeTest(subject: Operand, pattern: Operand, escapeText: Operand): Test {
  const { constant: fixedPattern } = pattern;
  const { constant: fixedEscape } = escapeText;
  if (typeof fixedPattern === "string" && typeof fixedEscape === "string") {
    const compiled = precompute(() => compileLike(fixedPattern, fixedEscape));
    const { field, evaluate } = subject;
    if (compiled !== undefined) {
      return (message) => matchLike(compiled, field ? message.read(field) : evaluate(message), message);
    }
  }
  return (message) => {
    const value = subject.evaluate(message);
    const patternValue = pattern.evaluate(message);
    const escapeValue = escapeText.evaluate(message);
    if (value === undefined || patternValue === undefined || escapeValue === undefined) return undefined;
    if (patternValue === null) return false;
    const patternText = toText(patternValue);
    // A pattern beyond the limit is refused unread.
    message.spend(Math.min(patternText.length, LIMITS.likePatternLength) * STEPS_PER_PATTERN_CHARACTER);
    return matchLike(compileLike(patternText, toText(escapeValue)), value, message);
  };
}

function matchLike(pattern: LikePattern, value: Result, message: MessageReader): Truth {
  if (value === undefined) return undefined;
  if (value === null) return false;
  const text = typeof value === "string" ? value : toText(value);
  message.spend(text.length * pattern.stepsPerCharacter);
  return pattern.matches(text);
}
