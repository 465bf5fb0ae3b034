/**
 * WebSocket frames (RFC 6455, 5), read as they arrive. Libraries gather each message whole first, which
 * would let one large message or slow reader decide how much memory a relayed connection takes.
 */

import { relayingErrors } from "../errors/relaying.ts";
import { Utf8Check } from "./utf8-check.ts";

export const OPCODE = { continuation: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 } as const;
export const FINAL = 0x80;
export const OPCODE_BITS = 0x0f;
const RESERVED_BITS = 0x70;
export const MASKED = 0x80;
const KEY_BYTES = 4;
export const SHORT_LENGTH_MAX = 125;
/** Below this, making a view of words costs more than it saves. */
const WORDWISE_BYTES_MIN = 128;

export interface FrameSink {
  /**
   * The next stretch of a message, unmasked. `lead` is the first byte that it would have as a frame of its own: the
   * message's opcode on its first stretch, and `FINAL` on its last. The bytes up to `end` may be overwritten.
   */
  onPiece(lead: number, bytes: Buffer, start: number, end: number): void;
  onControl(opcode: number, payload: Buffer): void;
}

export class FrameReader {
  /** The beginning of a header or of a control frame, which are read only whole. */
  #unfinished: Buffer | undefined;
  #lead = 0;
  #bytesLeft = 0;
  /** Turned so that its lowest byte masks the next byte to come. */
  #key = 0;
  #isInMessage = false;
  #isText = false;
  readonly #text = new Utf8Check();
  readonly #keyBytes: number;

  /** A server's frames have no mask. */
  constructor({ isMasked = true } = {}) {
    this.#keyBytes = isMasked ? KEY_BYTES : 0;
  }

  /** Unmasks the chunk in place. After a throw the reader is of no more use. */
  read(chunk: Buffer, sink: FrameSink): void {
    const bytes = this.#unfinished ? Buffer.concat([this.#unfinished, chunk]) : chunk;
    this.#unfinished = undefined;
    let at = this.#bytesLeft > 0 ? this.#readPayload(bytes, 0, sink) : 0;
    while (at < bytes.length) {
      const next = this.#readFrame(bytes, at, sink);
      if (next === at) {
        this.#unfinished = Buffer.from(bytes.subarray(at));
        return;
      }
      at = next;
    }
  }

  #readFrame(bytes: Buffer, at: number, sink: FrameSink): number {
    if (bytes.length - at < 2) return at;
    const lead = bytes[at] as number;
    const second = bytes[at + 1] as number;
    if (second < MASKED && this.#keyBytes > 0) throw relayingErrors.badFrame("it has no mask");
    if (second >= MASKED && this.#keyBytes === 0) throw relayingErrors.badFrame("it has a mask");
    if (lead & RESERVED_BITS) throw relayingErrors.badFrame("it uses an extension");

    const shortLength = second & ~MASKED;
    const lengthBytes = shortLength <= SHORT_LENGTH_MAX ? 0 : shortLength === 126 ? 2 : 8;
    const start = at + 2 + lengthBytes + this.#keyBytes;
    if (start > bytes.length) return at;
    const length = lengthBytes === 0 ? shortLength : readLength(bytes, at + 2, lengthBytes);
    if (this.#keyBytes > 0) this.#key = bytes.readInt32LE(start - KEY_BYTES);

    const opcode = lead & OPCODE_BITS;
    if (opcode >= OPCODE.close && opcode <= OPCODE.pong) {
      if (lead < FINAL || lengthBytes > 0)
        throw relayingErrors.badFrame("a control frame is not short and whole");
      if (start + length > bytes.length) return at;
      unmask(bytes, start, start + length, this.#key);
      sink.onControl(opcode, Buffer.from(bytes.subarray(start, start + length)));
      return start + length;
    }
    if (opcode > OPCODE.binary || this.#isInMessage !== (opcode === OPCODE.continuation)) {
      throw relayingErrors.badFrame("its opcode is out of place");
    }
    if (!this.#isInMessage) this.#isText = opcode === OPCODE.text;
    this.#isInMessage = lead < FINAL;
    this.#lead = lead;
    this.#bytesLeft = length;
    return this.#readPayload(bytes, start, sink);
  }

  #readPayload(bytes: Buffer, start: number, sink: FrameSink): number {
    const end = Math.min(bytes.length, start + this.#bytesLeft);
    this.#key = unmask(bytes, start, end, this.#key);
    this.#bytesLeft -= end - start;
    const lead = this.#bytesLeft > 0 ? this.#lead & OPCODE_BITS : this.#lead;
    this.#lead &= FINAL;
    if (this.#isText) this.#text.read(bytes.subarray(start, end), lead >= FINAL);
    sink.onPiece(lead, bytes, start, end);
    return end;
  }
}

function readLength(bytes: Buffer, at: number, lengthBytes: number): number {
  if (lengthBytes === 2) return bytes.readUInt16BE(at);
  if (bytes.readUInt16BE(at) !== 0) throw relayingErrors.badFrame("its length is out of range");
  return bytes.readUIntBE(at + 2, 6);
}

/** The key twice over, as a word in this machine's byte order. */
const keyWord = new BigInt64Array(1);
const keyView = new DataView(keyWord.buffer);

/** Returns the key for the bytes that follow. */
export function unmask(bytes: Buffer, start: number, end: number, key: number): number {
  if (end - start < WORDWISE_BYTES_MIN) return unmaskBytewise(bytes, start, end, key);
  const aligned = start + (-(bytes.byteOffset + start) & 7);
  const turned = unmaskBytewise(bytes, start, aligned, key);
  keyView.setInt32(0, turned, true);
  keyView.setInt32(4, turned, true);
  const words = new BigInt64Array(bytes.buffer, bytes.byteOffset + aligned, ((end - aligned) >>> 5) * 4);
  unmaskWords(words);
  return unmaskBytewise(bytes, aligned + words.byteLength, end, turned);
}

/** V8 compiles this to plain 64-bit operations, and four a step take half the time of one. */
function unmaskWords(words: BigInt64Array): void {
  const word = keyWord[0] as bigint;
  for (let at = 0; at < words.length; at += 4) {
    words[at] = (words[at] as bigint) ^ word;
    words[at + 1] = (words[at + 1] as bigint) ^ word;
    words[at + 2] = (words[at + 2] as bigint) ^ word;
    words[at + 3] = (words[at + 3] as bigint) ^ word;
  }
}

function unmaskBytewise(bytes: Buffer, start: number, end: number, key: number): number {
  let turned = key;
  for (let at = start; at < end; at++) {
    bytes[at] = (bytes[at] as number) ^ turned;
    turned = (turned >>> 8) | (turned << 24);
  }
  return turned;
}

/** Of a server's frame, which has no mask. */
export function headerBytes(length: number): number {
  if (length <= SHORT_LENGTH_MAX) return 2;
  return length <= 0xffff ? 4 : 10;
}

export function writeHeader(target: Buffer, at: number, lead: number, length: number): void {
  target[at] = lead;
  if (length <= SHORT_LENGTH_MAX) {
    target[at + 1] = length;
  } else if (length <= 0xffff) {
    target[at + 1] = 126;
    target.writeUInt16BE(length, at + 2);
  } else {
    target[at + 1] = 127;
    target.writeBigUInt64BE(BigInt(length), at + 2);
  }
}

export function headerOf(lead: number, length: number): Buffer {
  const header = Buffer.allocUnsafe(headerBytes(length));
  writeHeader(header, 0, lead, length);
  return header;
}
