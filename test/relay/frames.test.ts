import { isUtf8 } from "node:buffer";
import { EventEmitter } from "node:events";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Receiver, Sender } from "ws";
import { Leg } from "../../src/api/relay/splice.ts";
import { BuswayError } from "../../src/errors/busway-error.ts";
import { FrameReader } from "../../src/relay/frames.ts";

const cpu = { enter() {}, pacer: { mustWait: () => false } };

function socketWritingTo(write) {
  const nothing = () => {};
  return Object.assign(new EventEmitter(), {
    writable: true,
    write,
    cork: nothing,
    uncork: nothing,
    resume: nothing,
  });
}

const fragment = fc.oneof(fc.nat(300), fc.constantFrom(125, 126, 65_535, 65_536));

test("messages pass unchanged, however they are fragmented and however their bytes arrive", () => {
  const property = fc.property(
    fc.array(fc.array(fragment, { minLength: 1, maxLength: 3 }), { maxLength: 5 }),
    fc.infiniteStream(fc.oneof(fc.integer({ min: 1, max: 20 }), fc.integer({ min: 1, max: 70_000 }))),
    (messages, readSizes) => {
      const sent = messages.map((sizes) => sizes.map((size) => Buffer.alloc(size, `fragment of ${size}`)));
      const frames = sent.flatMap((parts) =>
        parts.flatMap((part, at) => [
          ...Sender.frame(part, {
            fin: at === parts.length - 1,
            opcode: at ? 0 : 2,
            mask: true,
            readOnly: true,
          }),
          ...Sender.frame(Buffer.from("pong"), { fin: true, opcode: 10, mask: true }),
        ]),
      );
      const received = [];
      const receiver = new Receiver({ allowSynchronousEvents: true }).on("message", (data) =>
        received.push(data),
      );
      const [from, to] = [socketWritingTo(() => {}), socketWritingTo((bytes) => receiver.write(bytes))];
      Leg.join({ countBytes() {} }, { namespace: { budget: { cpu } } }, from, to);
      for (let wire = Buffer.concat(frames); wire.length > 0; ) {
        const size = readSizes.next().value;
        from.emit("data", wire.subarray(0, size));
        wire = wire.subarray(size);
      }
      expect(received.map((data) => data.toString())).toEqual(sent.map((parts) => parts.join("")));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("any bytes are read or refused, never with a fault of ours", () => {
  const property = fc.property(
    fc.constantFrom(1, 0x82, 0x88, 0x89),
    fc.uint8Array({ maxLength: 40 }),
    (lead, rest) => {
      try {
        new FrameReader().read(Buffer.from([lead, ...rest]), { onPiece() {}, onControl() {} });
      } catch (error) {
        expect(error).toBeInstanceOf(BuswayError);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a text message is read exactly when it is UTF-8, wherever it is cut", () => {
  const character = fc.constantFrom("a", "é", "€", "😀").map((text) => [...Buffer.from(text)]);
  const stray = fc.constantFrom([0x80], [0xc3], [0xe2, 0x82], [0xf0, 0x9f], [0xed, 0xa0, 0x80], [0xff]);
  const part = fc.oneof({ arbitrary: character, weight: 8 }, stray);
  const property = fc.property(fc.array(part, { maxLength: 8 }), fc.nat(8), fc.nat(9), (parts, cut, size) => {
    const text = Buffer.from(parts.flat());
    const frame = (bytes, opcode, fin) => Sender.frame(bytes, { opcode, fin, mask: true, readOnly: true });
    const wire = Buffer.concat([
      ...frame(text.subarray(0, cut), 1, false),
      ...frame(text.subarray(cut), 0, true),
    ]);
    const reader = new FrameReader();
    const read = () => {
      for (let at = 0; at < wire.length; at += size + 1)
        reader.read(wire.subarray(at, at + size + 1), { onPiece() {} });
    };
    if (isUtf8(text)) read();
    else expect(read).toThrow("UTF-8");
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
