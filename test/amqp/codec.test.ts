import fc from "fast-check";
import rhea from "rhea";
import { describe, expect, test } from "vitest";
import { Cursor } from "../../src/amqp/cursor.ts";
import { decode } from "../../src/amqp/decoder.ts";
import { encode } from "../../src/amqp/encoder.ts";
import { limits } from "../../src/amqp/limits.ts";
import { ProtocolError } from "../../src/amqp/protocol-error.ts";
import { uuidToText } from "../../src/amqp/uuid.ts";
import {
  array,
  described,
  double,
  int,
  list,
  long,
  map,
  symbol,
  timestamp,
  ubyte,
  uint,
  ulong,
  uuid,
} from "../../src/amqp/values.ts";

const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");
const of = (type, value) => ({ type, value });
const SEEDED = { seed: 20_300_101, numRuns: 400 };

describe("each type has its exact encoding", () => {
  test.each([
    ["40", null],
    ["41", true],
    ["42", false],
    ["50 ff", ubyte(255)],
    ["60 fffe", of("ushort", 65_534)],
    ["43", uint(0)],
    ["52 ff", uint(255)],
    ["70 00000100", uint(256)],
    ["70 ffffffff", uint(2 ** 32 - 1)],
    ["53 ff", ulong(255)],
    ["80 ffffffffffffffff", ulong(2n ** 64n - 1n)],
    ["51 80", of("byte", -128)],
    ["61 8000", of("short", -32_768)],
    ["71 000000c8", int(200)],
    ["71 80000000", int(-(2 ** 31))],
    ["81 8000000000000000", long(-(2n ** 63n))],
    ["81 0020000000000001", long(2n ** 53n + 1n)],
    ["72 3fc00000", of("float", 1.5)],
    ["82 8000000000000000", double(-0)],
    ["74 01020304", of("decimal32", hex("01020304"))],
    ["84 0102030405060708", of("decimal64", hex("0102030405060708"))],
    [`94 ${"07".repeat(16)}`, of("decimal128", Buffer.alloc(16, 7))],
    ["73 0001f68c", of("char", "🚌")],
    ["83 0000013167adb8a1", timestamp(1_311_704_463_521)],
    ["83 ffffffffffffffff", timestamp(-1)],
    ["98 000102030405060708090a0b0c0d0e0f", uuid("00010203-0405-0607-0809-0a0b0c0d0e0f")],
    ["a0 02 0102", hex("0102")],
    ["a1 02 c3a9", "é"],
    ["a3 01 61", symbol("a")],
    ["d0 00000006 00000002 40 41", list([null, true])],
    ["d1 00000008 00000002 a10161 43", map([["a", uint(0)]])],
    ["f0 0000000d 00000001 81 0000000000000001", array("long", [long(1)])],
    ["f0 00000005 00000000 83", array("timestamp", [])],
    ["f0 00000009 00000001 00 5307 56 01", { ...array("boolean", [true]), descriptor: ulong(7) }],
    ["00 53 77 40", described(0x77, null)],
  ])("%s", (bytes, value) => {
    expect(encode(value)).toEqual(hex(bytes));
    expect(decode(hex(bytes))).toEqual(value);
  });

  test("a size widens after 255 bytes, not characters", () => {
    const values = [
      "a".repeat(255),
      "é".repeat(128),
      Buffer.alloc(255),
      Buffer.alloc(256),
      symbol("a".repeat(256)),
    ];
    expect(values.map((value) => encode(value)[0])).toEqual([0xa1, 0xb1, 0xa0, 0xb0, 0xb3]);
  });
});

test.each([
  ["56 00", false],
  ["56 01", true],
  ["70 00000000", uint(0)],
  ["44", ulong(0)],
  ["80 0000000000000001", ulong(1)],
  ["54 ff", int(-1)],
  ["55 80", long(-128)],
  ["b0 00000001 09", hex("09")],
  ["b1 00000001 61", "a"],
  ["b3 00000001 61", symbol("a")],
  ["45", list([])],
  ["c0 02 01 40", list([null])],
  ["c1 03 02 41 42", map([[true, false]])],
  ["e0 04 02 54 01 ff", array("int", [int(1), int(-1)])],
  ["e0 02 02 43", array("uint", [uint(0), uint(0)])],
  ["e0 01 00", array("null", [])],
  ["00 a301 78 41", { type: "described", descriptor: symbol("x"), value: true }],
])("the other encoding %s is accepted", (bytes, value) => {
  expect(decode(hex(bytes))).toEqual(value);
});

test.each([
  [symbol("amqp:open:list"), 0x10],
  [symbol("amqp:sasl-init:list"), 0x41],
  [symbol("amqp:transactional-state:list"), 0x34],
  [symbol("amqp:application-properties:map"), 0x74],
  [symbol("amqp:amqp-value:*"), 0x77],
  [symbol("other:open:list"), -1],
  [symbol("amqp:constructor:list"), -1],
  [ulong(0x1370000006), 0x1370000006],
])("the descriptor $value is recognised", (descriptor, code) => {
  expect(new Cursor(encode({ type: "described", descriptor, value: null })).descriptor()).toBe(code);
});

const tagged = (type, values) => values.map((value) => of(type, value));
const bytesOf = (minLength, maxLength = minLength) =>
  fc.uint8Array({ minLength, maxLength }).map((bytes) => Buffer.from(bytes));
