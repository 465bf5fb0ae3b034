import { Descriptor } from "./codes.ts";
import { Decoder } from "./decoder.ts";
import type { Encoder } from "./encoder.ts";
import { FieldReader } from "./field-reader.ts";
import { FrameReader, type FrameSink, HEADER_BYTES } from "./frame-reader.ts";
import { limits } from "./limits.ts";
import { FrameType, Output, type OutputOwner } from "./output.ts";
import {
  type LocalOpen,
  type Open,
  readAttach,
  readBegin,
  readDisposition,
  readFlow,
  readOpen,
  readTransfer,
  writeEnding,
  writeOpen,
} from "./performatives.ts";
import { type AmqpError, decodeError, ProtocolError, required } from "./protocol-error.ts";
import {
  isOffered,
  type PlainCredentials,
  plainCredentials,
  readSaslInit,
  writeEmptyChallenge,
  writeSaslMechanisms,
  writeSaslOutcome,
} from "./sasl.ts";
import { type AnyLink, Session, type SessionConnection } from "./session.ts";

const AMQP_HEADER = Buffer.from("AMQP\x00\x01\x00\x00", "latin1");
const SASL_HEADER = Buffer.from("AMQP\x03\x01\x00\x00", "latin1");
const PEER_FRAME_BYTES_MIN = 512;

export interface ConnectionHandler {
  /** There is output to take. Called once between takes; take it later, not from inside this call. */
  onOutput(): void;
  /** Answer, at once or later, with `finishSasl`. */
  onPassword(credentials: PlainCredentials): void;
  onOpen(open: Open): void;
  /** Answer, at once or later, with the link's `accept` or `close`. */
  onAttach(link: AnyLink): void;
  /** Nothing more will be read. Write the remaining output, then end the transport. */
  onClosed(error: AmqpError | undefined): void;
}

type State =
  | "firstHeader"
  | "saslInit"
  | "saslResponse"
  | "authenticating"
  | "amqpHeader"
  | "opening"
  | "open"
  | "closed";

const EXPECTED: Readonly<Record<State, FrameSink["expects"]>> = {
  firstHeader: "protocolHeader",
  saslInit: "frame",
  saslResponse: "frame",
  authenticating: "nothing",
  amqpHeader: "protocolHeader",
  opening: "frame",
  open: "frame",
  closed: "nothing",
};

/** The listening side of one AMQP 1.0 connection. Bytes go in, and calls and bytes come out. */
export class Connection implements FrameSink, OutputOwner, SessionConnection {
  readonly output: Output;
  readonly usage = {
    isAboutToClose: false,
    isFrameFree: false,
    partialBytes: 0,
    linkCount: 0,
    attachBytes: 0,
  };
  readonly attention = new Set<Session>();
  expects: FrameSink["expects"] = "protocolHeader";
  frameCount = 0;
  frameBytesMax: number = limits.handshakeBytesMax;
  readonly #local: LocalOpen;
  readonly #handler: ConnectionHandler;
  readonly #reader = new FrameReader(this);
  readonly #sessions = new Map<number, Session>();
  #state: State = "firstHeader";
  #saslHostname: string | undefined;
  #heartbeatMs = Number.POSITIVE_INFINITY;
  #hasHeard = true;
  #lastHeardMs = 0;
  #isClosedByPeer = false;

  constructor(local: LocalOpen, handler: ConnectionHandler) {
    this.#local = local;
    this.#handler = handler;
    this.output = new Output(this);
  }

  onOutput(): void {
    this.#handler.onOutput();
  }

  onFrameTooLarge(): void {
    const message = `An answer does not fit the max-frame-size of ${this.output.frameBytesMax} bytes.`;
    this.close({ condition: "amqp:frame-size-too-small", message });
  }

  /** It ended, and not because the peer sent a close. */
  get isLost(): boolean {
    return this.isClosed && !this.#isClosedByPeer;
  }

  get sessionCount(): number {
    return this.#sessions.size;
  }

  get isClosed(): boolean {
    return this.#state === "closed";
  }

  /** The chunk must never change afterwards. A breach of the protocol closes the connection. */
  receive(chunk: Buffer): void {
    if (this.isClosed) return;
    this.#hasHeard = true;
    try {
      this.#reader.read(chunk);
    } catch (error) {
      this.#closeOnBreach(error);
    }
  }

  takeOutput(): Buffer[] {
    for (const session of this.attention) {
      session.flushDisposition();
      if (!session.isWaiting) this.attention.delete(session);
    }
    return this.output.take();
  }

  /** Something could not be written, and `setWritable` will let it go on. */
  get isWaitingForRoom(): boolean {
    return this.attention.size > 0;
  }

