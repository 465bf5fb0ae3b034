import { long, symbol } from "../../src/amqp/values.ts";
import { checkRule } from "../../src/rules/check-rule.ts";
import { RuleSet } from "../../src/rules/rule-set.ts";

export const GUID = "6f9619ff-8b86-d011-b42d-00c04fc964ff";
export const TICKS_PER_HOUR = 36_000_000_000n;

export const tagged = (type, value) => ({ type, value });
export const decimal = (hex) => tagged(`decimal${hex.length * 4}`, Buffer.from(hex, "hex"));
const dotnet = (name, value) => ({ type: "described", descriptor: symbol(`com.microsoft:${name}`), value });
export const timeSpan = (ticks) => dotnet("timespan", long(ticks));
export const uri = (text) => dotnet("uri", text);
export const dateTimeOffset = (iso) =>
  dotnet("datetime-offset", long(BigInt(Date.parse(iso) - Date.parse("0001-01-01T00:00:00Z")) * 10_000n));

export const sql = (expression, parameters?) => ({ kind: "sql" as const, expression, parameters });

export function facts(user = {}, system = {}) {
  const properties = new Map(Object.entries(user));
  return { user: () => properties, system: (name) => system[name] ?? null };
}

/** Its uuids count up from 1. */
export function newRuleSet() {
  let count = 0;
  return new RuleSet({ newUuid: () => `00000000-0000-0000-0000-${String(++count).padStart(12, "0")}` });
}

export function routeOne(rule, message) {
  const rules = newRuleSet();
  rules.add("subscription", { name: "rule", filter: { kind: "true" }, ...rule });
  return rules.route(message);
}

/** True, false, "unknown" (neither the filter nor its negation matches), or the description of its failure. */
export function evaluate(expression, message = facts(), parameters?) {
  const [copy] = routeOne({ filter: sql(expression, parameters) }, message);
  if (copy) return copy.failure?.description ?? true;
  return routeOne({ filter: sql(`NOT (${expression})`, parameters) }, message).length > 0 ? false : "unknown";
}

/** The text with which a rule is refused, or undefined. Anything but a 400 is thrown. */
export function refusalOf(rule) {
  try {
    checkRule({ name: "rule", filter: { kind: "true" }, ...rule });
    return undefined;
  } catch (error) {
    if (error.kind !== "argument" || error.status !== 400) throw error;
    return error.message;
  }
}
