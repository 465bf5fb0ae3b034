/** One relayed HTTP request and its response, as the sender's connection sees them. */

import { randomUUID } from "node:crypto";
import { type ServerResponse, STATUS_CODES } from "node:http";
import type { BuswayError } from "../../errors/busway-error.ts";
import { relayingErrors } from "../../errors/relaying.ts";
import { CONTROL_BYTES_MAX, type RelayedResponse } from "../../relay/control-messages.ts";
import { FINAL, OPCODE } from "../../relay/frames.ts";
import { type Header, requestHeaders, responseHeaders, valuesOf } from "../../relay/headers.ts";
import type { Party } from "../../relay/party.ts";
import type { Timer } from "../../time/clock.ts";
import type { RelayCall } from "./call.ts";
import type { Channel } from "./channel.ts";
import { reasonPhrase, refusalOf } from "./handshake.ts";

/** For the response to begin, and for each stall after that. */
const SILENCE_MS_MAX = 60_000;
/** A body that takes longer is streamed over a rendezvous. */
const GATHER_MS_MAX = 200;

export class Exchange {
  readonly id = randomUUID();
  readonly call: RelayCall;
  readonly response: ServerResponse;
  readonly #sender: Party;
  readonly #headers: readonly Header[];
  #gathered: Buffer[] = [];
  #progressAtMs: number;
  #deadline: Timer;
  #stopReading = () => {};

  constructor(sender: Party, call: RelayCall, headers: readonly Header[], response: ServerResponse) {
    this.call = call;
    this.response = response;
    this.#sender = sender;
    this.#headers = requestHeaders(headers, call.caller.host);
    this.#progressAtMs = call.context.realClock.now();
    this.#deadline = this.#watchSilence();
  }

  get #hasBody(): boolean {
    const { headers } = this.call.request;
    return Number(headers["content-length"]) > 0 || headers["transfer-encoding"] !== undefined;
  }

  /** The `request` message. */
  describe(address: string): string {
    const { request, caller } = this.call;
    const described = {
      address,
      id: this.id,
      requestTarget: this.call.address.requestTarget,
      method: request.method,
      remoteEndpoint: { address: caller.address, port: request.socket.remotePort },
      requestHeaders: Object.fromEntries(this.#headers),
      body: this.#hasBody,
      // Busway's own: many services cannot read a body without its length, and the header is not passed on.
      bodyLength: Number(request.headers["content-length"]) || undefined,
    };
    return JSON.stringify({ request: described });
  }

  /** Calls back with the body, if there is one, once it is whole or has proved too large or slow for that. */
  gather(done: (isWhole: boolean, body?: Buffer) => void): void {
    const { request, context } = this.call;
    if (!this.#hasBody) {
      done(true);
      return;
    }
    let size = 0;
    const giveUp = () => {
      this.#stopReading();
      done(false);
    };
    const patience = context.realClock.at(context.realClock.now() + GATHER_MS_MAX, giveUp);
    const onData = (chunk: Buffer) => {
      this.#gathered.push(chunk);
      size += chunk.length;
      if (size > CONTROL_BYTES_MAX) giveUp();
    };
    const onEnd = () => {
      this.#stopReading();
      done(true, Buffer.concat(this.#gathered));
    };
    request.on("data", onData).on("end", onEnd);
    this.#stopReading = () => {
      patience.cancel();
      request.pause().off("data", onData).off("end", onEnd);
    };
  }

  /** Sends the request over a rendezvous, no faster than the listener reads it. */
  stream(channel: Channel, address: string): void {
    const { request } = this.call;
    channel.sendText(this.describe(address));
    if (!this.#hasBody) return;
    const resume = () => request.resume();
    const send = (lead: number, bytes: Buffer) => {
      channel.send(lead, bytes);
      this.#progress(bytes.length, 0);
    };
    const onData = (chunk: Buffer) => {
      send(OPCODE.continuation, chunk);
      if (!channel.socket.writableNeedDrain) return;
      request.pause();
      channel.socket.once("drain", resume);
    };
    const onEnd = () => send(FINAL | OPCODE.continuation, Buffer.alloc(0));
    send(OPCODE.binary, Buffer.concat(this.#gathered.splice(0)));
    if (request.readableEnded) onEnd();
    else request.on("data", onData).on("end", onEnd).resume();
    this.#stopReading = () => void request.off("data", onData).off("end", onEnd);
  }

  /** Without a size, the body is chunked. */
  begin({ status, description, headers }: RelayedResponse, size?: number): void {
    const { request, caller, address } = this.call;
    const { endpoint } = this.#sender;
    const nameSegments = endpoint.name.split("/").length;
    const dialledName = address.rawPath.split("/", nameSegments + 1).join("/");
    const isName = dialledName.toLowerCase() === `/${endpoint.name.toLowerCase()}`;
    const passed = responseHeaders(headers, caller.host, isName ? dialledName : `/${endpoint.name}`);
    for (const [name, value] of passed) this.response.appendHeader(name, value);

    const isBodiless = request.method === "HEAD" || status === 304;
    const length = isBodiless ? valuesOf(headers, "content-length")[0] : size?.toString();
    if (status !== 204 && length && /^\d{1,15}$/.test(length))
      this.response.setHeader("Content-Length", length);
    this.response.writeHead(status, reasonPhrase(description || (STATUS_CODES[status] ?? "Unknown")));
    endpoint.countAttempt("Sender");
    this.#progress(0, 0);
  }

  write(bytes: Buffer, isLast: boolean): void {
    this.#progress(0, bytes.length);
    if (isLast) this.response.end(bytes);
    else this.response.write(bytes);
  }

  /** Once the response has begun, only a broken connection can say that it is not whole. */
  fail(reason: BuswayError): void {
    if (this.response.headersSent) {
      this.call.request.socket.destroy();
      return;
    }
    this.#sender.endpoint.countAttempt("Sender", reason);
    refuseRequest(this.call, this.response, reason);
  }

  /** What is left of the request's body is discarded, so that the sender gets to read the response. */
  finish(): void {
    this.#deadline.cancel();
    this.#stopReading();
    this.call.request.resume();
  }

  #progress(sent: number, received: number): void {
    this.#progressAtMs = this.call.context.realClock.now();
    this.#sender.countBytes(sent, received);
  }

  #watchSilence(): Timer {
    const sinceMs = this.#progressAtMs;
    return this.call.context.realClock.at(sinceMs + SILENCE_MS_MAX, () => {
      if (this.#progressAtMs > sinceMs) this.#deadline = this.#watchSilence();
      else this.#sender.close(relayingErrors.listenerSilent(SILENCE_MS_MAX));
    });
  }
}

export function refuseRequest(call: RelayCall, response: ServerResponse, error: BuswayError): void {
  const { status, reason, headers, body } = refusalOf(call, error);
  response.writeHead(status, reason, Object.fromEntries(headers)).end(body);
}