  /** Call after output was taken while something waited for room, and when the transport has drained. */
  setWritable(isWritable: boolean): void {
    this.output.isBlocked = !isWritable;
    for (const session of [...this.attention]) {
      if (this.output.isCongested) break;
      this.attention.delete(session);
      session.flushDisposition();
      session.resume();
    }
  }

  finishSasl(isAccepted: boolean): void {
    if (this.#state !== "authenticating") return;
    this.#answerSasl(isAccepted);
    try {
      this.#reader.resume();
    } catch (error) {
      this.#closeOnBreach(error);
    }
  }

  /** Sends a heartbeat if the peer wants them, drops a silent peer, and returns when to call again (2.4.5). */
  tick(nowMs: number): number {
    if (this.#hasHeard) this.#lastHeardMs = nowMs;
    this.#hasHeard = false;
    if (nowMs - this.#lastHeardMs >= limits.silenceMsMax) {
      const message = `Nothing was received for ${limits.silenceMsMax / 1000} seconds.`;
      this.close({ condition: "amqp:connection:forced", message });
    }
    if (this.#state === "open" && Number.isFinite(this.#heartbeatMs)) this.output.frame(0, () => {});
    return nowMs + Math.min(this.#heartbeatMs, limits.idleTimeoutMs / 2);
  }

  /**
   * Call when `close` is sure to follow soon. Until then, the links that we close end without a frame: the
   * JS SDK answers a detach by ending the session, and waits a minute for the reply if a close comes instead.
   */
  prepareToClose(): void {
    this.usage.isAboutToClose = true;
  }

  close(error?: AmqpError): void {
    // An error can only travel in a close, and a close only after an open (2.4.1).
    if (this.#state === "opening") this.#sendOpen();
    if (this.#state === "open") {
      for (const session of this.attention) session.flushDisposition();
      this.output.frame(0, (encoder, bytesMax) => writeEnding(encoder, "close", error, bytesMax));
    }
    this.abort(error);
  }

  /** Ends everything without a frame, as when the transport has gone. */
  abort(error?: AmqpError): void {
    if (this.isClosed) return;
    this.#enter("closed");
    // Ended first, so that what one link lets go of is not handed to another that is about to end.
    this.output.end();
    try {
      for (const session of this.#sessions.values()) session.end();
    } finally {
      this.#sessions.clear();
      this.#handler.onClosed(error);
    }
  }

  onAttach(link: AnyLink): void {
    this.#handler.onAttach(link);
  }

  consume(bytes: Buffer, start: number, end: number): boolean {
    this.usage.isFrameFree = false;
    this.frameCount++;
    this.#handleUnit(bytes, start, end);
    return this.usage.isFrameFree;
  }

  #handleUnit(bytes: Buffer, start: number, end: number): void {
    if (this.expects === "protocolHeader") {
      this.#handleProtocolHeader(bytes.subarray(start, end));
      return;
    }
    const isSasl = this.#state === "saslInit" || this.#state === "saslResponse";
    const bodyStart = start + (bytes[start + 4] as number) * 4;
    const isExpectedType = bytes[start + 5] === (isSasl ? FrameType.sasl : FrameType.amqp);
    if (!isExpectedType || bodyStart < start + HEADER_BYTES || bodyStart > end) {
      throw new ProtocolError("amqp:connection:framing-error", "A frame has a wrong type or data offset.");
    }
    if (bodyStart === end) return; // a heartbeat
    const decoder = new Decoder(bytes, bodyStart, end);
    const descriptor = decoder.descriptor();
    // A link keeps its attach, whose binaries must not keep a whole read in memory.
    const isKept = descriptor === Descriptor.attach;
    const fields = new FieldReader(
      isKept ? new Decoder(Buffer.from(bytes.subarray(decoder.offset, end))) : decoder,
    );
    const channel = ((bytes[start + 6] as number) << 8) | (bytes[start + 7] as number);
    if (this.#state === "open") this.#handlePerformative(channel, descriptor, fields);
    else if (isSasl) this.#handleSasl(descriptor, fields);
    else if (descriptor === Descriptor.open) this.#handleOpen(readOpen(fields));
    else throw new ProtocolError("amqp:illegal-state", "The first frame must be an open.");
  }

  #enter(state: State): void {
    this.#state = state;
    this.expects = EXPECTED[state];
  }

  #closeOnBreach(error: unknown): void {
    if (!(error instanceof ProtocolError)) throw error;
    this.close(error);
  }

  #handleProtocolHeader(header: Buffer): void {
    const maySasl = this.#state === "firstHeader";
    if (header.equals(AMQP_HEADER)) {
      this.output.append(AMQP_HEADER);
      this.#enter("opening");
      return;
    }
    // Any other header is answered with the one that we would take (2.2).
    this.output.append(maySasl ? SASL_HEADER : AMQP_HEADER);
    if (!maySasl || !header.equals(SASL_HEADER)) {
      throw new ProtocolError(
        "amqp:connection:framing-error",
        "The protocol header is not that of AMQP 1.0.",
      );
    }
    this.#saslFrame(writeSaslMechanisms);
    this.#enter("saslInit");
  }

  #handleSasl(descriptor: number, fields: FieldReader): void {
    if (this.#state === "saslResponse" && descriptor === Descriptor.saslResponse) {
      this.#checkPassword(required(fields.binary(), "response"));
      return;
    }
    if (this.#state !== "saslInit" || descriptor !== Descriptor.saslInit) {
      throw new ProtocolError("amqp:illegal-state", "A SASL frame came out of turn.");
    }
    const { mechanism, response, hostname } = readSaslInit(fields);
    this.#saslHostname = hostname;
    if (mechanism !== "PLAIN") {
      this.#answerSasl(isOffered(mechanism));
    } else if (response) {
      this.#checkPassword(response);
    } else {
      this.#saslFrame(writeEmptyChallenge);
      this.#enter("saslResponse");
    }
  }

  #checkPassword(response: Buffer): void {
    this.#enter("authenticating");
    this.#handler.onPassword(plainCredentials(response, this.#saslHostname));
  }

  #answerSasl(isAccepted: boolean): void {
    this.#saslFrame((encoder) => writeSaslOutcome(encoder, isAccepted));
    if (isAccepted) this.#enter("amqpHeader");
    else this.abort({ condition: "amqp:unauthorized-access", message: "SASL authentication failed." });
  }

