import { expect, test } from "vitest";
import { refusalOf, sql } from "./support.ts";

const ofFilter = (expression, parameters?) => refusalOf({ filter: sql(expression, parameters) });
const ofAction = (expression, parameters?) => refusalOf({ action: { expression, parameters } });
const syntax = (line, column, token, details) =>
  `There was an error parsing the SQL expression. [Token line=${line}, column=${column}, Token in error= ${token}, Additional details= ${details}]`;
const at = (column, token, unexpected) => syntax(1, column, token, `syntax error, unexpected ${unexpected}`);
const atEnd = (expecting = "") => syntax(2, 0, "", `syntax error, unexpected EOF${expecting}`);
const NAME = "expecting IDENTIFIER, or DELIMITED_IDENTIFIER";

test.each([
  ["", atEnd()],
  ["  ", atEnd()],
  ["TRUE", atEnd()],
  ["flag", atEnd()],
  ["(flag)", atEnd()],
  ["(NOT FALSE)", at(10, ")", "')'")],
  ["flag AND a = 1", at(5, "AND", "AND")],
  ["a == 1", at(3, "=", "EQ")],
  ["a = 1 = 1", at(6, "=", "EQ")],
  ["(a = 1) + 1", at(8, "+", "'+'")],
  ["a = .5", at(4, ".", "'.'")],
  ["a = 1.", at(5, ".", "'.'")],
  ["a = 1e", at(5, "e", "IDENTIFIER")],
  ["a = 0x10", at(5, "x10", "IDENTIFIER")],
  ["a = N'x'", at(7, "'", "STRING")],
  ["a = 1 /* note */", at(7, "*", "'*'")],
  ["a = 1 -- a note", at(11, "note", "IDENTIFIER")],
  ["a IN ()", at(6, ")", "')'")],
  ["in = 1", at(0, "in", "IN")],
  ["a + 1 IS NULL", at(6, "IS", "IS")],
  ["newid() IS NOT NULL", at(8, "IS", "IS")],
  ["a IS 'x'", at(7, "'", "STRING, expecting NULL, or NOT")],
  ["a NOT 'x'", at(8, "'", "STRING, expecting LIKE, or IN")],
  ["EXISTS('a')", at(9, "'", `STRING, ${NAME}`)],
  ["EXISTS(a + 1)", at(9, "+", "'+', expecting ')'")],
  ["(a = 1", atEnd(", expecting ')', or AND, or OR")],
  ["user.a.b = 1", at(6, ".", "'.'")],
  ["a.b = 1", syntax(1, 2, "b", "The specified scope (a) is not supported.")],
  ["a = 1 AND\n  b = #", syntax(2, 6, "#", "Unrecognized character. '#'")],
  ["a = 1;", syntax(1, 5, ";", "Unrecognized character. ';'")],
  ["a = ‘x’", syntax(1, 4, "‘", "Unrecognized character. '‘'")],
  ["a = 😀", syntax(1, 4, "😀", "Unrecognized character. '😀'")],
  ["a = 'it''s", syntax(2, 0, "", "The string (it''s) was not terminated properly.")],
  ["[a = 1", syntax(2, 0, "", "The delimited identifier (a = 1) was not terminated properly.")],
  [
    "a = 9223372036854775808",
    syntax(1, 4, "9223372036854775808", "Value was either too large or too small for an Int64."),
  ],
  ["a = 1e999", syntax(1, 4, "1e999", "Value was either too large or too small for a Double.")],
  ["a BETWEEN 1 AND 2", "'BETWEEN' is a reserved keyword."],
  [
    "upper(a) = 'A'",
    "The specified function name (upper) is unknown. Make sure the function name is correct.",
  ],
  ["newid(1) = a", "The 'newid' function expects 0 argument(s), but 1 argument(s) was/were specified."],
  ["p('a', 'b') = 1", "The 'p' function expects 1 argument(s), but 2 argument(s) was/were specified."],
  ["a LIKE 5", "Expression of type 'System.Int64' cannot be used for parameter of type 'System.Object'"],
  ["sys.Subject = 'x'", "The specified property Subject does not exist, or it is not a gettable property"],
  ["sys.constructor IS NULL", "The specified property constructor does not exist"],
])("the filter %j is refused", (expression, text) => {
  expect(ofFilter(expression)).toContain(text);
});

