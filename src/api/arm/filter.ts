/** The little of OData's `$filter` that Resource Manager takes: clauses such as `Name eq 'value'`. */

import { armErrors } from "../../errors/arm.ts";
import { sameText } from "../../templates/language/values.ts";

export interface Clause {
  readonly name: string;
  /** In lower case. */
  readonly operator: string;
  /** More than one where `or` joined clauses. */
  readonly values: string[];
}

const CLAUSE = /[\s(]*([\w./]+)\s+(\w+)\s+(?:'((?:[^']|'')*)'|([\w:.+-]+))[\s)]*(?:(and|or)\b(?=.)|$)/isy;

/** All of the clauses must hold. As in Azure Monitor, `or` binds more tightly than `and`. */
export function readFilter(text = ""): Clause[] {
  const clauses: Clause[] = [];
  let isAlternative = false;
  for (let offset = 0; offset < text.length; offset = CLAUSE.lastIndex) {
    CLAUSE.lastIndex = offset;
    const [, name, written = "", quoted, bare = "", joint = ""] = CLAUSE.exec(text) ?? [];
    if (name === undefined) throw armErrors.badFilter(text.slice(offset));
    const operator = written.toLowerCase();
    const value = quoted?.replaceAll("''", "'") ?? bare;
    const last = clauses.at(-1);
    if (!isAlternative) clauses.push({ name, operator, values: [value] });
    else if (last?.operator === "eq" && operator === "eq" && sameText(last.name, name))
      last.values.push(value);
    else throw armErrors.mixedAlternatives();
    isAlternative = sameText(joint, "or");
  }
  return clauses;
}

/** By the clause that each serves, as in `name eq`. */
export type Tests<Item> = Readonly<Record<string, (item: Item, value: string) => boolean>>;

/** A clause that has no test is refused, since to pass over it would list too much. */
export function matcherOf<Item>(clauses: readonly Clause[], tests: Tests<Item>): (item: Item) => boolean {
  const known = Object.keys(tests);
  const matchers = clauses.map(({ name, operator, values }) => {
    const clause = `${name} ${operator}`;
    const test = Object.entries(tests).find(([key]) => sameText(key, clause))?.[1];
    if (!test) throw armErrors.otherClause(clause, known);
    return (item: Item) => values.some((value) => test(item, value));
  });
  return (item) => matchers.every((matches) => matches(item));
}
