/** The functions that take a lambda. */

import { languageErrors } from "../../../errors/template-language.ts";
import { type Arguments, type Functions, takes } from "../arguments.ts";
import { described, objectOf } from "../values.ts";

function predicate(args: Arguments, index: number): (...values: unknown[]) => boolean {
  const lambda = args.lambda(index);
  return (...values) => {
    const result = lambda(...values);
    if (typeof result === "boolean") return result;
    throw languageErrors.wrongValue("The lambda's result", "true or false", described(result));
  };
}

function keyMaker(args: Arguments): (item: unknown) => string {
  const lambda = args.lambda(1);
  return (item) => {
    const key = lambda(item);
    if (typeof key === "string") return key;
    throw languageErrors.wrongValue("The lambda's result", "text", described(key));
  };
}

function groupBy(args: Arguments): object {
  const keyOf = keyMaker(args);
  const groups = new Map<string, [string, unknown[]]>();
  for (const item of args.list(0)) {
    const key = keyOf(item);
    const group = groups.get(key.toLowerCase()) ?? [key, []];
    group[1].push(item);
    groups.set(key.toLowerCase(), group);
  }
  return Object.fromEntries(groups.values());
}

export const lambdaFunctions: Functions = {
  lambda: takes(0, Infinity, () => {
    throw languageErrors.misplacedLambda();
  }),
  lambdaVariables: takes(1, 1, (args) => {
    const value = args.frame.lambdaVariables?.get(args.text(0).toLowerCase());
    return value === undefined ? args.refuse(0, "a variable of a lambda around it") : value;
  }),
  filter: takes(2, 2, (args) => args.list(0).filter(predicate(args, 1))),
  map: takes(2, 2, (args) => args.list(0).map(args.lambda(1))),
  reduce: takes(3, 3, (args) => args.list(0).reduce(args.lambda(2), args.peek(1))),
  sort: takes(2, 2, (args) => {
    const isBefore = predicate(args, 1);
    return args
      .list(0)
      .toSorted((left, right) => (isBefore(left, right) ? -1 : Number(isBefore(right, left))));
  }),
  toObject: takes(2, 3, (args) => {
    const keyOf = keyMaker(args);
    const valueFor = args.has(2) ? args.lambda(2) : (item: unknown) => item;
    return objectOf(args.list(0).map((item) => [keyOf(item), valueFor(item)]));
  }),
  mapValues: takes(2, 2, (args) => {
    const change = args.lambda(1);
    return objectOf(Object.entries(args.object(0)).map(([key, value]) => [key, change(value)]));
  }),
  groupBy: takes(2, 2, groupBy),
};
