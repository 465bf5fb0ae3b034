/** Conditions, comparisons and arithmetic. */

import { languageErrors } from "../../../errors/template-language.ts";
import { type Arguments, carries, type Functions, takes } from "../arguments.ts";
import { LIMITS } from "../limits.ts";
import { areEqual, isInteger, narrowed } from "../values.ts";

let textOrder: Intl.Collator | undefined;

/** Text is ordered as in a dictionary, so 'a' comes before 'A', and that before 'b'. */
function compare(args: Arguments): number {
  if (typeof args.peek(0) !== "string") return Number(args.long(0) - args.long(1));
  textOrder ??= new Intl.Collator("en");
  return textOrder.compare(args.text(0), args.text(1));
}

function arithmetic(operate: (left: bigint, right: bigint) => bigint) {
  return takes(2, 2, (args) => within64Bits(operate(args.long(0), args.long(1)), args));
}

function division(operate: (left: bigint, right: bigint) => bigint) {
  return takes(2, 2, (args) => {
    if (args.long(1) === 0n) args.refuse(1, "other than 0");
    return within64Bits(operate(args.long(0), args.long(1)), args);
  });
}

function within64Bits(result: bigint, args: Arguments): number | bigint {
  if (BigInt.asIntN(64, result) !== result) args.refuse(0, "small enough for a result of 64 bits");
  return narrowed(result);
}

function extreme(isBetter: (candidate: number | bigint, best: number | bigint) => boolean) {
  return takes(1, Infinity, (args) => {
    const values = Array.isArray(args.peek(0)) ? args.list(0) : args.all();
    if (values.length === 0 || !values.every(isInteger)) return args.refuse(0, "whole numbers");
    return values.reduce((best, value) => (isBetter(value, best) ? value : best));
  });
}

/** The index of the first argument that passes, or -1. Later ones are not evaluated. */
function findArgument(args: Arguments, passes: (index: number) => boolean): number {
  return args.each((index) => index).findIndex(passes);
}

export const logicFunctions: Functions = {
  true: takes(0, 0, () => true),
  false: takes(0, 0, () => false),
  null: takes(0, 0, () => null),
  if: carries(3, 3, (args) => args.peek(args.boolean(0) ? 1 : 2)),
  not: takes(1, 1, (args) => !args.boolean(0)),
  and: takes(2, Infinity, (args) => findArgument(args, (index) => !args.boolean(index)) < 0),
  or: takes(2, Infinity, (args) => findArgument(args, (index) => args.boolean(index)) >= 0),
  coalesce: carries(1, Infinity, (args) => args.peek(findArgument(args, (at) => args.peek(at) !== null))),
  fail: takes(1, 1, (args) => {
    throw languageErrors.failed(args.text(0));
  }),

  equals: takes(2, 2, (args) => {
    const [left, right] = [args.any(0), args.any(1)];
    if (typeof left === "object" && typeof right === "object") args.spendOnComparing();
    return areEqual(left, right);
  }),
  less: takes(2, 2, (args) => compare(args) < 0),
  lessOrEquals: takes(2, 2, (args) => compare(args) <= 0),
  greater: takes(2, 2, (args) => compare(args) > 0),
  greaterOrEquals: takes(2, 2, (args) => compare(args) >= 0),

  add: arithmetic((left, right) => left + right),
  sub: arithmetic((left, right) => left - right),
  mul: arithmetic((left, right) => left * right),
  div: division((left, right) => left / right),
  mod: division((left, right) => left % right),
  min: extreme((candidate, best) => candidate < best),
  max: extreme((candidate, best) => candidate > best),
  range: takes(2, 2, (args) => {
    const start = args.integer(0);
    return Array.from({ length: args.integer(1, 0, LIMITS.rangeLength) }, (_, offset) => start + offset);
  }),

  bool: takes(1, 1, (args) => {
    const value = args.peek(0);
    if (isInteger(value)) return value !== 0;
    const text = typeof value === "object" ? "" : String(value).trim().toLowerCase();
    return text === "true" || (text !== "false" && args.refuse(0, "true, false or a whole number"));
  }),
  int: takes(1, 1, (args) => {
    const value = args.peek(0);
    if (typeof value === "number") return Math.trunc(value);
    const isDigits = typeof value !== "object" && /^\s*[+-]?\d{1,19}\s*$/.test(String(value));
    return isDigits ? within64Bits(BigInt(String(value)), args) : args.refuse(0, "a whole number");
  }),
  float: takes(1, 1, (args) => {
    const value = args.peek(0);
    const isNumeric = typeof value !== "object" && /\d/.test(String(value)) && Number.isFinite(Number(value));
    return isNumeric ? Number(value) : args.refuse(0, "a number");
  }),
};
