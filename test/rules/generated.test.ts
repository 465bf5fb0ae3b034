import fc from "fast-check";
import { expect, test } from "vitest";
import { encode } from "../../src/amqp/encoder.ts";
import { double, int, list, long, timestamp, ubyte, uint, ulong, uuid } from "../../src/amqp/values.ts";
import { compileLike } from "../../src/rules/sql/like.ts";
import {
  dateTimeOffset,
  decimal,
  evaluate,
  facts,
  GUID,
  newRuleSet,
  refusalOf,
  routeOne,
  sql,
  tagged,
  timeSpan,
  uri,
} from "./support.ts";

const runs = (numRuns) => ({ seed: 20_300_102, numRuns });
const textOf = (units, maxLength) => fc.string({ unit: fc.constantFrom(...units), maxLength, size: "max" });

test("any text is accepted or refused with a 400", () => {
  const words =
    "a sys.Label user. p( newid() ( ) ( ) 1 1.5 1e 'x' ' \" [ ] @v = <> < + - * / % , ; . \n".split(" ");
  const keywords = "AND OR NOT IS NULL IN LIKE ESCAPE EXISTS TRUE SET REMOVE"
    .split(" ")
    .map((word) => ` ${word} `);
  const texts = fc.oneof(
    fc.string({ unit: "binary" }),
    textOf([...words, ...keywords], 8),
    textOf(words, 600),
  );
  fc.assert(
    fc.property(texts, (expression) => {
      for (const rule of [{ filter: sql(expression) }, { action: { expression: `SET a = ${expression}` } }]) {
        if (refusalOf(rule) === undefined) expect(() => routeOne(rule, facts({ a: int(1) }))).not.toThrow();
      }
    }),
    runs(1500),
  );
});

const anyValue = fc.oneof(
  fc.constantFrom(
    null,
    true,
    "",
    "1",
    " 1.5e3",
    "10:00",
    GUID,
    "2030-01-02",
    "%_",
    Buffer.from("a"),
    list([]),
  ),
  fc.constantFrom(uuid(GUID), uri("http://a/"), tagged("char", "😀"), dateTimeOffset("9999-12-31T00:00:00Z")),
  fc.integer().map(int),
  fc.nat(255).map(ubyte),
  fc.nat().map(uint),
  fc.double().map(double),
  fc.float().map((value) => tagged("float", value)),
  fc
    .bigInt(-(2n ** 63n), 2n ** 63n - 1n)
    .chain((n) => fc.constantFrom(long(n), timeSpan(n), timestamp(Number(n)))),
  fc.bigInt(0n, 2n ** 64n - 1n).map(ulong),
  fc
    .uint8Array({ minLength: 3, maxLength: 3 })
    .map((bytes) => decimal(`32${Buffer.from(bytes).toString("hex")}`)),
  fc.uint8Array({ minLength: 16, maxLength: 16 }).map((bytes) => decimal(Buffer.from(bytes).toString("hex"))),
);

test("any operator on any values gives an answer or a failure, and what an action sets can be encoded", () => {
  const rules = newRuleSet();
  const expressions = [
    "b",
    "-b",
    "+b",
    "p(b)",
    "'' + b",
    ...[..."+-*/%"].map((operator) => `a ${operator} b`),
  ];
  const targets = ["a", "fresh", "sys.Label", "sys.TimeToLive", "sys.ScheduledEnqueueTimeUtc"];
  const actions = targets.flatMap((target) =>
    expressions.map((expression) => `SET ${target} = ${expression}`),
  );
  for (const name of actions)
    rules.add(name, { name, filter: { kind: "true" }, action: { expression: name } });
  for (const name of ["a = b", "a < b", "a IN (b, 1)", "a LIKE b ESCAPE a"]) {
    rules.add(name, { name, filter: sql(`${name} OR EXISTS(a)`) });
  }
  fc.assert(
    fc.property(anyValue, anyValue, (a, b) => {
      const copies = rules.route(facts({ a, b }));
      expect(copies).toHaveLength(actions.length + 4);
      for (const { edits } of copies) {
        if (edits) encode(list([...edits.user.values(), ...edits.system.values()]));
      }
    }),
    runs(1000),
  );
});

test("a test against a constant gives the same answer as one against a property", () => {
  const constants = fc.constantFrom(["1", long(1)], ["1.5", double(1.5)], ["'1'", "1"], [`'${GUID}'`, GUID]);
  const subjects = fc.oneof(anyValue, fc.constantFrom(int(1), uint(1), ulong(1), double(1.5), undefined));
  const forms = fc.constantFrom("a = ?", "a <> ?", "a < ?", "a >= ?", "a IN (?)", "a NOT IN (?, ?)");
  fc.assert(
    fc.property(subjects, constants, forms, (a, [literal, b], form) => {
      const message = facts(a === undefined ? { b } : { a, b });
      expect(evaluate(form.replaceAll("?", literal), message)).toBe(
        evaluate(form.replaceAll("?", "b"), message),
      );
    }),
    runs(1000),
  );
});

