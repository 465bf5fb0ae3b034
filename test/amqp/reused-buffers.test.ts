import { expect, test } from "vitest";
import { Descriptor } from "../../src/amqp/codes.ts";
import { FrameReader } from "../../src/amqp/frame-reader.ts";
import { limits } from "../../src/amqp/limits.ts";
import { payloadOf } from "../../src/amqp/payload.ts";
import { described, list } from "../../src/amqp/values.ts";
import { frame, WINDOWS } from "./frames.ts";
import { opened } from "./scripted-peer.ts";

const SIZES = [16_384, 32_768, 32_769, 70_000, 131_073, limits.frameBytesMax];

/** Returns the frame as its sink saw it, after it came in two reads. */
function readSplit(size, fill, isFree) {
  const seen = [];
  const consume = (bytes, start, end) => {
    seen.push(bytes.subarray(start, end));
    return isFree;
  };
  const reader = new FrameReader({ expects: "frame", frameBytesMax: limits.frameBytesMax, consume });
  const frame = Buffer.alloc(size, fill);
  frame.writeUInt32BE(size);
  reader.read(frame.subarray(0, 100));
  reader.read(frame.subarray(100));
  expect(seen[0].equals(frame)).toBe(true);
  return seen[0];
}

test.each(SIZES)("a kept frame of %i bytes holds at most twice that, and is never written over", (size) => {
  const kept = readSplit(size, "k", false);
  expect(kept.buffer.byteLength).toBeLessThanOrEqual(2 * size);
  expect(readSplit(size, "n", true).buffer === kept.buffer).toBe(false);
});

test.each(SIZES)("a freed frame of %i bytes lends its memory to the next", (size) => {
  expect(readSplit(size, "a", true).buffer === readSplit(size, "b", true).buffer).toBe(true);
});

test("a message keeps the transaction that its first frame named", () => {
  const engine = opened({ role: "sender" });
  const state = described(Descriptor.transactionalState, list([Buffer.from("the id")]));
  const part = { handle: 0, payload: Buffer.alloc(20_000) };
  for (const fields of [{ deliveryId: 0, state, more: true }, {}]) {
    const bytes = frame("transfer", { ...part, ...fields });
    engine.feed(bytes.subarray(0, 100));
    engine.feed(bytes.subarray(100));
  }
  expect(String(engine.received[0].state.transactionId)).toBe("the id");
});

test("a delivery that waits for the window keeps the tag that it was given", () => {
  const engine = opened({ role: "receiver" });
  engine.flow({ incomingWindow: 0, linkCredit: 1 });
  const [link] = engine.links;
  const tag = Buffer.from("first");
  link.useCredit();
  link.send({ tag, encode: () => payloadOf(Buffer.from("body")) }, undefined);
  tag.write("later");
  const [{ deliveryTag }] = engine.send("flow", WINDOWS);
  expect(String(deliveryTag)).toBe("first");
});
