import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BuswayError } from "../../src/errors/busway-error.ts";
import { targetOf, withEvaluation } from "../../src/templates/deployment/session.ts";
import { Source } from "../../src/templates/deployment/source.ts";
import { escaped } from "../../src/templates/language/expression.ts";
import { Budget } from "../../src/templates/language/limits.ts";
import { module, template } from "./support.ts";

const GROUP = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/busway";

/** The names of the resources in the order of their deployment, and the outputs. */
function run(content, { values = {}, parameters = undefined } = {}) {
  const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
  const file = parameters && { name: "dev.json", content: JSON.stringify(parameters, null, 2) };
  const source = new Source({ template: { name: "main.json", content: text }, parameters: file, values });
  const resources = [];
  const state = { needs: () => true, deploy: ({ name, body }) => resources.push({ ...body, name }) };
  const options = { state, nowMs: Date.UTC(2030, 0, 31, 12), seed: "seed" };
  const outputs = withEvaluation(source, targetOf("main.json"), options, (evaluation) => {
    evaluation.visitAll();
    return Object.entries(evaluation.outputs()).map(([name, { value }]) => [name, value]);
  });
  return { resources, names: resources.map(({ name }) => name), outputs: Object.fromEntries(outputs) };
}

const outputting = (value, rest = {}) =>
  template([], { languageVersion: "2.0", outputs: { x: { value } }, ...rest });
const resultOf = (value, rest = {}, given = {}) => run(outputting(value, rest), given).outputs.x;
const thing = (name, rest = {}) => ({ type: "Test.Things/things", name, ...rest });
const lambda = (...parts) => `lambda(${parts.slice(0, -1).map((name) => `'${name}'`)}, ${parts.at(-1)})`;
const x = "lambdaVariables('x')";
const y = "lambdaVariables('y')";

