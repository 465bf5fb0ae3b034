/** `guid()` and `uniqueString()`, bit for bit as Azure computes them, so that names come out the same. */

import { createHash } from "node:crypto";
import { carries, type Functions, takes } from "../arguments.ts";

const GUID_NAMESPACE = Buffer.from("11fb06fb712d4ddd98c7e71bbd588830", "hex");
const BASE32 = "abcdefghijklmnopqrstuvwxyz234567";
const BLOCK_BYTES = 8;
const FIRST_FACTOR = 0x239b961b;
const SECOND_FACTOR = 0xab0e9789;

/** A version 5 UUID (RFC 9562, 5.5). */
export function guid(parts: readonly string[]): string {
  const bytes = createHash("sha1").update(GUID_NAMESPACE).update(parts.join("-")).digest();
  bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x50, 6);
  bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
  return bytes.toString("hex", 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

const rotated = (word: number, bits: number) => (word << bits) | (word >>> (32 - bits));

function avalanche(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

/** A Murmur3 of two 32-bit lanes. */
function murmur64(data: Buffer): bigint {
  const padded = Buffer.concat([data], Math.ceil(data.length / BLOCK_BYTES) * BLOCK_BYTES);
  let low = 0;
  let high = 0;
  for (let offset = 0; offset < padded.length; offset += BLOCK_BYTES) {
    const isFull = offset + BLOCK_BYTES <= data.length;
    low ^= Math.imul(rotated(Math.imul(padded.readInt32LE(offset), FIRST_FACTOR), 15), SECOND_FACTOR);
    if (isFull) low = (Math.imul(rotated(low, 19) + high, 5) + 0x561ccd1b) | 0;
    high ^= Math.imul(rotated(Math.imul(padded.readInt32LE(offset + 4), SECOND_FACTOR), 17), FIRST_FACTOR);
    if (isFull) high = (Math.imul(rotated(high, 13) + low, 5) + 0x0bcaa747) | 0;
  }
  high ^= data.length;
  low = ((low ^ data.length) + high) | 0;
  high = avalanche((high + low) | 0);
  low = (avalanche(low) + high) | 0;
  high = (high + low) | 0;
  return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

function uniqueString(parts: readonly string[]): string {
  // Thirteen groups of five bits need one bit more than the hash has.
  const digits = (murmur64(Buffer.from(parts.join("-"))) << 1n).toString(32).padStart(13, "0");
  return Array.from(digits, (digit) => BASE32[Number.parseInt(digit, 32)]).join("");
}

export const hashFunctions: Functions = {
  guid: carries(1, Infinity, (args) => guid(args.texts())),
  uniqueString: carries(1, Infinity, (args) => uniqueString(args.texts())),
  newGuid: takes(0, 0, ({ frame }) => {
    const { run, target } = frame.names;
    return guid([run.options.seed, target.deploymentName, frame.parameterName ?? ""]);
  }),
};
