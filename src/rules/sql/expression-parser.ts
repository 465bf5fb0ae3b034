import { ruleErrors, ruleFailures, syntaxDetails } from "../../errors/rules.ts";
import type { RuleValues, SqlExpression } from "../description.ts";
import { LIMITS } from "../limits.ts";
import { findSystemProperty, foldCase, type Property } from "../properties.ts";
import { parseRuleValue } from "../rule-value.ts";
import { fits, toWhole, type Value } from "../values/value.ts";
import { type Dialect, Scanner, type Token } from "./scanner.ts";
import type { Expression } from "./syntax.ts";

/** A property as written, before a system name is checked. */
export interface QualifiedName {
  readonly scope: Property["scope"];
  readonly name: string;
}

const NAME_KINDS = ["IDENTIFIER", "DELIMITED_IDENTIFIER"] as const;

const WORD_VALUES = new Map([
  ["TRUE", true],
  ["FALSE", false],
  ["NULL", null],
]);

/** The part of the grammar that filters and actions share: names, and expressions that have a value. */
export class ExpressionParser {
  readonly scanner: Scanner;
  private readonly parameters: RuleValues;
  private readonly parameterKeys: ReadonlyMap<string, string>;
  private readonly usedKeys = new Set<string>();
  private depth = 0;

  constructor({ expression, parameters = {} }: SqlExpression, dialect: Dialect) {
    this.scanner = new Scanner(expression, dialect);
    this.parameters = parameters;
    this.parameterKeys = new Map(Object.keys(parameters).map((key) => [foldCase(key), key]));
  }

  /** `first` is the leftmost operand, if the caller has read it already. */
  expression(first?: Expression): Expression {
    let left = this.term(first);
    for (;;) {
      const operator = this.scanner.accept("+", "-");
      if (operator === undefined) return left;
      left = { kind: "arithmetic", operator, left, right: this.term() };
    }
  }

  /** One or more expressions, then the closing parenthesis. */
  list(): Expression[] {
    const items = [this.expression()];
    while (this.scanner.accept(",")) items.push(this.expression());
    this.scanner.expect(")");
    return items;
  }

  qualifiedName(first: Token = this.name()): QualifiedName {
    if (!this.scanner.accept(".")) return { scope: "user", name: first.text };
    const second = this.name();
    const scope = foldCase(first.text);
    if (scope === "user" || scope === "sys") return { scope, name: second.text };
    throw this.scanner.error(second, syntaxDetails.unknownScope(first.text));
  }

  property(first?: Token): Property {
    const { scope, name } = this.qualifiedName(first);
    if (scope === "user") return { scope, name };
    const systemName = findSystemProperty(name);
    if (systemName === undefined) throw ruleErrors.notGettable(name);
    return { scope, name: systemName };
  }

  nested<Node>(parse: () => Node): Node {
    if (++this.depth > LIMITS.nestingDepth) {
      throw this.scanner.error(this.scanner.token, syntaxDetails.tooDeep(LIMITS.nestingDepth));
    }
    const node = parse();
    this.depth--;
    return node;
  }

  /** Checks that nothing is left over, of the text or of the parameters. */
  finish(): void {
    if (!this.scanner.isAt("EOF")) throw this.scanner.unexpected();
    const unused = Object.keys(this.parameters).find((key) => !this.usedKeys.has(key));
    if (unused !== undefined) throw ruleErrors.unusedParameter(unused);
  }

  private term(first?: Expression): Expression {
    let left = first ?? this.factor();
    for (;;) {
      const operator = this.scanner.accept("*", "/", "%");
      if (operator === undefined) return left;
      left = { kind: "arithmetic", operator, left, right: this.factor() };
    }
  }

  private factor(): Expression {
    const { scanner } = this;
    const sign = scanner.accept("+", "-");
    if (sign !== undefined) return { kind: "signed", sign, operand: this.nested(() => this.factor()) };
    if (scanner.accept("(")) {
      const inner = this.nested(() => this.expression());
      scanner.expect(")");
      return inner;
    }
    if (this.isAtName()) {
      const name = scanner.take();
      if (name.kind === "IDENTIFIER" && scanner.accept("(")) return this.call(name.text);
      return { kind: "property", property: this.property(name) };
    }
    const value = this.constant(scanner.token);
    scanner.take();
    return { kind: "constant", value };
  }

  private constant(token: Token): Value {
    const outOfRange = (type: string) => this.scanner.error(token, ruleFailures.outOfRange(type).description);
    switch (token.kind) {
      case "STRING":
        return token.text;
      case "PARAMETER":
        return this.parameter(token.text);
      case "INTEGER": {
        const value = toWhole(BigInt(token.text));
        if (!fits("long", value)) throw outOfRange("an Int64");
        return { type: "long", value };
      }
      case "DOUBLE": {
        const value = Number(token.text);
        if (!Number.isFinite(value)) throw outOfRange("a Double");
        return { type: "double", value };
      }
      default: {
        const value = WORD_VALUES.get(token.kind);
        if (value === undefined) throw this.scanner.unexpected();
        return value;
      }
    }
  }

  private parameter(name: string): Value {
    const key = this.parameterKeys.get(foldCase(name));
    const ruleValue = key === undefined ? undefined : this.parameters[key];
    if (key === undefined || ruleValue === undefined) throw ruleErrors.missingParameter(name);
    this.usedKeys.add(key);
    return parseRuleValue(ruleValue);
  }

  private call(name: string): Expression {
    const given = this.scanner.accept(")") ? [] : this.nested(() => this.list());
    const [argument] = given;
    switch (foldCase(name)) {
      case "newid":
        if (argument !== undefined) throw ruleErrors.argumentCount(name, 0, given.length);
        return { kind: "newId" };
      case "property":
      case "p":
        if (argument === undefined || given.length > 1) throw ruleErrors.argumentCount(name, 1, given.length);
        return { kind: "propertyNamed", name: argument };
      default:
        throw ruleErrors.unknownFunction(name);
    }
  }

  private isAtName(): boolean {
    return NAME_KINDS.some((kind) => this.scanner.isAt(kind));
  }

  private name(): Token {
    if (!this.isAtName()) throw this.scanner.unexpected(...NAME_KINDS);
    return this.scanner.take();
  }
}
