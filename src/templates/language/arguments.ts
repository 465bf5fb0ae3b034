/** A call's arguments. Each is evaluated when it is first asked for, so `if` runs only the branch it takes. */

import { languageErrors, UnknownValue } from "../../errors/template-language.ts";
import { isObject } from "../../resources/fields.ts";
import type { Call, Expression } from "./expression.ts";
import type { Frame } from "./frame.ts";
import { described, isInteger, type JsonObject, sameText, toText } from "./values.ts";

export interface TemplateFunction {
  readonly min: number;
  readonly max: number;
  /** It only works its text into other text, so a stand-in for a missing parameter may pass through. */
  readonly carriesText?: true;
  apply(args: Arguments): unknown;
}

export type Functions = Readonly<Record<string, TemplateFunction>>;

export function takes(min: number, max: number, apply: TemplateFunction["apply"]): TemplateFunction {
  return { min, max, apply };
}

export function carries(min: number, max: number, apply: TemplateFunction["apply"]): TemplateFunction {
  return { min, max, apply, carriesText: true };
}

/** It shortens its first argument. Text with a stand-in is left whole, so that it is still known for one. */
export function cuts(min: number, max: number, apply: TemplateFunction["apply"]): TemplateFunction {
  return carries(min, max, (args) => {
    const isKnown = args.frame.names.run.standInWithin(args.peek(0)) === undefined;
    return isKnown ? apply(args) : args.any(0);
  });
}

/** The same functions, each charged so many more steps a call. */
export function costing(steps: number, functions: Functions): Functions {
  const charged = Object.entries(functions).map(([name, definition]) => {
    function apply(args: Arguments): unknown {
      args.spend(steps);
      return definition.apply(args);
    }
    return [name, { ...definition, apply }];
  });
  return Object.fromEntries(charged);
}

/** Refuses to decide anything by a parameter's stand-in. */
export function checkKnown(value: unknown, { names }: Frame): void {
  const parameter = names.run.standInWithin(value);
  if (parameter !== undefined) throw new UnknownValue(languageErrors.missingParameters([parameter]));
}

type Evaluate = (expression: Expression, frame: Frame) => unknown;

export class Arguments {
  readonly frame: Frame;
  readonly length: number;
  readonly #call: Call;
  readonly #carriesText: boolean;
  readonly #evaluate: Evaluate;
  readonly #values: unknown[] = [];

  constructor(call: Call, definition: TemplateFunction, frame: Frame, evaluate: Evaluate) {
    const { min, max } = definition;
    this.frame = frame;
    this.length = call.args.length;
    this.#call = call;
    this.#carriesText = definition.carriesText === true;
    this.#evaluate = evaluate;
    if (this.length < min || this.length > max) {
      throw languageErrors.argumentCount(call.name, min, max, this.length);
    }
  }

  /** For work that takes longer than a simple call. */
  spend(steps: number): void {
    this.frame.names.run.budget.spend(steps);
  }

  /** Comparing lists and objects by their content takes a step for every few characters. */
  spendOnComparing(): void {
    const { budget } = this.frame.names.run;
    for (const value of this.all()) budget.spend(budget.sizeOf(value) / 2);
  }

  /** Gives the text back, to be searched for the part. */
  searched(text: string, part: string): string {
    this.frame.names.run.budget.spendOnSearch(text, part);
    return text;
  }

  has(index: number): boolean {
    return index < this.length;
  }

  /** For a function that does not go through the value, and so costs the same for any size. */
  peek(index: number): unknown {
    const expression = this.#call.args[index];
    if (expression && !(index in this.#values)) {
      const value = this.#evaluate(expression, this.frame);
      if (!this.#carriesText) checkKnown(value, this.frame);
      this.#values[index] = value;
    }
    return this.#values[index];
  }

  any(index: number): unknown {
    const value = this.peek(index);
    this.frame.names.run.budget.spendOn(value);
    return value;
  }

  /** Reads each argument from `first` on. */
  each<Value>(read: (index: number) => Value, first = 0): Value[] {
    return Array.from({ length: this.length - first }, (_, offset) => read(first + offset));
  }

  all(first = 0): unknown[] {
    return this.each((index) => this.any(index), first);
  }

  texts(first = 0): string[] {
    return this.each((index) => this.text(index), first);
  }

  text(index: number): string {
    const value = this.any(index);
    return typeof value === "string" ? value : this.refuse(index, "text");
  }

  boolean(index: number): boolean {
    const value = this.peek(index);
    return typeof value === "boolean" ? value : this.refuse(index, "true or false");
  }

  long(index: number): bigint {
    const value = this.peek(index);
    return isInteger(value) ? BigInt(value) : this.refuse(index, "a whole number");
  }

  integer(index: number, min = -Infinity, max = Infinity): number {
    const value = Number(this.long(index));
    return value >= min && value <= max ? value : this.refuse(index, `from ${min} to ${max}`);
  }

  list(index: number): readonly unknown[] {
    const value = this.any(index);
    return Array.isArray(value) ? value : this.refuse(index, "a list");
  }

  object(index: number): JsonObject {
    const value = this.any(index);
    return isObject(value) ? value : this.refuse(index, "an object");
  }

  /** Text or a list. */
  sequence(index: number): string | readonly unknown[] {
    const value = this.any(index);
    return typeof value === "string" || Array.isArray(value) ? value : this.refuse(index, "text or a list");
  }

  lambda(index: number): (...values: unknown[]) => unknown {
    const lambda = this.#call.args[index];
    const parts = lambda?.kind === "call" && sameText(lambda.name, "lambda") ? lambda.args : [];
    const body = parts.at(-1) ?? this.refuse(index, "a lambda");
    const { frame } = this;
    const names = parts.slice(0, -1).map((name) => toText(this.#evaluate(name, frame)).toLowerCase());
    return (...values) => {
      this.spend(names.length + (frame.lambdaVariables?.size ?? 0));
      const lambdaVariables = new Map(frame.lambdaVariables);
      for (const [position, name] of names.entries()) lambdaVariables.set(name, values[position]);
      return this.#evaluate(body, { ...frame, lambdaVariables });
    };
  }

  /** `expected` completes "must be". */
  refuse(index: number, expected: string): never {
    const expression = this.#call.args[index];
    // Evaluated again, to learn whether it is made from a secret.
    const read = () => expression && this.#evaluate(expression, this.frame);
    const { value, isSecret } = this.frame.names.run.watchingSecrets(read);
    throw languageErrors.argument(
      this.#call.name,
      index,
      expected,
      isSecret ? "a secret that is not" : described(value),
    );
  }
}
