import type { Randomness } from "./randomness.ts";

const PREFIX_BYTES = 10;
const TAG_BYTES = 16;

export interface Tags {
  tagOf(serial: number): Uint8Array;
}

/** For a browser, whose deliveries need tags that differ but open nothing. */
export const BROWSING_TAGS: Tags = { tagOf: (sequence) => Buffer.from(String(sequence)) };

/** Makes one queue's delivery tags: random bytes chosen at start-up, then a serial number. */
export class TagSource implements Tags {
  readonly #tag: Buffer;
  readonly #numbers: DataView;
  #nextSerial = 0;

  constructor(randomness: Randomness) {
    this.#tag = randomness.bytes(TAG_BYTES);
    this.#numbers = new DataView(this.#tag.buffer, this.#tag.byteOffset, TAG_BYTES);
  }

  takeSerial(): number {
    return this.#nextSerial++;
  }

  /** Valid until the next call. */
  tagOf(serial: number): Uint8Array {
    this.#numbers.setUint16(PREFIX_BYTES, serial * 2 ** -32);
    this.#numbers.setUint32(PREFIX_BYTES + 2, serial);
    return this.#tag;
  }

  /** Undefined for a tag of another queue, or from before a restart. */
  serialOf(tag: Buffer): number | undefined {
    const isOurs = tag.length === TAG_BYTES && tag.compare(this.#tag, 0, PREFIX_BYTES, 0, PREFIX_BYTES) === 0;
    return isOurs ? tag.readUIntBE(PREFIX_BYTES, TAG_BYTES - PREFIX_BYTES) : undefined;
  }
}
