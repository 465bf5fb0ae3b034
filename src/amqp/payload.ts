import { ByteWriter } from "./byte-writer.ts";
import { limits } from "./limits.ts";

/** A message's bytes: a range of one buffer, then, if it is large, further chunks. */
export interface Payload {
  readonly bytes: Buffer;
  readonly start: number;
  readonly end: number;
  readonly chunks: readonly Buffer[];
}

export const NO_CHUNKS: readonly Buffer[] = [];

export function payloadSize({ start, end, chunks }: Payload): number {
  let size = end - start;
  for (const chunk of chunks) size += chunk.length;
  return size;
}

/** Cuts a whole message, without copying, as if it had arrived in frames. */
export function payloadOf(bytes: Buffer): Payload {
  const chunks: Buffer[] = [];
  for (let at = limits.chunkBytes; at < bytes.length; at += limits.chunkBytes) {
    chunks.push(bytes.subarray(at, at + limits.chunkBytes));
  }
  return { bytes, start: 0, end: Math.min(bytes.length, limits.chunkBytes), chunks };
}

/** Cuts a payload in two, without copying, at a position that counts on from its first buffer's start. */
export function splitPayload(payload: Payload, position: number): [Payload, Payload] {
  const { bytes, start, end, chunks } = payload;
  const before: Buffer[] = [];
  const after: Buffer[] = [];
  let left = Math.max(position - end, 0);
  for (const chunk of chunks) {
    if (left > 0) before.push(chunk.subarray(0, left));
    if (left < chunk.length) after.push(chunk.subarray(left));
    left = Math.max(left - chunk.length, 0);
  }
  const cut = Math.min(position, end);
  return [
    { bytes, start, end: cut, chunks: before },
    { bytes, start: cut, end, chunks: after },
  ];
}

export function joinPayload({ bytes, start, end, chunks }: Payload): Buffer {
  const first = bytes.subarray(start, end);
  return chunks.length === 0 ? first : Buffer.concat([first, ...chunks]);
}

/** Gathers the frames of one message. They are copied, so that tiny frames cannot pin large reads. */
export class PayloadBuilder {
  readonly #full: Buffer[] = [];
  readonly #current = new ByteWriter();

  add(bytes: Buffer, start: number, end: number): void {
    const current = this.#current;
    for (let at = start; at < end; ) {
      if (current.length === limits.chunkBytes) {
        this.#full.push(current.take());
        current.capacityHint = limits.chunkBytes;
      }
      const pieceEnd = Math.min(end, at + limits.chunkBytes - current.length);
      current.raw(bytes, at, pieceEnd);
      at = pieceEnd;
    }
  }

  finish(): Payload {
    const last = this.#current.take();
    const [bytes = last, ...chunks] = [...this.#full, last];
    return { bytes, start: 0, end: bytes.length, chunks };
  }
}