describe("functions", () => {
  // Those that need no deployment were compared with Bicep 0.29's evaluator.
  test.each([
    ["concat('a', 1, true())", "a1True"],
    ["concat(createArray(1), createArray(createArray(2)))", [1, [2]]],
    ["CONCAT( 'it''s' , '' )", "it's"],
    [
      "format('{0:D3} {0:N2} {1,4}|{1,-4}|{0:X4} {0:000000} {{x}} {2}', 1234, 'ab', true)",
      "1234 1,234.00   ab|ab  |04D2 001234 {x} True",
    ],
    ["format('{0:D3}', 7)", "007"],
    ["string(createObject('a', 1, 'b', createArray(true, null())))", '{"a":1,"b":[true,null]}'],
    ["guid('a', 'b')", "2d796349-8c7e-55ec-9624-54ece82ed031"],
    ["uniqueString('a')", "eveiun73364hy"],
    ["uniqueString('a', 'b')", "i3z4v3sp6aooa"],
    ["uniqueString('abcdefghijklmno')", "2j5jl7lcvuht4"],
    ["uniqueString('é', '12345678')", "3cfeo7cjyewue"],
    ["uniqueString('')", "aaaaaaaaaaaaa"],
    ["replace('aAa', 'a', '$&')", "$&A$&"],
    ["split('a,b.c', createArray(',', '.'))", ["a", "b", "c"]],
    ["join(createArray('a', 1), '-')", "a-1"],
    [
      "createArray(substring('abcd', 1, 2), skip('abc', 1), take('abc', -1), first(''), last('ab'))",
      ["bc", "bc", "", "", "b"],
    ],
    ["createArray(toUpper('a'), toLower('A'), trim(' a '), padLeft(7, 3, '0'))", ["A", "a", "a", "007"]],
    [
      "createArray(startsWith('Ab', 'a'), endsWith('aB', 'b'), contains('Ab', 'a'), equals('a', 'A'))",
      [true, true, false, false],
    ],
    ["createArray(contains(createObject('Key', 1), 'key'), contains(createArray('a'), 'A'))", [true, false]],
    [
      "createArray(indexOf('abcABC', 'B'), lastIndexOf('abcABC', 'b'), indexOf(createArray('a', 'A'), 'A'))",
      [1, 4, 1],
    ],
    [
      "createArray(less('a', 'A'), less('a', 'B'), greater(2, 10), lessOrEquals(2, 2), greaterOrEquals(1, 2))",
      [true, true, false, true, false],
    ],
    [
      "createArray(add(1, 2), sub(1, 2), mul(2, 3), div(-7, 2), mod(-7, 3), min(3, 1), max(range(2, 3)))",
      [3, -1, 6, -3, -1, 1, 4],
    ],
    ["string(add(9007199254740992, 1))", "9007199254740993"],
    [
      "createArray(int(' 42'), bool('TRUE'), bool(0), float('1.5'), array('a'))",
      [42, true, false, 1.5, ["a"]],
    ],
    [
      "createArray(empty(null()), empty(''), empty(createObject()), empty(createArray(0)), length('ab'))",
      [true, true, true, false, 2],
    ],
    ["if(true(), 1, div(1, 0))", 1],
    [
      "createArray(and(false(), fail('no')), or(true(), fail('no')), coalesce(null(), 0, fail('no')))",
      [false, true, 0],
    ],
    [
      'union(json(\'{"a":{"x":1},"b":[1]}\'), json(\'{"A":{"y":2},"b":[2]}\'))',
      { A: { x: 1, y: 2 }, b: [2] },
    ],
    ["union(createArray(1, 1, 2), createArray(2, 3))", [1, 2, 3]],
    ["intersection(createArray(1, 1, 2, 4), createArray(2, 1))", [1, 2]],
    ['shallowMerge(json(\'[{"a":{"x":1}},{"a":{"y":1}}]\'))', { a: { y: 1 } }],
    ["flatten(json('[[1],[2,[3]]]'))", [1, 2, [3]]],
    [
      "items(createObject('b', 1, 'A', 2))",
      [
        { key: "A", value: 2 },
        { key: "b", value: 1 },
      ],
    ],
    ["objectKeys(createObject('b', 1, 'A', 2))", ["A", "b"]],
    ["json('{''a'': [''b'']}').A[0]", "b"],
    [
      "createArray(tryGet(json('[{\"a\":1}]'), 0, 'A'), tryGet(null(), 'a'), tryGet(createObject(), 'constructor'))",
      [1, null, null],
    ],
    ["createArray(indexFromEnd(range(0, 3), 1), tryIndexFromEnd(range(0, 3), 4))", [2, null]],
    ["createArray(base64('hé'), base64ToString('aMOp'), base64ToJson('WzFd'))", ["aMOp", "hé", [1]]],
    [
      "createArray(dataUri('hé'), dataUriToString('data:;base64,aMOp'))",
      ["data:text/plain;charset=utf-8;base64,aMOp", "hé"],
    ],
    [
      "createArray(uriComponent('a b/!(é)~'), uriComponentToString('a%20b'))",
      ["a%20b%2F%21%28%C3%A9%29~", "a b"],
    ],
    ["uri('http://a.test/x/y', 'z.sh')", "http://a.test/x/z.sh"],
    [`map(createArray('a', 'b'), ${lambda("x", "y", `concat(${x}, ${y})`)})`, ["a0", "b1"]],
    [`filter(range(0, 5), ${lambda("x", `equals(mod(${x}, 2), 0)`)})`, [0, 2, 4]],
    [`reduce(range(1, 4), 0, ${lambda("x", "y", `add(${x}, ${y})`)})`, 10],
    [`sort(createArray(3, 1, 2), ${lambda("x", "y", `less(${x}, ${y})`)})`, [1, 2, 3]],
    [`toObject(createArray('a'), ${lambda("x", x)}, ${lambda("x", `toUpper(${x})`)})`, { a: "A" }],
    [`mapValues(createObject('a', 1), ${lambda("x", `add(${x}, 1)`)})`, { a: 2 }],
    [`groupBy(createArray('ab', 'Ac', 'b'), ${lambda("x", `first(${x})`)})`, { a: ["ab", "Ac"], b: ["b"] }],
    [
      "createArray(utcNow(), utcNow('u'), utcNow('ddd dd.MM.yy'))",
      ["20300131T120000Z", "2030-01-31 12:00:00Z", "Thu 31.01.30"],
    ],
    ["dateTimeAdd('2030-01-31T12:00:00Z', 'P1M')", "2030-03-02T12:00:00Z"],
    ["dateTimeAdd(utcNow('u'), '-P1D', 'o')", "2030-01-30T12:00:00.0000000+00:00"],
    [
      "createArray(dateTimeFromEpoch(1683040573), dateTimeToEpoch('2023-05-02T15:16:13Z'))",
      ["2023-05-02T15:16:13Z", 1683040573],
    ],
    [
      "createArray(cidrSubnet('10.144.0.0/20', 24, 3), cidrHost('10.144.3.0/24', 0))",
      ["10.144.3.0/24", "10.144.3.1"],
    ],
    [
      "createArray(parseCidr('10.144.3.0/20').lastUsable, parseCidr('10.144.3.0/20').netmask)",
      ["10.144.15.254", "255.255.240.0"],
    ],
    ["resourceId('A.B/c/d/', 'x', 'y')", `${GROUP}/providers/A.B/c/x/d/y`],
    ["resourceId('s', 'g', 'A.B/c', 'x')", "/subscriptions/s/resourceGroups/g/providers/A.B/c/x"],
    ["subscriptionResourceId('s', 'A.B/c', 'x')", "/subscriptions/s/providers/A.B/c/x"],
    ["extensionResourceId(resourceGroup().id, 'A.B/c', 'x')", `${GROUP}/providers/A.B/c/x`],
    ["createArray(deployment().name, resourceGroup().location)", ["main", "local"]],
  ])("%s", (expression, expected) => {
    expect(resultOf(`[${expression}]`)).toEqual(expected);
  });

  test.each([
    ["concat('a'", /needs ',' or '\)' at character 12, but has ended/],
    ["1 + 2", /needs to end at character 4, but has '\+'/],
    ['concat("a")', /put text in single quotes/],
    ["conct('a')", /no template function 'conct'\. Did you mean 'concat'\?/],
    ["toLower('a', 'b')", /'toLower' takes 1 arguments?, not 2/],
    ["add('1', 2)", /Argument 1 of 'add' must be a whole number, but is the text '1'/],
    ["div(1, 0)", /must be other than 0/],
    ["mul(9223372036854775807, 2)", /64 bits/],
    ["substring('abc', 2, 5)", /Argument 3 of 'substring' must be from 0 to 1/],
    ["resourceGroup().locaton", /no property 'locaton'\. Did you mean 'location'\?/],
    ["createObject().constructor", /no property 'constructor'/],
    ["range(0, 2)[2]", /no item 2 in a list of 2/],
    ["copyIndex()", /outside a resource's or an output's loop/],
    ["resourceId('A.B/c/d', 'x')", /needs a name of 2 parts/],
    ["fail('Pick a size.')", /The template refuses this: Pick a size\./],
  ])("%s is refused", (expression, message) => {
    expect(() => resultOf(`[${expression}]`)).toThrow(message);
  });
});

