import { ByteWriter } from "./byte-writer.ts";
import { Code } from "./codes.ts";
import { uuidToBytes } from "./uuid.ts";
import { type AmqpArray, type AmqpType, type AmqpValue, isTagged, type Tagged, typeOf } from "./values.ts";

/** The one encoding of each type that holds any value, as the items of an array need. */
const WIDE_CODES: Readonly<Record<AmqpType, number>> = {
  ...Code,
  binary: Code.binary32,
  string: Code.string32,
  symbol: Code.symbol32,
  list: Code.list32,
  map: Code.map32,
  array: Code.array32,
};

/** Writes AMQP values. A shorter encoding of the same type may be chosen, but never another type. */
export class Encoder extends ByteWriter {
  null(): void {
    this.byte(Code.null);
  }

  nulls(count: number): void {
    if (count <= 0) return;
    const start = this.extend(count);
    const { bytes } = this;
    for (let at = start; at < start + count; at++) bytes[at] = Code.null;
  }

  boolean(value: boolean): void {
    this.byte(value ? Code.true : Code.false);
  }

  uint(value: number | undefined): void {
    if (value === undefined) this.null();
    else if (value === 0) this.byte(Code.uint0);
    else if (value <= 0xff) this.#codeAndByte(Code.smallUint, value);
    else {
      const at = this.extend(5);
      this.bytes[at] = Code.uint;
      this.setUint32(at + 1, value);
    }
  }

  timestamp(timeMs: number): void {
    this.byte(Code.timestamp);
    this.int64(timeMs);
  }

  string(text: string | undefined): void {
    this.#text(Code.string8, text);
  }

  symbol(text: string | undefined): void {
    this.#text(Code.symbol8, text);
  }

  binary(content: Uint8Array): void {
    this.#sizedStart(Code.binary8, content.length);
    this.raw(content);
  }

  /** Always as `00 53 code`, the only form that the Python SDK reads. */
  descriptor(code: number): void {
    const at = this.extend(3);
    this.bytes[at] = Code.described;
    this.bytes[at + 1] = Code.smallUlong;
    this.bytes[at + 2] = code;
  }

  /** Starts a described list or map. Write its items, then pass the mark to `endCompound`. */
  beginCompound(descriptor: number, code: number = Code.list32): number {
    const at = this.extend(12);
    this.setUint32(at, (Code.described << 24) | (Code.smallUlong << 16) | (descriptor << 8) | code);
    return at + 4;
  }

  endCompound(mark: number, itemCount: number): void {
    this.setUint32(mark, this.length - mark - 4);
    this.setUint32(mark + 4, itemCount);
  }

  value(value: AmqpValue): void {
    if (typeof value === "boolean") this.boolean(value);
    else if (typeof value === "string") this.string(value);
    else if (value === null) this.null();
    else if (!isTagged(value)) this.binary(value);
    else if (value.type === "symbol") this.symbol(value.value);
    else if (value.type === "uint") this.uint(value.value);
    else if (value.type === "ulong" && value.value <= 0xffn)
      this.#codeAndByte(Code.smallUlong, Number(value.value));
    else {
      this.byte(WIDE_CODES[value.type]);
      this.#taggedContent(value);
    }
  }

  #codeAndByte(code: number, value: number): void {
    const at = this.extend(2);
    this.bytes[at] = code;
    this.bytes[at + 1] = value;
  }

  #sizedStart(narrowCode: number, byteCount: number): void {
    if (byteCount <= 0xff) {
      this.#codeAndByte(narrowCode, byteCount);
    } else {
      this.byte(narrowCode | 0x10);
      this.uint32(byteCount);
    }
  }

  #text(narrowCode: number, text: string | undefined): void {
    if (text === undefined) {
      this.null();
      return;
    }
    const byteCount = Buffer.byteLength(text);
    this.#sizedStart(narrowCode, byteCount);
    const at = this.extend(byteCount);
    this.bytes.write(text, at);
  }

  #wideBytes(content: Uint8Array): void {
    this.uint32(content.length);
    this.raw(content);
  }

  /** A value in its wide encoding, without the format code. */
  #content(value: AmqpValue): void {
    if (isTagged(value)) this.#taggedContent(value);
    else if (typeof value === "boolean") this.byte(Number(value));
    else if (typeof value === "string") this.text(value);
    else if (value !== null) this.#wideBytes(value);
  }

  #taggedContent(value: Tagged): void {
    switch (value.type) {
      case "ubyte":
      case "byte":
        this.byte(value.value);
        break;
      case "ushort":
      case "short":
        this.byte(value.value >> 8);
        this.byte(value.value);
        break;
      case "uint":
      case "int":
        this.uint32(value.value);
        break;
      case "char":
        this.uint32(value.value.codePointAt(0) ?? 0);
        break;
      case "timestamp":
        this.int64(value.value);
        break;
      case "long":
      case "ulong":
        this.uint32(Number(value.value >> 32n));
        this.uint32(Number(value.value & 0xffffffffn));
        break;
      case "float": {
        const at = this.extend(4);
        this.bytes.writeFloatBE(value.value, at);
        break;
      }
      case "double": {
        const at = this.extend(8);
        this.bytes.writeDoubleBE(value.value, at);
        break;
      }
      case "decimal32":
      case "decimal64":
      case "decimal128":
        this.raw(value.value);
        break;
      case "uuid":
        this.raw(uuidToBytes(value.value));
        break;
      case "symbol":
        this.text(value.value);
        break;
      case "described":
        this.value(value.descriptor);
        this.value(value.value);
        break;
      case "list":
        this.#items(value.items);
        break;
      case "map":
        this.#items(value.entries.flat());
        break;
      case "array":
        this.#array(value);
        break;
    }
  }

  #items(items: readonly AmqpValue[]): void {
    const mark = this.extend(8);
    for (const item of items) this.value(item);
    this.endCompound(mark, items.length);
  }

  #array({ itemType, descriptor, items }: AmqpArray): void {
    const mark = this.extend(8);
    if (descriptor !== undefined) {
      this.byte(Code.described);
      this.value(descriptor);
    }
    this.byte(WIDE_CODES[itemType]);
    for (const item of items) {
      if (typeOf(item) !== itemType) throw new TypeError(`An array of ${itemType} holds a ${typeOf(item)}.`);
      this.#content(item);
    }
    this.endCompound(mark, items.length);
  }
}

export function encode(value: AmqpValue): Buffer {
  const encoder = new Encoder();
  encoder.value(value);
  return encoder.view();
}
