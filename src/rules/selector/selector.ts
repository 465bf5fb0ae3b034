/** JMS message selectors. They look like SQL filters, but differ in grammar, names, case and types. */

import { jmsErrors } from "../../errors/jms.ts";
import type { MessageFacts } from "../facts.ts";
import { LIMITS } from "../limits.ts";
import { compileLike } from "../sql/like.ts";
import { readerOf } from "./identifiers.ts";
import { and, calculate, compare, not, type Operator, or, type SelectorValue } from "./operators.ts";
import { Tokens } from "./tokens.ts";

export interface Candidate {
  readonly facts: MessageFacts;
  /** Counts work on long text, where many selectors share one message. */
  spend?(steps: number): void;
}

export type Selector = (message: Candidate) => boolean;
type Term = (message: Candidate) => SelectorValue;

/** Throws a BuswayError if the text is not a selector. */
export function compileSelector(text: string): Selector {
  const tokens = new Tokens(text);
  const condition = new Parser(tokens).disjunction();
  tokens.expect("end");
  return (message) => condition(message) === true;
}

function negation(operand: Term): Term {
  return (message) => not(operand(message));
}

function binary(
  combine: (left: SelectorValue, right: SelectorValue) => SelectorValue,
  left: Term,
  right: Term,
): Term {
  return (message) => combine(left(message), right(message));
}

function arithmetic(operator: Operator, left: Term, right: Term): Term {
  return binary((first, second) => calculate(operator, first, second), left, right);
}

/** Unknown for null, and false for anything else that is not a string. */
function textTest(subject: Term, test: (text: string, message: Candidate) => boolean): Term {
  return (message) => {
    const value = subject(message);
    return value === null ? null : typeof value === "string" && test(value, message);
  };
}

/** A rule's `%` stops at a line break and JMS's does not, so a noncharacter stands in for each. */
function withoutLineBreaks(text: string): string {
  return text.replaceAll("\n", "\uffff");
}

class Parser {
  readonly #tokens: Tokens;
  #depth = 0;

  constructor(tokens: Tokens) {
    this.#tokens = tokens;
  }

  disjunction(): Term {
    let term = this.#conjunction();
    while (this.#tokens.accept("OR")) term = binary(or, term, this.#conjunction());
    return term;
  }

  #conjunction(): Term {
    let term = this.#condition();
    while (this.#tokens.accept("AND")) term = binary(and, term, this.#condition());
    return term;
  }

  #condition(): Term {
    const tokens = this.#tokens;
    if (tokens.accept("NOT")) return negation(this.#nested(() => this.#condition()));
    const subject = this.#sum();
    const comparison = tokens.accept("=", "<>", "<", "<=", ">", ">=");
    if (comparison) return binary((left, right) => compare(comparison, left, right), subject, this.#sum());
    if (tokens.accept("IS")) {
      const wantsNull = !tokens.accept("NOT");
      tokens.expect("NULL");
      return (message) => (subject(message) === null) === wantsNull;
    }
    const isNegated = tokens.accept("NOT") !== undefined;
    if (tokens.accept("BETWEEN")) return this.#between(subject, isNegated);
    if (tokens.accept("IN")) return this.#in(subject, isNegated);
    if (tokens.accept("LIKE")) return this.#like(subject, isNegated);
    if (isNegated) throw tokens.unexpected();
    return subject;
  }

  #between(subject: Term, isNegated: boolean): Term {
    const low = this.#sum();
    this.#tokens.expect("AND");
    const high = this.#sum();
    return (message) => {
      const value = subject(message);
      if (isNegated) return or(compare("<", value, low(message)), compare(">", value, high(message)));
      return and(compare(">=", value, low(message)), compare("<=", value, high(message)));
    };
  }

  #in(subject: Term, isNegated: boolean): Term {
    this.#tokens.expect("(");
    const items = new Set([this.#string()]);
    while (this.#tokens.accept(",")) items.add(this.#string());
    this.#tokens.expect(")");
    return textTest(subject, (text) => items.has(text) !== isNegated);
  }

  #like(subject: Term, isNegated: boolean): Term {
    const patternText = this.#string();
    const escapeText = this.#tokens.accept("ESCAPE") ? this.#string() : undefined;
    if (escapeText !== undefined && escapeText.length !== 1) {
      throw jmsErrors.invalidSelector("ESCAPE takes one character.");
    }
    const pattern = compileLike(withoutLineBreaks(patternText), escapeText ?? "");
    return textTest(subject, (text, message) => {
      message.spend?.(text.length * pattern.stepsPerCharacter);
      return pattern.matches(withoutLineBreaks(text)) !== isNegated;
    });
  }

  #sum(): Term {
    return this.#chain(["+", "-"], () => this.#chain(["*", "/"], () => this.#factor()));
  }

  #chain(operators: Operator[], operand: () => Term): Term {
    let term = operand();
    for (;;) {
      const operator = this.#tokens.accept(...operators);
      if (!operator) return term;
      term = arithmetic(operator, term, operand());
    }
  }

  #factor(): Term {
    const tokens = this.#tokens;
    const sign = tokens.accept("+", "-");
    if (sign)
      return arithmetic(
        sign,
        () => 0n,
        this.#nested(() => this.#factor()),
      );
    if (tokens.accept("(")) {
      const inner = this.#nested(() => this.disjunction());
      tokens.expect(")");
      return inner;
    }
    if (tokens.accept("NULL")) return () => null;
    if (tokens.next.kind === "name") {
      const read = readerOf(String(tokens.expect("name").value));
      return ({ facts }) => read(facts);
    }
    const { value = null } = tokens.expect("literal");
    return () => value;
  }

  #string(): string {
    const { value } = this.#tokens.next;
    if (typeof value !== "string") throw this.#tokens.unexpected();
    this.#tokens.expect("literal");
    return value;
  }

  #nested(parse: () => Term): Term {
    if (++this.#depth > LIMITS.nestingDepth) {
      throw jmsErrors.invalidSelector(`It nests deeper than ${LIMITS.nestingDepth} levels.`);
    }
    const term = parse();
    this.#depth--;
    return term;
  }
}