describe("text", () => {
  test("only a string in brackets is an expression, and a doubled bracket makes it text", () => {
    expect(resultOf(["[a-b]='c'", "[[a]", "[[a] b", { "[concat('k', 1)]": 1 }])).toEqual([
      "[a-b]='c'",
      "[a]",
      "[[a] b",
      { k1: 1 },
    ]);
  });

  test("any text survives being escaped", () => {
    const text = fc.string({ unit: fc.constantFrom("[", "]", "'", "a", "\n", "\\", '"') });
    fc.assert(
      fc.property(text, (written) => resultOf(escaped(written)) === written),
      { seed: 1 },
    );
  });

  test("a file may have a mark, comments, any case and strings of several lines, and keeps its line numbers", () => {
    const lines = [
      '\uFEFF{ // it\'s "main"',
      '"Resources": [], "OUTPUTS": { "x": { "Type": "STRING", "Value": "[concat(',
      "\t'http://a', /**/",
      "'b')]\" } },",
      "}",
    ];
    expect(run(lines.join("\r\n").replace("/**/", "")).outputs.x).toBe("http://ab");
    expect(() => run(lines.with(4, '"variabels": {} }').join("\r\n"))).toThrow(
      /^main\.json:5:1: variabels: .*Did you mean 'variables'/,
    );
  });

  test("a string that lacks its closing quote is refused on its own line", () => {
    expect(() => run('{\n"contentVersion": "1.0,\n"resources": []\n}')).toThrow(
      /^main\.json:2:19: A string is not closed/,
    );
  });

  test("no expression fails with anything but a refusal", () => {
    const names =
      "concat format union take split json if range padLeft tryGet dateTimeAdd items int min uri map".split(
        " ",
      );
    const { expression } = fc.letrec((tie) => ({
      expression: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(
          "1",
          "-1",
          "''",
          "'{0}'",
          "'P1D'",
          "null()",
          "true()",
          "createArray()",
          "createObject()",
        ),
        fc
          .tuple(fc.constantFrom(...names), fc.array(tie("expression"), { maxLength: 3 }))
          .map(([name, args]) => `${name}(${args})`),
      ),
    }));
    const isAnswered = (text) => {
      try {
        return resultOf(`[${text}]`) !== undefined;
      } catch (error) {
        return error instanceof BuswayError;
      }
    };
    fc.assert(fc.property(expression, isAnswered), { seed: 1, numRuns: 500 });
  });
});

