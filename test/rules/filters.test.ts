import { describe, expect, test } from "vitest";
import { double, int, list, long, symbol, timestamp, uint, ulong, uuid } from "../../src/amqp/values.ts";
import {
  dateTimeOffset,
  decimal,
  evaluate,
  facts,
  GUID,
  TICKS_PER_HOUR,
  tagged,
  timeSpan,
  uri,
} from "./support.ts";

const NOON = "2030-01-02T12:00:00Z";
const message = facts(
  {
    color: "red",
    digits: "27",
    which: "color",
    lines: "a\nb",
    nothing: null,
    yes: true,
    sym: symbol("red"),
    n: int(7),
    i8: tagged("byte", -7),
    u8: tagged("ubyte", 7),
    i16: tagged("short", 7),
    u16: tagged("ushort", 7),
    u32: uint(7),
    u64: ulong(7),
    maxInt: int(2 ** 31 - 1),
    minInt: int(-(2 ** 31)),
    huge: long(2n ** 53n + 1n),
    half: double(1.5),
    nan: double(Number.NaN),
    tenth: tagged("float", Math.fround(0.1)),
    wide: tagged("float", 2 ** 24),
    money: decimal("3200000f"),
    letter: tagged("char", "x"),
    id: uuid(GUID),
    noon: timestamp(Date.parse(NOON)),
    later: dateTimeOffset("2030-01-02T13:00:00Z"),
    hour: timeSpan(TICKS_PER_HOUR),
    link: uri("http://a/"),
    bytes: Buffer.from("ab"),
    sameBytes: Buffer.from("ab"),
    items: list([]),
    "a]b": "x",
    'a"b': "x",
    "a.b": "x",
    "": "x",
    AND: "x",
    sys: "x",
    p: "x",
    café_1: "it's",
  },
  { Label: "L", TimeToLive: long(3_600_000), State: int(0), DeliveryCount: int(0) },
);

const mismatch = (operator, left, right) =>
  `Operator '${operator}' cannot be applied to operands of type '${left}' and '${right}'`;
const OVERFLOW = "Arithmetic operation resulted in an overflow.";
const BY_ZERO = "Attempted to divide by zero.";
const COLOR_ABOVE_1 = mismatch(">", "string", "long");

