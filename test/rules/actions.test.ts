import { describe, expect, test } from "vitest";
import { double, int, list, long, timestamp, ubyte, ulong, uuid } from "../../src/amqp/values.ts";
import {
  dateTimeOffset,
  decimal,
  facts,
  GUID,
  routeOne,
  TICKS_PER_HOUR,
  tagged,
  timeSpan,
  uri,
} from "./support.ts";

function apply(expression, user = {}, system = {}, parameters?) {
  const [{ edits, failure }] = routeOne({ action: { expression, parameters } }, facts(user, system));
  const { RuleName, ...changes } = Object.fromEntries(edits.user);
  return { ruleName: RuleName, user: changes, system: Object.fromEntries(edits.system), failure };
}

const failed = (description) => ({ reason: "RuleActionException", description });
const NOT_A_NUMBER = "Input string was not in a correct format.";
const NOON = "2030-01-02T12:00:00Z";

describe("user properties", () => {
  test.each([
    ["SET a = 1; SET user.b = a + 1;", {}, { a: long(1), b: long(2) }],
    ["set a = 1.5 set [b c] = TRUE remove d", { d: "x" }, { a: double(1.5), "b c": true, d: undefined }],
    ["SET a = n; SET b = n + n; SET c = n * 2", { n: ubyte(3) }, { a: ubyte(3), b: int(6), c: long(6) }],
    ["SET a = missing; SET b = NULL", { b: "x" }, { a: null, b: null }],
    ["SET a = 1", { a: null }, { a: long(1) }],
    ["SET a = newid()", {}, { a: uuid("00000000-0000-0000-0000-000000000001") }],
    ["SET a = 'b'; SET b = 1; SET c = p(a)", {}, { a: "b", b: long(1), c: long(1) }],
    ["SET Label = sys.Label", {}, { Label: "L" }],
    ["REMOVE missing", {}, {}],
    ["SET a = 1; REMOVE A", {}, {}],
    ["REMOVE a; SET b = a", { a: "x" }, { a: undefined, b: null }],
    ["REMOVE a; SET A = 1", { a: "x" }, { a: long(1) }],
    ["SET COLOR = color + '!'; REMOVE size", { Color: "red", SIZE: "s" }, { Color: "red!", SIZE: undefined }],
    ["SET Fresh = 1; SET FRESH = fresh + 1", {}, { Fresh: long(2) }],
  ])("%s", (expression, user, expected) => {
    const outcome = apply(expression, user, { Label: "L" });
    expect(outcome).toStrictEqual({ ruleName: "rule", user: expected, system: {}, failure: undefined });
  });

  test.each([
    ulong(2n ** 64n - 1n),
    tagged("float", 1.5),
    tagged("char", "😀"),
    decimal("b03c00000000000000000000000004d2"),
    decimal("78000000"),
    timestamp(-1),
    dateTimeOffset(NOON),
    timeSpan(-5n),
    uri("http://a/"),
    Buffer.from("ab"),
    list([int(1)]),
  ])("a copy keeps its type, case %#", (value) => {
    expect(apply("SET b = a", { a: value }).user).toEqual({ b: value });
  });

  test("a parameter keeps its type", () => {
    expect(apply("SET a = @v", {}, {}, { "@v": { type: "int", value: "5" } }).user).toEqual({ a: int(5) });
  });

  test("RuleName is set first, and replaces the sender's", () => {
    expect(apply("SET a = rulename", { RuleName: int(1) })).toMatchObject({ user: { a: "rule" } });
    expect(apply("SET a = rulename", { rulename: "x" }).user).toStrictEqual({
      rulename: undefined,
      a: "rule",
    });
    expect(apply("SET RULENAME = 'mine'").ruleName).toBe("mine");
    expect(apply("REMOVE RuleName").ruleName).toBeUndefined();
  });
});

