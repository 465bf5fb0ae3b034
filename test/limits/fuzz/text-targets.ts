/** The parsers of rules, selectors and templates. What one takes is also evaluated. */

import { int, long, symbol, timestamp } from "../../../src/amqp/values.ts";
import { checkRule } from "../../../src/rules/check-rule.ts";
import { decimal, facts, GUID, routeOne, sql, tagged, timeSpan } from "../../rules/support.ts";
import { lambda, outputting, run, thing, x, y } from "../../templates/evaluate.ts";
import { module, template } from "../../templates/support.ts";
import { mutateJson, mutateText, ODD_JSON } from "./mutate.ts";

const MESSAGE = facts(
  {
    ...{ n: int(5), big: long(2n ** 63n - 1n), low: long(-(2n ** 63n)), nan: tagged("double", Number.NaN) },
    ...{ s: "abc", text: "a".repeat(2000), yes: true, nothing: null, bytes: Buffer.of(1), word: symbol("w") },
    ...{ time: timestamp(1e12), far: timestamp(9e15), span: timeSpan(10n ** 18n), id: tagged("uuid", GUID) },
    money: decimal("31c0000000000005"),
  },
  { Label: "label", MessageId: "id", TimeToLive: long(1000n), EnqueuedTimeUtc: timestamp(1e12) },
);
const PARAMETERS = {
  "@p": { type: "long", value: "7" },
  "@when": { type: "dateTime", value: "2030-01-01T00:00:00Z" },
};
const OPERANDS =
  "n big low nan s text yes nothing bytes word time far span id money missing 0 -1 1.5 1e308 9223372036854775807 '' 'a%' '2030-01-01' TRUE".split(
    " ",
  );

/** Half are grown from the grammar, with operands of any type, and half are samples with changed tokens. */
function ruleText(random, samples, forms, operands) {
  const value = (depth) =>
    depth === 0 || random.below(2)
      ? random.pick(operands)
      : `(${value(depth - 1)} ${random.pick([..."+-*/"])} ${value(depth - 1)})`;
  if (random.below(2)) return mutateText(random, samples).slice(0, 4096);
  return random.pick(forms).replaceAll("?", () => value(3));
}

/** One that is given and not used would be refused. */
function withParameters(text) {
  return sql(text, Object.fromEntries(Object.entries(PARAMETERS).filter(([name]) => text.includes(name))));
}

function runRule(rule) {
  checkRule({ name: "rule", filter: { kind: "true" }, ...rule });
  routeOne(rule, MESSAGE);
}

const CONDITIONS = ["? = ?", "? < ? OR NOT ? >= ?", "-? <> ?", "s LIKE '%a_%' AND ? > ?"];
const SQL_OPERANDS = [...OPERANDS, "@p", "@when", "sys.TimeToLive", "newid()", "p('n')", "(big % 0)"];
const FILTERS = [
  "n = 5 AND (s LIKE 'a!_%' ESCAPE '!' OR NOT EXISTS(user.missing))",
  "sys.Label IN ('a', 'b', @p) OR [a b] IS NOT NULL OR \"n\" % 2 != -1.5e3",
  "property('s') + 'x' NOT LIKE text AND time + span > @when AND newid() <> id",
];
const ACTIONS = [
  "SET n = n + 1; REMOVE user.s; SET sys.Label = 'a' + s",
  "SET [a b] = newid() SET sys.TimeToLive = '00:01:00'",
];
const SELECTORS = [
  "n BETWEEN 0x1 AND 017L AND s NOT LIKE 'a\\_%' ESCAPE '\\' OR \"a b\" IS NULL",
  "JMSPriority * 1.5f > -n AND JMSType NOT IN ('a', 'b''c') AND NOT (yes = TRUE)",
];

