/** Every stored value ends in a CRC-32 of its key and itself, so damage and misplaced pages both show. */

import { crc32 } from "node:zlib";
import { BuswayError } from "../errors/busway-error.ts";
import type { Key } from "./store.ts";

export const CHECKSUM_BYTES = 4;
const ROOM_FOR_CHECKSUM = Buffer.alloc(CHECKSUM_BYTES);

function checksum(key: Key, content: Buffer): number {
  const ofKey = crc32(key);
  // Node's crc32 returns 0, not the running value, for an empty buffer.
  return content.length === 0 ? ofKey : crc32(content, ofKey);
}

/** Joins the parts into a new buffer, which is the value to store. */
export function sealRecord(key: Key, ...parts: Uint8Array[]): Buffer {
  const record = Buffer.concat([...parts, ROOM_FOR_CHECKSUM]);
  const length = record.length - CHECKSUM_BYTES;
  record.writeUInt32BE(checksum(key, record.subarray(0, length)), length);
  return record;
}

export function isIntact(key: Key, record: Buffer): boolean {
  const length = record.length - CHECKSUM_BYTES;
  return length >= 0 && record.readUInt32BE(length) === checksum(key, record.subarray(0, length));
}

export function openRecord(key: Key, record: Buffer): Buffer {
  if (!isIntact(key, record)) throw damagedRecord(key);
  return record.subarray(0, -CHECKSUM_BYTES);
}

export function damagedRecord(key: Key): BuswayError {
  const name = Buffer.from(key, "latin1").toString("hex");
  return new BuswayError(
    "internal",
    `The stored record ${name} is damaged or missing. Restore a backup, or stop Busway and run 'busway verify'.`,
  );
}
