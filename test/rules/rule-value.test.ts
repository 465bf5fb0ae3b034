import { expect, test } from "vitest";
import { double, int, list, long, symbol, timestamp, uint, ulong, uuid } from "../../src/amqp/values.ts";
import { toAmqpValue, toRuleValue } from "../../src/rules/rule-value.ts";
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

test.each([
  ["string", " text ", " text "],
  ["boolean", "false", false],
  ["int", "-2147483648", int(-(2 ** 31))],
  ["long", "9223372036854775807", long(2n ** 63n - 1n)],
  ["double", "0.30000000000000004", double(0.1 + 0.2)],
  ["double", "-INF", double(Number.NEGATIVE_INFINITY)],
  ["dateTime", "2030-01-02T12:00:00.25Z", timestamp(Date.parse("2030-01-02T12:00:00.250Z"))],
  ["dateTime", "0001-01-01T00:00:00Z", timestamp(-62_135_596_800_000)],
  ["duration", "PT0S", timeSpan(0n)],
  ["duration", "-P1DT1H", timeSpan(-25n * TICKS_PER_HOUR)],
  ["duration", "P10675199DT2H48M5.4775807S", timeSpan(2n ** 63n - 1n)],
  ["guid", GUID, uuid(GUID)],
])("the %s %j goes to AMQP and back", (type, value, amqp) => {
  expect(toAmqpValue({ type, value })).toEqual(amqp);
  expect(toRuleValue(amqp)).toEqual({ type, value });
});

test.each([
  [tagged("short", -2), "int", "-2"],
  [uint(2 ** 32 - 1), "long", "4294967295"],
  [ulong(5), "long", "5"],
  [tagged("float", Math.fround(0.1)), "double", "0.10000000149011612"],
  [decimal("32000001"), "double", "0.1"],
  [symbol("a"), "string", "a"],
  [tagged("char", "a"), "string", "a"],
  [uri("http://a/"), "string", "http://a/"],
  [dateTimeOffset("2030-01-02T12:00:00Z"), "dateTime", "2030-01-02T12:00:00Z"],
])("a type that rules lack becomes one that matches it, case %#", (amqp, type, value) => {
  expect(toRuleValue(amqp)).toEqual({ type, value });
  const filter = { kind: "correlation", properties: { a: { type, value } } };
  expect(routeOne({ filter }, facts({ a: amqp }))).toHaveLength(1);
});

test.each([
  [null, "null"],
  [Buffer.from("a"), "binary"],
  [list([]), "list"],
  [ulong(2n ** 63n), "ulong"],
])("a value that no rule can hold is refused, case %#", (amqp, type) => {
  expect(() => toRuleValue(amqp)).toThrow(`A rule cannot hold this value of type '${type}'.`);
});

test.each([
  ["boolean", "yes"],
  ["int", "2147483648"],
  ["int", "1.5"],
  ["long", ""],
  ["double", "0x10"],
  ["dateTime", "2030-02-30T00:00:00Z"],
  ["dateTime", "2030-13-01T00:00:00Z"],
  ["dateTime", "0001-01-01T00:00:00+01:00"],
  ["duration", "P"],
  ["duration", "P1DT"],
  ["duration", "P10675200D"],
  ["guid", GUID.slice(1)],
])("the %s %j is refused", (type, value) => {
  expect(() => toAmqpValue({ type, value })).toThrow(`is not a valid ${type}.`);
});
