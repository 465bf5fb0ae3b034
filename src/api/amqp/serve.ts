import { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { toBuswayError } from "../../errors/busway-error.ts";
import { messagingErrors } from "../../errors/messaging.ts";
import type { Clock, Timer } from "../../time/clock.ts";
import { Client, type ClientOptions, type Transport } from "./client.ts";

/** No more messages are written while the stream holds this much. */
const BLOCKED_BYTES = 256 * 1024;
/** A peer that sends but does not read is not read from either, once this much waits for it. */
const UNREAD_BYTES_MAX = 4 * 1024 * 1024;
/** How long the peer has to read our close and end its side. */
const LINGER_MS = 2000;

export interface ServedConnection {
  /** Stops the links that its credentials or its address no longer allow. */
  reviewClaims(): void;
  /** Call when `close` is sure to follow soon. */
  prepareToClose(): void;
  close(): void;
}

export interface ServeOptions extends ClientOptions {
  /** Gives what is to be written in place of a turn's output. The last output ends the connection. */
  readonly filterOutput?: (chunks: readonly Buffer[], isLast: boolean) => readonly Buffer[];
}

/** Serves Service Bus's AMQP on a stream, until either side ends it. */
export function serveAmqp(stream: Duplex, options: ServeOptions): ServedConnection {
  return new Pump(stream, options);
}

/** A reset is a usual way for a client to leave, and "close" follows it. */
function destroyOnError(this: Duplex): void {
  this.destroy();
}

/** Runs a connection's timers as its other work is run. */
class GuardedClock implements Clock {
  readonly #clock: Clock;
  readonly #transport: Transport;

  constructor(clock: Clock, transport: Transport) {
    this.#clock = clock;
    this.#transport = transport;
  }

  now(): number {
    return this.#clock.now();
  }

  at(timeMs: number, task: () => void): Timer {
    return this.#clock.at(timeMs, () => this.#transport.guarded(task));
  }
}

/** Moves bytes between the stream and the engine, with one write for all that a turn produced. */
class Pump implements Transport, ServedConnection {
  readonly client: Client;
  readonly #stream: Duplex;
  readonly #options: ServeOptions;
  #isResumeScheduled = false;
  #isEnded = false;
  /** Read from the stream, and waiting for the namespace's budget. */
  #held: Buffer | undefined;
  readonly #guardedFlush = () => this.guarded(() => this.#flush());

  constructor(stream: Duplex, options: ServeOptions) {
    this.#stream = stream;
    this.#options = options;
    const realClock = new GuardedClock(options.realClock, this);
    this.client = new Client(this, { ...options, realClock });
    stream.on("data", (chunk: Buffer) => this.guarded(() => this.#read(chunk)));
    stream.on("drain", () => this.#resumeSoon());
    const abort = () => this.guarded(() => this.#abort());
    stream.on("end", abort).on("close", abort).on("error", destroyOnError);
    stream.resume();
  }

  get bufferedBytes(): number {
    return this.#stream.readableLength + this.#stream.writableLength + (this.#held?.length ?? 0);
  }

  reviewClaims(): void {
    this.guarded(() => this.client.reviewAccess());
  }

  prepareToClose(): void {
    this.client.connection.prepareToClose();
  }

  close(): void {
    this.guarded(() => this.client.connection.close(messagingErrors.stopping()));
  }

  flushSoon(): void {
    process.nextTick(this.#guardedFlush);
  }

  adjustReading(): void {
    const { connection, isAheadOfDisk } = this.client;
    const isBehind = isAheadOfDisk || this.#stream.writableLength > UNREAD_BYTES_MAX;
    if (!connection.isClosed && (isBehind || this.#held)) this.#stream.pause();
    else if (this.#stream.isPaused()) this.#stream.resume();
  }

  #read(chunk: Buffer): void {
    const { pacer, isSending } = this.client;
    if (pacer?.mustWait(isSending)) {
      this.#held = chunk;
      pacer.wait(isSending, () => this.guarded(() => this.#readHeld()));
    } else {
      this.client.receive(chunk);
    }
    this.adjustReading();
  }

  #readHeld(): void {
    const chunk = this.#held;
    if (!chunk) return;
    this.#held = undefined;
    this.client.receive(chunk);
    this.adjustReading();
  }

  /** A paused stream still reports its end, and what came before that counts. */
  #abort(): void {
    this.#readHeld();
    this.client.connection.abort();
  }

  #flush(): void {
    const stream = this.#stream;
    const { connection } = this.client;
    // TLS finishes a write in a later turn, so its buffers come back only now.
    this.#reuseWritten();
    const output = connection.takeOutput();
    if (this.#isEnded || stream.destroyed) return;
    const chunks = this.#options.filterOutput?.(output, connection.isClosed) ?? output;
    if (chunks.length > 1) stream.cork();
    for (const chunk of chunks) stream.write(chunk);
    if (chunks.length > 1) stream.uncork();
    this.#reuseWritten();
    if (connection.isClosed) {
      this.#end();
      return;
    }
    connection.output.isBlocked = this.#isBlocked;
    if (connection.isWaitingForRoom) this.#resumeSoon();
  }

  /** Any other kind of stream may have passed the buffers on and still be using them. */
  #reuseWritten(): void {
    const stream = this.#stream;
    if (stream instanceof Socket && stream.writableLength === 0) this.client.connection.output.reuseTaken();
  }

  get #isBlocked(): boolean {
    return this.#stream.writableNeedDrain && this.#stream.writableLength >= BLOCKED_BYTES;
  }

  /** In a later turn, so that one fast reader cannot keep the others from being served. */
  #resumeSoon(): void {
    const { connection, pacer } = this.client;
    const isNeeded = connection.isWaitingForRoom || connection.output.isBlocked || this.#stream.isPaused();
    if (this.#isResumeScheduled || !isNeeded) return;
    this.#isResumeScheduled = true;
    const resume = () => {
      this.#isResumeScheduled = false;
      if (!connection.isClosed) this.guarded(() => connection.setWritable(!this.#isBlocked));
      this.adjustReading();
    };
    if (pacer?.mustWait(false)) pacer.wait(false, resume);
    else setImmediate(resume);
  }

  #end(): void {
    const stream = this.#stream;
    const { realClock } = this.#options;
    this.#isEnded = true;
    const linger = realClock.at(realClock.now() + LINGER_MS, () => void stream.destroy());
    stream.once("close", () => linger.cancel());
    // Input is still read and dropped: closing with some unread would reset the connection and lose our close.
    stream.resume();
    stream.end();
  }

  /** A fault of ours ends this connection alone. */
  guarded(work: () => void): void {
    try {
      this.client.enter();
      work();
    } catch (error) {
      const { log, remoteAddress } = this.#options;
      log.error({ err: error, remoteAddress }, "An AMQP connection failed.");
      if (this.client.connection.isClosed) this.#stream.destroy();
      else this.#closeAfterFault(error);
    }
  }

  #closeAfterFault(error: unknown): void {
    try {
      this.client.connection.close(toBuswayError(error));
    } catch {
      this.#stream.destroy();
    }
  }
}
