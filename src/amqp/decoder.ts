import { Code } from "./codes.ts";
import { Cursor, int64At, unknownCode } from "./cursor.ts";
import { limits } from "./limits.ts";
import { decodeError } from "./protocol-error.ts";
import { uuidToText } from "./uuid.ts";
import { type AmqpType, type AmqpValue, type MapEntry, typeOf } from "./values.ts";

const CODE_POINT_MAX = 0x10ffff;
/** An array of nulls takes no bytes for its items, so their number needs a limit of its own. */
const WEIGHTLESS_ITEMS_MAX = 4096;

/** Builds values from encoded bytes. Binaries are views of those bytes, not copies. */
export class Decoder extends Cursor {
  valueCount = 0;
  private weightlessItems = 0;

  value(depth = 0): AmqpValue {
    checkDepth(depth);
    const code = this.byte();
    if (code !== Code.described) return this.contentOf(code, depth);
    this.valueCount++;
    const descriptor = this.value(depth + 1);
    return { type: "described", descriptor, value: this.value(depth + 1) };
  }

  /** Passes over one value, and throws if `value()` would. */
  check(): void {
    const code = this.peek();
    const isPlain = code === Code.string8 || code === Code.symbol8 || code === Code.null;
    if (isPlain) this.skip();
    else this.value(1);
  }

  private contentOf(code: number, depth: number): AmqpValue {
    if (++this.valueCount > limits.valuesMax)
      throw decodeError(`There are more than ${limits.valuesMax} values.`);
    const start = this.take(this.contentSize(code));
    if (code < Code.list8) return scalar(code, this.bytes, start, this.offset);
    const outerEnd = this.end;
    this.end = this.offset;
    this.offset = start;
    const value = this.compoundOf(code, this.size(code), depth + 1);
    if (!this.atEnd) throw decodeError("A list, map or array is longer than its items.");
    this.end = outerEnd;
    return value;
  }

  private compoundOf(code: number, count: number, depth: number): AmqpValue {
    switch (code) {
      case Code.list8:
      case Code.list32: {
        const items: AmqpValue[] = [];
        while (items.length < count) items.push(this.value(depth));
        return { type: "list", items };
      }
      case Code.map8:
      case Code.map32: {
        if (count % 2 !== 0) throw decodeError("A map has a key without a value.");
        const entries: MapEntry[] = [];
        while (entries.length < count / 2) entries.push([this.value(depth), this.value(depth)]);
        return { type: "map", entries };
      }
      case Code.array8:
      case Code.array32:
        return this.arrayOf(count, depth);
      default:
        throw unknownCode(code);
    }
  }

  private arrayOf(count: number, depth: number): AmqpValue {
    checkDepth(depth);
    // Some encoders leave the item type out of an empty array.
    if (count === 0 && this.atEnd) return { type: "array", itemType: "null", items: [] };
    let itemCode = this.byte();
    let descriptor: AmqpValue | undefined;
    if (itemCode === Code.described) {
      descriptor = this.value(depth);
      itemCode = this.byte();
    }
    if (itemCode < Code.ubyte) this.weightlessItems += count;
    if (this.weightlessItems > WEIGHTLESS_ITEMS_MAX) {
      throw decodeError(`Arrays hold more than ${WEIGHTLESS_ITEMS_MAX} items that take no space.`);
    }
    const items: AmqpValue[] = [];
    while (items.length < count) items.push(this.contentOf(itemCode, depth));
    const array = { type: "array", itemType: typeOfCode(itemCode), items } as const;
    return descriptor === undefined ? array : { ...array, descriptor };
  }
}

export function decode(bytes: Buffer): AmqpValue {
  const decoder = new Decoder(bytes);
  const value = decoder.value();
  if (!decoder.atEnd) throw decodeError("Bytes follow the end of the value.");
  return value;
}

function checkDepth(depth: number): void {
  if (depth <= limits.nestingMax) return;
  throw decodeError(`A value is nested more than ${limits.nestingMax} levels deep.`);
}

const ZEROS = Buffer.alloc(16);

function typeOfCode(code: number): AmqpType {
  if (code === Code.list8 || code === Code.list32) return "list";
  if (code === Code.map8 || code === Code.map32) return "map";
  if (code === Code.array8 || code === Code.array32) return "array";
  return typeOf(scalar(code, ZEROS, 0, 0));
}

function scalar(code: number, bytes: Buffer, start: number, end: number): AmqpValue {
  switch (code) {
    case Code.string8:
    case Code.string32:
      return bytes.toString("utf8", start, end);
    case Code.symbol8:
    case Code.symbol32:
      return { type: "symbol", value: bytes.toString("utf8", start, end) };
    case Code.binary8:
    case Code.binary32:
      return bytes.subarray(start, end);
    case Code.null:
      return null;
    case Code.true:
      return true;
    case Code.false:
      return false;
    case Code.boolean:
      return bytes[start] !== 0;
    case Code.list0:
      return { type: "list", items: [] };
    case Code.ubyte:
      return { type: "ubyte", value: bytes.readUInt8(start) };
    case Code.ushort:
      return { type: "ushort", value: bytes.readUInt16BE(start) };
    case Code.uint0:
      return { type: "uint", value: 0 };
    case Code.smallUint:
      return { type: "uint", value: bytes.readUInt8(start) };
    case Code.uint:
      return { type: "uint", value: bytes.readUInt32BE(start) };
    case Code.ulong0:
      return { type: "ulong", value: 0n };
    case Code.smallUlong:
      return { type: "ulong", value: BigInt(bytes.readUInt8(start)) };
    case Code.ulong:
      return { type: "ulong", value: bytes.readBigUInt64BE(start) };
    case Code.byte:
      return { type: "byte", value: bytes.readInt8(start) };
    case Code.short:
      return { type: "short", value: bytes.readInt16BE(start) };
    case Code.smallInt:
      return { type: "int", value: bytes.readInt8(start) };
    case Code.int:
      return { type: "int", value: bytes.readInt32BE(start) };
    case Code.smallLong:
      return { type: "long", value: BigInt(bytes.readInt8(start)) };
    case Code.long:
      return { type: "long", value: bytes.readBigInt64BE(start) };
    case Code.float:
      return { type: "float", value: bytes.readFloatBE(start) };
    case Code.double:
      return { type: "double", value: bytes.readDoubleBE(start) };
    case Code.timestamp:
      return { type: "timestamp", value: int64At(bytes, start) };
    case Code.uuid:
      return { type: "uuid", value: uuidToText(bytes, start) };
    case Code.char:
      return { type: "char", value: character(bytes.readUInt32BE(start)) };
    case Code.decimal32:
      return { type: "decimal32", value: bytes.subarray(start, end) };
    case Code.decimal64:
      return { type: "decimal64", value: bytes.subarray(start, end) };
    case Code.decimal128:
      return { type: "decimal128", value: bytes.subarray(start, end) };
    default:
      throw unknownCode(code);
  }
}

function character(codePoint: number): string {
  if (codePoint > CODE_POINT_MAX) throw decodeError("A char is outside Unicode.");
  return String.fromCodePoint(codePoint);
}