const between = (min, max) => fc.integer({ min, max });
const SCALARS = {
  null: fc.constant(null),
  boolean: fc.boolean(),
  string: fc.string({ unit: "binary", maxLength: 90, size: "max" }),
  binary: bytesOf(0, 300),
  ubyte: tagged("ubyte", between(0, 255)),
  ushort: tagged("ushort", between(0, 65_535)),
  uint: tagged("uint", between(0, 2 ** 32 - 1)),
  ulong: tagged("ulong", fc.bigInt(0n, 2n ** 64n - 1n)),
  byte: tagged("byte", between(-128, 127)),
  short: tagged("short", between(-32_768, 32_767)),
  int: tagged("int", fc.integer()),
  long: tagged("long", fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)),
  float: tagged("float", fc.float()),
  double: tagged("double", fc.double()),
  decimal32: tagged("decimal32", bytesOf(4)),
  decimal64: tagged("decimal64", bytesOf(8)),
  decimal128: tagged("decimal128", bytesOf(16)),
  char: tagged("char", fc.string({ unit: "binary", minLength: 1, maxLength: 1 })),
  timestamp: tagged("timestamp", fc.maxSafeInteger()),
  uuid: tagged(
    "uuid",
    bytesOf(16).map((bytes) => uuidToText(bytes)),
  ),
  symbol: tagged("symbol", fc.string()),
};

function valuesOf(scalars, depth) {
  const leaves = fc.oneof(...Object.values(scalars));
  if (depth === 0) return leaves;
  const inner = valuesOf(scalars, depth - 1);
  const few = (items) => fc.array(items, { maxLength: 4 });
  const kinds = { ...scalars, list: few(inner).map(list), map: few(fc.tuple(inner, inner)).map(map) };
  const arrays = fc.oneof(
    ...Object.entries(kinds).map(([type, items]) => few(items).map((all) => array(type, all))),
  );
  const wrapped = fc.tuple(fc.nat(), inner).map(([code, value]) => described(code, value));
  return fc.oneof(leaves, kinds.list, kinds.map, arrays, wrapped);
}

test("any value survives a round trip, and is skipped whole", () => {
  const roundTrip = fc.property(valuesOf(SCALARS, 3), (value) => {
    const bytes = encode(value);
    expect(decode(bytes)).toEqual(value);
    const cursor = new Cursor(bytes);
    cursor.skip();
    expect(cursor.offset).toBe(bytes.length);
  });
  fc.assert(roundTrip, SEEDED);
});

test("rhea reads what we write, and we read what it writes back", () => {
  // rhea has no exact form for these.
  const { long: _long, ulong: _ulong, timestamp: _timestamp, ...exact } = SCALARS;
  const small = {
    long: fc.integer().map(long),
    ulong: fc.nat().map(ulong),
    timestamp: fc.nat().map(timestamp),
  };
  const crossCheck = fc.property(fc.array(valuesOf({ ...exact, ...small }, 0)).map(list), (value) => {
    const writer = new rhea.types.Writer();
    writer.write(new rhea.types.Reader(encode(value)).read());
    expect(decode(writer.toBuffer())).toEqual(value);
  });
  fc.assert(crossCheck, SEEDED);
});

test("rhea's own choice of encodings is read", () => {
  const { types } = rhea;
  const writer = new types.Writer();
  writer.write(
    types.wrap({ list: [types.wrap_long(-2), "é"], symbols: types.wrap_array(["a"], 0xa3), at: new Date(5) }),
  );
  const entries = [
    ["list", list([long(-2), "é"])],
    ["symbols", array("symbol", [symbol("a")])],
    ["at", timestamp(5)],
  ];
  expect(decode(writer.toBuffer())).toEqual(map(entries));
});

describe("bad bytes", () => {
  test.each([
    ["nothing", ""],
    ["an unknown code", "57 00"],
    ["a size past the end", "b0 ffffffff 00"],
    ["a count past the end", "d0 00000005 ffffffff 40"],
    ["an item that reaches out of its list", "c0 03 01 a1 02 6161"],
    ["a list longer than its items", "c0 03 01 40 40"],
    ["a key without a value", "c1 02 01 40"],
    ["four billion nulls in ten bytes", "f0 00000005 ffffffff 40"],
    ["a char outside Unicode", "73 00110000"],
    ["endless descriptors", "00".repeat(100_000)],
    ["bytes after the value", "40 40"],
  ])("%s is a decode error", (_, bytes) => {
    expect(() => decode(hex(bytes))).toThrow(expect.objectContaining({ condition: "amqp:decode-error" }));
  });

  test("nesting stops at its limit", () => {
    const nested = (depth) => (depth === 0 ? null : list([nested(depth - 1)]));
    expect(decode(encode(nested(limits.nestingMax)))).toEqual(nested(limits.nestingMax));
    expect(() => decode(encode(nested(limits.nestingMax + 1)))).toThrow(/nested/);
  });

  test("a flood of one-byte values stops at its limit", () => {
    expect(() => decode(encode(list(Array(limits.valuesMax).fill(null))))).toThrow(/more than \d+ values/);
  });

  test("damaged or random bytes give a decode error, or a value that can be written again", () => {
    const edits = fc.array(fc.tuple(fc.nat(), between(0, 255)), { maxLength: 3 });
    const damaged = fc.tuple(valuesOf(SCALARS, 2), edits).map(([value, changes]) => {
      const bytes = encode(value);
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      return bytes;
    });
    const survives = fc.property(fc.oneof(damaged, bytesOf(0, 40)), (bytes) => {
      try {
        expect(encode(decode(bytes)).length).toBeLessThanOrEqual(bytes.length * 9 + 8 * 4096);
      } catch (error) {
        if (!(error instanceof ProtocolError)) throw error;
      }
    });
    fc.assert(survives, { ...SEEDED, numRuns: 3000 });
  });
});
