import { describe, expect, test } from "vitest";
import { lambda, outputting, run, thing, x } from "./evaluate.ts";
import { module, template } from "./support.ts";

describe("structure", () => {
  test("variables, loops and the template's own functions", () => {
    const variables = { copy: [{ name: "names", count: 2, input: "[my.label(copyIndex('names', 1))]" }] };
    const label = {
      parameters: [{ name: "n", type: "int" }],
      output: { value: "[concat('q', parameters('n'))]" },
    };
    const properties = {
      copy: [{ name: "pairs", count: 2, input: "[concat(copyIndex(), copyIndex('pairs'))]" }],
    };
    const looped = thing("[variables('names')[copyIndex()]]", {
      copy: { name: "all", count: 2 },
      properties,
    });
    const outputs = { x: { type: "array", copy: { count: 2, input: "[copyIndex(5)]" } } };
    const result = run(
      template([looped], { variables, outputs, functions: [{ namespace: "my", members: { label } }] }),
    );
    expect(result.resources.map((one) => [one.name, one.properties.pairs])).toEqual([
      ["q1", ["00", "01"]],
      ["q2", ["10", "11"]],
    ]);
    expect(result.outputs.x).toEqual([5, 6]);
  });

  test("a resource comes after its parent, and after what it depends on by any name", () => {
    const { names } = run(
      template([
        { type: "Test.Things/things/parts", name: "d/part" },
        thing("d", { dependsOn: ["[resourceId('Test.Things/things', 'c')]", "none"] }),
        thing("c", { dependsOn: ["Test.Things/things/b"] }),
        thing("b", { dependsOn: ["loop", "off"] }),
        thing("[concat('a', copyIndex())]", { copy: { name: "loop", count: 2 } }),
        thing("never", { copy: { name: "none", count: 0 } }),
        thing("off", { condition: false, resources: [{ type: "parts", name: "stays" }] }),
      ]),
    );
    expect(names).toEqual(["a0", "a1", "b", "c", "d", "d/part", "off/stays"]);
  });

  test("a chain of dependencies may be thousands long", () => {
    const chain = Array.from({ length: 3000 }, (_, at) =>
      thing(`n${at}`, { dependsOn: at < 2999 ? [`n${at + 1}`] : [] }),
    );
    expect(run(template(chain)).names).toEqual(chain.map(({ name }) => name).reverse());
  });

  test("an inner deployment has its own names or the outer ones, and its outputs can be used", () => {
    const inner = template([thing("[parameters('name')]")], {
      parameters: { name: { type: "string" } },
      variables: { v: "inner" },
      outputs: { v: { type: "string", value: "[concat(variables('v'), '-', resourceGroup().name)]" } },
    });
    const plain = {
      type: "Microsoft.Resources/deployments",
      name: "plain",
      properties: { template: template([thing("[variables('v')]")]) },
    };
    const user = thing("last", { properties: { v: "[reference('first').outputs.v.value]" } });
    const first = module(
      "first",
      inner,
      { name: { value: "[concat(variables('v'), 1)]" } },
      { resourceGroup: "other" },
    );
    const { names, resources } = run(template([user, first, plain], { variables: { v: "outer" } }));
    expect(names).toEqual(["outer1", "last", "outer"]);
    expect(resources[1].properties.v).toBe("inner-other");
  });

  test("version 2.0 has symbolic names, existing resources and references()", () => {
    const inner = template([], { outputs: { n: { type: "string", value: "[deployment().name]" } } });
    const resources = {
      after: thing("after", { dependsOn: ["parts[1]", "old"] }),
      old: thing("old", { existing: true }),
      parts: module("[concat('m', copyIndex())]", inner, {}, { copy: { name: "parts", count: 2 } }),
    };
    const value = `[map(references('parts'), ${lambda("x", `${x}.outputs.n.value`)})]`;
    expect(run({ ...outputting(value), resources })).toMatchObject({
      names: ["after"],
      outputs: { x: ["m0", "m1"] },
    });
  });

  const deployment = (properties) => ({ type: "Microsoft.Resources/deployments", name: "d", properties });
  test.each([
    [
      "a circle of resources",
      template([thing("a", { dependsOn: ["b"] }), thing("b", { dependsOn: ["a"] })]),
      /'a' depends on itself/,
    ],
    [
      "a circle of variables",
      template([], { variables: { a: "[variables('b')]", b: "[variables('a')]" } }),
      /'a' depends on itself/,
    ],
    [
      "an unknown dependency",
      template([thing("a", { dependsOn: ["b"] })]),
      /resources\[0\]\.dependsOn\[0\]: The resource 'b' is not defined/,
    ],
    ["a repeated resource", template([thing("a"), thing("A")]), /resources\[1\]\.name: .*more than once/],
    [
      "a fault in a branch not taken",
      template([thing("[oops(]", { condition: false })]),
      /resources\[0\]\.name: The expression needs/,
    ],
    [
      "a linked template",
      template([deployment({ templateLink: { uri: "http://localhost/x.json" } })]),
      /fetches no linked template/,
    ],
    [
      "complete mode",
      template([deployment({ mode: "Complete", template: template([]) })]),
      /Complete mode would delete/,
    ],
    [
      "a module without its parameter",
      template([module("m", template([], { parameters: { a: { type: "int" } } }))]),
      /needs the parameter 'a'/,
    ],
  ])("%s is refused", (_what, content, message) => {
    expect(() => run(content)).toThrow(message);
  });
});
