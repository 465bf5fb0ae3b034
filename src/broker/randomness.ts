import { Code } from "../amqp/codes.ts";
import type { Encoder } from "../amqp/encoder.ts";
import { uuidToText } from "../amqp/uuid.ts";

const POOL_BYTES = 16 * 1024;
const ID_BYTES = 16;
const HEX_DIGITS = Buffer.from("0123456789abcdef");

/** Random bytes, drawn in bulk from the source that was passed in. */
export class Randomness {
  readonly #fill: (buffer: Buffer) => void;
  readonly #pool = Buffer.alloc(POOL_BYTES);
  #used = POOL_BYTES;

  constructor(fill: (buffer: Buffer) => void) {
    this.#fill = fill;
  }

  bytes(count: number): Buffer {
    const start = this.#draw(count);
    return Buffer.from(this.#pool.subarray(start, start + count));
  }

  /** Version 4. */
  uuid(): string {
    const bytes = this.bytes(ID_BYTES);
    bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x40, 6);
    bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
    return uuidToText(bytes);
  }

  /** A string of 32 hex digits, as Azure gives a message that came without an id. */
  writeMessageId(encoder: Encoder): void {
    const start = this.#draw(ID_BYTES);
    encoder.byte(Code.string8);
    encoder.byte(ID_BYTES * 2);
    const at = encoder.extend(ID_BYTES * 2);
    const { bytes } = encoder;
    for (let index = 0; index < ID_BYTES; index++) {
      const value = this.#pool[start + index] as number;
      bytes[at + 2 * index] = HEX_DIGITS[value >> 4] as number;
      bytes[at + 2 * index + 1] = HEX_DIGITS[value & 0x0f] as number;
    }
  }

  #draw(count: number): number {
    if (this.#used + count > POOL_BYTES) {
      this.#fill(this.#pool);
      this.#used = 0;
    }
    this.#used += count;
    return this.#used - count;
  }
}
