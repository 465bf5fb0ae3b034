import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BuswayError } from "../../src/errors/busway-error.ts";
import { escaped } from "../../src/templates/language/expression.ts";
import { GROUP, lambda, resultOf, run, x, y } from "./evaluate.ts";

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