const CASES = {
  names: [
    ["user.color = 'red'", true],
    ["[a]]b] = 'x' AND \"a\"\"b\" = 'x' AND user.[a.b] = 'x'", true],
    ["[] = 'x' AND [AND] = 'x' AND sys = 'x' AND p = 'x'", true],
    ["café_1 = 'it''s'", true],
    ["sys.[Label]\t=\r\n'L'", true],
    ["Label = 'L'", "unknown"],
    ["constructor = 1 OR toString = 1 OR [__proto__] = 1", "unknown"],
  ],
  precedence: [
    ["1 + 2 * 3 = 7", true],
    ["(1 + 2) * 3 = 9", true],
    ["((n) + 1) * 2 = 16 AND ((n = 7))", true],
    ["n - 2 - 3 = 2 AND 100 / 10 / 5 = 2", true],
    ["-n * -2 = 14 AND n --1 = 8 AND +n = 7", true],
    ["n = 7 OR n = 1 AND n = 2", true],
    ["(n = 7 OR n = 1) AND n = 2", false],
    ["NOT n = 1 AND n = 2", false],
    ["NOT NOT n = 7", true],
    ["1.5E-2 = 0.015 AND 1e1 = 10", true],
  ],
  comparison: [
    ["n < 8 AND n <= 7 AND n > 6 AND n >= 7 AND n <> 8 AND n != 6", true],
    ["n < 7 OR n <= 6 OR n > 7 OR n >= 8 OR n <> 7", false],
    ["8 > n AND 'red' = color AND color <> 'blue'", true],
    ["nan = nan OR nan < 1 OR nan >= 1", false],
    ["nan <> 1", true],
    ["n IN (1, 7) AND color IN ('x', 'red') AND n IN (3 + 4) AND n IN (half, u8)", true],
    ["n IN (1, 2) OR color NOT IN ('red')", false],
  ],
  unknown: [
    ["missing = 1", "unknown"],
    ["missing <> 'x'", "unknown"],
    ["missing = missing", "unknown"],
    ["missing = NULL", "unknown"],
    ["-missing + 1 = 1", "unknown"],
    ["missing + 'a' = 'a'", "unknown"],
    ["missing LIKE '%'", "unknown"],
    ["color LIKE missing", "unknown"],
    ["color LIKE '%' ESCAPE missing", "unknown"],
    ["missing NOT IN (1)", "unknown"],
    ["n IN (missing, 1)", "unknown"],
    ["n IN (missing, 7)", true],
    ["NOT missing = 1", "unknown"],
    ["missing IS NULL", true],
    ["missing IS NOT NULL", false],
    ["EXISTS(missing)", false],
  ],
  null: [
    ["NULL = NULL AND nothing = NULL", true],
    ["color = NULL", false],
    ["sys.To <> 'x' AND sys.To = NULL AND sys.To IS NULL", true],
    ["nothing LIKE '%'", false],
    ["color LIKE nothing", false],
    ["nothing NOT LIKE '%'", true],
    ["nothing IS NULL AND EXISTS(nothing) AND EXISTS(sys.To)", true],
    ["nothing NOT IN ('x') AND nothing IN ('x', NULL) AND color NOT IN ('x', NULL)", true],
    ["nothing < 1 OR nothing >= 1", false],
    ["nothing + 1 = NULL AND -nothing = NULL AND nothing + 'a' = 'a'", true],
  ],
  case: [
    ["COLOR = 'red' and USER.Color like 'r%' aNd SyS.lAbEl iS nOt NuLl AnD yes = true", true],
    ["PROPERTY('Color') = 'red' AND NewId() <> NEWID()", true],
    ["color = 'RED'", false],
    ["color LIKE 'R%'", false],
  ],
  strings: [
    ...["<", "<=", ">", ">="].map((operator) => [
      `color ${operator} 'a'`,
      mismatch(operator, "string", "string"),
    ]),
    ["color = 'red '", false],
    ["sym = 'red'", true],
    ["color + '!' = 'red!' AND color + 1 = 'red1' AND 1 + 2 + color = '3red'", true],
    ["'' + yes + half + money + letter = 'True1.51.5x'", true],
    ["'' + (0.1 + 0.2) + ' ' + 1e15 + ' ' + 0.00001 + ' ' + tenth = '0.3 1E+15 1E-05 0.1'", true],
    ["noon + ' ' + hour = '01/02/2030 12:00:00 01:00:00'", true],
    ["color - 'r' = 'ed'", mismatch("-", "string", "string")],
    ["-color = 1", "Operator '-' cannot be applied to operand of type 'string'"],
  ],
  types: [
    ["n = u8 AND u8 = i16 AND i16 = u16 AND u16 = u32 AND u32 = -i8 AND u32 = 7 AND n = 7.0", true],
    ["u64 = u32 AND u64 = u8 AND u64 = 7.0", true],
    ["tenth = 0.1", false],
    ["tenth > 0.1", true],
    ["wide = 16777217", true],
    ["huge = 9007199254740993 AND huge > 9007199254740992", true],
    ["huge IN (9007199254740992, 1)", false],
    ["huge = 9007199254740992.0", true],
    ["letter = 120", true],
    ["money > 1 AND money * 2 = 3 AND money % 1 + money = 2 AND -money < 0", true],
    ["'' + money / 7 = '0.2142857142857142857142857143'", true],
    [`id = '${GUID.toUpperCase()}' AND '{${GUID}}' = id AND id IN ('${GUID.replaceAll("-", "")}')`, true],
    [`id = '${GUID.replace("6", "7")}'`, false],
    ["id = 'abc'", "Guid should contain 32 digits with 4 dashes (xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx)."],
    ["later > noon AND later - noon = hour AND noon + hour = later AND -hour < hour - hour", true],
    ["link = link AND bytes = sameBytes AND EXISTS(items)", true],
    ["color > 1", COLOR_ABOVE_1],
    ["digits = 27", mismatch("==", "string", "long")],
    ["n <> '7'", mismatch("!=", "int", "string")],
    ["yes = 'true'", mismatch("==", "bool", "string")],
    ["yes = 1", mismatch("==", "bool", "long")],
    ["yes < TRUE", mismatch("<", "bool", "bool")],
    ["money = 1.5", mismatch("==", "decimal", "double")],
    ["u64 = 7", mismatch("==", "ulong", "long")],
    ["u64 = n", mismatch("==", "ulong", "int")],
    ["letter = 'x'", mismatch("==", "char", "string")],
    [`id > '${GUID}'`, mismatch(">", "System.Guid", "string")],
    ["noon > '2030-01-01'", mismatch(">", "System.DateTime", "string")],
    ["later = 'x'", mismatch("==", "System.DateTimeOffset", "string")],
    ["hour = '01:00:00'", mismatch("==", "System.TimeSpan", "string")],
    ["link = 'http://a/'", mismatch("==", "System.Uri", "string")],
    ["bytes = 'ab'", mismatch("==", "byte[]", "string")],
    ["items = items", mismatch("==", "object", "object")],
    ["noon + noon = noon", mismatch("+", "System.DateTime", "System.DateTime")],
  ],
  arithmetic: [
    ["n / 2 = 3 AND -n / 2 = -3 AND -n % 2 = -1", true],
    ["n / 2.0 = 3.5 AND half / 2 = 0.75 AND 3.5 % 2 = 1.5", true],
    ["n / 0 = 1", BY_ZERO],
    ["n % 0 = 1", BY_ZERO],
    ["money / 0 = 1", BY_ZERO],
    ["1 / 0 = 1", BY_ZERO],
    ["half / 0 > 1e308 AND 1.0 / (0 * -n) > 1e308", true],
    ["9007199254740991 + n = 9007199254740998 AND huge - 2 = 9007199254740991", true],
    ["9223372036854775807 + n > 0", OVERFLOW],
    ["(-9223372036854775807 - 1) / -1 > 0", OVERFLOW],
    ["maxInt + 1 = 2147483648", true],
    ["maxInt + n > 0", OVERFLOW],
    ["-minInt > 0", OVERFLOW],
    ["u8 - u32 - u32 < 0", OVERFLOW],
    ["u32 - n - n = -7 AND -u32 = -7 AND u8 * u8 * u8 = 343", true],
    ["-u64 < 0", "Operator '-' cannot be applied to operand of type 'ulong'"],
    [
      "sys.ExpiresAtUtc + hour > noon",
      "The added or subtracted value results in an un-representable DateTime.",
    ],
  ],
  order: [
    ["1 = 1 OR color > 1", true],
    ["n = 7 OR color > 1", true],
    ["n = 1 AND color > 1", false],
    ["color > 1 OR 1 = 1", COLOR_ABOVE_1],
    ["color > 1 AND 1 = 0", COLOR_ABOVE_1],
    ["missing = 1 AND color > 1", COLOR_ABOVE_1],
    ["missing > 'a'", "unknown"],
    ["color IN ('red', 1)", true],
    ["color IN (1, 'red')", mismatch("==", "string", "long")],
  ],
  like: [
    ["color LIKE 'r%' AND color LIKE '_e_' AND color LIKE '%red%'", true],
    ["color LIKE '__' OR color LIKE 'r.d' OR color LIKE '[r]ed' OR color LIKE 're%ed'", false],
    ["'[r]ed' LIKE '[r]%'", true],
    ["lines LIKE 'a%'", false],
    ["lines LIKE '%\n%' AND lines LIKE 'a_b'", true],
    ["'50%' LIKE '50!%' ESCAPE '!?' AND 'a!' LIKE 'a!!' ESCAPE '!' AND 'a' LIKE 'a!' ESCAPE '!'", true],
    ["'50x' LIKE '50!%' ESCAPE '!' OR 'axb' LIKE 'a\\_b' ESCAPE '\\'", false],
    ["'50x' LIKE '50%' ESCAPE ''", true],
    ["n LIKE '7' AND yes LIKE 'True' AND half LIKE '1.5' AND id LIKE '6f96%' AND link LIKE 'http:%'", true],
    ["color LIKE sym + '%' AND 'a%' LIKE 'ax%' ESCAPE p AND '7' LIKE n", true],
  ],
  functions: [
    ["newid() = '00000000-0000-0000-0000-000000000001'", true],
    ["newid() = newid()", false],
    ["newid() > 1", mismatch(">", "System.Guid", "long")],
    ["property('color') = 'red' AND p(which) = 'red' AND p('COL' + 'OR') = 'red'", true],
    [
      "property('sys.Label') = 'L' OR property('Label') = 'L' OR p(missing) = 1 OR p(nothing) = 'x'",
      "unknown",
    ],
  ],
  "system properties": [
    ["sys.TimeToLive = hour", true],
    ["sys.DeliveryCount = 1", true],
    ["sys.ScheduledEnqueueTimeUtc IS NOT NULL AND sys.ScheduledEnqueueTimeUtc < noon", true],
    ["sys.State LIKE 'Active'", true],
    ["sys.State = 0", mismatch("==", "Microsoft.ServiceBus.Messaging.MessageState", "long")],
  ],
};

