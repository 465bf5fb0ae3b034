/** The runaways that are refused at once. `npm run test:faults -- limits` has those that use up their steps first. */

import { expect, test } from "vitest";
import { Budget } from "../../src/templates/language/limits.ts";
import { run } from "../templates/evaluate.ts";
import { RUNAWAY_TEMPLATES } from "./runaway-templates.ts";

test.each([
  ["a search backwards", "takes too long"],
  ["a search forwards", "takes too long"],
  ["a replacement", "takes too long"],
  ["a long date format", "takes too long"],
  ["a long key", "takes too long"],
  ["many names for a lambda", "takes too long"],
  ["a long delimiter", "at most 4096 characters"],
  ["a long id", "4,096 characters"],
  ["a long type in a loop", "4,096 characters"],
])("%s is refused", (name, reason) => {
  expect(() => run(RUNAWAY_TEMPLATES[name]())).toThrow(reason);
});

test("no one part of a template may use what its many resources have earned", () => {
  const budget = new Budget();
  for (let count = 0; count < 5000; count++) budget.countResource();
  expect(() => budget.spend(2_000_000)).toThrow("takes too long");
});