const FUNCTIONS = (
  "add sub mul div mod min max int float bool range array createArray createObject concat union intersection distinct " +
  "flatten shallowMerge length empty contains indexOf lastIndexOf first last skip take tryGet indexFromEnd " +
  "tryIndexFromEnd objectKeys items string toLower trim startsWith split join replace substring padLeft json base64 " +
  "base64ToString base64ToJson dataUri dataUriToString uriComponent uriComponentToString uri format guid uniqueString " +
  "equals less greaterOrEquals if and not coalesce dateTimeAdd dateTimeFromEpoch dateTimeToEpoch parseCidr cidrSubnet " +
  "cidrHost resourceId subscriptionResourceId extensionResourceId filter map reduce sort toObject mapValues groupBy"
).split(" ");
const ARGUMENTS = [
  ..."0 1 -1 24 9999 9223372036854775807 -9223372036854775808 true() null() '' 'a' 'a/b' '%' 'P1D' 'P99999999Y'".split(
    " ",
  ),
  ..."'{0:N2}{1,9}' '{\"a\":1e999}' '10.0.0.0/16' '::/0' '2030-01-01T00:00:00Z' 'yyyy' 'https://a/b' 'Test.Things/things'".split(
    " ",
  ),
  ...[
    "json('1.5')",
    "range(0, 50)",
    "createArray()",
    "createArray('a', 'b')",
    "createObject('__proto__', 1)",
  ],
  ...[lambda("x", x), lambda("x", "y", `less(${x}, ${y})`), lambda("x", `string(${x})`)],
];
const EXPRESSIONS = [
  `map(range(0, 3), ${lambda("x", `concat('a''b', string(${x}))`)})[1]`,
  "if(equals(resourceGroup().location, 'x'), json('{\"a\": [1]}').a[0], format('{0}-{1}', -1, true))",
];

function call(random, depth) {
  const argument = () =>
    depth > 0 && random.below(4) === 0 ? call(random, depth - 1) : random.pick(ARGUMENTS);
  return `${random.pick(FUNCTIONS)}(${Array.from({ length: random.pick([1, 1, 2, 2, 3]) }, argument)})`;
}

const expression = (random) => `[${random.below(3) ? call(random, 2) : mutateText(random, EXPRESSIONS)}]`;

const TEMPLATE = template(
  [
    thing("[concat('a', copyIndex())]", {
      copy: { name: "all", count: "[parameters('n')]" },
      condition: true,
    }),
    thing("b", {
      dependsOn: ["all"],
      resources: [{ type: "parts", name: "c", properties: { v: "[my.f(1)]" } }],
    }),
    module("m", template([thing("d")], { parameters: { p: { type: "int" } } }), { p: { value: 1 } }),
  ],
  {
    languageVersion: "2.0",
    definitions: { pair: { type: "object", properties: { a: { type: "array", items: { type: "int" } } } } },
    parameters: {
      n: { type: "int", defaultValue: 2, minValue: 1, allowedValues: [2] },
      pair: { $ref: "#/definitions/pair", defaultValue: { a: [1] } },
    },
    variables: { copy: [{ name: "list", count: 2, input: "[copyIndex('list')]" }] },
    functions: [
      {
        namespace: "my",
        members: { f: { parameters: [{ name: "a", type: "int" }], output: { value: "[parameters('a')]" } } },
      },
    ],
    outputs: { o: { type: "array", copy: { count: 2, input: "[variables('list')]" } } },
  },
);

export const TEXT_TARGETS = {
  "SQL filters": {
    generate: (random) =>
      ruleText(random, FILTERS, [...CONDITIONS, "? LIKE ? ESCAPE ?", "? IN (?, ?)"], SQL_OPERANDS),
    run: (text) => runRule({ filter: withParameters(text) }),
  },
  "SQL actions": {
    generate(random) {
      const forms = [
        "n",
        "time",
        "id",
        "span",
        "money",
        "sys.TimeToLive",
        "sys.ScheduledEnqueueTimeUtc",
        "sys.SessionId",
      ];
      return ruleText(
        random,
        ACTIONS,
        forms.map((name) => `SET ${name} = ?`),
        SQL_OPERANDS,
      );
    },
    run: (text) => runRule({ action: withParameters(text) }),
  },
  "JMS selectors": {
    generate: (random) =>
      ruleText(random, SELECTORS, [...CONDITIONS, "? BETWEEN ? AND ?"], [...OPERANDS, "JMSTimestamp"]),
    run: (text) => runRule({ filter: { ...sql(text), isSelector: true } }),
  },
  "template expressions": { generate: expression, run: (text) => run(outputting(text)) },
  templates: {
    generate(random) {
      const fresh = () =>
        random.below(4) ? random.pick([...ODD_JSON, "#/definitions/pair", "all"]) : expression(random);
      return JSON.stringify(mutateJson(random, TEMPLATE, fresh));
    },
    run,
  },
};
