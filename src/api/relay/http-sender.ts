/**
 * An HTTP sender's connection. It counts while a request is under way, or while it has a rendezvous socket, which
 * carries its later requests too.
 */

import type { ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { BuswayError } from "../../errors/busway-error.ts";
import { relayingErrors } from "../../errors/relaying.ts";
import { type Closure, closureFor, NORMAL } from "../../relay/close-codes.ts";
import {
  CONTROL_BYTES_MAX,
  ControlReader,
  HEADER_BYTES_MAX,
  type ListenerEvents,
  type RelayedResponse,
} from "../../relay/control-messages.ts";
import { Party } from "../../relay/party.ts";
import type { Admission, RelayCall } from "./call.ts";
import { Channel, type ChannelOwner } from "./channel.ts";
import { Exchange } from "./exchange.ts";
import { acceptHandshake } from "./handshake.ts";
import { type Invitation, Listener, type Waiter } from "./listener.ts";

const DONE: Closure = { code: NORMAL, reason: "" };

const bySocket = new WeakMap<Socket, HttpSender>();

export class HttpSender extends Party implements Waiter, ChannelOwner, ListenerEvents {
  readonly role = "Sender";
  readonly #socket: Socket;
  readonly #reader = new ControlReader(this, Infinity);
  readonly #onHangUp = () => this.close(relayingErrors.senderGone());
  #exchange: Exchange | undefined;
  #invitation: Invitation | undefined;
  #channel: Channel | undefined;
  /** The rendezvous is for requests. On one that it opens for a response, hyco-https reads nothing. */
  #hasAskedForChannel = false;

  /** Takes a connection's requests one at a time. */
  static serve(call: RelayCall, admission: Admission, response: ServerResponse): void {
    let sender = bySocket.get(call.request.socket);
    if (sender?.endpoint !== admission.endpoint || sender.identity.address !== admission.identity.address) {
      if (sender) sender.#leave(DONE);
      sender = new HttpSender(call.request.socket, admission);
    }
    sender.grant = admission.grant;
    sender.#send(new Exchange(sender, call, admission.headers, response));
  }

  private constructor(socket: Socket, admission: Admission) {
    super(admission);
    this.#socket = socket;
    if (this.endpoint.listeners.size === 0) throw relayingErrors.noHttpListeners();
    this.endpoint.join(this);
    bySocket.set(socket, this);
    socket.on("close", this.#onHangUp);
  }

  /** The listener has dialled the address: for the request, or to send a large response. */
  meet({ context, request, address }: RelayCall): void {
    const invitation = this.#invitation;
    if (!invitation || address.parameter("action") !== "request") throw relayingErrors.badRendezvous();
    invitation.withdraw();
    acceptHandshake(request);
    this.#channel = new Channel(request.socket, context, this);
    if (this.#hasAskedForChannel) this.#exchange?.stream(this.#channel, invitation.address);
  }

  respond(response: RelayedResponse, body: Buffer): void {
    this.#exchange?.begin(response, body.length);
    this.onBody(body, true);
  }

  onListenerGone(): void {
    this.close(relayingErrors.listenerFailed());
  }

  close(reason: BuswayError): void {
    this.#exchange?.fail(reason);
    this.#leave(closureFor(reason));
  }

  onPiece(lead: number, bytes: Buffer, start: number, end: number): void {
    this.#reader.read(lead, bytes.subarray(start, end));
  }

  onRead(): void {
    if (this.#exchange) this.#channel?.waitFor(this.#exchange.response);
  }

  onRenewal(): void {
    throw relayingErrors.badMessage("a token is renewed on the control channel");
  }

  onResponse(response: RelayedResponse): void {
    const exchange = this.#exchange;
    if (exchange?.id !== response.requestId) throw relayingErrors.badMessage("'requestId' is unknown");
    exchange.begin(response, response.hasBody ? undefined : 0);
    if (response.hasBody) exchange.response.flushHeaders();
    else this.onBody(Buffer.alloc(0), true);
  }

  onBody(bytes: Buffer, isLast: boolean): void {
    const exchange = this.#exchange;
    if (!exchange) return;
    exchange.write(bytes, isLast);
    if (!isLast) return;
    // After an early response the socket is in the middle of the request's body, and can carry no other.
    const { request } = exchange.call;
    const isSentWhole = request.readableEnded || (request.complete && !request.readableDidRead);
    if (this.#channel && this.#hasAskedForChannel && isSentWhole) this.#finishExchange();
    else this.#leave(DONE);
  }

  /** As in Azure, the sender's connection goes with the rendezvous. */
  onClose(closure: Closure): void {
    if (this.#exchange) this.#exchange.fail(relayingErrors.listenerFailed());
    else this.#socket.end();
    this.#leave(closure);
  }

  onFailure(fault: BuswayError | undefined): void {
    this.onClose(closureFor(fault ?? relayingErrors.peerLost()));
  }

  #send(exchange: Exchange): void {
    this.#exchange = exchange;
    if (this.#channel && this.#invitation) exchange.stream(this.#channel, this.#invitation.address);
    else exchange.gather((isWhole, body) => this.#offer(exchange, isWhole, body));
  }

  #offer(exchange: Exchange, isWhole: boolean, body: Buffer | undefined): void {
    const listener = Listener.nextOf(this.endpoint, relayingErrors.noHttpListeners);
    if (!(listener instanceof Listener)) {
      this.close(listener);
      return;
    }
    this.listener = listener;
    this.#invitation = listener.invite(this, exchange.call.address, "request", exchange.id);
    const { address } = this.#invitation;
    const message = exchange.describe(address);
    const headBytes = Buffer.byteLength(message);
    const fits = headBytes <= HEADER_BYTES_MAX && headBytes + (body?.length ?? 0) <= CONTROL_BYTES_MAX;
    if (isWhole && fits && !listener.isBusy) {
      this.countBytes(body?.length ?? 0, 0);
      listener.tell(message, body);
    } else {
      this.#hasAskedForChannel = true;
      listener.tell(JSON.stringify({ request: { address } }));
    }
  }

  #finishExchange(): void {
    this.#exchange?.finish();
    this.#exchange = undefined;
  }

  #leave(closure: Closure): void {
    if (!this.endpoint.leave(this)) return;
    this.#finishExchange();
    this.#invitation?.withdraw();
    this.#channel?.end(closure);
    this.#socket.off("close", this.#onHangUp);
    bySocket.delete(this.#socket);
  }
}
