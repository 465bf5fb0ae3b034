import { Code } from "../amqp/codes.ts";
import type { Encoder } from "../amqp/encoder.ts";
import { uuidToText } from "../amqp/uuid.ts";

const POOL_BYTES = 16 * 1024;
const ID_BYTES = 16;
const ID_DIGITS = 2 * ID_BYTES;

/** Random bytes, drawn in bulk from the source that was passed in. */
export class Randomness {
  readonly #fill: (buffer: Buffer) => void;
  readonly #pool = Buffer.alloc(POOL_BYTES);
  #used = POOL_BYTES;
  /** Random hex digits, made in bulk too. */
  #digits: DataView = new DataView(new ArrayBuffer(0));
  #usedDigits = 0;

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
    if (this.#usedDigits === this.#digits.byteLength) {
      const digits = Buffer.from(this.bytes(POOL_BYTES).toString("hex"), "latin1");
      this.#digits = new DataView(digits.buffer, digits.byteOffset, digits.length);
      this.#usedDigits = 0;
    }
    const at = encoder.extend(2 + ID_DIGITS);
    encoder.numbers.setUint16(at, (Code.string8 << 8) | ID_DIGITS);
    for (let step = 0; step < ID_DIGITS; step += 4) {
      encoder.numbers.setInt32(at + 2 + step, this.#digits.getInt32(this.#usedDigits + step));
    }
    this.#usedDigits += ID_DIGITS;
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
