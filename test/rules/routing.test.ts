import { describe, expect, test, vi } from "vitest";
import { double, int, long, timestamp, ubyte, ulong, uuid } from "../../src/amqp/values.ts";
import { decimal, facts, GUID, newRuleSet, routeOne, sql, TICKS_PER_HOUR, timeSpan } from "./support.ts";

const text = (value) => ({ type: "string", value });
const correlation = (fields) => ({ kind: "correlation", ...fields });
const subscribers = (copies) => copies.map((copy) => copy.subscriber);

/** From rows of subscriber, filter and action. The rules are named r0, r1 and so on. */
function ruleSetOf(rows) {
  const rules = newRuleSet();
  for (const [index, [subscriber, filter, expression]] of rows.entries()) {
    rules.add(subscriber, { name: `r${index}`, filter, action: expression && { expression } });
  }
  return rules;
}

describe("copies", () => {
  const red = facts({ color: "red" }, { Label: "L" });

  test("rules without an action share one copy, and each with an action has its own", () => {
    const copies = ruleSetOf([
      ["a", correlation({ label: "L" }), "SET x = 'first'"],
      ["a", sql("color = 'red'")],
      ["b", { kind: "false" }],
      ["a", correlation({ label: "L" })],
      ["a", { kind: "true" }, "SET y = x"],
      ["a", sql("color = 'blue'"), "SET z = 1"],
      ["c", { kind: "true" }],
    ]).route(red);
    const edits = (user) => ({ user: new Map(Object.entries(user)), system: new Map() });
    expect(copies).toStrictEqual([
      { subscriber: "a", edits: edits({ RuleName: "r0", x: "first" }) },
      { subscriber: "a" },
      { subscriber: "a", edits: edits({ RuleName: "r4", y: null }) },
      { subscriber: "c" },
    ]);
  });

  test("a failure affects its own rule only", () => {
    const copies = ruleSetOf([
      ["a", sql("1 / 0 = 1"), "SET x = 1"],
      ["a", sql("color = 'red'")],
      ["b", { kind: "true" }, "SET x = 1 / 0"],
      ["b", { kind: "true" }],
    ]).route(red);
    const description = "Attempted to divide by zero.";
    expect(copies).toStrictEqual([
      { subscriber: "a", failure: { reason: "FilterException", description } },
      { subscriber: "a" },
      { subscriber: "b", edits: expect.anything(), failure: { reason: "RuleActionException", description } },
      { subscriber: "b" },
    ]);
  });

  test("a rule is replaced and removed by its name in any case, and a refused one changes nothing", () => {
    const rules = ruleSetOf([["a", { kind: "true" }]]);
    expect(() => rules.add("a", { name: "r0", filter: sql("color ==") })).toThrow("error parsing");
    rules.remove("a", "other");
    rules.remove("b", "r0");
    expect(rules.route(red)).toEqual([{ subscriber: "a" }]);
    rules.add("a", { name: "R0", filter: correlation({ label: "other" }) });
    expect(rules.route(red)).toEqual([]);
    rules.remove("a", "r0");
    expect(rules.route(facts({}, { Label: "other" }))).toEqual([]);
  });

  test("a message that cannot be decoded is the caller's error, and leaves nothing behind", () => {
    const rules = ruleSetOf([["a", sql("sys.Label = 'L' AND color = 'red'")]]);
    const user = () => {
      throw new Error("malformed");
    };
    expect(() => rules.route({ ...red, user })).toThrow("malformed");
    expect(rules.route(facts({ color: "red" }))).toEqual([]);
  });
});

