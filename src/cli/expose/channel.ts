/** What the relay says to a listener, on its control channel or at a rendezvous for requests. */

import { type Closure, NORMAL, readClosure } from "../../relay/close-codes.ts";
import { CONTROL_BYTES_MAX } from "../../relay/control-messages.ts";
import { FINAL, OPCODE, OPCODE_BITS } from "../../relay/frames.ts";
import type { ClientSocket, Headers } from "./client-socket.ts";

interface Arrival {
  /** The rendezvous. */
  readonly address: string;
  readonly id: string;
  readonly remoteEndpoint?: { readonly address: string };
}

export interface Accept extends Arrival {
  readonly connectHeaders: Headers;
}

export interface RelayedRequest extends Arrival {
  /** Left out when the request itself waits at the rendezvous. */
  readonly method?: string;
  readonly requestTarget: string;
  readonly requestHeaders: Headers;
  readonly body: boolean;
  /** Left out when the sender gave none. */
  readonly bodyLength?: number;
}

export type OnBody = (bytes: Buffer, isLast: boolean) => void;

export interface ChannelEvents {
  onAccept?(accept: Accept): void;
  /** Returns what takes the request's body. */
  onRequest(request: RelayedRequest): OnBody | undefined;
  onClosure?(closure: Closure): void;
}

export function readChannel(channel: ClientSocket, events: ChannelEvents): void {
  let text: Buffer | undefined;
  let onBody: OnBody | undefined;

  function readText(whole: Buffer): void {
    const { accept, request } = JSON.parse(whole.toString());
    if (accept) events.onAccept?.(accept);
    if (request) onBody = events.onRequest(request);
  }

  channel.read((lead, bytes) => {
    const opcode = lead & OPCODE_BITS;
    if (opcode === OPCODE.pong) return;
    if (opcode === OPCODE.ping) return channel.send(FINAL | OPCODE.pong, bytes);
    if (opcode === OPCODE.close) {
      events.onClosure?.(readClosure(bytes));
      return channel.close({ code: NORMAL, reason: "" });
    }

    if (opcode !== OPCODE.continuation) text = opcode === OPCODE.text ? Buffer.alloc(0) : undefined;
    if (!text) return onBody?.(bytes, lead >= FINAL);
    text = Buffer.concat([text, bytes]);
    // Escaping can make a message longer than the headers that it holds.
    if (text.length > 4 * CONTROL_BYTES_MAX) channel.socket.destroy();
    else if (lead >= FINAL) readText(text);
  });
}
