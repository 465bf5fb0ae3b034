/** Serves the senders that one control channel announces. Those that it has joined outlive the channel. */

import { reasonOf, UnwantedAnswer } from "../../errors/expose.ts";
import { RelayAddress } from "../../relay/address.ts";
import { GOING_AWAY } from "../../relay/close-codes.ts";
import { FINAL, OPCODE } from "../../relay/frames.ts";
import { type Accept, type OnBody, type RelayedRequest, readChannel } from "./channel.ts";
import { type ClientSocket, dial, type Headers } from "./client-socket.ts";
import { ForwardedRequest, type Forwarding } from "./forward-request.ts";
import type { Service } from "./service.ts";

export interface RelayOrigin {
  readonly url: URL;
  /** Names the namespace, where the URL does not. */
  readonly host?: string;
}

export interface Connection {
  destroy(): unknown;
  once(event: "close", listener: () => void): unknown;
}

export interface Surroundings {
  readonly service: Service;
  /** Ends it when the command stops. */
  hold(connection: Connection): void;
  warn(text: string): void;
}

export class Forwarder implements Forwarding {
  readonly service: Service;
  readonly hold: Surroundings["hold"];
  readonly #warn: Surroundings["warn"];
  readonly #relay: RelayOrigin;

  constructor(relay: RelayOrigin, { service, hold, warn }: Surroundings) {
    this.#relay = relay;
    this.service = service;
    this.hold = hold;
    this.#warn = warn;
  }

  /** Whatever host the address names, it is the relay that is dialled. */
  async meet(address: string, headers: Headers = {}): Promise<ClientSocket> {
    const { url, host = url.host } = this.#relay;
    const socket = await dial(url, targetOf(address), { ...headers, Host: host });
    this.hold(socket.socket);
    return socket;
  }

  async meetForRequests(address: string): Promise<ClientSocket> {
    const rendezvous = await this.meet(address);
    readChannel(rendezvous, {
      onRequest: (request) => new ForwardedRequest(this, request, rendezvous, true).start(),
    });
    return rendezvous;
  }

  takeRequest(request: RelayedRequest, control: ClientSocket): OnBody | undefined {
    if (request.method !== undefined) return new ForwardedRequest(this, request, control, false).start();
    this.meetForRequests(request.address).catch((error) => this.reportRelay(error));
    return undefined;
  }

  takeWebSocket(accept: Accept): void {
    this.#join(accept).catch((error) => this.reportRelay(error));
  }

  /** A rendezvous is refused with 403 once its sender has gone, which is nobody's failure. */
  reportRelay(error: unknown): void {
    if (!isAnswer(error, 403)) this.#warn(`The relay ${reasonOf(error)}`);
  }

  reportService(error: unknown): string {
    this.#warn(`The service at ${this.service.url.href} ${reasonOf(error)}`);
    return "The exposed service did not answer.";
  }

  /** The service goes first, so that the sender gets its choice of subprotocol, or its refusal. */
  async #join({ address, connectHeaders, remoteEndpoint }: Accept): Promise<void> {
    const path = this.service.pathFor(new RelayAddress(targetOf(address)).requestTarget);
    if (path === undefined) return this.#reject(address, 400, "The path cannot be passed on.");

    let service: ClientSocket;
    try {
      const headers = this.service.requestHeaders(connectHeaders, remoteEndpoint?.address);
      service = await dial(this.service.url, path, headers);
    } catch (error) {
      const isRefusal = error instanceof UnwantedAnswer && error.status >= 400 && error.status < 600;
      if (isRefusal) return this.#reject(address, error.status, error.message);
      return this.#reject(address, 502, this.reportService(error));
    }
    this.hold(service.socket);

    const { protocol } = service;
    const sender = await this.meet(address, protocol ? { "Sec-WebSocket-Protocol": protocol } : {}).catch(
      (error) => {
        service.socket.destroy();
        throw error;
      },
    );
    passOn(sender, service);
    passOn(service, sender);
  }

  /** The relay answers 410 once it has passed the rejection on. */
  async #reject(address: string, status: number, reason: string): Promise<void> {
    const rejection = `&sb-hc-statusCode=${status}&sb-hc-statusDescription=${encodeURIComponent(reason)}`;
    try {
      (await this.meet(address + rejection)).socket.destroy();
    } catch (error) {
      if (!isAnswer(error, 410)) throw error;
    }
  }
}

function isAnswer(error: unknown, status: number): boolean {
  return error instanceof UnwantedAnswer && error.status === status;
}

function targetOf(address: string): string {
  return address.replace(/^wss?:\/\/[^/]*/i, "");
}

/** Pings and close codes go through like messages. */
function passOn(from: ClientSocket, to: ClientSocket): void {
  let hasClosed = false;
  from.read((lead, bytes) => {
    hasClosed ||= lead === (FINAL | OPCODE.close);
    to.send(lead, bytes, from.socket);
  });
  void from.closed.then(() => (hasClosed ? to.end() : to.close({ code: GOING_AWAY, reason: "" })));
}
