/** Evaluates expressions, and the JSON that holds them. */

import type { InputPath } from "../../errors/resources.ts";
import { languageErrors, placed, placeError, UnknownValue } from "../../errors/template-language.ts";
import { isObject, readInteger, readText } from "../../resources/fields.ts";
import { closestChoice } from "../../resources/suggestions.ts";
import { Arguments, checkKnown } from "./arguments.ts";
import { type Expression, isExpression, unescaped } from "./expression.ts";
import type { Frame } from "./frame.ts";
import { findFunction } from "./functions/table.ts";
import { LIMITS } from "./limits.ts";
import { described, isInteger, type JsonObject, keyIn, member, sameText, toText } from "./values.ts";

const STEPS_PER_TURN = 24;
const ARGUMENTS_PER_STEP = 4;

function access(target: unknown, key: unknown): unknown {
  if (Array.isArray(target) && isInteger(key)) {
    if (key < 0 || key >= target.length) throw languageErrors.noItem(Number(key), target.length);
    return target[Number(key)];
  }
  if (!isObject(target) || typeof key !== "string") throw languageErrors.notIndexable(key, described(target));
  const spelling = keyIn(target, key);
  if (spelling === undefined) throw languageErrors.noProperty(key, closestChoice(key, Object.keys(target)));
  return target[spelling];
}

function compute(expression: Expression, frame: Frame): unknown {
  if (expression.kind === "literal") return expression.value;
  if (expression.kind === "access") {
    const key = evaluateExpression(expression.key, frame);
    checkKnown(key, frame);
    frame.names.run.budget.spendOn(key);
    return access(evaluateExpression(expression.target, frame), key);
  }
  frame.names.run.budget.spend(expression.args.length / ARGUMENTS_PER_STEP);
  if (expression.name.includes(".") && !/^(sys|az)\./i.test(expression.name)) {
    const args = expression.args.map((argument) => evaluateExpression(argument, frame));
    return frame.names.call(expression, args);
  }
  const definition = findFunction(expression.name);
  return definition.apply(new Arguments(expression, definition, frame, evaluateExpression));
}

function evaluateExpression(expression: Expression, frame: Frame): unknown {
  const { budget } = frame.names.run;
  budget.spend(1);
  const value = compute(expression, frame) ?? null;
  // An inner deployment's output that only Azure could give.
  if (value instanceof UnknownValue) throw value;
  budget.sizeOf(value);
  return value;
}

function evaluateText(text: string, path: InputPath, frame: Frame): unknown {
  if (!isExpression(text)) return unescaped(text);
  try {
    return evaluateExpression(frame.names.run.parse(text), frame);
  } catch (error) {
    throw placeError(error, path);
  }
}

/** The value with every expression and property loop in it evaluated. `path` is its place in the template. */
export function evaluate(value: unknown, path: InputPath, frame: Frame): unknown {
  if (typeof value === "string") return evaluateText(value, path, frame);
  if (typeof value !== "object" || value === null) return value;
  const { budget } = frame.names.run;
  const result = Array.isArray(value)
    ? value.map((item, index) => evaluate(item, [...path, index], frame))
    : evaluateObject(value as JsonObject, path, frame);
  placed(path, () => budget.sizeOf(result));
  return result;
}

function evaluateObject(object: JsonObject, path: InputPath, frame: Frame): JsonObject {
  const entries: [string, unknown][] = [];
  for (const [key, value] of Object.entries(object)) {
    const here = [...path, key];
    placed(path, () => frame.names.run.budget.spendOn(key));
    if (!isLoopList(key, value)) {
      entries.push([toText(evaluateText(key, here, frame)), evaluate(value, here, frame)]);
      continue;
    }
    for (const [index, loop] of value.entries()) {
      const name = loopName(loop, [...here, index], frame);
      entries.push([name, evaluateLoop(loop, name, [...here, index], frame)]);
    }
  }
  return Object.fromEntries(entries);
}

/** A `copy` that makes properties or variables. */
export function isLoopList(key: string, value: unknown): value is unknown[] {
  return sameText(key, "copy") && Array.isArray(value);
}

/** Undefined for a member that is absent or null. */
export function evaluateMember(owner: unknown, name: string, path: InputPath, frame: Frame): unknown {
  const written = member(owner, name);
  return written === undefined ? undefined : (evaluate(written, [...path, name], frame) ?? undefined);
}

export function loopName(loop: unknown, path: InputPath, frame: Frame): string {
  return placed(path, () => readText("name", evaluateMember(loop, "name", path, frame)));
}

/** A frame for each turn of a loop. Resources and outputs have the loops that `copyIndex()` need not name. */
export function loopFrames(
  loop: unknown,
  { name, isDefault }: { name: string | undefined; isDefault: boolean },
  path: InputPath,
  frame: Frame,
): Frame[] {
  return placed(path, () => {
    const count = readInteger("count", evaluateMember(loop, "count", path, frame));
    if (count < 0 || count > LIMITS.copies) {
      throw languageErrors.wrongValue("A loop's count", `from 0 to ${LIMITS.copies}`, String(count), "count");
    }
    frame.names.run.budget.spend((count + 1) * STEPS_PER_TURN);
    return Array.from({ length: count }, (_, index) => ({
      ...frame,
      loops: [...frame.loops, { name, index, isDefault }],
    }));
  });
}

/** The list that a `{ count, input }` makes. */
export function evaluateLoop(loop: unknown, name: string | undefined, path: InputPath, frame: Frame) {
  const frames = loopFrames(loop, { name, isDefault: name === undefined }, path, frame);
  return frames.map((turn) => evaluateMember(loop, "input", path, turn) ?? null);
}

/** Gives undefined instead of a refusal if the value cannot be known here. */
export function ifKnown<Value>(compute: () => Value): Value | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof UnknownValue) return undefined;
    throw error;
  }
}
