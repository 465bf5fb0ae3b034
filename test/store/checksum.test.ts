import { expect, test } from "vitest";
import { openRecord, sealRecord } from "../../src/store/checksum.ts";

const DAMAGED = expect.objectContaining({ kind: "internal", message: expect.stringContaining("is damaged") });

test("a record opens to its parts, joined", () => {
  const record = sealRecord("key", Buffer.from("ab"), new Uint8Array(0), new Uint8Array([0x63]));
  expect(openRecord("key", record).toString()).toBe("abc");
});

test("the checksum is the CRC-32 of key and content, big-endian, at the end", () => {
  // The standard's check value, for "123456789".
  expect(sealRecord("1234", Buffer.from("56789")).subarray(5).toString("hex")).toBe("cbf43926");
  expect(sealRecord("123456789").toString("hex")).toBe("cbf43926");
});

test.each([[""], ["content"]])("a record of %j opens under its own key alone", (text) => {
  const record = sealRecord("\x80", Buffer.from(text));

  expect(openRecord("\x80", record).toString()).toBe(text);
  expect(() => openRecord("\x81", record)).toThrow(DAMAGED);
});

test("every flipped bit shows", () => {
  const record = sealRecord("key", Buffer.from("content"));
  for (let bit = 0; bit < record.length * 8; bit++) {
    const flipped = Buffer.from(record);
    flipped[bit >> 3] ^= 1 << (bit & 7);
    expect(() => openRecord("key", flipped)).toThrow(DAMAGED);
  }
});

test("every truncation shows, and so does a record of zeros", () => {
  const record = sealRecord("key", Buffer.from("content"));
  for (let length = 0; length < record.length; length++) {
    expect(() => openRecord("key", record.subarray(0, length))).toThrow(DAMAGED);
    expect(() => openRecord("key", Buffer.alloc(length))).toThrow(DAMAGED);
  }
});

test("the error names the key in hex, and nothing of the content", () => {
  expect(() => openRecord("\x01\xff", Buffer.from("secret content"))).toThrow(
    /^The stored record 01ff is damaged or missing\. Restore a backup, .* 'busway verify'\.$/,
  );
});
