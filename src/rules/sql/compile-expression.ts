/** Turns an expression into a closure, and works out beforehand whatever does not depend on the message. */

import { RuleFailure } from "../../errors/rules.ts";
import type { Field } from "../fields.ts";
import type { Scope } from "../message-reader.ts";
import type { Property } from "../properties.ts";
import { applySign, calculate } from "../values/arithmetic.ts";
import { toText } from "../values/text.ts";
import type { Result, Value } from "../values/value.ts";
import type { Expression } from "./syntax.ts";

export type FieldOf = (property: Property) => Field;

export interface Operand {
  readonly evaluate: (scope: Scope) => Result;
  /** Present when the value is the same for every message. */
  readonly constant?: Value;
  /** Present when the value is just this field's. */
  readonly field?: Field;
}

/** Undefined if the computation fails: Azure accepts `1/0` in a rule, and fails it for each message. */
export function precompute<Outcome>(compute: () => Outcome): Outcome | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof RuleFailure) return undefined;
    throw error;
  }
}

export function compileExpression(expression: Expression, fieldOf: FieldOf): Operand {
  switch (expression.kind) {
    case "constant":
      return constantOperand(expression.value);
    case "property":
      return fieldOperand(fieldOf(expression.property));
    case "propertyNamed":
      return namedOperand(compileExpression(expression.name, fieldOf), fieldOf);
    case "newId":
      return { evaluate: (scope) => ({ type: "guid", value: scope.newUuid() }) };
    case "signed": {
      const { sign } = expression;
      const { evaluate, constant } = compileExpression(expression.operand, fieldOf);
      const known = precompute(() => applySign(sign, constant));
      if (known !== undefined) return constantOperand(known);
      return { evaluate: (scope) => applySign(sign, evaluate(scope)) };
    }
    case "arithmetic": {
      const { operator } = expression;
      const left = compileExpression(expression.left, fieldOf);
      const right = compileExpression(expression.right, fieldOf);
      const known = precompute(() => calculate(operator, left.constant, right.constant));
      if (known !== undefined) return constantOperand(known);
      return {
        evaluate(scope) {
          const result = calculate(operator, left.evaluate(scope), right.evaluate(scope));
          if (typeof result === "string") scope.spend(result.length);
          return result;
        },
      };
    }
  }
}

function constantOperand(constant: Value): Operand {
  return { evaluate: () => constant, constant };
}

function fieldOperand(field: Field): Operand {
  return { evaluate: (scope) => scope.read(field), field };
}

function namedOperand(name: Operand, fieldOf: FieldOf): Operand {
  if (typeof name.constant === "string") return fieldOperand(fieldOf({ scope: "user", name: name.constant }));
  return {
    evaluate(scope) {
      const value = name.evaluate(scope);
      if (value === undefined || value === null) return undefined;
      const text = toText(value);
      scope.spend(text.length);
      return scope.readUser(text);
    },
  };
}
