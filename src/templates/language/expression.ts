/** Parses an expression: calls, integers, quoted text, `.property` and `[index]`. There are no operators. */

import { languageErrors } from "../../errors/template-language.ts";
import { LIMITS } from "./limits.ts";
import { narrowed } from "./values.ts";

export interface Call {
  readonly kind: "call";
  /** With its namespace, if the template defines it. */
  readonly name: string;
  readonly args: readonly Expression[];
}

export type Expression =
  | Call
  | { readonly kind: "literal"; readonly value: string | number | bigint }
  | { readonly kind: "access"; readonly target: Expression; readonly key: Expression };

const DEPTH_MAX = 256;
const SPACE = /\s*/y;
const TEXT = /'(?:[^']|'')*'/y;
const INTEGER = /-?\d{1,19}/y;
const NAME = /[\p{L}_$][\p{L}\p{N}_$]*/uy;

/** `[a]='b'` is plain text, as it does not end in a bracket. */
export function isExpression(text: string): boolean {
  return text.startsWith("[") && text.endsWith("]") && !text.startsWith("[[");
}

/** What a string that is no expression stands for. */
export function unescaped(text: string): string {
  return text.startsWith("[[") && text.endsWith("]") ? text.slice(1) : text;
}

/** The string that stands for this text in a template. */
export function escaped(text: string): string {
  return text.startsWith("[") && text.endsWith("]") ? `[${text}` : text;
}

/** `text` has its brackets. */
export function parseExpression(text: string): Expression {
  if (text.length > LIMITS.expressionLength) {
    const cure = "Move parts of it into variables.";
    throw languageErrors.overLimit("characters for an expression", LIMITS.expressionLength, cure);
  }
  return new Parser(text.slice(0, -1)).whole();
}

class Parser {
  readonly #text: string;
  #offset = 1;

  constructor(text: string) {
    this.#text = text;
  }

  whole(): Expression {
    const expression = this.#expression(0);
    if (this.#offset < this.#text.length) this.#refuse("to end");
    return expression;
  }

  #expression(depth: number): Expression {
    if (depth > DEPTH_MAX) throw languageErrors.tooDeep();
    let target = this.#operand(depth);
    for (;;) {
      if (this.#take(".")) {
        target = { kind: "access", target, key: { kind: "literal", value: this.#name("a property's name") } };
      } else if (this.#take("[")) {
        target = { kind: "access", target, key: this.#expression(depth + 1) };
        if (!this.#take("]")) this.#refuse("']'");
      } else {
        return target;
      }
    }
  }

  #operand(depth: number): Expression {
    const text = this.#match(TEXT);
    if (text !== undefined) return { kind: "literal", value: text.slice(1, -1).replaceAll("''", "'") };
    if (this.#take("'")) this.#refuse("a closing quote for the text");
    const digits = this.#match(INTEGER);
    if (digits !== undefined) return { kind: "literal", value: narrowed(BigInt(digits)) };

    let name = this.#name("a function, a number or quoted text");
    while (this.#take(".")) name += `.${this.#name("a function's name")}`;
    if (this.#take("(")) return { kind: "call", name, args: this.#arguments(depth) };
    if (/^(true|false|null)$/i.test(name)) return { kind: "call", name, args: [] };
    return this.#refuse("'('");
  }

  #arguments(depth: number): Expression[] {
    const args: Expression[] = [];
    if (this.#take(")")) return args;
    do args.push(this.#expression(depth + 1));
    while (this.#take(","));
    if (!this.#take(")")) this.#refuse("',' or ')'");
    return args;
  }

  #name(expected: string): string {
    return this.#match(NAME) ?? this.#refuse(expected);
  }

  #take(symbol: string): boolean {
    this.#skipSpace();
    const isNext = this.#text[this.#offset] === symbol;
    if (isNext) this.#offset++;
    return isNext;
  }

  #match(pattern: RegExp): string | undefined {
    this.#skipSpace();
    pattern.lastIndex = this.#offset;
    const token = pattern.exec(this.#text)?.[0];
    this.#offset += token?.length ?? 0;
    return token;
  }

  #skipSpace(): void {
    SPACE.lastIndex = this.#offset;
    SPACE.test(this.#text);
    this.#offset = SPACE.lastIndex;
  }

  #refuse(expected: string): never {
    throw languageErrors.syntax(expected, this.#text.charAt(this.#offset), this.#offset);
  }
}