describe.each(Object.entries(CASES))("%s", (_subject, cases) => {
  test.each(cases)("%j gives %j", (expression, expected) => {
    expect(evaluate(expression, message)).toBe(expected);
  });
});

test.each([
  [true, true, true, true],
  [true, false, false, true],
  [false, false, false, false],
  [true, "unknown", "unknown", true],
  [false, "unknown", false, "unknown"],
  ["unknown", "unknown", "unknown", "unknown"],
])("%s with %s: AND is %s, OR is %s", (a, b, and, or) => {
  const forms = { true: ["n = 7", "1 = 1"], false: ["n = 1", "1 = 0"], unknown: ["missing = 1"] };
  for (const first of forms[a]) {
    for (const second of forms[b]) {
      expect(evaluate(`${first} AND ${second}`, message)).toBe(and);
      expect(evaluate(`${second} AND ${first}`, message)).toBe(and);
      expect(evaluate(`${first} OR ${second}`, message)).toBe(or);
      expect(evaluate(`${second} OR ${first}`, message)).toBe(or);
    }
  }
});

test.each([
  ...["Label", "To", "ReplyTo", "CorrelationId", "ContentType", "ReplyToSessionId", "SessionId", "MessageId"]
    .concat("PartitionKey", "ViaPartitionKey", "DeadLetterSource")
    .map((name) => [name, "text"]),
  ...["SequenceNumber", "EnqueuedSequenceNumber", "Size"].map((name) => [name, long(5)]),
  ...["ScheduledEnqueueTimeUtc", "EnqueuedTimeUtc", "ExpiresAtUtc", "LockedUntilUtc"].map((name) => [
    name,
    timestamp(5),
  ]),
  ["LockToken", uuid(GUID)],
  ["ForcePersistence", true],
])("sys.%s is readable", (name, value) => {
  expect(evaluate(`sys.${name} = same`, facts({ same: value }, { [name]: value }))).toBe(true);
  expect(evaluate(`sys.${name} = same`, facts({ same: value }))).toBe(false);
});

