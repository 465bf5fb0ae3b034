const EMPTY = Buffer.alloc(0);
/** Below this, a loop is quicker than the call that copies a range. */
const LOOPED_COPY_BYTES_MAX = 48;

/** A buffer that grows as it is written. */
export class ByteWriter {
  bytes: Buffer = EMPTY;
  length = 0;
  /** The least to allocate when it grows. */
  capacityHint: number;

  constructor(capacityHint = 256) {
    this.capacityHint = capacityHint;
  }

  /** Adds that many bytes, to be filled in by the caller, and returns where they start. */
  extend(byteCount: number): number {
    const start = this.length;
    if (start + byteCount > this.bytes.length) this.#grow(start + byteCount);
    this.length = start + byteCount;
    return start;
  }

  byte(value: number): void {
    const at = this.extend(1);
    this.bytes[at] = value;
  }

  uint32(value: number): void {
    this.setUint32(this.extend(4), value);
  }

  int64(value: number): void {
    this.setInt64(this.extend(8), value);
  }

  /** Exact for safe integers. */
  setInt64(at: number, value: number): void {
    const high = Math.floor(value / 2 ** 32);
    this.setUint32(at, Math.min(high, 2 ** 31 - 1));
    this.setUint32(at + 4, value - high * 2 ** 32);
  }

  /** UTF-8, after its size as a uint32. */
  text(value: string): void {
    const byteCount = Buffer.byteLength(value);
    this.uint32(byteCount);
    const at = this.extend(byteCount);
    this.bytes.write(value, at);
  }

  setUint32(at: number, value: number): void {
    const { bytes } = this;
    bytes[at] = value >>> 24;
    bytes[at + 1] = value >>> 16;
    bytes[at + 2] = value >>> 8;
    bytes[at + 3] = value;
  }

  raw(source: Uint8Array, start = 0, end = source.length): void {
    const byteCount = end - start;
    const at = this.extend(byteCount);
    const { bytes } = this;
    if (byteCount <= LOOPED_COPY_BYTES_MAX) {
      for (let index = 0; index < byteCount; index++) bytes[at + index] = source[start + index] as number;
    } else if (byteCount === source.length) {
      bytes.set(source, at);
    } else {
      bytes.set(new Uint8Array(source.buffer, source.byteOffset + start, byteCount), at);
    }
  }

  /** What has been written. It is overwritten if the writer is rewound. */
  view(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  /** Hands over what has been written, and starts again in the space left after it. */
  take(): Buffer {
    const written = this.view();
    this.bytes = this.bytes.subarray(this.length);
    this.length = 0;
    return written;
  }

  /** Lets go of the spare space. */
  release(): void {
    this.bytes = EMPTY;
    this.length = 0;
  }

  #grow(neededBytes: number): void {
    const grown = Buffer.allocUnsafe(Math.max(neededBytes, this.length * 2, this.capacityHint));
    if (this.length > 0) this.bytes.copy(grown, 0, 0, this.length);
    this.bytes = grown;
  }
}