describe("SET converts to the existing type", () => {
  test.each([
    [int(0), "1.5", int(2)],
    [int(0), "2.5", int(2)],
    [int(0), "-2.6", int(-3)],
    [int(0), "' 12 '", int(12)],
    [int(0), "TRUE", int(1)],
    [ulong(0), "'18446744073709551615'", ulong(2n ** 64n - 1n)],
    ["text", "5", "5"],
    ["text", "newid()", "00000000-0000-0000-0000-000000000001"],
    [true, "'False'", false],
    [false, "2", true],
    [double(0), "2", double(2)],
    [double(0), "'1e3'", double(1000)],
    [tagged("float", 0), "0.1", tagged("float", Math.fround(0.1))],
    [decimal("3200000f"), "12.34", decimal("303c00000000000000000000000004d2")],
    [tagged("char", "a"), "'b'", tagged("char", "b")],
    [uuid(GUID), `'${GUID.toUpperCase()}'`, uuid(GUID)],
    [timestamp(0), "'01/02/2030 12:00:00'", timestamp(Date.parse(NOON))],
    [dateTimeOffset("2001-01-01T00:00:00Z"), `'${NOON}'`, dateTimeOffset(NOON)],
    [timeSpan(0n), "'-1.01:00'", timeSpan(-25n * TICKS_PER_HOUR)],
    [uri("http://a/"), "'http://b/'", uri("http://b/")],
  ])("case %#", (existing, source, expected) => {
    expect(apply(`SET a = ${source}`, { a: existing }).user).toEqual({ a: expected });
  });

  test.each([
    [int(0), "9999999999", "Value was either too large or too small for an Int32."],
    [ubyte(0), "-1", "Value was either too large or too small for an unsigned byte."],
    [long(0), "1.0 / 0", "Value was either too large or too small for an Int64."],
    [long(0), `'${"9".repeat(400)}'`, "Value was either too large or too small for an Int64."],
    [decimal("3200000f"), "1e40", "Value was either too large or too small for a Decimal."],
    [int(0), "'text'", NOT_A_NUMBER],
    [double(0), "''", NOT_A_NUMBER],
    [true, "'yes'", "String was not recognized as a valid Boolean."],
    [timestamp(0), "'2030-02-30'", "String was not recognized as a valid DateTime."],
    [uri("http://a/"), "'b'", "String was not recognized as a valid Uri."],
    [
      uuid(GUID),
      "'abc'",
      "Guid should contain 32 digits with 4 dashes (xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx).",
    ],
    [timestamp(0), "5", "Invalid cast from 'System.Int64' to 'System.DateTime'."],
    [Buffer.from("a"), "'b'", "Invalid cast from 'System.String' to 'System.Byte[]'."],
  ])("or fails, case %#", (existing, source, description) => {
    expect(apply(`SET a = ${source}`, { a: existing }).failure).toEqual(failed(description));
  });
});

describe("system properties", () => {
  test.each(["Label", "ContentType", "PartitionKey"])("%s is overwritten", (name) => {
    expect(apply(`SET SYS.${name.toLowerCase()} = 5`, {}, { [name]: "old" }).system).toEqual({ [name]: "5" });
  });

  test.each(["To", "ReplyTo", "CorrelationId", "MessageId", "SessionId", "ReplyToSessionId"])(
    "%s changes for receivers only if the sender left it unset",
    (name) => {
      const action = `SET sys.${name} = 'new'; SET seen = sys.${name}`;
      expect(apply(action).system[name]).toBe("new");
      const preset = apply(action, {}, { [name]: "old" });
      expect(preset.system).not.toHaveProperty(name);
      expect(preset.user).toEqual({ seen: "new" });
    },
  );

  test.each([
    ["SET sys.SessionId = 's'", { SessionId: "s", PartitionKey: "s" }],
    ["SET sys.TimeToLive = '02:00:00'", { TimeToLive: long(7_200_000) }],
    ["SET sys.TimeToLive = '2'", { TimeToLive: long(2 * 86_400_000) }],
    ["SET sys.TimeToLive = '00:00:00.0001'", { TimeToLive: long(1) }],
    ["SET sys.TimeToLive = sys.TimeToLive + sys.TimeToLive", { TimeToLive: long(2000) }],
    [`SET sys.ScheduledEnqueueTimeUtc = '${NOON}'`, { ScheduledEnqueueTimeUtc: timestamp(Date.parse(NOON)) }],
    ["SET sys.Label = NULL; SET sys.ContentType = missing", {}],
  ])("%s", (expression, expected) => {
    const { system, failure } = apply(expression, {}, { Label: "L", TimeToLive: long(1000) });
    expect({ system, failure }).toEqual({ system: expected });
  });

  test.each([
    ["SET sys.TimeToLive = 5", "Invalid cast from 'System.Int64' to 'System.TimeSpan'."],
    ["SET sys.TimeToLive = 'PT1H'", "String was not recognized as a valid TimeSpan."],
    ["SET sys.TimeToLive = '00:00:00'", "TimeToLive must be a positive duration."],
    [`SET sys.SessionId = '${"s".repeat(129)}'`, "SessionId cannot exceed 128 characters."],
    ...["Label", "NoSuch"].map((name) => [
      `REMOVE sys.${name}`,
      `A system property cannot be removed. The system property specified was '${name}'. Parameter name: name`,
    ]),
  ])("%s fails", (expression, description) => {
    expect(apply(expression).failure).toEqual(failed(description));
  });
});

test("a failed action keeps the effects of its earlier statements", () => {
  expect(apply("SET a = 1; SET a = 'x'; SET b = 1")).toEqual({
    ruleName: "rule",
    user: { a: long(1) },
    system: {},
    failure: failed(NOT_A_NUMBER),
  });
});

test("doubling a string stops at the size of a property", () => {
  const { user, failure } = apply("SET a = a + a;".repeat(32), { a: "x" });
  expect(user.a).toHaveLength(32 * 1024);
  expect(failure).toEqual(failed("A concatenated string cannot exceed 32768 characters."));
});

test("an action cannot multiply a large property", () => {
  const user = { a: "é".repeat(15_000) };
  expect(apply("SET b = a; SET b = a; SET b = a; SET c = a", user).failure).toBeUndefined();
  expect(apply("SET b = a; SET c = a; SET sys.Label = a", user).failure).toEqual(
    failed("The values that an action sets cannot exceed 65536 bytes together."),
  );
});