  #saslFrame(writeBody: (encoder: Encoder) => void): void {
    this.output.frame(0, writeBody, FrameType.sasl);
  }

  #handleOpen(open: Open): void {
    if (open.maxFrameSize < PEER_FRAME_BYTES_MIN) {
      throw new ProtocolError(
        "amqp:invalid-field",
        `max-frame-size must be at least ${PEER_FRAME_BYTES_MIN}.`,
      );
    }
    if (open.idleTimeoutMs > 0 && open.idleTimeoutMs < limits.peerIdleTimeoutMsMin) {
      const text = `idle-time-out must be at least ${limits.peerIdleTimeoutMsMin} ms.`;
      throw new ProtocolError("amqp:invalid-field", text);
    }
    if (open.idleTimeoutMs > 0) this.#heartbeatMs = Math.floor(open.idleTimeoutMs / 2);
    this.output.frameBytesMax = Math.min(open.maxFrameSize, limits.frameBytesMax);
    this.#sendOpen();
    this.#handler.onOpen(open);
  }

  #sendOpen(): void {
    // Azure states no larger a frame than the peer did. Microsoft's C library fills ours, and fails past its own.
    this.output.frame(0, (encoder, bytesMax) => writeOpen(encoder, this.#local, bytesMax));
    this.frameBytesMax = limits.frameBytesMax;
    this.#enter("open");
  }

  /** Frames for a session that has ended are ignored: the Python SDK may detach after its end. */
  #handlePerformative(channel: number, descriptor: number, fields: FieldReader): void {
    const session = this.#sessions.get(channel);
    switch (descriptor) {
      case Descriptor.transfer: {
        const transfer = readTransfer(fields);
        fields.finish();
        const { bytes, offset, end } = fields.decoder;
        session?.handleTransfer(transfer, bytes, offset, end);
        break;
      }
      case Descriptor.disposition:
        session?.handleDisposition(readDisposition(fields));
        break;
      case Descriptor.flow:
        session?.handleFlow(readFlow(fields));
        break;
      case Descriptor.attach:
        if (!session) throw new ProtocolError("amqp:illegal-state", `Channel ${channel} has no session.`);
        session.handleAttach(readAttach(fields));
        break;
      case Descriptor.detach:
        session?.handleDetach(required(fields.unsigned(), "handle"), fields.flag());
        break;
      case Descriptor.begin:
        this.#handleBegin(channel, fields);
        break;
      case Descriptor.end:
        this.#sessions.delete(channel);
        session?.answerEnd();
        break;
      case Descriptor.close:
        this.#isClosedByPeer = true;
        this.close();
        break;
      case Descriptor.open:
        throw new ProtocolError("amqp:illegal-state", "The connection is open already.");
      default:
        throw decodeError("A frame holds no known performative.");
    }
  }

  #handleBegin(channel: number, fields: FieldReader): void {
    const begin = readBegin(fields);
    if (channel > limits.channelMax) {
      throw new ProtocolError(
        "amqp:connection:framing-error",
        `The highest channel is ${limits.channelMax}.`,
      );
    }
    if (this.#sessions.has(channel) || begin.remoteChannel !== undefined) {
      throw new ProtocolError("amqp:illegal-state", `A session cannot begin on channel ${channel}.`);
    }
    this.#sessions.set(channel, new Session(this, channel, begin));
  }
}