test.each([
  ["", atEnd(", expecting SET, or REMOVE")],
  ["SET", atEnd(`, ${NAME}`)],
  ["SET a", atEnd(", expecting '='")],
  ["UPDATE a = 1", at(0, "UPDATE", "IDENTIFIER, expecting SET, or REMOVE")],
  [";SET a = 1", at(0, ";", "';', expecting SET, or REMOVE")],
  ["SET a = 1;;", at(10, ";", "';', expecting SET, or REMOVE, or EOF")],
  ["SET a = 1, SET b = 2", at(9, ",", "','")],
  ["SET a = 1 = 1", at(10, "=", "'='")],
  ["SET a = b IN (1)", at(10, "IN", "IN")],
  ["SET a = sys.Nothing", "The specified property Nothing does not exist, or it is not a gettable property"],
  ...["SequenceNumber", "DeliveryCount", "EnqueuedTimeUtc", "Size", "Subject"].map((name) => [
    `SET sys.${name} = 1`,
    `The specified property (${name}) does not exist or it is not a settable property`,
  ]),
])("the action %j is refused", (expression, text) => {
  expect(ofAction(expression)).toContain(text);
});

test.each([
  ["filter", (parameters) => ofFilter("a = @p", parameters)],
  ["action", (parameters) => ofAction("SET a = @p", parameters)],
])("the parameters of a %s must be bound, used and valid", (_part, refusal) => {
  const one = { type: "int", value: "1" };
  const missing =
    "A parameter (@p) used in the expression specified in SqlExpression is missing from the Parameters property.";
  expect(refusal({ "@P": one })).toBeUndefined();
  expect(refusal(undefined)).toBe(missing);
  expect(refusal({ p: one })).toBe(missing);
  expect(refusal({ "@p": one, "@q": one })).toBe(
    "The specified parameter (@q) in Parameters property was not used in the expression specified in SqlExpression.",
  );
  expect(refusal({ "@p": { type: "int", value: "x" } })).toBe(
    "The value 'x' in the rule is not a valid int.",
  );
});

test("a correlation filter needs a condition, and valid values", () => {
  const ofCorrelation = (fields) => refusalOf({ filter: { kind: "correlation", ...fields } });
  const empty = "At least one system or user property must be set for a correlation filter.";
  expect(ofCorrelation({})).toBe(empty);
  expect(ofCorrelation({ properties: {} })).toBe(empty);
  expect(ofCorrelation({ properties: { a: { type: "guid", value: "1" } } })).toContain("not a valid guid");
});

test.each([
  ["predicates", (depth) => `${"(".repeat(depth)}a = 1${")".repeat(depth)}`],
  ["values", (depth) => `a = ${"(".repeat(depth)}1${")".repeat(depth)}`],
  ["calls", (depth) => `a = ${"p(".repeat(depth)}a${")".repeat(depth)}`],
  ["signs", (depth) => `a = ${"-".repeat(depth)}1`],
  ["negations", (depth) => `${"NOT ".repeat(depth)}a = 1`],
])("%s nest 128 deep at most", (_what, nest) => {
  expect(ofFilter(nest(128))).toBeUndefined();
  expect(ofFilter(nest(129))).toContain("nested more than 128 levels deep");
});

test("a long chain is not nesting", () => {
  expect(ofFilter(`a=${"1+".repeat(510)}1`)).toBeUndefined();
  expect(ofFilter(`${"(a=1)OR".repeat(145)}(a=1)`)).toBeUndefined();
});
