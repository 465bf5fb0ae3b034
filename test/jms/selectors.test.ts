import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { double, int, long, symbol, timestamp, ulong, uuid } from "../../src/amqp/values.ts";
import { BuswayError } from "../../src/errors/busway-error.ts";
import { compileSelector } from "../../src/rules/selector/selector.ts";
import { facts, GUID, tagged } from "../rules/support.ts";

const USER = {
  count: int(7),
  big: long(2n ** 63n - 1n),
  ratio: double(2.5),
  tenth: tagged("float", Math.fround(0.1)),
  digits: "7",
  name: "it's",
  lines: "a\nb",
  mark: symbol("x"),
  yes: true,
  no: false,
  nothing: null,
  bytes: Buffer.from("a"),
  $odd_1: "odd",
  "with-dash": "dash",
};

function evaluate(text, sent = {}, system = {}) {
  const message = { facts: { ...facts(USER, system), sent: (name) => sent[name] ?? null } };
  if (compileSelector(text)(message)) return true;
  return compileSelector(`NOT (${text})`)(message) ? false : "unknown";
}

describe("a selector", () => {
  test.each([
    ["count = 7 AND count = 7.0 AND count = 0x7 AND count = 7L AND count + 1 = 010", true],
    ["count / 2 = 3 AND count / 2. = 3.5 AND -count = 1 - 2 * 4 AND ratio = 25e-1", true],
    ["big = 9223372036854775807 AND big <> 9223372036854775806 AND big + 1 < 0", true],
    ["tenth = 0.1f AND tenth <> 0.1", true],
    ["count / 0 = 1", "unknown"],
    ["count between 7 and 8 and count not between 8 and 9", true],
    ["name = 'it''s' AND mark = 'x' AND $odd_1 = 'odd' AND \"with-dash\" = 'dash'", true],
    ["name IN ('a', 'it''s') AND name NOT IN ('IT''S')", true],
    ["name LIKE 'i_''%' AND name NOT LIKE 'i!%' ESCAPE '!' AND lines LIKE 'a%' AND lines LIKE 'a_b'", true],
    ["yes AND NOT no AND yes = TRUE AND no <> true", true],
    ["yes OR no AND no", true],
    ["digits = 7", false],
    ["digits <> 7", false],
    ["digits > '1'", false],
    ["count LIKE '7'", false],
    ["count NOT IN ('8')", false],
    ["bytes = bytes", false],
    ["digits + 1 = 8", "unknown"],
    ["missing IS NULL AND nothing IS NULL AND Count IS NULL AND bytes IS NOT NULL", true],
    ["missing = 1", "unknown"],
    ["nothing <> 1", "unknown"],
    ["missing = missing", "unknown"],
    ["missing NOT IN ('a')", "unknown"],
    ["nothing LIKE '%'", "unknown"],
    ["missing BETWEEN 1 AND 2", "unknown"],
    ["missing OR yes", true],
    ["missing OR no", "unknown"],
    ["missing AND no", false],
    ["missing AND yes", "unknown"],
  ])("%s is %s", (text, expected) => {
    expect(evaluate(text)).toBe(expected);
  });

  test.each([
    ["JMSDeliveryMode = 'NON_PERSISTENT' AND JMSPriority = 4 AND JMSCorrelationID IS NULL", {}],
    ["JMSDeliveryMode = 'PERSISTENT' AND JMSPriority = 9", { durable: true, priority: int(200) }],
    ["JMSMessageID = 'ID:1' AND JMSCorrelationID = 'c'", { messageId: "ID:1", correlationId: "c" }],
    ["JMSMessageID = 'ID:AMQP_NO_PREFIX:m'", { messageId: "m" }],
    ["JMSMessageID = 'ID:AMQP_STRING:ID:AMQP_UUID:m'", { messageId: "ID:AMQP_UUID:m" }],
    [`JMSMessageID = 'ID:AMQP_UUID:${GUID}'`, { messageId: uuid(GUID) }],
    ["JMSCorrelationID = 'ID:AMQP_ULONG:5'", { correlationId: ulong(5) }],
    ["JMSCorrelationID = 'ID:AMQP_BINARY:0A'", { correlationId: Buffer.from([10]) }],
    ["JMSXUserID = 'u' AND JMSXGroupSeq = 2", { userId: Buffer.from("u"), groupSequence: int(2) }],
    ["JMSType = 'sale' AND JMSXGroupID = 's' AND JMSTimestamp = 5", {}],
  ])("reads headers: %s", (text, sent) => {
    expect(evaluate(text, sent, { Label: "sale", SessionId: "s", EnqueuedTimeUtc: timestamp(5) })).toBe(true);
  });

  test.each([
    ["count =", "ends too soon"],
    ["count = 1 1", "character 11"],
    ["name = 'open", "character 8"],
    ["count IN (1)", "character 11"],
    ["count NOT 1", "character 11"],
    ["name LIKE 'a' ESCAPE 'ab'", "one character"],
    ["JMSXDeliveryCount > 1", "cannot refer to JMSXDeliveryCount"],
    [`${"(".repeat(200)}yes${")".repeat(200)}`, "nests deeper"],
    ["yes OR ".repeat(200), "longer than 1024"],
  ])("is refused with its cause (%#)", (text, cause) => {
    expect(() => compileSelector(text)).toThrow(cause);
  });

  test("is either refused or gives a boolean, whatever its tokens", () => {
    const words =
      "count name missing bytes 0 09 1.5 'a' '%' ( ) , + - * / = < NOT AND OR IS NULL IN LIKE BETWEEN";
    const tokens = fc.array(fc.constantFrom(...words.split(" ")), { maxLength: 5 });
    const property = fc.property(tokens, (parts) => {
      try {
        return typeof compileSelector(parts.join(" "))({ facts: facts(USER) }) === "boolean";
      } catch (error) {
        return error instanceof BuswayError;
      }
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});
