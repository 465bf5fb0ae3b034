/** Evaluates a template's outputs. */

import type { InputPath } from "../../errors/resources.ts";
import { placed, UnknownValue } from "../../errors/template-language.ts";
import { readBoolean } from "../../resources/fields.ts";
import { evaluateLoop, evaluateMember } from "./evaluate.ts";
import type { Frame } from "./frame.ts";
import { readType } from "./parameters.ts";
import { entriesOf } from "./sections.ts";
import { isSecure, TypeCheck, type TypeName, typeNameOf } from "./types.ts";
import { type JsonObject, member } from "./values.ts";

export interface Output {
  readonly type: TypeName | undefined;
  /** An `UnknownValue` if only Azure could give it. */
  readonly value: unknown;
  /** It is declared secure, or made from a key or a secure parameter. */
  readonly isSecret: boolean;
}

/** Undefined if its condition is false. */
function outputValue(declaration: unknown, path: InputPath, frame: Frame): unknown {
  try {
    if (!readBoolean("condition", evaluateMember(declaration, "condition", path, frame) ?? true)) return;
    const loop = member(declaration, "copy");
    if (loop) return evaluateLoop(loop, undefined, [...path, "copy"], frame);
    return evaluateMember(declaration, "value", path, frame) ?? null;
  } catch (error) {
    if (error instanceof UnknownValue) return error;
    throw error;
  }
}

export function evaluateOutputs(template: JsonObject, templatePath: InputPath, frame: Frame) {
  const { run } = frame.names;
  const outputs = entriesOf(template, "outputs", templatePath).flatMap(([name, declaration]) => {
    const path = [...templatePath, "outputs", name];
    return placed(path, (): [string, Output][] => {
      const type = readType(declaration, template);
      const { value, isSecret } = run.watchingSecrets(() => outputValue(declaration, path, frame));
      if (value === undefined) return [];
      const check = new TypeCheck(frame.names, `The output '${name}'`);
      if (value !== null && !(value instanceof UnknownValue)) check.check(value, type, [], isSecret);
      return [[name, { type: typeNameOf(type), value, isSecret: isSecret || isSecure(type) }]];
    });
  });
  return Object.fromEntries(outputs);
}
