import { Code, descriptorOfSymbol } from "./codes.ts";
import { decodeError } from "./protocol-error.ts";

/** Bytes that follow a format code of each category (1.2), or that hold the size when it varies. */
const WIDTHS = [0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 1, 4, 1, 4, 1, 4];
const FIRST_SIZED_CODE = Code.binary8;

/** Moves through encoded bytes with bounds checked, and without building values. */
export class Cursor {
  readonly bytes: Buffer;
  offset: number;
  /** Narrowed while inside a list or a map, so that its items cannot reach outside it. */
  end: number;

  constructor(bytes: Buffer, start = 0, end = bytes.length) {
    this.bytes = bytes;
    this.offset = start;
    this.end = end;
  }

  get atEnd(): boolean {
    return this.offset >= this.end;
  }

  /** Passes over that many bytes, and returns where they start. */
  take(byteCount: number): number {
    const start = this.offset;
    if (byteCount > this.end - start) throw decodeError("A value runs past the end of what holds it.");
    this.offset = start + byteCount;
    return start;
  }

  byte(): number {
    return this.bytes[this.take(1)] as number;
  }

  uint32(): number {
    return uint32At(this.bytes, this.take(4));
  }

  /** Exact for safe integers. */
  int64(): number {
    return int64At(this.bytes, this.take(8));
  }

  /** The next format code, left in place. */
  peek(): number | undefined {
    return this.atEnd ? undefined : this.bytes[this.offset];
  }

  /** A size or count, in the width that the format code gives it. */
  size(code: number): number {
    return code & 0x10 ? this.uint32() : this.byte();
  }

  /** How many bytes of a value remain, once its format code has been read. */
  contentSize(code: number): number {
    if (code >= FIRST_SIZED_CODE) return this.size(code);
    if (code < Code.null) throw unknownCode(code);
    return WIDTHS[code >> 4] as number;
  }

  /** Passes over one value by its sizes, without looking inside. */
  skip(): void {
    // A described value is two values; counting them avoids recursion on hostile input.
    for (let pending = 1; pending > 0; pending--) {
      const code = this.byte();
      if (code === Code.described) pending += 2;
      else this.take(this.contentSize(code));
    }
  }

  /** Reads the start of a described value and returns its number, or -1 for one outside the standard. */
  descriptor(): number {
    if (this.byte() !== Code.described) throw decodeError("Expected a described value.");
    const code = this.byte();
    if (code === Code.smallUlong) return this.byte();
    const start = this.take(this.contentSize(code));
    if (code === Code.ulong) return Number(this.bytes.readBigUInt64BE(start));
    if (code !== Code.symbol8 && code !== Code.symbol32) return -1;
    return descriptorOfSymbol(this.bytes.toString("latin1", start, this.offset)) ?? -1;
  }
}

export function uint32At(bytes: Buffer, at: number): number {
  const low =
    ((bytes[at + 1] as number) << 16) | ((bytes[at + 2] as number) << 8) | (bytes[at + 3] as number);
  return (bytes[at] as number) * 0x1000000 + low;
}

export function int64At(bytes: Buffer, at: number): number {
  return (uint32At(bytes, at) | 0) * 2 ** 32 + uint32At(bytes, at + 4);
}

export function unknownCode(code: number): Error {
  return decodeError(`0x${code.toString(16)} is not an AMQP format code.`);
}
