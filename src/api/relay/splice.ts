/** Two WebSockets joined: what one client sends is passed to the other as it comes. */

import type { Socket } from "node:net";
import type { BuswayError } from "../../errors/busway-error.ts";
import { relayingErrors } from "../../errors/relaying.ts";
import { type Closure, closureFor, GOING_AWAY, NORMAL } from "../../relay/close-codes.ts";
import { headerBytes, headerOf, writeHeader } from "../../relay/frames.ts";
import type { Party } from "../../relay/party.ts";
import type { RelayContext } from "./call.ts";
import { Channel, type ChannelOwner } from "./channel.ts";

/** Node reads this much at most, so after a full read more is likely to be waiting. */
const FULL_READ_BYTES = 64 * 1024;
/** Full reads are gathered into one write of up to about this size. */
const GATHERED_BYTES_MAX = 192 * 1024;

/** One client's side. Each piece leaves as a whole frame, so a ping or a close can follow any of them. */
export class Leg implements ChannelOwner {
  readonly #channel: Channel;
  readonly #sender: Party;
  readonly #isSenders: boolean;
  #other: Leg = this;
  #closure: Closure | undefined;
  /** The chunk being read. A frame is shorter without its mask, so the new ones are written over the old. */
  #bytes: Buffer | undefined;
  #filled = 0;
  #payloadBytes = 0;

  /** Returns the sender's leg. */
  static join(sender: Party, context: RelayContext, sendersSocket: Socket, listenersSocket: Socket): Leg {
    const senders = new Leg(sender, context, sendersSocket, true);
    const listeners = new Leg(sender, context, listenersSocket, false);
    senders.#other = listeners;
    listeners.#other = senders;
    return senders;
  }

  private constructor(sender: Party, context: RelayContext, socket: Socket, isSenders: boolean) {
    this.#sender = sender;
    this.#isSenders = isSenders;
    this.#channel = new Channel(socket, context, this);
  }

  onPiece(lead: number, bytes: Buffer, start: number, end: number): void {
    const target = this.#other.#channel;
    if (!target.isWritable) return;
    if (!this.#bytes && !target.socket.writableCorked) target.socket.cork();
    this.#bytes = bytes;
    const length = end - start;
    if (start === 0) {
      // The rest of a frame from the last read has no room before it.
      target.socket.write(headerOf(lead, length));
    } else {
      writeHeader(bytes, this.#filled, lead, length);
      this.#filled += headerBytes(length);
      bytes.copyWithin(this.#filled, start, end);
    }
    this.#filled += length;
    this.#payloadBytes += length;
  }

  onRead(): void {
    if (!this.#bytes) return;
    const { socket } = this.#other.#channel;
    socket.write(this.#bytes.subarray(0, this.#filled));
    const isMoreLikely = this.#bytes.length >= FULL_READ_BYTES;
    if (this.#isSenders) this.#sender.countBytes(this.#payloadBytes, 0);
    else this.#sender.countBytes(0, this.#payloadBytes);
    this.#bytes = undefined;
    this.#filled = 0;
    this.#payloadBytes = 0;
    if (isMoreLikely && socket.writableLength < GATHERED_BYTES_MAX) setImmediate(() => this.#flush());
    else this.#flush();
  }

  #flush(): void {
    const { socket } = this.#other.#channel;
    if (!socket.writableCorked) return;
    socket.uncork();
    // Node asks for a drain after any large write, even one that the system has taken whole.
    if (socket.writableLength > 0) this.#channel.waitFor(socket);
  }

  /** The other way stays open until its own close, which is how the .NET client shuts down half of a stream. */
  onClose(closure: Closure): void {
    this.onRead();
    this.#closure = closure;
    const isPlain = closure.code === NORMAL || closure.code === GOING_AWAY;
    const first = this.#other.#closure;
    if (first) this.#end(closure, isPlain ? first : closure);
    else
      this.#other.#channel.sendClose(isPlain && this.#isSenders ? { ...closure, code: GOING_AWAY } : closure);
  }

  onFailure(fault: BuswayError | undefined): void {
    const lost = closureFor(relayingErrors.peerLost());
    this.#end(fault ? closureFor(fault) : lost, this.#isSenders ? { ...lost, code: GOING_AWAY } : lost);
  }

  close(reason: BuswayError): void {
    this.#end(closureFor(reason), closureFor(reason));
  }

  #end(own: Closure, others: Closure): void {
    this.onRead();
    this.#channel.end(own);
    this.#other.#channel.end(others);
    this.#sender.endpoint.leave(this.#sender);
  }
}
