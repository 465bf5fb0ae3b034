/** A block's record: its messages end to end, then where each ends, then their number, all as uint32. */

import { ByteWriter } from "../../amqp/byte-writer.ts";
import { uint32At } from "../../amqp/cursor.ts";
import type { Payload } from "../../amqp/payload.ts";

export class BlockContent {
  readonly bytes: Buffer;
  /** The rest of a large message, which has a block to itself. */
  readonly chunks: readonly Buffer[];
  readonly #endsStart: number;

  constructor(bytes: Buffer, chunks: readonly Buffer[]) {
    this.bytes = bytes;
    this.chunks = chunks;
    this.#endsStart = bytes.length - 4 - 4 * uint32At(bytes, bytes.length - 4);
  }

  get size(): number {
    return this.chunks.reduce((sum, chunk) => sum + chunk.length, this.bytes.length);
  }

  message(slot: number): Payload {
    const { bytes, chunks } = this;
    const endAt = this.#endsStart + 4 * slot;
    return { bytes, start: slot === 0 ? 0 : uint32At(bytes, endAt - 4), end: uint32At(bytes, endAt), chunks };
  }

  /** The same block with its unused slots empty. Slots keep their numbers, so no run needs to change. */
  repacked(referenceCounts: readonly number[]): Buffer {
    const writer = new ByteWriter();
    const ends = referenceCounts.map((count, slot) => {
      const { start, end } = this.message(slot);
      if (count > 0) writer.raw(this.bytes, start, end);
      return writer.length;
    });
    writeEnds(writer, ends);
    return writer.view();
  }
}

export function writeEnds(writer: ByteWriter, ends: readonly number[]): void {
  for (const end of ends) writer.uint32(end);
  writer.uint32(ends.length);
}
