import type { BuswayError } from "../../errors/busway-error.ts";
import { ruleErrors, syntaxDetails } from "../../errors/rules.ts";

export interface Token {
  /** A keyword in capitals, an operator or punctuation as itself, or a class such as `IDENTIFIER`. */
  readonly kind: string;
  /** As written, but without delimiters and their doubling. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

/** What Azure's two grammars, of filters and of actions, do not share. */
export interface Dialect {
  readonly keywords: readonly string[];
  readonly punctuation: readonly string[];
  /** What errors call a token, where that is not the token in quotes. */
  readonly tokenNames: Readonly<Record<string, string>>;
}

const KEYWORDS = ["AND", "OR", "NOT", "IS", "NULL", "IN", "LIKE", "ESCAPE", "EXISTS", "TRUE", "FALSE"];
const PUNCTUATION = ["<>", "!=", "<=", ">=", ..."=<>+-*/%(),."];
const SPACE = /\s*/y;

const PATTERNS = [
  ["IDENTIFIER", /\p{L}[\p{L}\p{Nd}_]*/uy],
  ["PARAMETER", /@\p{L}[\p{L}\p{Nd}_]*/uy],
  ["DOUBLE", /\d+(\.\d+(e[+-]?\d+)?|e[+-]?\d+)/iy],
  ["INTEGER", /\d+/y],
] as const;

const DELIMITERS = new Map([
  ["'", { closer: "'", kind: "STRING", noun: "string" }],
  ['"', { closer: '"', kind: "DELIMITED_IDENTIFIER", noun: "quoted identifier" }],
  ["[", { closer: "]", kind: "DELIMITED_IDENTIFIER", noun: "delimited identifier" }],
]);

/** Splits SQL into tokens, one ahead of the parser, so that the first fault in the text is the one reported. */
export class Scanner {
  token: Token;
  private readonly source: string;
  private readonly dialect: Dialect;

  constructor(source: string, dialect: Dialect) {
    this.source = source;
    this.dialect = dialect;
    this.token = this.scan(0);
  }

  isAt(kind: string): boolean {
    return this.token.kind === kind;
  }

  take(): Token {
    const taken = this.token;
    this.token = this.scan(taken.end);
    return taken;
  }

  /** Takes the next token if it is of one of these kinds, and tells which. */
  accept<Kind extends string>(...kinds: Kind[]): Kind | undefined {
    const kind = kinds.find((candidate) => this.isAt(candidate));
    if (kind !== undefined) this.take();
    return kind;
  }

  /** `others` would have been right here too, and are named in the error. */
  expect(kind: string, ...others: string[]): Token {
    if (!this.isAt(kind)) throw this.unexpected(kind, ...others);
    return this.take();
  }

  unexpected(...expected: string[]): BuswayError {
    const names = expected.map((kind) => this.nameOf(kind));
    return this.error(this.token, syntaxDetails.unexpected(this.nameOf(this.token.kind), names));
  }

  error({ kind, start, end }: Token, details: string): BuswayError {
    // Azure points at the closing quote of a string, and at a further line for the end of the text.
    const offset = kind === "STRING" ? end - 1 : start;
    const lines = this.source.slice(0, offset).split("\n");
    if (kind === "EOF") lines.push("");
    const column = lines.at(-1)?.length ?? 0;
    return ruleErrors.syntax({ line: lines.length, column, token: this.source.slice(offset, end) }, details);
  }

  private nameOf(kind: string): string {
    return this.dialect.tokenNames[kind] ?? (/^[A-Z]/.test(kind) ? kind : `'${kind}'`);
  }

  private scan(from: number): Token {
    const start = from + (this.match(SPACE, from) ?? "").length;
    const token = (kind: string, text: string) => ({ kind, text, start, end: start + text.length });
    const [character] = this.source.slice(start, start + 2);
    if (character === undefined) return token("EOF", "");

    const delimited = this.scanDelimited(character, start);
    if (delimited !== undefined) return delimited;
    for (const [kind, pattern] of PATTERNS) {
      const text = this.match(pattern, start);
      if (text !== undefined) return this.classify(token(kind, text));
    }
    const isHere = (mark: string) => this.source.startsWith(mark, start);
    const mark = PUNCTUATION.find(isHere) ?? this.dialect.punctuation.find(isHere);
    if (mark !== undefined) return token(mark === "!=" ? "<>" : mark, mark);
    throw this.error(token("UNRECOGNIZED", character), syntaxDetails.unrecognized(character));
  }

  private match(pattern: RegExp, offset: number): string | undefined {
    pattern.lastIndex = offset;
    return pattern.exec(this.source)?.[0];
  }

  /** Tells keywords from names. */
  private classify(token: Token): Token {
    if (!/^[a-z]+$/i.test(token.text)) return token;
    const word = token.text.toUpperCase();
    if (word === "BETWEEN") throw this.error(token, syntaxDetails.reserved(token.text));
    return KEYWORDS.includes(word) || this.dialect.keywords.includes(word) ? { ...token, kind: word } : token;
  }

  private scanDelimited(opener: string, start: number): Token | undefined {
    const delimiter = DELIMITERS.get(opener);
    if (delimiter === undefined) return undefined;
    const { closer, kind, noun } = delimiter;
    let close = this.source.indexOf(closer, start + 1);
    while (close >= 0 && this.source[close + 1] === closer) close = this.source.indexOf(closer, close + 2);
    if (close < 0) {
      const details = syntaxDetails.unterminated(noun, this.source.slice(start + 1));
      throw this.error(this.scan(this.source.length), details);
    }
    const text = this.source.slice(start + 1, close).replaceAll(closer + closer, closer);
    return { kind, text, start, end: close + 1 };
  }
}