test.each([
  ["color = @V", "string", "red", true],
  ["color LIKE @v AND 'r%' IN (@v)", "string", "r%", true],
  ["n = @v", "string", "7", mismatch("==", "int", "string")],
  ["maxInt + @v > 0", "int", "1", OVERFLOW],
  ["huge = @v", "long", "9007199254740993", true],
  ["n = @v", "double", "7", true],
  ["nan IN (@v)", "double", "NaN", false],
  ["yes = @v", "boolean", "true", true],
  ["noon = @v", "dateTime", "2030-01-02T14:00:00+02:00", true],
  ["noon < @v", "dateTime", "2030-01-02T12:00:00.0000001Z", true],
  ["later - noon <= @v", "duration", "PT1H", true],
  ["id = @v", "guid", GUID.toUpperCase(), true],
])("the parameter in %j keeps its type %s", (expression, type, value, expected) => {
  expect(evaluate(expression, message, { "@v": { type, value } })).toBe(expected);
});

test("of names that differ only in case, the rule's own spelling wins, then the first", () => {
  const twins = facts({ Color: "first", color: "second" });
  expect(evaluate("color = 'second' AND Color = 'first' AND COLOR = 'first'", twins)).toBe(true);
});

test.each([
  ["3200000f", "1.5"],
  ["b200000f", "-1.5"],
  ["6cb8967f", "9999999"],
  ["31c0000000000001", "1"],
  ["6c7386f26fc0ffff", "9999999999999999"],
  ["303c00000000000000000000000004d2", "12.34"],
  ["30440000000000000000000000000001", "100"],
  ["00000000000000000000000000000001", `0.${"0".repeat(28)}`],
])("the decimal %s is %s", (hex, text) => {
  expect(evaluate(`m + '' = '${text}'`, facts({ m: decimal(hex) }))).toBe(true);
});

test.each(["78000000", "7c00000000000000", "5ffe0000000000000000000000000001"])(
  "the decimal %s, which .NET cannot hold, fails the rule",
  (hex) => {
    expect(evaluate("m > 0", facts({ m: decimal(hex) }))).toBe(mismatch(">", "object", "long"));
  },
);

describe("limits at run time", () => {
  const text = "a".repeat(32 * 1024);

  test("a concatenation is at most as long as a property", () => {
    expect(evaluate("a + '' = a", facts({ a: text }))).toBe(true);
    expect(evaluate("a + 'b' = a", facts({ a: text }))).toBe(
      "A concatenated string cannot exceed 32768 characters.",
    );
  });

  test.each([
    [`${"%a".repeat(511)}%b`, false],
    [`${"%_".repeat(511)}a_`, true],
    [`%${"a_".repeat(510)}b%`, false],
    [`%${"a".repeat(500)}b${"a".repeat(500)}%`, false],
    ["%".repeat(1025), "A LIKE pattern cannot exceed 1024 characters."],
  ])(
    "a pattern from the message that would make a regular expression backtrack, case %#",
    (pattern, expected) => {
      expect(evaluate("text LIKE pattern", facts({ text, pattern }))).toBe(expected);
    },
  );
});
