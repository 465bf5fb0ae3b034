/** One WebSocket of the relay's, after its handshake. */

import type { Socket } from "node:net";
import { type BuswayError, toBuswayError } from "../../errors/busway-error.ts";
import { type Closure, readClosure, writeClosure } from "../../relay/close-codes.ts";
import { FINAL, FrameReader, type FrameSink, headerOf, OPCODE } from "../../relay/frames.ts";
import type { RelayContext } from "./call.ts";

/** How long a client gets to read what was written last. */
const LINGER_MS = 30_000;
/** A client that pings and never reads would pile up pongs without end. */
const PONG_BACKLOG_BYTES_MAX = 256 * 1024;

export interface ChannelOwner {
  readonly onPiece: FrameSink["onPiece"];
  /** All that one read brought has been handed over. */
  onRead?(): void;
  /** The client sends no more, but may still be sent to. */
  onClose(closure: Closure): void;
  /** The socket has gone, or the client has broken the protocol. Not called after `end`. */
  onFailure(fault: BuswayError | undefined): void;
}

interface Drainable {
  readonly writableNeedDrain: boolean;
  once(event: "drain", listener: () => void): unknown;
}

export class Channel implements FrameSink {
  readonly socket: Socket;
  hasHeard = true;
  readonly #context: RelayContext;
  readonly #owner: ChannelOwner;
  readonly #reader = new FrameReader();
  #holds = 0;
  #isReading = true;
  #isWriting = true;
  #hasEnded = false;

  constructor(socket: Socket, context: RelayContext, owner: ChannelOwner) {
    this.socket = socket;
    this.#context = context;
    this.#owner = owner;
    socket.on("data", this.#read.bind(this));
    socket.on("close", this.#fail.bind(this, undefined));
    socket.resume();
  }

  get isWritable(): boolean {
    return this.#isWriting && this.socket.writable;
  }

  send(lead: number, payload: Buffer): void {
    if (!this.isWritable) return;
    this.socket.cork();
    this.socket.write(headerOf(lead, payload.length));
    if (payload.length > 0) this.socket.write(payload);
    this.socket.uncork();
  }

  sendText(text: string): void {
    this.send(FINAL | OPCODE.text, Buffer.from(text));
  }

  /** Reads no more until the target has drained, so that a slow reader slows its sender. */
  waitFor(target: Drainable): void {
    if (target.writableNeedDrain) target.once("drain", this.#hold());
  }

  /** Says that no more will be sent, and goes on reading. */
  sendClose(closure: Closure): void {
    this.send(FINAL | OPCODE.close, writeClosure(closure));
    this.#isWriting = false;
  }

  end(closure: Closure): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.#isReading = false;
    this.sendClose(closure);
    const { socket } = this;
    if (socket.destroyed) return;
    // What still comes is discarded: closing with unread bytes would reset the connection, and lose our last ones.
    socket.end().resume();
    const { realClock } = this.#context;
    const linger = realClock.at(realClock.now() + LINGER_MS, () => void socket.destroy());
    socket.once("close", () => linger.cancel());
  }

  onPiece(lead: number, bytes: Buffer, start: number, end: number): void {
    if (this.#isReading) this.#owner.onPiece(lead, bytes, start, end);
  }

  onControl(opcode: number, payload: Buffer): void {
    if (!this.#isReading) return;
    if (opcode === OPCODE.close) {
      const closure = readClosure(payload);
      this.#isReading = false;
      this.#owner.onClose(closure);
    } else if (opcode === OPCODE.ping && this.socket.writableLength < PONG_BACKLOG_BYTES_MAX) {
      this.send(FINAL | OPCODE.pong, payload);
    }
  }

  #read(chunk: Buffer): void {
    if (!this.#isReading) return;
    const { cpu } = this.#context.namespace.budget;
    cpu.enter();
    this.hasHeard = true;
    try {
      this.#reader.read(chunk, this);
      this.#owner.onRead?.();
    } catch (thrown) {
      const fault = toBuswayError(thrown);
      if (fault !== thrown) this.#context.log.error({ err: thrown }, "A relayed connection failed.");
      this.#fail(fault);
    }
    if (cpu.pacer.mustWait(true)) cpu.pacer.wait(true, this.#hold());
  }

  #fail(fault: BuswayError | undefined): void {
    if (!this.#hasEnded) this.#owner.onFailure(fault);
  }

  /** Returns the way to let go. */
  #hold(): () => void {
    if (this.#hasEnded) return () => {};
    this.#holds++;
    this.socket.pause();
    return () => {
      if (--this.#holds === 0) this.socket.resume();
    };
  }
}
