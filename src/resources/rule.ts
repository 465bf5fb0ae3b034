/** Reads a subscription's rule. The rule engine judges its expressions. */

import { resourceErrors } from "../errors/resources.ts";
import type {
  CorrelationFilter,
  Filter,
  RuleDescription,
  RuleValue,
  RuleValues,
  SqlExpression,
} from "../rules/description.ts";
import { isObject, readAt, readChoice, readText, Shape } from "./fields.ts";
import { readRuleName } from "./names.ts";
import { checkRuleQuotas } from "./quotas/declaration-checks.ts";
import { quotasOfTier } from "./quotas/quotas.ts";

export const CORRELATION_FIELDS = [
  "correlationId",
  "messageId",
  "to",
  "replyTo",
  "label",
  "sessionId",
  "replyToSessionId",
  "contentType",
] as const;

const FILTER_KINDS = ["sql", "correlation", "true", "false"] as const;
const VALUE_TYPES = ["string", "boolean", "int", "long", "double", "dateTime", "duration", "guid"] as const;

const RULE = new Shape("a rule", ["name", "filter", "action"]);
const CONSTANT_FILTER = new Shape("a true or false filter", ["kind"]);
const TYPED_VALUE = new Shape("a typed value", ["type", "value"]);
// The aliases are the JavaScript SDK's names.
const SQL = new Shape("a SQL expression", ["expression", "parameters", "kind"], {
  sqlExpression: "expression",
  sqlParameters: "parameters",
});
const CORRELATION = new Shape("a correlation filter", [...CORRELATION_FIELDS, "properties", "kind"], {
  subject: "label",
  applicationProperties: "properties",
});

function readNumber(number: number | bigint): RuleValue {
  const value = String(number);
  if (typeof number === "bigint") return { type: "long", value };
  if (!Number.isSafeInteger(number)) return { type: "double", value };
  // The JavaScript SDK cannot read a rule that holds a long, so use an int wherever one fits.
  return { type: (number | 0) === number ? "int" : "long", value };
}

function readValue(name: string, value: unknown): RuleValue {
  if (typeof value === "string") return { type: "string", value };
  if (typeof value === "boolean") return { type: "boolean", value: String(value) };
  if (typeof value === "bigint" || (typeof value === "number" && Number.isFinite(value)))
    return readNumber(value);
  if (value instanceof Date && !Number.isNaN(value.getTime())) {
    return { type: "dateTime", value: value.toISOString() };
  }
  if (!isObject(value) || !("type" in value)) throw resourceErrors.invalidRuleValue(name, value);

  return readAt([name], () => {
    const fields = TYPED_VALUE.read(value);
    const type = readChoice("type", fields.type, VALUE_TYPES);
    return { type, value: readText("value", TYPED_VALUE.required(fields, "value")) };
  });
}

/** Undefined when there are none. */
function readValues(property: string, input: unknown = {}): RuleValues | undefined {
  if (!isObject(input)) throw resourceErrors.invalidValue(property, input, "an object of names and values");
  const entries = readAt([property], () => {
    return Object.entries(input).map(([name, value]) => [name, readValue(name, value)] as const);
  });
  return entries.length === 0 ? undefined : Object.fromEntries(entries);
}

function readSql(input: unknown): SqlExpression {
  if (typeof input === "string") return { expression: input };
  const fields = SQL.read(input);
  readChoice("kind", fields.kind ?? "sql", ["sql"]);
  const expression = readText("expression", fields.expression ?? "");
  const parameters = readValues("parameters", fields.parameters);
  return parameters ? { expression, parameters } : { expression };
}

function readCorrelationFilter(input: unknown): CorrelationFilter {
  const fields = CORRELATION.read(input);
  const tests: Partial<Record<(typeof CORRELATION_FIELDS)[number], string>> = {};
  for (const field of CORRELATION_FIELDS) {
    // An empty field tests nothing: the .NET SDK leaves it out too.
    const text = readText(field, fields[field] ?? "");
    if (text !== "") tests[field] = text;
  }
  const properties = readValues("properties", fields.properties);
  return { kind: "correlation", ...tests, ...(properties && { properties }) };
}

function filterKind(input: unknown): Filter["kind"] {
  if (!isObject(input)) return "sql";
  if (input.kind !== undefined) return readChoice("kind", input.kind, FILTER_KINDS);
  return Object.keys(input).some((key) => /expression/i.test(key)) ? "sql" : "correlation";
}

function readFilter(input: unknown): Filter {
  const kind = filterKind(input);
  if (kind === "sql") return { kind, ...readSql(input) };
  if (kind === "correlation") return readCorrelationFilter(input);
  CONSTANT_FILTER.read(input);
  return { kind };
}

/** Checks only the form, and leaves the expressions and the quotas to the broker. */
export function readRuleForm(input: unknown): RuleDescription {
  const fields = RULE.read(input);
  const name = readRuleName(RULE.required(fields, "name"));
  const filter = readAt(["filter"], () => readFilter(fields.filter ?? { kind: "true" }));
  const action = readAt(["action"], () => readSql(fields.action ?? ""));
  return action.expression.trim() === "" && !action.parameters ? { name, filter } : { name, filter, action };
}

/** Validates a `RuleInput`. As in Azure, a rule without a filter matches all, and an empty action is none. */
export function describeRule(input: unknown, quotas = quotasOfTier("Premium")): RuleDescription {
  const rule = readRuleForm(input);
  checkRuleQuotas(quotas, rule);
  return rule;
}
