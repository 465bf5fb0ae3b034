/** Writes the few ASN.1 DER forms (X.690) that a certificate needs. Reading them is left to OpenSSL. */

const CONTEXT_CLASS = 0x80;
const CONSTRUCTED = 0x20;

function element(tag: number, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  if (content.length < 0x80) return Buffer.concat([Buffer.of(tag, content.length), content]);
  const length = digits(content.length, 256);
  return Buffer.concat([Buffer.of(tag, 0x80 | length.length, ...length), content]);
}

/** Most significant first. */
function digits(value: number, base: number): number[] {
  if (value < base) return [value];
  return [...digits(Math.floor(value / base), base), value % base];
}

export const TRUE = element(0x01, Buffer.of(0xff));
export const sequence = (...items: Buffer[]) => element(0x30, ...items);
export const setOfOne = (item: Buffer) => element(0x31, item);
export const octetString = (bytes: Buffer) => element(0x04, bytes);
export const utf8String = (text: string) => element(0x0c, Buffer.from(text));
export const bitString = (bytes: Buffer, unusedBits = 0) => element(0x03, Buffer.of(unusedBits), bytes);

/** The bytes are big-endian two's complement, with no needless first byte. */
export const integer = (bytes: Buffer) => element(0x02, bytes);

/** A field written `[number]`, holding plain bytes. */
export const taggedBytes = (number: number, bytes: Buffer) => element(CONTEXT_CLASS | number, bytes);

/** A field written `[number]`, holding other elements. */
export const taggedItems = (number: number, ...items: Buffer[]) =>
  element(CONTEXT_CLASS | CONSTRUCTED | number, ...items);

export function objectId(dotted: string): Buffer {
  const [first = 0, second = 0, ...rest] = dotted.split(".").map(Number);
  const bytes = [first * 40 + second, ...rest].flatMap((arc) =>
    digits(arc, 128).map((digit, index, all) => (index < all.length - 1 ? digit | 0x80 : digit)),
  );
  return element(0x06, Buffer.from(bytes));
}

/** Years have two digits until 2049, and four from then on (RFC 5280, 4.1.2.5). */
export function time(timeMs: number): Buffer {
  const date = new Date(timeMs);
  const text = date.toISOString().replace(/[-:T]|\.\d+/g, "");
  if (date.getUTCFullYear() < 2050) return element(0x17, Buffer.from(text.slice(2)));
  return element(0x18, Buffer.from(text));
}
