import { ruleErrors } from "../../errors/rules.ts";
import type { SqlExpression } from "../description.ts";
import { COMPARISONS } from "../values/comparison.ts";
import { runtimeName, valueType } from "../values/value.ts";
import { ExpressionParser } from "./expression-parser.ts";
import type { Dialect, Scanner } from "./scanner.ts";
import type { Expression, Predicate } from "./syntax.ts";

const FILTER: Dialect = { keywords: [], punctuation: [], tokenNames: { "=": "EQ" } };

/** A `(` may open a predicate or a value, and only what is inside tells which. */
type PredicateOrValue = Predicate | { readonly kind: "value"; readonly expression: Expression };

/** Throws a BuswayError for anything that Azure refuses. */
export function parseFilter(sql: SqlExpression): Predicate {
  const parser = new ExpressionParser(sql, FILTER);
  const predicate = new PredicateParser(parser).disjunction();
  parser.finish();
  return predicate;
}

const negate = (operand: Predicate): Predicate => ({ kind: "not", operand });

/** Where a method takes `first`, that is its leftmost operand, which the caller has read already. */
class PredicateParser {
  private readonly values: ExpressionParser;
  private readonly scanner: Scanner;

  constructor(values: ExpressionParser) {
    this.values = values;
    this.scanner = values.scanner;
  }

  disjunction(first?: Predicate): Predicate {
    const left = this.conjunction(first);
    return this.scanner.accept("OR") ? { kind: "or", left, right: this.disjunction() } : left;
  }

  private conjunction(first?: Predicate): Predicate {
    const left = first ?? this.condition();
    return this.scanner.accept("AND") ? { kind: "and", left, right: this.conjunction() } : left;
  }

  private condition(): Predicate {
    const node = this.conditionOrValue();
    if (node.kind === "value") throw this.scanner.unexpected();
    return node;
  }

  private conditionOrValue(): PredicateOrValue {
    const { scanner, values } = this;
    if (scanner.accept("NOT")) return negate(values.nested(() => this.condition()));
    if (scanner.accept("EXISTS")) {
      scanner.expect("(");
      const property = values.property();
      scanner.expect(")");
      return { kind: "exists", property };
    }
    if (scanner.accept("(")) {
      const inner = values.nested(() => this.parenthesized());
      return inner.kind === "value" ? this.test(values.expression(inner.expression)) : inner;
    }
    const subject = values.expression();
    if (subject.kind !== "property" || !scanner.accept("IS")) return this.test(subject);
    const isNegated = scanner.accept("NOT") !== undefined;
    scanner.expect("NULL", ...(isNegated ? [] : ["NOT"]));
    const isNull: Predicate = { kind: "isNull", property: subject.property };
    return isNegated ? negate(isNull) : isNull;
  }

  private parenthesized(): PredicateOrValue {
    const first = this.conditionOrValue();
    if (first.kind === "value") {
      if (!this.scanner.accept(")")) throw this.scanner.unexpected();
      return first;
    }
    const predicate = this.disjunction(first);
    this.scanner.expect(")", "AND", "OR");
    return predicate;
  }

  /** The comparison, IN or LIKE that follows a value, if one does. */
  private test(subject: Expression): PredicateOrValue {
    const operator = this.scanner.accept("=", "<>", "<", "<=", ">", ">=");
    if (operator !== undefined) {
      const right = this.values.expression();
      return { kind: "compare", comparison: COMPARISONS[operator], left: subject, right };
    }
    if (!this.scanner.accept("NOT")) return this.inOrLike(subject) ?? { kind: "value", expression: subject };
    const negated = this.inOrLike(subject);
    if (negated === undefined) throw this.scanner.unexpected("LIKE", "IN");
    return negate(negated);
  }

  private inOrLike(subject: Expression): Predicate | undefined {
    if (this.scanner.accept("IN")) {
      this.scanner.expect("(");
      return { kind: "in", subject, items: this.values.list() };
    }
    if (!this.scanner.accept("LIKE")) return undefined;
    const pattern = this.likeOperand();
    const escapeText: Expression = this.scanner.accept("ESCAPE")
      ? this.likeOperand()
      : { kind: "constant", value: "" };
    return { kind: "like", subject, pattern, escapeText };
  }

  private likeOperand(): Expression {
    const isParameter = this.scanner.isAt("PARAMETER");
    const operand = this.values.expression();
    if (operand.kind !== "constant" || isParameter) return operand;
    const type = valueType(operand.value);
    if (type !== "string" && type !== "null") throw ruleErrors.likeOperandType(runtimeName(type));
    return operand;
  }
}
