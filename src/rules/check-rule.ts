import { type Condition, conditionsOf } from "./correlation.ts";
import type { Filter, RuleDescription } from "./description.ts";
import { compileSelector, type Selector } from "./selector/selector.ts";
import { parseAction } from "./sql/parse-action.ts";
import { parseFilter } from "./sql/parse-filter.ts";
import type { Predicate, Statement } from "./sql/syntax.ts";

export type ParsedFilter =
  | { readonly kind: "true" | "false" }
  | { readonly kind: "sql"; readonly predicate: Predicate }
  | { readonly kind: "selector"; readonly selector: Selector }
  | { readonly kind: "correlation"; readonly conditions: readonly Condition[] };

export interface ParsedRule {
  readonly filter: ParsedFilter;
  readonly statements: readonly Statement[] | undefined;
}

/** Throws a BuswayError, in Azure's words, if the rule's filter or action is one that Azure refuses. */
export function checkRule(rule: RuleDescription): void {
  parseRule(rule);
}

/** Every refusal happens here, so a parsed rule always compiles. */
export function parseRule({ filter, action }: RuleDescription): ParsedRule {
  return { filter: parseAnyFilter(filter), statements: action && parseAction(action) };
}

function parseAnyFilter(filter: Filter): ParsedFilter {
  if (filter.kind === "sql" && filter.isSelector)
    return { kind: "selector", selector: compileSelector(filter.expression) };
  if (filter.kind === "sql") return { kind: "sql", predicate: parseFilter(filter) };
  if (filter.kind === "correlation") return { kind: "correlation", conditions: conditionsOf(filter) };
  return filter;
}
