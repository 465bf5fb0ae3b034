/** Changes sound inputs a little: in their structure, which gets past the first checks, and in their bytes. */

import {
  array,
  described,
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
} from "../../../src/amqp/values.ts";

const EDGE_BYTES = [0x00, 0x01, 0x40, 0x45, 0x7f, 0x80, 0xa1, 0xb0, 0xc0, 0xc1, 0xd0, 0xd1, 0xe0, 0xf0, 0xff];

/** Changes a sequence of bytes or tokens in one to three places. `fresh` gives a new item. */
export function mutateItems({ below, pick }, items, fresh) {
  let result = [...items];
  for (let left = 1 + below(3); left > 0; left--) {
    const at = below(result.length + 1);
    const span = result.slice(at, at + 1 + below(6));
    const [removed, added] = pick([
      () => [1, [fresh()]],
      () => [1, [fresh()]],
      () => [0, [fresh()]],
      () => [span.length, []],
      () => [0, span],
      () => [
        0,
        Array(pick([3, 40, 300]))
          .fill(span)
          .flat(),
      ],
      () => [result.length, []],
    ])();
    result = [...result.slice(0, at), ...added, ...result.slice(at + removed)];
  }
  return result;
}

export function mutateBytes(random, bytes: Buffer) {
  const fresh = () => (random.below(2) ? random.pick(EDGE_BYTES) : random.below(256));
  if (random.below(2)) return Buffer.from(mutateItems(random, bytes, fresh));
  // In place, so that the lengths around it still hold.
  const changed = Buffer.from(bytes);
  changed[random.below(bytes.length)] = fresh();
  return changed;
}

const ODD_TEXTS = [
  "'",
  '"',
  "\\",
  "%",
  "\0",
  "\n",
  "\ud800",
  "😀",
  "İ",
  "-",
  "9".repeat(400),
  "1e999",
  "__proto__",
];
const tokensOf = (text: string) => text.match(/'[^']*'|\w+|[^\w]/g) ?? [];

/** New tokens come from the other samples, so that they are mostly of the same language. */
export function mutateText(random, samples: string[]) {
  const fresh = () => random.pick(random.below(5) ? tokensOf(random.pick(samples)) : ODD_TEXTS);
  return mutateItems(random, tokensOf(random.pick(samples)), fresh).join("");
}

const nested = (depth, wrap) => (depth === 0 ? null : wrap(nested(depth - 1, wrap)));

export const ODD_AMQP = [
  ...[
    null,
    true,
    false,
    "",
    "q",
    "x".repeat(3000),
    symbol(""),
    symbol("q"),
    Buffer.alloc(0),
    Buffer.alloc(17, 0xff),
  ],
  ...[
    uint(0),
    uint(1),
    uint(2),
    uint(2 ** 31),
    uint(2 ** 32 - 1),
    ubyte(1),
    ubyte(255),
    int(-1),
    int(2 ** 31 - 1),
  ],
  ...[long(-(2n ** 63n)), long(2n ** 63n - 1n), ulong(2n ** 64n - 1n), timestamp(9e18), timestamp(-1)],
  ...[{ type: "double", value: Number.NaN }, uuid("6f9619ff-8b86-d011-b42d-00c04fc964ff")],
  ...[list([]), list([null]), map([]), map([[null, null]]), array("uuid", []), array("long", [long(-1)])],
  ...[
    described(0x24, list([])),
    described(0x34, list([Buffer.alloc(8)])),
    { type: "described", descriptor: symbol("x"), value: null },
  ],
  ...[nested(30, (inner) => list([inner])), nested(40, (inner) => described(1, inner))],
];

/** Replaces, drops or repeats one part of an AMQP value, and leaves its encoding sound. */
export function mutateAmqp(random, value) {
  const { below, pick } = random;
  const deeper = (part) => mutateAmqp(random, part);
  if (value?.type === "described" && below(20)) return { ...value, value: deeper(value.value) };
  if (value?.type === "list" && value.items.length > 0 && below(10)) {
    const items = [...value.items];
    const at = below(items.length + 3);
    items[at] = deeper(items[at] ?? null);
    return list(Array.from(items, (item) => item ?? null));
  }
  if (value?.type === "map" && value.entries.length > 0 && below(10)) {
    const at = below(value.entries.length);
    const [key, item] = value.entries[at];
    const entries = pick([
      [[key, deeper(item)]],
      [[key, deeper(item)]],
      [[deeper(key), item]],
      [],
      [
        [key, item],
        [key, null],
      ],
    ]);
    return map(value.entries.toSpliced(at, 1, ...entries));
  }
  return pick(ODD_AMQP);
}

export const ODD_JSON = [
  null,
  true,
  0,
  -1,
  1.5,
  1e308,
  "",
  "x".repeat(3000),
  "\r\n",
  "__proto__",
  [],
  [[]],
  [null],
  {},
  { a: {} },
];

export function mutateJson(random, value, fresh = () => random.pick(ODD_JSON)) {
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  if (keys.length === 0 || random.below(8) === 0) return fresh();
  const key = random.pick(keys);
  const changed = Array.isArray(value) ? [...value] : { ...value };
  changed[key] = random.below(8) ? mutateJson(random, value[key], fresh) : undefined;
  return changed;
}

/** As a network might deliver them. */
export function inPieces({ below }, bytes: Buffer) {
  const cuts = [0, below(bytes.length + 1), below(bytes.length + 1), bytes.length].sort((a, b) => a - b);
  return cuts.slice(1).map((end, at) => bytes.subarray(cuts[at], end));
}
