import { expect, test } from "vitest";
import { encode } from "../../src/amqp/encoder.ts";
import { limits } from "../../src/amqp/limits.ts";
import { joinPayload, payloadOf } from "../../src/amqp/payload.ts";
import { described, list, map, stringMap, symbol, symbolMap, ulong } from "../../src/amqp/values.ts";
import { readIncoming } from "../../src/message/incoming-message.ts";

const FIELDS = { signature: "signed", ["long".repeat(100)]: stringMap({ inner: "kept" }) };

const withFooter = (footer, bodyBytes = 4) =>
  Buffer.concat([described(0x75, Buffer.alloc(bodyBytes)), described(0x78, footer)].map(encode));
const taken = (bytes) => joinPayload(readIncoming(payloadOf(bytes))[0].payload);

test.each([
  ["in the first chunk", 4],
  ["across two chunks", limits.chunkBytes - 30],
  ["in a later chunk", limits.chunkBytes + 30],
])("the string keys of a footer %s become symbols, which alone the Java SDK reads", (_where, bodyBytes) => {
  const expected = withFooter(symbolMap(FIELDS), bodyBytes);
  expect(taken(withFooter(stringMap(FIELDS), bodyBytes)).equals(expected)).toBe(true);
});

test.each([
  ["no keys", map([])],
  [
    "other keys",
    map([
      [symbol("a"), "text"],
      [ulong(1), "text"],
    ]),
  ],
])("a footer with %s is unchanged", (_keys, footer) => {
  expect(taken(withFooter(footer))).toEqual(withFooter(footer));
});

test.each([
  ["is no map", withFooter(list(["a", "b"])), /map/],
  ["is cut short", withFooter(stringMap(FIELDS)).subarray(0, -3), /./],
  ["is too large", withFooter(stringMap({ a: Buffer.alloc(64 * 1024) })), /footer/],
])("a footer that %s is refused", (_fault, bytes, reason) => {
  expect(() => taken(bytes)).toThrow(
    expect.objectContaining({ name: "BuswayError", message: expect.stringMatching(reason) }),
  );
});