describe("parameters", () => {
  const parameters = {
    size: { type: "Int", minValue: 1, maxValue: 16, defaultValue: 2 },
    tier: { type: "string", allowedValues: ["Standard", "Premium"], defaultValue: "Premium" },
    label: { type: "string", defaultValue: "[concat(parameters('TIER'), parameters('size'))]" },
    on: { type: "bool", defaultValue: "false" },
    list: { type: "array", defaultValue: [] },
    password: { type: "secureString", minLength: 12, defaultValue: "long-enough-default" },
  };
  const all = ["[parameters('label')]", "[parameters('on')]", "[parameters('list')]"];
  const given = (options) => resultOf(all, { parameters }, options);

  test("a value wins over the file, the file over the default, and null asks for the default", () => {
    const file = {
      parameters: { Size: { value: 4, comment: "for tests" }, tier: { value: null }, on: { value: true } },
    };
    expect(given({ parameters: file })).toEqual(["Premium4", true, []]);
    expect(given({ parameters: file, values: { size: "8", ON: "False", list: '["[a]"]' } })).toEqual([
      "Premium8",
      false,
      ["[a]"],
    ]);
  });

  test.each([
    [
      { values: { size: "many" } },
      /parameters\.size: The parameter 'size' must be a whole number, but is the text 'many'/,
    ],
    [{ values: { size: "32" } }, /must be 16 or less, but is 32/],
    [{ values: { teir: "x" } }, /no parameter 'teir'\. Did you mean 'tier'\?/],
    [
      { parameters: { parameters: { tier: { value: "Gold" } } } },
      /^dev\.json:3:5: parameters\.tier: .* must be 'Standard' or 'Premium'/,
    ],
    [{ parameters: { parameters: { size: 4 } } }, /^dev\.json:3:5: .*written as \{ "value": \.\.\. \}/],
    [{ values: { password: "hunter2" } }, /must be at least 12 long, but is a secret that is not\.$/],
  ])("%j is refused", (options, message) => {
    expect(() => given(options)).toThrow(message);
  });

  test("all that are missing are named at once", () => {
    const needy = { parameters: { a: { type: "string" }, b: { type: "int" } } };
    expect(() => resultOf(1, needy)).toThrow(
      "No value is given for 'a', 'b'. Use --parameters FILE, or --param a=VALUE --param b=VALUE.",
    );
  });

  test("a refusal does not show a secure value", () => {
    expect(() => resultOf("[fail(concat('Bad: ', parameters('password')))]", { parameters })).toThrow(
      /Bad: \*\*\*$/,
    );
    expect(() => resultOf("[int(toUpper(parameters('password')))]", { parameters })).toThrow(
      /but is a secret that is not\.$/,
    );
  });

  test("defined types are checked at every depth", () => {
    const definitions = {
      entity: {
        type: "object",
        discriminator: { propertyName: "kind", mapping: { queue: { $ref: "#/definitions/queue" } } },
      },
      queue: {
        type: "object",
        properties: {
          kind: { type: "string" },
          name: { type: "string" },
          size: { type: "int", nullable: true },
        },
        additionalProperties: false,
      },
    };
    const typed = {
      definitions,
      parameters: { all: { type: "array", nullable: true, items: { $ref: "#/definitions/entity" } } },
    };
    const check = (all) => resultOf("[parameters('all')]", typed, { values: { all } });
    expect(check(undefined)).toBe(null);
    expect(check([{ kind: "queue", name: "a" }])).toHaveLength(1);
    expect(() => check([{ kind: "queue" }])).toThrow(/at \[0\]\.name must be text, but is missing/);
    expect(() => check([{ kind: "topic" }])).toThrow(/at \[0\]\.kind must be 'queue'/);
    expect(() => check([{ kind: "queue", name: "a", sise: 1 }])).toThrow(/'sise'\. Did you mean 'size'/);
  });
});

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
    budget.spend(steps);
  };
  expect(spendAfter(1, 2_000_000)).toThrow("takes too long");
  expect(spendAfter(800, 2_000_000)).not.toThrow();
  expect(spendAfter(50_000, 7_000_000)).toThrow("takes too long");
});
