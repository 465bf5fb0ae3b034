import { uuidToBytes, uuidToText } from "../amqp/uuid.ts";

/** A delivery tag is its lock token in .NET's byte order, with the first three groups each reversed. */
export function swapGuidOrder(numbers: DataView, at: number): void {
  numbers.setUint32(at, numbers.getUint32(at), true);
  numbers.setUint16(at + 4, numbers.getUint16(at + 4), true);
  numbers.setUint16(at + 6, numbers.getUint16(at + 6), true);
}

function reorder(bytes: Uint8Array): Buffer {
  const copy = Buffer.concat([bytes], 16);
  swapGuidOrder(new DataView(copy.buffer, copy.byteOffset), 0);
  return copy;
}

export function tokenOfTag(tag: Uint8Array): string {
  return uuidToText(reorder(tag));
}

export function tagOfToken(token: string): Buffer {
  return reorder(uuidToBytes(token));
}
