/** What a correlation filter asks of a message, and when two values count as equal for it. */

import { ruleErrors } from "../errors/rules.ts";
import type { CorrelationFilter } from "./description.ts";
import { foldCase, type Property } from "./properties.ts";
import { parseRuleValue } from "./rule-value.ts";
import { toNumber } from "./values/conversion.ts";
import { toText } from "./values/text.ts";
import { isDate, isInteger, isNumeric, isTyped, type Result, toWhole } from "./values/value.ts";

/** Equal, as a Map compares keys, exactly when the values match. Undefined matches no filter. */
export type MatchKey = string | number | bigint | boolean | undefined;

export interface Condition {
  readonly property: Property;
  readonly key: MatchKey;
}

const SYSTEM_FIELDS = [
  ["contentType", "ContentType"],
  ["label", "Label"],
  ["to", "To"],
  ["replyTo", "ReplyTo"],
  ["replyToSessionId", "ReplyToSessionId"],
  ["sessionId", "SessionId"],
  ["correlationId", "CorrelationId"],
  ["messageId", "MessageId"],
] as const;

/** Starts the keys of types that have no primitive of their own. A string that starts with it gets another. */
const MARK = "\0";

export function matchKey(value: Result): MatchKey {
  if (typeof value === "string") return value[0] === MARK ? MARK + value : value;
  if (!isTyped(value)) return value ?? undefined;
  if (value.type === "char" || value.type === "uri") return matchKey(toText(value));
  if (isInteger(value)) return value.value;
  if (isNumeric(value)) {
    const number = toNumber(value);
    return Number.isInteger(number) && !Number.isSafeInteger(number) ? toWhole(BigInt(number)) : number;
  }
  if (isDate(value)) return `${MARK}date ${value.value}`;
  return value.type === "guid" || value.type === "timeSpan"
    ? `${MARK}${value.type} ${value.value}`
    : undefined;
}

/** In an order that all filters share. Throws a BuswayError for an empty filter or a bad value. */
export function conditionsOf(filter: CorrelationFilter): Condition[] {
  const conditions: Condition[] = [];
  for (const [field, name] of SYSTEM_FIELDS) {
    const text = filter[field];
    if (text !== undefined) conditions.push({ property: { scope: "sys", name }, key: matchKey(text) });
  }
  const properties = Object.entries(filter.properties ?? {});
  properties.sort(([left], [right]) => (foldCase(left) < foldCase(right) ? -1 : 1));
  for (const [name, value] of properties) {
    conditions.push({ property: { scope: "user", name }, key: matchKey(parseRuleValue(value)) });
  }
  if (conditions.length === 0) throw ruleErrors.emptyCorrelationFilter();
  return conditions;
}
