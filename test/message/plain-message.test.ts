import fc from "fast-check";
import rhea from "rhea";
import { expect, test } from "vitest";
import { encode } from "../../src/amqp/encoder.ts";
import * as amqp from "../../src/amqp/values.ts";
import { decodePlainMessage, encodePlainMessage } from "../../src/message/plain-message.ts";
import { toPlainValue } from "../../src/message/plain-value.ts";

const decodeSections = (...sections) => decodePlainMessage(Buffer.concat(sections.map((s) => encode(s))));
const dotnet = (name, value) => ({
  type: "described",
  descriptor: amqp.symbol(`com.microsoft:${name}`),
  value,
});

test("whatever is encoded is decoded unchanged", () => {
  const text = fc.string({ unit: "grapheme" });
  const bytes = fc.uint8Array().map((array) => Buffer.from(array));
  const date = fc.date({ min: new Date(0), max: new Date("9999-01-01"), noInvalidDate: true });
  const integer = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n });
  const value = fc.oneof(fc.constant(null), fc.boolean(), text, integer, fc.double(), date, bytes);
  const message = fc.record(
    {
      body: bytes,
      contentType: fc.string(),
      messageId: text,
      correlationId: text,
      subject: text,
      to: text,
      replyTo: text,
      replyToSessionId: text,
      sessionId: text,
      partitionKey: text,
      viaPartitionKey: text,
      timeToLiveMs: fc.oneof(fc.nat(), fc.integer({ min: 2 ** 32 - 2, max: 2 ** 45 })),
      scheduledEnqueueTime: date,
      applicationProperties: fc.array(fc.tuple(text, value)).map((entries) => new Map(entries)),
    },
    { requiredKeys: ["body"] },
  );
  const roundTrip = (sent) => {
    expect(decodePlainMessage(encodePlainMessage(sent))).toMatchObject({ ...sent });
  };
  fc.assert(fc.property(message, roundTrip), { seed: 1, numRuns: 200 });
});

test("another AMQP library finds each field in its place", () => {
  const bytes = encodePlainMessage({
    body: Buffer.from("hello"),
    messageId: "id",
    correlationId: "correlation",
    subject: "subject",
    to: "to",
    replyTo: "reply",
    replyToSessionId: "reply session",
    sessionId: "session",
    contentType: "text/plain",
    partitionKey: "key",
    timeToLiveMs: 5000,
    applicationProperties: new Map([["count", 3n]]),
  });
  expect(rhea.message.decode(bytes)).toMatchObject({
    body: { content: Buffer.from("hello") },
    message_id: "id",
    correlation_id: "correlation",
    subject: "subject",
    to: "to",
    reply_to: "reply",
    reply_to_group_id: "reply session",
    group_id: "session",
    content_type: "text/plain",
    message_annotations: { "x-opt-partition-key": "key" },
    ttl: 5000,
    application_properties: { count: 3 },
  });
});

test("the broker's fields are read, with every digit of a partitioned sequence number", () => {
  const sequenceNumber = (15n << 48n) * 1024n + 1n;
  const message = decodeSections(
    amqp.described(0x70, amqp.list([null, null, null, null, amqp.uint(2)])),
    amqp.described(
      0x72,
      amqp.symbolMap({
        "x-opt-sequence-number": amqp.long(sequenceNumber),
        "x-opt-enqueued-time": amqp.timestamp(1000),
        "x-opt-locked-until": amqp.timestamp(61_000),
        "x-opt-message-state": amqp.int(1),
        "x-opt-deadletter-source": "orders",
      }),
    ),
  );
  expect(message).toMatchObject({
    sequenceNumber,
    deliveryCount: 2,
    enqueuedTime: new Date(1000),
    lockedUntil: new Date(61_000),
    state: "deferred",
    deadLetterSource: "orders",
  });
});

const data = (text) => amqp.described(0x75, Buffer.from(text));
const value = (content) => amqp.described(0x77, content);
const sequence = (...items) => amqp.described(0x76, amqp.list(items));
const nested = amqp.stringMap({ id: amqp.long(2n ** 63n - 1n), tags: amqp.list(["a", null, true]) });

test.each([
  ["no body", [], "data", ""],
  ["several data sections", [data("ab"), data("cd")], "data", "abcd"],
  ["a named section", [{ ...data("ab"), descriptor: amqp.symbol("amqp:data:binary") }], "data", "ab"],
  ["a text value", [value("héllo")], "value", "héllo"],
  ["a binary value", [value(Buffer.from("raw"))], "value", "raw"],
  ["a null value", [value(null)], "value", ""],
  ["a map value", [value(nested)], "value", '{"id":9223372036854775807,"tags":["a",null,true]}'],
  ["a map as a key", [value(amqp.map([[nested, "x"]]))], "value", '{"map":"x"}'],
  ["sequences", [sequence(amqp.int(1)), sequence("two", amqp.double(2.5))], "sequence", '[1,"two",2.5]'],
])("the body of a message with %s", (_, sections, bodyType, body) => {
  expect(decodeSections(...sections)).toMatchObject({ bodyType, body: Buffer.from(body) });
});

test.each([
  [amqp.ulong(2n ** 64n - 1n), "18446744073709551615"],
  [amqp.uuid("03020100-0504-0706-0809-0a0b0c0d0e0f"), "03020100-0504-0706-0809-0a0b0c0d0e0f"],
  [Buffer.from([0, 255]), "00ff"],
])("an id that is not a string becomes text (%#)", (id, messageId) => {
  expect(decodeSections(amqp.described(0x73, amqp.list([id])))).toMatchObject({ messageId });
});

const decimal = (hex) => ({ type: `decimal${hex.length * 4}`, value: Buffer.from(hex, "hex") });

test.each([
  ["an int", amqp.int(7), 7n],
  ["a TimeSpan", dotnet("timespan", amqp.long(905_000_000)), 90.5],
  [
    "a DateTimeOffset",
    dotnet("datetime-offset", amqp.long(637_134_336_000_000_000n)),
    new Date("2020-01-01"),
  ],
  ["a Uri", dotnet("uri", "https://example.com/"), "https://example.com/"],
  ["a time past year 9999", amqp.timestamp(2 ** 62), new Date("9999-12-31T23:59:59.999Z")],
  ["a decimal128", decimal("303c00000000000000000000000007cf"), 19.99],
  ["a decimal64", decimal("b1a000000000004b"), -7.5],
  ["a decimal32", decimal("6cb8967f"), 9_999_999],
  ["an infinite decimal", decimal("f8000000"), Number.NaN],
])("the plain form of %s", (_, sent, plain) => {
  expect(toPlainValue(sent)).toEqual(plain);
});
