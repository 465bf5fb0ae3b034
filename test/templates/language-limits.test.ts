import { describe, expect, test } from "vitest";
import { Budget } from "../../src/templates/language/limits.ts";
import { outputting, run, thing } from "./evaluate.ts";
import { module, template } from "./support.ts";

describe("limits", () => {
  const many = (count, value) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`v${index}`, value(index)]));
  const doubling = (call) => ({
    variables: many(60, (at) =>
      at === 0 ? "text" : `[${call}(variables('v${at - 1}'), variables('v${at - 1}'))]`,
    ),
  });
  const nested = (depth) => template(depth === 0 ? [] : [module("m", nested(depth - 1))]);
  const loop = (name, input) => ({ copy: [{ name, count: 800, input }] });
  const selfCalling = [{ namespace: "my", members: { f: { output: { value: "[my.f()]" } } } }];

  test.each([
    [
      "801 copies",
      template([thing("a", { copy: { name: "all", count: 801 } })]),
      /from 0 to 800, but is 801/,
    ],
    [
      "257 parameters",
      template([], { parameters: many(257, () => ({ type: "int", defaultValue: 1 })) }),
      /256 parameters/,
    ],
    ["65 outputs", template([], { outputs: many(65, () => ({ type: "int", value: 1 })) }), /64 outputs/],
    ["a long expression", outputting(`[concat('${"a".repeat(24_576)}')]`), /24,576 characters/],
    ["a deep expression", outputting(`[${"not(".repeat(300)}true${")".repeat(300)}]`), /nests too deeply/],
    ["text that doubles", template([], doubling("concat")), /4,194,304 characters/],
    ["lists that double", template([], doubling("createArray")), /4,194,304 characters/],
    [
      "a product of two texts",
      outputting("[replace(padLeft('', 99999, 'a'), 'a', padLeft('', 99999))]"),
      /4,194,304 characters/,
    ],
    ["loops in loops", outputting(loop("a", loop("b", loop("c", 1)))), /4,194,304 characters|takes too long/],
    ["a function that calls itself", outputting("[my.f()]", { functions: selfCalling }), /nests too deeply/],
    ["13 levels of deployments", nested(13), /12 levels/],
  ])("%s is refused", (_what, content, message) => {
    expect(() => run(content)).toThrow(message);
  });
});

test("the work that a template may do grows with its resources", () => {
  const spendAfter = (resources, steps) => () => {
    const budget = new Budget();
    for (let count = 0; count < resources; count++) budget.countResource();
    for (let spent = 0; spent < steps; spent += 1_000_000) {
      budget.beginStretch();
      budget.spend(1_000_000);
    }
  };
  expect(spendAfter(1, 2_000_000)).toThrow("takes too long");
  expect(spendAfter(800, 2_000_000)).not.toThrow();
  expect(spendAfter(50_000, 7_000_000)).toThrow("takes too long");
});
