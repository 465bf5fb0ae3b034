/** The runaways that are refused at once. `npm run test:faults -- limits` has those that use up their steps first. */

import { expect, test } from "vitest";
import { Budget } from "../../src/templates/language/limits.ts";
import { outputting, run } from "../templates/evaluate.ts";
import { template } from "../templates/support.ts";
import { fuzz } from "./fuzz/fuzz.ts";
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

const namedByObject = { f: { parameters: [{ name: {} }], output: { value: 1 } } };

test.each([
  [
    "a function's parameter",
    outputting("[my.f(1)]", { functions: [{ namespace: "my", members: namedByObject }] }),
  ],
  ["a lambda's variable", outputting("[map(range(0, 1), lambda(json('{}'), 1))]")],
  ["a type", template([{ type: {}, name: "a", copy: { name: "all", count: 1 } }])],
  ["a bound", template([], { parameters: { p: { type: "int", defaultValue: 1, minValue: {} } } })],
])("an object in the place of %s is no fault of the server", async (_what, content) => {
  await expect(fuzz({ generate: () => content, run }, 1, 1)).resolves.toBeDefined();
});

test("no one part of a template may use what its many resources have earned", () => {
  const budget = new Budget();
  for (let count = 0; count < 5000; count++) budget.countResource();
  expect(() => budget.spend(2_000_000)).toThrow("takes too long");
});