test("arithmetic on longs is exact, or overflows", () => {
  const near = (centre) => fc.bigInt(centre - 3n, centre + 3n);
  const longs = fc.oneof(
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
    ...[0n, 2n ** 53n, -(2n ** 53n), 94_906_266n].map(near),
  );
  const oracles = {
    "+": (a, b) => a + b,
    "-": (a, b) => a - b,
    "*": (a, b) => a * b,
    "/": (a, b) => a / b,
    "%": (a, b) => a % b,
  };
  fc.assert(
    fc.property(longs, longs, fc.constantFrom(...Object.keys(oracles)), (a, b, operator) => {
      fc.pre(b !== 0n);
      const exact = oracles[operator](a, b);
      const outcome = evaluate(`a ${operator} b = c`, facts({ a: long(a), b: long(b), c: long(exact) }));
      expect(outcome).toBe(
        BigInt.asIntN(64, exact) === exact || "Arithmetic operation resulted in an overflow.",
      );
    }),
    runs(1000),
  );
});

/** Tries every way, with `!` as the escape. */
function likeOracle(text, pattern) {
  if (pattern === "" || pattern === "!") return text === "";
  if (pattern[0] === "%") {
    const canTakeOne = text !== "" && text[0] !== "\n";
    return likeOracle(text, pattern.slice(1)) || (canTakeOne && likeOracle(text.slice(1), pattern));
  }
  const width = pattern[0] === "!" ? 2 : 1;
  const fits = text !== "" && (pattern[0] === "_" || pattern[width - 1] === text[0]);
  return fits && likeOracle(text.slice(1), pattern.slice(width));
}

test("LIKE agrees with trying every way", () => {
  const short = fc.tuple(textOf("aaab\n%", 6), textOf("aab%%%_!\n", 5));
  // Pairs of text and pattern that mostly agree, long enough to cross words of the automaton's state.
  const agreeing = [
    ["a", "a"],
    ["b", "b"],
    ["a", "_"],
    ["ab", "ab"],
    ["%", "!%"],
    ["\n", "\n"],
    ["\n", "_"],
    ["ab", "%"],
  ];
  const long = fc
    .tuple(
      fc.array(fc.constantFrom(...agreeing), { maxLength: 70, size: "max" }),
      fc.nat(150),
      textOf("ab\n", 1),
    )
    .map(([pairs, cut, inserted]) => {
      const text = pairs.map((pair) => pair[0]).join("");
      return [text.slice(0, cut) + inserted + text.slice(cut), pairs.map((pair) => pair[1]).join("")];
    });
  const outcomes = { true: 0, false: 0 };
  fc.assert(
    fc.property(fc.oneof({ arbitrary: short, weight: 8 }, long), ([text, pattern]) => {
      const expected = likeOracle(text, pattern);
      outcomes[expected]++;
      return compileLike(pattern, "!").matches(text) === expected;
    }),
    runs(10_000),
  );
  expect(Math.min(outcomes.true, outcomes.false)).toBeGreaterThan(1000);
});

test("routing through the index equals trying each rule, as rules come and go", () => {
  const names = fc.constantFrom(..."abcdefghijklmnAB");
  const scalars = fc.constantFrom("x", "1", 1);
  const label = fc.constantFrom(undefined, undefined, "x", "y");
  const condition = fc.record({ label, user: fc.dictionary(names, scalars, { maxKeys: 2 }) });
  const change = fc.record({
    subscriber: fc.nat(9),
    name: fc.constantFrom("r0", "r1", "r2", "r3"),
    kind: fc.constantFrom("correlation", "correlation", "correlation", "correlation", "sql", "remove"),
    hasAction: fc.boolean(),
    wanted: condition.filter(({ label, user }) => label !== undefined || Object.keys(user).length > 0),
    sent: fc.record({ label, user: fc.dictionary(names, scalars, { maxKeys: 6 }) }),
  });
  const mapValues = (object, convert) =>
    Object.fromEntries(Object.entries(object).map(([name, value]) => [name, convert(value)]));

  function filterOf({ kind, wanted }) {
    if (kind === "sql") return sql(wanted.label ? `sys.Label = '${wanted.label}'` : "1=1");
    const toRuleValue = (value) => ({ type: value === 1 ? "double" : "string", value: String(value) });
    return { kind, label: wanted.label, properties: mapValues(wanted.user, toRuleValue) };
  }

  function matches({ kind, wanted }, sent) {
    const inAnyCase = (name) =>
      sent.user[name] ?? sent.user[name.toLowerCase()] ?? sent.user[name.toUpperCase()];
    if (wanted.label !== undefined && wanted.label !== sent.label) return false;
    return kind === "sql" || Object.entries(wanted.user).every(([name, value]) => inAnyCase(name) === value);
  }

  fc.assert(
    fc.property(fc.array(change, { minLength: 40, maxLength: 80 }), (changes) => {
      const rules = newRuleSet();
      let model = [];
      for (const step of changes) {
        const { subscriber, name, sent } = step;
        model = model.filter((rule) => rule.subscriber !== subscriber || rule.name !== name);
        if (step.kind === "remove") {
          rules.remove(subscriber, name);
        } else {
          const action = step.hasAction ? { expression: "SET z = a" } : undefined;
          rules.add(subscriber, { name, filter: filterOf(step), action });
          model.push(step);
        }
        const expected = model
          .filter((rule) => matches(rule, sent))
          .map((rule) => `${rule.subscriber} ${rule.hasAction ? rule.name : undefined}`);
        const user = mapValues(sent.user, (value) => (value === 1 ? int(1) : value));
        const copies = rules.route(facts(user, { Label: sent.label }));
        expect(copies.map((copy) => `${copy.subscriber} ${copy.edits?.user.get("RuleName")}`)).toEqual([
          ...new Set(expected),
        ]);
      }
    }),
    runs(60),
  );
});
