import { Code } from "./codes.ts";
import { Encoder } from "./encoder.ts";
import type { OutgoingDelivery, OutgoingLink, OutgoingMessage } from "./outgoing-link.ts";
import type { Output } from "./output.ts";
import type { Payload } from "./payload.ts";
import { writeTransfer } from "./performatives.ts";
import type { UnsettledDeliveries } from "./unsettled-deliveries.ts";

interface QueuedDelivery {
  readonly delivery: OutgoingDelivery;
  readonly tag: Buffer;
  /** What is left to write. */
  readonly pieces: Buffer[];
  isBegun: boolean;
}

/** Writes one session's deliveries as frames, within the peer's window and frame size (2.5.6). */
export class TransferWriter {
  /** Counts frames, where delivery ids count messages. */
  nextTransferId = 0;
  #window: number;
  #nextDeliveryId = 0;
  #queue: QueuedDelivery[] = [];
  readonly #output: Output;
  readonly #channel: number;
  readonly #unsettled: UnsettledDeliveries;

  constructor(output: Output, channel: number, window: number, unsettled: UnsettledDeliveries) {
    this.#output = output;
    this.#channel = channel;
    this.#window = window;
    this.#unsettled = unsettled;
  }

  get hasQueue(): boolean {
    return this.#queue.length > 0;
  }

  get hasRoom(): boolean {
    return this.#queue.length === 0 && this.#canWriteFrame;
  }

  setWindow(nextIncomingId: number, incomingWindow: number): void {
    this.#window = incomingWindow - ((this.nextTransferId - nextIncomingId) | 0);
  }

  write(delivery: OutgoingDelivery, message: OutgoingMessage): void {
    if (this.hasRoom && this.#writeWhole(delivery, message)) return;
    const encoder = new Encoder();
    const { bytes, start, end, chunks } = message.encode(encoder);
    const pieces = [encoder.view(), bytes.subarray(start, end), ...chunks];
    this.#queue.push({ delivery, tag: Buffer.from(message.tag), pieces, isBegun: false });
    this.resume();
  }

  /** Writes what has been waiting, as far as there is room. */
  resume(): void {
    if (!this.hasQueue) return;
    let writtenCount = 0;
    for (const queued of this.#queue) {
      if (!this.#writeFrames(queued)) break;
      writtenCount++;
    }
    for (const { delivery } of this.#queue.splice(0, writtenCount)) delivery.link.handleWritten();
  }

  forget(link: OutgoingLink): void {
    if (link.unwrittenCount === 0) return;
    this.#queue = this.#queue.filter(({ delivery }) => delivery.link !== link);
  }

  get #canWriteFrame(): boolean {
    return this.#window > 0 && !this.#output.isCongested;
  }

  /** The usual case: the message is encoded straight into its one frame. False if it does not fit. */
  #writeWhole(delivery: OutgoingDelivery, message: OutgoingMessage): boolean {
    const output = this.#output;
    const { encoder } = output;
    const mark = output.beginFrame(this.#channel);
    delivery.id = this.#nextDeliveryId;
    writeTransfer(encoder, delivery, message.tag);
    const rest: Payload = message.encode(encoder);
    const restBytes = rest.end - rest.start;
    if (rest.chunks.length > 0 || encoder.length - mark + restBytes > output.frameBytesMax) {
      output.dropUnfinishedFrame();
      return false;
    }
    output.endFrame(mark, restBytes);
    output.append(rest.bytes, rest.start, rest.end);
    this.#begin(delivery);
    this.#countFrame();
    delivery.link.handleWritten();
    return true;
  }

  /** True when the last frame is written. */
  #writeFrames(queued: QueuedDelivery): boolean {
    const output = this.#output;
    const { encoder } = output;
    while (queued.pieces.length > 0) {
      if (!this.#canWriteFrame) return false;
      if (!queued.isBegun) this.#begin(queued.delivery);
      queued.isBegun = true;
      const mark = output.beginFrame(this.#channel);
      const moreAt = writeTransfer(encoder, queued.delivery, queued.tag);
      const payload = takeBytes(queued.pieces, output.frameBytesMax - (encoder.length - mark));
      if (queued.pieces.length > 0) encoder.bytes[moreAt] = Code.true;
      const payloadBytes = payload.reduce((sum, piece) => sum + piece.length, 0);
      output.endFrame(mark, payloadBytes);
      for (const piece of payload) output.append(piece);
      this.#countFrame();
    }
    return true;
  }

  #begin(delivery: OutgoingDelivery): void {
    delivery.id = this.#nextDeliveryId;
    this.#nextDeliveryId = (this.#nextDeliveryId + 1) >>> 0;
    if (!delivery.isSettled) this.#unsettled.add(delivery);
  }

  #countFrame(): void {
    this.#window--;
    this.nextTransferId = (this.nextTransferId + 1) >>> 0;
  }
}

/** Removes up to that many bytes from the front of the pieces. */
function takeBytes(pieces: Buffer[], byteCount: number): Buffer[] {
  const taken: Buffer[] = [];
  let room = byteCount;
  for (let piece = pieces[0]; piece; piece = pieces[0]) {
    if (piece.length > room) {
      taken.push(piece.subarray(0, room));
      pieces[0] = piece.subarray(room);
      break;
    }
    taken.push(piece);
    pieces.shift();
    room -= piece.length;
  }
  return taken;
}
