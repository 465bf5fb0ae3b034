import { jmsErrors } from "../../errors/jms.ts";
import { LIMITS } from "../limits.ts";
import type { SelectorValue } from "./operators.ts";

export interface Token {
  /** A keyword in capitals, an operator as itself, or `name`, `literal` or `end`. */
  readonly kind: string;
  readonly text: string;
  readonly start: number;
  readonly value?: SelectorValue;
}

const KEYWORDS = new Set(["NOT", "AND", "OR", "BETWEEN", "LIKE", "IN", "IS", "ESCAPE", "NULL"]);
const SPACE = /\s*/y;

const literal = (value: SelectorValue) => ({ kind: "literal", value });
const unquote = (text: string, quote: string) => text.slice(1, -1).replaceAll(quote + quote, quote);

function readWord(text: string) {
  const word = /^[a-z]+$/i.test(text) ? text.toUpperCase() : "";
  if (word === "TRUE" || word === "FALSE") return literal(word === "TRUE");
  return KEYWORDS.has(word) ? { kind: word } : { kind: "name", value: text };
}

function readInteger(text: string) {
  const digits = text.replace(/l$/i, "");
  return literal(BigInt(/^0[0-7]+$/.test(digits) ? `0o${digits}` : digits));
}

function readFloating(text: string) {
  const value = Number.parseFloat(text);
  return literal(/f$/i.test(text) ? Math.fround(value) : value);
}

/** Names and numbers are spelt as in Java. Qpid also lets a name stand in double quotes. */
const READERS: readonly [RegExp, (text: string) => Pick<Token, "kind" | "value">][] = [
  [/[\p{L}\p{Sc}_][\p{L}\p{Sc}\p{Nd}\p{M}_]*/uy, readWord],
  [/"([^"]|"")+"/y, (text) => ({ kind: "name", value: unquote(text, '"') })],
  [/'([^']|'')*'/y, (text) => literal(unquote(text, "'"))],
  [/((\d+\.\d*|\.\d+)(e[+-]?\d+)?|\d+e[+-]?\d+)[fd]?|\d+[fd]/iy, readFloating],
  [/(0x[\da-f]+|\d+)l?/iy, readInteger],
  [/<>|<=|>=|[=<>+\-*/(),]/y, (text) => ({ kind: text })],
];

function matchAt(pattern: RegExp, source: string, offset: number): string {
  pattern.lastIndex = offset;
  return pattern.exec(source)?.[0] ?? "";
}

/** A selector's tokens, one ahead of the parser. */
export class Tokens {
  next: Token;
  readonly #source: string;

  constructor(source: string) {
    if (source.length > LIMITS.selectorLength) {
      throw jmsErrors.invalidSelector(`It is longer than ${LIMITS.selectorLength} characters.`);
    }
    this.#source = source;
    this.next = this.#read(0);
  }

  accept<Kind extends string>(...kinds: Kind[]): Kind | undefined {
    const kind = kinds.find((candidate) => candidate === this.next.kind);
    if (kind !== undefined) this.expect(kind);
    return kind;
  }

  expect(kind: string): Token {
    const token = this.next;
    if (token.kind !== kind) throw this.unexpected();
    this.next = this.#read(token.start + token.text.length);
    return token;
  }

  unexpected() {
    const { kind, start } = this.next;
    if (kind === "end") return jmsErrors.invalidSelector("It ends too soon.");
    return jmsErrors.invalidSelector(`What begins at character ${start + 1} does not belong there.`);
  }

  #read(from: number): Token {
    const start = from + matchAt(SPACE, this.#source, from).length;
    for (const [pattern, read] of READERS) {
      const text = matchAt(pattern, this.#source, start);
      if (text !== "") return { ...read(text), text, start };
    }
    return { kind: start === this.#source.length ? "end" : "unknown", text: "", start };
  }
}
