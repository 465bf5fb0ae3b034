/** Takes one HTTP request to the service, and its response back. */

import type { ClientRequest, IncomingMessage } from "node:http";
import { finished } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { UnwantedAnswer } from "../../errors/expose.ts";
import { HEADER_BYTES_MAX } from "../../relay/control-messages.ts";
import { FINAL, OPCODE } from "../../relay/frames.ts";
import type { OnBody, RelayedRequest } from "./channel.ts";
import { type ClientSocket, holdBack, requestAt } from "./client-socket.ts";
import type { Service } from "./service.ts";

/** The relay gives up after a minute of silence, and on a control channel it cannot say so. */
const SILENCE_MS_MAX = 65_000;
/** With its headers, such a response fits a control channel. */
const SMALL_BYTES_MAX = HEADER_BYTES_MAX;

export interface Forwarding {
  readonly service: Service;
  /** Dials a rendezvous, and serves the requests that come there. */
  meetForRequests(address: string): Promise<ClientSocket>;
  /** Ends it when the command stops. */
  hold(connection: ClientRequest): void;
  /** Tells the operator that a rendezvous failed. */
  reportRelay(error: unknown): void;
  /** Tells the operator that the service failed, and returns what to tell the sender. */
  reportService(error: unknown): string;
}

export class ForwardedRequest {
  readonly #forwarding: Forwarding;
  readonly #request: RelayedRequest;
  readonly #channel: ClientSocket;
  /** Such a channel is this request's alone, for now. A control channel is everyone's, and is never held up. */
  readonly #isAtRendezvous: boolean;
  #outgoing: ClientRequest | undefined;
  #hasResponse = false;

  constructor(
    forwarding: Forwarding,
    request: RelayedRequest,
    channel: ClientSocket,
    isAtRendezvous: boolean,
  ) {
    this.#forwarding = forwarding;
    this.#request = request;
    this.#channel = channel;
    this.#isAtRendezvous = isAtRendezvous;
  }

  /** Returns what takes the body. */
  start(): OnBody | undefined {
    const path = this.#forwarding.service.pathFor(this.#request.requestTarget);
    try {
      if (path !== undefined) return this.#send(path);
    } catch {
      // Node refuses a method or a header that it could not write safely.
    }
    this.#refuse(400, "The request's path or headers cannot be passed on.");
    return undefined;
  }

  #send(path: string): OnBody {
    const { service } = this.#forwarding;
    const { method, requestHeaders, remoteEndpoint, body, bodyLength } = this.#request;
    const headers = service.requestHeaders(requestHeaders, remoteEndpoint?.address);
    // Said outright, or the body of a GET would go unframed, and be read as another request.
    if (body && bodyLength === undefined) headers["Transfer-Encoding"] = "chunked";
    else if (body) headers["Content-Length"] = String(bodyLength);

    const outgoing = requestAt(service.url, { method, path, headers, timeout: SILENCE_MS_MAX });
    this.#outgoing = outgoing;
    this.#forwarding.hold(outgoing);
    if (this.#isAtRendezvous) this.#endWith(this.#channel);
    outgoing.on("error", (error) => this.#hasResponse || this.#fail(error));
    outgoing.on("response", (response) => {
      this.#hasResponse = true;
      this.#respond(response).catch((error) => this.#fail(error));
    });
    outgoing.on("upgrade", (_response, socket) => {
      socket.destroy();
      this.#fail(new UnwantedAnswer(101, "no final status"));
    });
    if (!body) outgoing.end();

    return (bytes, isLast) => {
      if (outgoing.destroyed || outgoing.writableEnded) return;
      if (isLast) return void outgoing.end(bytes);
      outgoing.write(bytes);
      if (this.#isAtRendezvous) holdBack(this.#channel.socket, outgoing);
    };
  }

  async #respond(response: IncomingMessage): Promise<void> {
    const { statusCode = 0, statusMessage } = response;
    // The relay would take it for this listener's fault, and end the channel.
    if (statusCode < 200) throw new UnwantedAnswer(statusCode, "no final status");
    const head = this.#head(statusCode, statusMessage, this.#forwarding.service.responseHeaders(response));
    if (this.#isAtRendezvous) return this.#stream(this.#channel, head, response);

    // By then, what came with the headers has been parsed.
    await setImmediate();
    const length = response.complete ? response.readableLength : Number(response.headers["content-length"]);
    if (length + Buffer.byteLength(JSON.stringify(head)) <= SMALL_BYTES_MAX) {
      return this.#sendWhole(head, await buffer(response));
    }
    try {
      const rendezvous = await this.#forwarding.meetForRequests(this.#request.address);
      this.#endWith(rendezvous);
      this.#stream(rendezvous, head, response);
    } catch (error) {
      response.destroy();
      this.#forwarding.reportRelay(error);
      this.#refuse(502, "The response could not be passed on.");
    }
  }

  #stream(rendezvous: ClientSocket, head: object, response: IncomingMessage): void {
    rendezvous.sendJson(head);
    rendezvous.send(OPCODE.binary, Buffer.alloc(0));
    response.on("data", (chunk: Buffer) => rendezvous.send(OPCODE.continuation, chunk, response));
    finished(response, (error) => {
      // Only so can a sender tell a body that was cut short from a whole one.
      if (error) rendezvous.socket.destroy();
      else rendezvous.send(FINAL | OPCODE.continuation, Buffer.alloc(0));
    });
  }

  /** The relay closes a rendezvous when its sender has gone. */
  #endWith({ socket }: ClientSocket): void {
    const abort = () => this.#outgoing?.destroy();
    socket.once("close", abort);
    this.#outgoing?.once("close", () => socket.off("close", abort));
  }

  #fail(error: unknown): void {
    this.#outgoing?.destroy();
    if (!this.#channel.socket.writable) return;
    this.#refuse(502, this.#forwarding.reportService(error));
  }

  #refuse(status: number, text: string): void {
    const head = this.#head(status, undefined, { "Content-Type": "text/plain; charset=utf-8" });
    this.#sendWhole(head, Buffer.from(`${text}\n`));
  }

  #head(statusCode: number, statusDescription: string | undefined, responseHeaders: object): object {
    const requestId = this.#request.id;
    return { response: { requestId, statusCode, statusDescription, responseHeaders, body: true } };
  }

  #sendWhole(head: object, body: Buffer): void {
    this.#channel.sendJson(head);
    this.#channel.send(FINAL | OPCODE.binary, body);
  }
}
