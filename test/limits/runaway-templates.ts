/** Small templates that ask for far more work than their size suggests. */

import { lambda, outputting, thing, x } from "../templates/evaluate.ts";
import { module, template } from "../templates/support.ts";

const count = (length, item) => Array.from({ length }, (_, at) => item(at));
const keys = (length, value, prefix = "k") =>
  Object.fromEntries(count(length, (at) => [`${prefix}${at}`, value]));
const letters = (length, letter = "a") => `padLeft('', ${length}, '${letter}')`;
const often = (expression) =>
  `[length(map(range(0, 1000), ${lambda("y", `length(map(range(0, 1000), ${lambda("x", expression)}))`)}))]`;
const copies = (declaration, loops = 10) =>
  count(loops, (at) => ({
    ...declaration,
    name: `[concat('r${at}-', copyIndex())]`,
    copy: { name: `c${at}`, count: 800 },
  }));
const typed = (type, defaultValue, definitions = {}) =>
  template([], { languageVersion: "2.0", definitions, parameters: { p: { ...type, defaultValue } } });
const NEAR_MISS = `concat(${letters(500_000)}, 'b', ${letters(500_000)})`;
const nested = (depth) => (depth === 0 ? { t: "a" } : { t: "a", next: nested(depth - 1) });
const NEXT = { next: { $ref: "#/definitions/node", nullable: true } };

export const RUNAWAY_TEMPLATES = {
  "loops in loops": () => outputting(often(x)),
  "loops in loops, among many resources": () => ({
    ...outputting(often(`add(add(${x}, 1), 1)`)),
    resources: copies(thing(""), 4),
  }),
  "a search backwards": () => outputting(`[lastIndexOf(${letters(3_000_000)}, ${NEAR_MISS})]`),
  "a search forwards": () => outputting(`[contains(${letters(3_000_000)}, ${NEAR_MISS})]`),
  "a replacement": () => outputting(`[replace(${letters(3_000_000)}, ${NEAR_MISS}, '')]`),
  "a long delimiter": () => outputting(`[split(${letters(3_000_000)}, concat(${letters(20_000)}, 'b'))]`),
  "a long date format": () => outputting(`[dateTimeAdd('2030-01-01', 'P1D', ${letters(3_000_000, "d")})]`),
  "a long date": () => outputting(`[dateTimeToEpoch(${letters(3_000_000, "1")})]`),
  "a long id": () =>
    outputting(
      `[reference(concat('/subscriptions/', replace(${letters(100_000)}, 'a', '/resourceGroups/')))]`,
    ),
  "many allowed values": () =>
    typed(
      { type: "array", allowedValues: count(50_000, (at) => [at]) },
      count(50_000, () => [49_999]),
    ),
  "many declared properties": () =>
    typed(
      { type: "object", properties: keys(50_000, {}), additionalProperties: {} },
      keys(50_000, 1, "other"),
    ),
  "a type that doubles at each level": () =>
    typed({ $ref: "#/definitions/node" }, nested(50), {
      node: {
        type: "object",
        properties: NEXT,
        discriminator: { propertyName: "t", mapping: { a: { type: "object", properties: NEXT } } },
      },
    }),
  "a wide type for each item": () =>
    typed(
      { type: "array", items: { $ref: "#/definitions/wide" } },
      count(50_000, () => 1),
      { wide: { type: "int", ...keys(50_000, 1) } },
    ),
  "many functions": () =>
    outputting(often("my.f()"), {
      functions: [
        ...count(100_000, () => ({})),
        { namespace: "my", members: { f: { output: { value: 1 } } } },
      ],
    }),
  "many names for a lambda": () =>
    outputting(often(`length(map(range(0, 1000), lambda(${count(2500, (at) => `'${at}'`)}, 1)))`)),
  "many arguments that are never read": () => outputting(often(`or(true, ${count(10_000, () => 1)})`)),
  "a long key": () =>
    outputting(
      {
        copy: [
          {
            name: "a",
            count: 800,
            input: { copy: [{ name: "b", count: 800, input: "[length(variables('v')[variables('key')])]" }] },
          },
        ],
      },
      {
        variables: { key: `[${letters(1_000_000)}]`, v: `[createObject(${letters(1_000_000, "A")}, '')]` },
      },
    ),
  "a long type in a loop": () => template(copies({ type: `A.B/${"/".repeat(1_000_000)}c` }, 1)),
  "many empty loops in a loop": () =>
    template(
      copies(thing("", { resources: count(2000, () => thing("b", { copy: { name: "none", count: 0 } })) })),
    ),
  "a wide module in a loop": () =>
    template(copies(module("", template([], { variables: keys(512, 1) })), 60)),
  "a secret that is read often": () =>
    outputting(often("empty(createArray(parameters('p')))"), {
      parameters: { p: { type: "secureObject", defaultValue: keys(100_000, "secret") } },
    }),
};
