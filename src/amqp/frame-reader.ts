import { uint32At } from "./cursor.ts";
import { limits } from "./limits.ts";
import { ProtocolError } from "./protocol-error.ts";
import { SpareBuffers } from "./spare-buffers.ts";

/** A protocol header and a frame header are both this long (2.2, 2.3.1). */
export const HEADER_BYTES = 8;

const SPARE_BYTES_MIN = 16 * 1024;
/** In several sizes, since a transaction or a waiting send keeps the whole buffer, and counts only its message. */
const SPARES = [8, 4, 2, 1].map((share) => new SpareBuffers(limits.frameBytesMax / share, 8));

function sparesFor(byteCount: number): SpareBuffers | undefined {
  return byteCount < SPARE_BYTES_MIN ? undefined : SPARES.find(({ size }) => size >= byteCount);
}

export interface FrameSink {
  /** What must come next. With "nothing", input waits for `resume`. */
  readonly expects: "protocolHeader" | "frame" | "nothing";
  readonly frameBytesMax: number;
  /** One whole protocol header or frame. Returns true if it is certain that nothing refers to the bytes. */
  consume(bytes: Buffer, start: number, end: number): boolean;
}

/** Cuts a byte stream into frames. Only a frame that spans two reads is copied. */
export class FrameReader {
  readonly #sink: FrameSink;
  /** The part-read unit: first just its header, then, once its size is known, the whole. */
  #partial: Buffer | undefined;
  /** What a large partial frame is a view of. */
  #spare: Buffer | undefined;
  #filled = 0;
  #waiting: Buffer | undefined;

  constructor(sink: FrameSink) {
    this.#sink = sink;
  }

  read(chunk: Buffer): void {
    let offset = 0;
    while (offset < chunk.length) {
      if (this.#sink.expects === "nothing") {
        this.#keep(chunk.subarray(offset));
        return;
      }
      if (!this.#partial && chunk.length - offset >= HEADER_BYTES) {
        const end = offset + this.#unitSize(chunk, offset);
        if (end <= chunk.length) {
          this.#sink.consume(chunk, offset, end);
          offset = end;
          continue;
        }
      }
      offset += this.#gather(chunk, offset);
    }
  }

  resume(): void {
    const waiting = this.#waiting;
    this.#waiting = undefined;
    if (waiting) this.read(waiting);
  }

  #keep(rest: Buffer): void {
    this.#waiting = Buffer.concat(this.#waiting ? [this.#waiting, rest] : [rest]);
    if (this.#waiting.length > limits.handshakeBytesMax) {
      throw new ProtocolError("amqp:resource-limit-exceeded", "Too much was sent before SASL had finished.");
    }
  }

  /** Returns how many bytes it took. */
  #gather(chunk: Buffer, offset: number): number {
    const partial = this.#partial ?? Buffer.allocUnsafe(HEADER_BYTES);
    const taken = chunk.copy(partial, this.#filled, offset);
    this.#partial = partial;
    this.#filled += taken;
    if (this.#filled < partial.length) return taken;

    const size = this.#unitSize(partial, 0);
    if (size > partial.length) {
      this.#spare = sparesFor(size)?.take();
      this.#partial = this.#spare?.subarray(0, size) ?? Buffer.allocUnsafe(size);
      partial.copy(this.#partial);
    } else {
      this.#partial = undefined;
      this.#filled = 0;
      const spare = this.#spare;
      this.#spare = undefined;
      const isFree = this.#sink.consume(partial, 0, size);
      if (spare && isFree) sparesFor(size)?.giveBack(spare);
    }
    return taken;
  }

  #unitSize(bytes: Buffer, start: number): number {
    const { expects, frameBytesMax } = this.#sink;
    if (expects === "protocolHeader") return HEADER_BYTES;
    const size = uint32At(bytes, start);
    if (size >= HEADER_BYTES && size <= frameBytesMax) return size;
    const text = `A frame of ${size} bytes is outside the allowed ${HEADER_BYTES} to ${frameBytesMax}.`;
    throw new ProtocolError("amqp:connection:framing-error", text);
  }
}
