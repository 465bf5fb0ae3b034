/** What a subscription's rule is, as plain JSON. */

/** A value in a rule. It is kept as text so that a 64-bit integer survives JSON. */
export interface RuleValue {
  readonly type: "string" | "boolean" | "int" | "long" | "double" | "dateTime" | "duration" | "guid";
  /** As XML Schema writes the type: `true`, `42`, `2030-01-01T00:00:00Z`, `PT5M`. */
  readonly value: string;
}

export type RuleValues = Readonly<Record<string, RuleValue>>;

export interface SqlExpression {
  readonly expression: string;
  /** By name, with the `@`. */
  readonly parameters?: RuleValues;
}

export interface CorrelationFilter {
  readonly kind: "correlation";
  readonly correlationId?: string;
  readonly messageId?: string;
  readonly to?: string;
  readonly replyTo?: string;
  readonly label?: string;
  readonly sessionId?: string;
  readonly replyToSessionId?: string;
  readonly contentType?: string;
  readonly properties?: RuleValues;
}

export type Filter =
  | { readonly kind: "true" }
  | { readonly kind: "false" }
  /** With `isSelector`, the expression is a JMS message selector. */
  | ({ readonly kind: "sql"; readonly isSelector?: true } & SqlExpression)
  | CorrelationFilter;

export interface RuleDescription {
  readonly name: string;
  readonly filter: Filter;
  readonly action?: SqlExpression;
}

export const DEFAULT_RULE: RuleDescription = { name: "$Default", filter: { kind: "true" } };
