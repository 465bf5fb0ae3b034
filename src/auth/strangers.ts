/** The connections that have shown no credential. Together they may hold only so much of the server. */

import type { Duplex } from "node:stream";
import { MIB } from "../bytes.ts";

export const STRANGERS_BYTES_MAX = 64 * MIB;
/** What one counts as before it has sent anything, which also bounds their number. */
export const STRANGER_BYTES = 8 * 1024;
/** No client sends this much on its way to a credential. */
const HEAVY_BYTES = 64 * 1024;
/** What a buffer takes besides its bytes, for a client that sends them one at a time. */
const READ_BYTES = 128;

const byStream = new WeakMap<Duplex, Stranger>();

export class Stranger {
  readonly #strangers: Strangers;
  readonly #stream: Duplex;
  #sentBytes = 0;
  #heldBytes = 0;
  #end: () => void = () => void this.#stream.destroy();

  constructor(strangers: Strangers, stream: Duplex) {
    this.#strangers = strangers;
    this.#stream = stream;
  }

  readonly #onData = (chunk: Buffer) => {
    this.#sentBytes += chunk.length + READ_BYTES;
    this.hold(this.#heldBytes);
  };

  enter(): void {
    if (this.#stream.destroyed || this.#strangers.has(this)) return;
    this.#sentBytes = 0;
    this.#stream.on("data", this.#onData).on("close", this.leave);
    this.#strangers.weigh(this, STRANGER_BYTES);
  }

  /** States the memory that it has made the server take, beyond the bytes that it sent. */
  hold(bytes: number): void {
    this.#heldBytes = bytes;
    if (this.#strangers.has(this)) this.#strangers.weigh(this, STRANGER_BYTES + this.#sentBytes + bytes);
  }

  /** For a protocol that can say why it ends a connection. */
  dismissWith(end: () => void): void {
    this.#end = end;
  }

  dismiss(): void {
    this.leave();
    this.#end();
  }

  /** Says whether it was a stranger until now. */
  readonly leave = (): boolean => {
    this.#stream.off("data", this.#onData).off("close", this.leave);
    return this.#strangers.remove(this);
  };
}

export class Strangers {
  readonly #onFull: () => void;
  /** Both in order of age. */
  readonly #weights = new Map<Stranger, number>();
  readonly #heavy = new Set<Stranger>();
  #totalBytes = 0;

  constructor(onFull: () => void) {
    this.#onFull = onFull;
  }

  /** The stream must be paused, or have its reader already. */
  watch(stream: Duplex): void {
    if (byStream.has(stream)) return;
    const stranger = new Stranger(this, stream);
    byStream.set(stream, stranger);
    stranger.enter();
  }

  has(stranger: Stranger): boolean {
    return this.#weights.has(stranger);
  }

  /** The heavy go first and then the oldest, so that neither can lock out a client that signs in promptly. */
  weigh(stranger: Stranger, bytes: number): void {
    this.#totalBytes += bytes - (this.#weights.get(stranger) ?? 0);
    this.#weights.set(stranger, bytes);
    if (bytes > HEAVY_BYTES) this.#heavy.add(stranger);
    while (this.#totalBytes > STRANGERS_BYTES_MAX) {
      const [first] = this.#heavy.size > 0 ? this.#heavy : this.#weights.keys();
      first?.dismiss();
      this.#onFull();
    }
  }

  remove(stranger: Stranger): boolean {
    this.#totalBytes -= this.#weights.get(stranger) ?? 0;
    this.#heavy.delete(stranger);
    return this.#weights.delete(stranger);
  }
}

export function strangerOf(stream: Duplex): Stranger | undefined {
  return byStream.get(stream);
}

/** Call when the connection has shown a credential, or has been let in without one. */
export function vouchFor(stream: Duplex): boolean {
  return byStream.get(stream)?.leave() ?? false;
}

/** The inner stream, as of a WebSocket, is the same connection as the one that carries it. */
export function carryOver(outer: Duplex, inner: Duplex): void {
  const stranger = byStream.get(outer);
  if (stranger) byStream.set(inner, stranger);
}
