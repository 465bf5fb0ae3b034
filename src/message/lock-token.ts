import { uuidToBytes, uuidToText } from "../amqp/uuid.ts";

/** A delivery tag is its lock token in .NET's byte order, with the first three groups each reversed. */
export const GUID_ORDER: readonly number[] = [3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15];

function reorder(bytes: Uint8Array): Buffer {
  return Buffer.from(GUID_ORDER.map((position) => bytes[position] ?? 0));
}

export function tokenOfTag(tag: Uint8Array): string {
  return uuidToText(reorder(tag));
}

export function tagOfToken(token: string): Buffer {
  return reorder(uuidToBytes(token));
}
