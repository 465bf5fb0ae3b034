import { Code, UINT_MAX } from "./codes.ts";
import type { Decoder } from "./decoder.ts";
import { decodeError } from "./protocol-error.ts";
import { type AmqpValue, asInteger, asText } from "./values.ts";

/** Reads a list's fields, or a map's keys and values, in order. A null or missing one is undefined. */
export class FieldReader {
  readonly decoder: Decoder;
  remaining = 0;
  private readonly outerEnd: number;

  constructor(decoder: Decoder, shape: "list" | "map" = "list") {
    this.decoder = decoder;
    this.outerEnd = decoder.end;
    const code = decoder.byte();
    const start = decoder.take(decoder.contentSize(code));
    decoder.end = decoder.offset;
    decoder.offset = start;
    if (code === Code.list0 || code === Code.null) return;
    if ((code | 0x10) !== (shape === "list" ? Code.list32 : Code.map32))
      throw decodeError(`Expected a ${shape}.`);
    this.remaining = decoder.size(code);
  }

  /** Moves to the next field. When this is true, the caller reads its value from the decoder. */
  next(): boolean {
    if (this.remaining === 0) return false;
    this.remaining--;
    if (this.decoder.peek() !== Code.null) return true;
    this.decoder.offset++;
    return false;
  }

  skip(fieldCount = 1): void {
    for (let left = Math.min(fieldCount, this.remaining); left > 0; left--) {
      if (this.next()) this.decoder.skip();
    }
  }

  value(): AmqpValue {
    return this.next() ? this.decoder.value() : null;
  }

  /** Any unsigned integer: peers do not agree on the widths of small fields. It saturates as a uint. */
  unsigned(): number | undefined {
    if (!this.next()) return undefined;
    const { decoder } = this;
    const code = decoder.byte();
    if (code === Code.uint0) return 0;
    if (code === Code.smallUint || code === Code.ubyte) return decoder.byte();
    if (code === Code.uint) return decoder.uint32();
    decoder.offset--;
    const value = asInteger(decoder.value());
    if (value === undefined || value < 0) throw decodeError("Expected an unsigned integer.");
    return Math.min(value, UINT_MAX);
  }

  /** A missing flag is false. */
  flag(): boolean {
    if (!this.next()) return false;
    const code = this.decoder.byte();
    if (code === Code.true || code === Code.false) return code === Code.true;
    if (code !== Code.boolean) throw decodeError("Expected a boolean.");
    return this.decoder.byte() !== 0;
  }

  text(): string | undefined {
    if (!this.next()) return undefined;
    const text = asText(this.decoder.value());
    if (text === undefined) throw decodeError("Expected a string or a symbol.");
    return text;
  }

  binary(): Buffer | undefined {
    if (!this.next()) return undefined;
    const value = this.decoder.value();
    if (!Buffer.isBuffer(value)) throw decodeError("Expected a binary.");
    return value;
  }

  /** Passes over the fields not read. */
  finish(): void {
    this.decoder.offset = this.decoder.end;
    this.decoder.end = this.outerEnd;
  }
}
