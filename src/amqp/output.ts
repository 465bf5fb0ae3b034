import { Encoder } from "./encoder.ts";
import { HEADER_BYTES } from "./frame-reader.ts";
import { limits } from "./limits.ts";
import { SpareBuffers } from "./spare-buffers.ts";

export const FrameType = { amqp: 0, sasl: 1 } as const;

/** From this size a payload is passed on as a view, since a copy would cost more than one more buffer. */
const SHARED_BYTES_MIN = 8 * 1024;
const BUFFER_BYTES_MIN = 1024;
const smallSpares = new SpareBuffers(4 * 1024, 256);
const largeSpares = new SpareBuffers(64 * 1024, 32);
/** Starting a frame with less room than this would probably copy the buffer to grow it. */
const ROOM_BYTES_MIN = SHARED_BYTES_MIN + 1024;

const NO_FRAME = -1;

export type BodyWriter = (encoder: Encoder, frameBytesMax: number) => void;

export interface OutputOwner {
  onOutput(): void;
  /** A frame that cannot be split was too large for the peer, and was left out. */
  onFrameTooLarge(): void;
}

/** The bytes that wait to be written to the peer. */
export class Output {
  readonly encoder = new Encoder(BUFFER_BYTES_MIN);
  /** The largest frame that the peer takes; before its open, the standard's least (2.7.1). */
  frameBytesMax = 512;
  /** Set while the transport has more than it can write. */
  isBlocked = false;
  #isEnded = false;
  /** Where the frame being written starts. If writing it throws, its bytes must not be sent. */
  #unfinishedAt = NO_FRAME;
  #finished: Buffer[] = [];
  #finishedBytes = 0;
  #borrowed: Buffer[] = [];
  #takenBuffers: Buffer[] = [];
  /** Otherwise a small spare would be lost at each write, which costs more than a slice of Node's own pool. */
  #doesGiveBack = false;
  #wasBusy = false;
  #isAnnounced = false;
  readonly #owner: OutputOwner;

  constructor(owner: OutputOwner) {
    this.#owner = owner;
  }

  get isCongested(): boolean {
    return (
      this.isBlocked || this.#isEnded || this.#finishedBytes + this.encoder.length >= limits.outputBytesMax
    );
  }

  /** Tells the owner, once between takes, that there is something to take. */
  announce(): void {
    if (this.#isAnnounced) return;
    this.#isAnnounced = true;
    this.#owner.onOutput();
  }

  /** Write the frame's body to the encoder, then pass the mark to `endFrame`. */
  beginFrame(channel: number, type: number = FrameType.amqp): number {
    this.announce();
    this.dropUnfinishedFrame();
    const { encoder } = this;
    if (this.#isBusy && encoder.capacity - encoder.length < ROOM_BYTES_MIN) this.#borrow(largeSpares);
    else if (encoder.capacity === 0 && this.#doesGiveBack) this.#borrow(smallSpares);
    const mark = encoder.extend(HEADER_BYTES);
    encoder.setUint32(mark + 4, (2 << 24) | (type << 16) | channel); // data offset, type, channel
    this.#unfinishedAt = mark;
    return mark;
  }

  /** `payloadBytes` are those that will follow through `append`. */
  endFrame(mark: number, payloadBytes = 0): void {
    this.encoder.setUint32(mark, this.encoder.length - mark + payloadBytes);
    this.#unfinishedAt = NO_FRAME;
  }

  dropUnfinishedFrame(): void {
    if (this.#unfinishedAt === NO_FRAME) return;
    this.encoder.length = this.#unfinishedAt;
    this.#unfinishedAt = NO_FRAME;
  }

  /** No frame may follow a close (2.4.3). What was written can still be taken. */
  end(): void {
    this.#isEnded = true;
  }

  frame(channel: number, writeBody: BodyWriter, type: number = FrameType.amqp): void {
    if (this.#isEnded) return;
    const mark = this.beginFrame(channel, type);
    writeBody(this.encoder, this.frameBytesMax);
    if (this.encoder.length - mark <= this.frameBytesMax) this.endFrame(mark);
    else this.#owner.onFrameTooLarge();
  }

  /** The bytes must never change afterwards. */
  append(bytes: Buffer, start = 0, end = bytes.length): void {
    if (start === end) return;
    this.announce();
    if (end - start < SHARED_BYTES_MIN) {
      this.encoder.raw(bytes, start, end);
      return;
    }
    this.#finish(this.encoder.take());
    this.#finish(bytes.subarray(start, end));
  }

  take(): Buffer[] {
    this.dropUnfinishedFrame();
    const { encoder } = this;
    this.#finish(encoder.view());
    // An idle connection keeps no buffer.
    encoder.release();
    this.#wasBusy = this.#finishedBytes > ROOM_BYTES_MIN;
    this.#takenBuffers = this.#borrowed;
    this.#borrowed = [];
    this.#doesGiveBack = false;
    const taken = this.#finished;
    this.#finished = [];
    this.#finishedBytes = 0;
    this.#isAnnounced = false;
    return taken;
  }

  /** What was last taken has been copied elsewhere, so its memory may be used again. */
  reuseTaken(): void {
    this.#doesGiveBack = true;
    for (let buffer = this.#takenBuffers.pop(); buffer; buffer = this.#takenBuffers.pop()) {
      (buffer.length === smallSpares.size ? smallSpares : largeSpares).giveBack(buffer);
    }
  }

  get #isBusy(): boolean {
    return this.#wasBusy || this.encoder.length > ROOM_BYTES_MIN;
  }

  #borrow(spares: SpareBuffers): void {
    const buffer = spares.take();
    this.#finish(this.encoder.view());
    this.encoder.use(buffer);
    this.#borrowed.push(buffer);
  }

  #finish(bytes: Buffer): void {
    if (bytes.length === 0) return;
    this.#finished.push(bytes);
    this.#finishedBytes += bytes.length;
  }
}