describe("correlation filters", () => {
  const FIELDS = ["CorrelationId", "MessageId", "To", "ReplyTo", "Label", "SessionId"].concat(
    "ReplyToSessionId",
    "ContentType",
  );

  test.each(FIELDS)("%s must be equal, with every other condition", (name) => {
    const filter = correlation({ properties: { a: text("x") } });
    for (const field of FIELDS) filter[field[0].toLowerCase() + field.slice(1)] = field;
    const system = Object.fromEntries(FIELDS.map((field) => [field, field]));
    expect(routeOne({ filter }, facts({ A: "x", extra: "y" }, system))).toHaveLength(1);
    expect(routeOne({ filter }, facts({}, system))).toEqual([]);
    expect(routeOne({ filter }, facts({ a: "x" }, { ...system, [name]: name.toLowerCase() }))).toEqual([]);
    expect(routeOne({ filter }, facts({ a: "x" }, { ...system, [name]: null }))).toEqual([]);
  });

  test.each([
    ["double", "2", [int(2), ubyte(2), long(2), ulong(2), double(2), decimal("32000014")], ["2", int(3)]],
    ["int", "1", [double(1)], [true, double(1.5), timestamp(1), timeSpan(1n)]],
    ["long", "9007199254740993", [long(2n ** 53n + 1n)], [long(2n ** 53n), double(2 ** 53)]],
    ["double", "9007199254740992", [long(2n ** 53n)], [long(2n ** 53n + 1n)]],
    ["string", "2", ["2"], [int(2), Buffer.from("2")]],
    ["string", "", [""], [null]],
    ["boolean", "false", [false], ["false", int(0), null]],
    ["guid", GUID, [uuid(GUID)], [GUID, `\0guid ${GUID}`]],
    ["dateTime", "1970-01-01T01:00:00+01:00", [timestamp(0)], [int(0), timestamp(1)]],
    ["duration", "PT60M", [timeSpan(TICKS_PER_HOUR)], [long(TICKS_PER_HOUR)]],
  ])("the %s %j matches by value within its kind", (type, value, matching, others) => {
    const filter = correlation({ properties: { a: { type, value } } });
    for (const a of matching)
      expect(routeOne({ filter }, facts({ a }))).toEqual([{ subscriber: "subscription" }]);
    for (const a of others) expect(routeOne({ filter }, facts({ a }))).toEqual([]);
  });

  test("a filter may have very many conditions", () => {
    const user = Object.fromEntries(Array.from({ length: 20_000 }, (_, index) => [`p${index}`, "x"]));
    const properties = Object.fromEntries(Object.keys(user).map((name) => [name, text("x")]));
    expect(routeOne({ filter: correlation({ properties }) }, facts(user))).toHaveLength(1);
  });
});

describe("work done for a message", () => {
  function counted(user, system = {}) {
    const message = facts(user, system);
    return { message, reads: vi.spyOn(message.user(), "get") };
  }

  test("true filters give the same array without a look at the message", () => {
    const rules = ruleSetOf([
      ["a", { kind: "true" }],
      ["a", sql("1 = 1")],
      ["b", sql("1=1")],
      ["c", sql("1=0")],
      ["c", { kind: "false" }],
      ["d", sql("color = 'red'")],
      ["d", correlation({ label: "L" })],
    ]);
    rules.remove("d", "r5");
    rules.remove("d", "r6");
    const copies = rules.route({});
    expect(subscribers(copies)).toEqual(["a", "b"]);
    expect(rules.route({})).toBe(copies);
  });

  test("a property is looked up once, however many filters read it", () => {
    const rules = ruleSetOf(Array.from({ length: 100 }, (_, index) => [index, sql(`n = ${index} OR n < 0`)]));
    const { message, reads } = counted({ n: int(42) });
    expect(subscribers(rules.route(message))).toEqual([42]);
    expect(reads).toHaveBeenCalledTimes(1);
  });

  test("correlation rules on properties that the message lacks are never tried", () => {
    const filterOf = (index) => correlation({ label: "L", properties: { [`event${index}`]: text("x") } });
    const rules = ruleSetOf(Array.from({ length: 1000 }, (_, index) => [index, filterOf(index)]));
    const { message, reads } = counted({ event42: "x", other: "y" }, { Label: "L" });
    expect(subscribers(rules.route(message))).toEqual([42]);
    expect(reads).toHaveBeenCalledTimes(1);
  });

  test("scanning is bounded for each message, and rules on short text are spared", () => {
    const costly = sql(`long LIKE 'b${"_".repeat(990)}%'`);
    const rows = Array.from({ length: 100 }, (_, index) => [index, costly]);
    const rules = ruleSetOf([...rows, ["short", sql("short LIKE '%b_'")]]);
    const message = facts({ long: "a".repeat(32 * 1024), short: "abc" });
    const copies = rules.route(message);
    expect(copies[0].subscriber).toBeGreaterThan(50);
    expect(copies[0].failure.description).toBe(
      "The topic's rules have scanned as much text as one message allows.",
    );
    expect(copies.at(-1)).toEqual({ subscriber: "short" });
    expect(rules.route(message)).toEqual(copies);
  });
});
