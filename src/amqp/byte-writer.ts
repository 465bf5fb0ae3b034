const EMPTY = Buffer.alloc(0);
const EMPTY_VIEW = new DataView(new ArrayBuffer(0));
/** Below this, a loop is quicker than making a view of the range to copy. */
const LOOPED_COPY_BYTES_MAX = 48;

/** A buffer that grows as it is written. */
export class ByteWriter {
  bytes: Buffer = EMPTY;
  /** Of the same bytes. */
  numbers: DataView = EMPTY_VIEW;
  length = 0;
  capacity = 0;
  /** The least to allocate when it grows. */
  capacityHint = 0;

  constructor(capacityHint = 256) {
    this.capacityHint = capacityHint;
  }

  /** Adds that many bytes, to be filled in by the caller, and returns where they start. */
  extend(byteCount: number): number {
    const start = this.length;
    if (start + byteCount > this.capacity) this.grow(start + byteCount);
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
    const high = Math.floor(value * 2 ** -32);
    this.numbers.setInt32(at, high < 2 ** 31 ? high : 2 ** 31 - 1);
    this.numbers.setUint32(at + 4, value - high * 2 ** 32);
  }

  /** UTF-8, after its size as a uint32. */
  text(value: string): void {
    const byteCount = Buffer.byteLength(value);
    this.uint32(byteCount);
    const at = this.extend(byteCount);
    this.bytes.write(value, at);
  }

  setUint32(at: number, value: number): void {
    this.numbers.setUint32(at, value);
  }

  /** Returns where the copy starts. */
  all(source: Uint8Array): number {
    const at = this.extend(source.length);
    this.bytes.set(source, at);
    return at;
  }

  raw(source: Uint8Array, start = 0, end = source.length): void {
    const byteCount = end - start;
    if (byteCount > LOOPED_COPY_BYTES_MAX) {
      this.all(new Uint8Array(source.buffer, source.byteOffset + start, byteCount));
      return;
    }
    const at = this.extend(byteCount);
    const { bytes } = this;
    for (let index = 0; index < byteCount; index++) bytes[at + index] = source[start + index] as number;
  }

  /** What has been written. It is overwritten if the writer is rewound. */
  view(): Buffer {
    return this.bytes.subarray(0, this.length);
  }

  /** Hands over what has been written, and starts again in the space left after it. */
  take(): Buffer {
    const written = this.view();
    this.use(this.bytes.subarray(this.length));
    return written;
  }

  /** Starts again at the front of this buffer. */
  use(bytes: Buffer): void {
    this.bytes = bytes;
    this.numbers =
      bytes.length === 0 ? EMPTY_VIEW : new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.capacity = bytes.length;
    this.length = 0;
  }

  /** Lets go of the spare space. */
  release(): void {
    this.use(EMPTY);
  }

  private grow(neededBytes: number): void {
    const { bytes, length } = this;
    this.use(Buffer.allocUnsafe(Math.max(neededBytes, length * 2, this.capacityHint)));
    this.raw(bytes, 0, length);
  }
}
