/** Says what one rule makes of a message, and why. The verdict is the engine's own. */

import type { AmqpValue } from "../amqp/values.ts";
import { parseRule } from "./check-rule.ts";
import { matchKey } from "./correlation.ts";
import type { RuleDescription } from "./description.ts";
import type { MessageFacts } from "./facts.ts";
import { Fields } from "./fields.ts";
import { MessageReader } from "./message-reader.ts";
import type { Property } from "./properties.ts";
import { RuleSet } from "./rule-set.ts";
import { compileFilter } from "./sql/compile-filter.ts";
import { fromAmqp } from "./values/amqp.ts";
import { toText } from "./values/text.ts";
import { isTyped, type Result } from "./values/value.ts";

export interface Reading {
  /** As a filter names it: `colour`, `sys.Label`. */
  readonly property: string;
  /** As SQL writes it, so that `'5'` differs from `5`. Null if the message has no such property. */
  readonly value: string | null;
  /** For a correlation filter: whether this is the value that it asks for. */
  readonly isEqual?: boolean;
}

export interface RuleExplanation {
  readonly verdict: "match" | "noMatch" | "failure";
  readonly failure?: string;
  /** The properties that the filter reads. */
  readonly readings: readonly Reading[];
  /** What the action sets. A null value is a removal. */
  readonly edits: readonly Reading[];
}

export function explainRule(
  rule: RuleDescription,
  facts: MessageFacts,
  newUuid: () => string,
): RuleExplanation {
  const alone = new RuleSet<true>({ newUuid });
  alone.add(true, rule);
  const [copy] = alone.route(facts);
  const readings = readingsOf(rule, new MessageReader(facts, newUuid));
  if (!copy) return { verdict: "noMatch", readings, edits: [] };
  if (copy.failure) return { verdict: "failure", failure: copy.failure.description, readings, edits: [] };
  const edit = (prefix: string) => {
    return ([name, value]: [string, AmqpValue | undefined]) => ({
      property: prefix + name,
      value: literal(value === undefined ? undefined : fromAmqp(value)),
    });
  };
  const { user = [], system = [] } = copy.edits ?? {};
  return {
    verdict: "match",
    readings,
    edits: [...[...user].map(edit("")), ...[...system].map(edit("sys."))],
  };
}

function readingsOf(rule: RuleDescription, message: MessageReader): Reading[] {
  const { filter } = parseRule(rule);
  const fields = new Fields();
  const nameOf = ({ scope, name }: Property) => (scope === "sys" ? `sys.${name}` : name);
  if (filter.kind === "correlation") {
    return filter.conditions.map(({ property, key }) => {
      const value = message.read(fields.acquire(property));
      return {
        property: nameOf(property),
        value: literal(value),
        isEqual: key !== undefined && matchKey(value) === key,
      };
    });
  }
  const named = new Map<string, Property>();
  if (filter.kind === "sql") {
    compileFilter(filter.predicate, (property) => {
      named.set(nameOf(property), property);
      return fields.acquire(property);
    });
  }
  return [...named].map(([name, property]) => ({
    property: name,
    value: literal(message.read(fields.acquire(property))),
  }));
}

function literal(value: Result): string | null {
  if (value === undefined) return null;
  if (typeof value === "string") return `'${value.replaceAll("'", "''")}'`;
  return isTyped(value) ? toText(value) : String(value).toUpperCase();
}
