/** A listener and its control channel. */

import type { Grant } from "../../auth/authenticator.ts";
import { newSecret } from "../../auth/secrets.ts";
import { MIB } from "../../bytes.ts";
import { type BuswayError, toBuswayError } from "../../errors/busway-error.ts";
import { relayingErrors } from "../../errors/relaying.ts";
import type { RelayAddress, RendezvousAction } from "../../relay/address.ts";
import { type Closure, closureFor } from "../../relay/close-codes.ts";
import {
  CONTROL_BYTES_MAX,
  ControlReader,
  type ListenerEvents,
  type RelayedResponse,
} from "../../relay/control-messages.ts";
import type { Endpoint } from "../../relay/endpoint.ts";
import { FINAL, OPCODE } from "../../relay/frames.ts";
import { type Arrival, Party } from "../../relay/party.ts";
import type { Timer } from "../../time/clock.ts";
import { type RelayCall, type RelayContext, requireRight } from "./call.ts";
import { Channel, type ChannelOwner } from "./channel.ts";
import { acceptHandshake } from "./handshake.ts";

/** Microsoft's Node listeners renew a token up to a second after it has expired. */
const EXPIRY_GRACE_MS = 5_000;
const PING_MS = 30_000;
const UNANSWERED_PINGS_MAX = 3;
/** With this much unread, requests go by rendezvous. With the second, the listener is given no more senders. */
const BUSY_BYTES = 256 * 1024;
const BACKLOG_BYTES_MAX = 4 * MIB;

/** A sender that waits for the listener to dial or to respond. */
export interface Waiter {
  onListenerGone(): void;
  /** A response that came on the control channel, whole. */
  respond?(response: RelayedResponse, body: Buffer): void;
}

export interface Invitation {
  readonly address: string;
  /** The address is then of no use, and the listener's end no longer concerns the sender. */
  withdraw(): void;
}

export class Listener extends Party implements ChannelOwner, ListenerEvents {
  readonly role = "Listener";
  readonly #context: RelayContext;
  readonly #origin: string;
  readonly #channel: Channel;
  readonly #reader = new ControlReader(this, CONTROL_BYTES_MAX);
  /** By the id of the request. One listener cannot answer another's. */
  readonly #waiters = new Map<string, Waiter>();
  #response: { head: RelayedResponse; body: Buffer[] } | undefined;
  #renewals = Promise.resolve();
  #nextToken: string | undefined;
  #expiry: Timer | undefined;
  #ping: Timer | undefined;

  constructor({ context, request, caller }: RelayCall, arrival: Arrival) {
    super(arrival);
    this.#context = context;
    this.#origin = `${caller.isSecure ? "wss" : "ws"}://${caller.host}`;
    this.endpoint.join(this);
    this.endpoint.countAttempt(this.role);
    acceptHandshake(request);
    this.#channel = new Channel(request.socket, context, this);
    this.#holdUntilExpiry(arrival.grant);
    this.#pingLater(0);
  }

  /** Gives the next sender to a listener that has room, or returns the refusal. `none` is that for no listener at all. */
  static nextOf(endpoint: Endpoint, none: () => BuswayError): Listener | BuswayError {
    for (let tried = 0; tried < endpoint.listeners.size; tried++) {
      const listener = endpoint.nextListener() as Listener;
      if (listener.#channel.socket.writableLength <= BACKLOG_BYTES_MAX) return listener;
    }
    return endpoint.listeners.size === 0 ? none() : relayingErrors.listenersBehind();
  }

  get isBusy(): boolean {
    return this.#channel.socket.writableLength > BUSY_BYTES;
  }

  invite(sender: Party & Waiter, address: RelayAddress, action: RendezvousAction, id: string): Invitation {
    const { rendezvous } = this.#context.namespace.relay;
    const secret = newSecret();
    // A sender chooses the id of an `accept`, so that one may be anybody's.
    const key = action === "request" ? id : secret;
    rendezvous.set(secret, sender);
    this.#waiters.set(key, sender);
    return {
      address: address.rendezvous(this.#origin, action, id, secret),
      withdraw: () => {
        rendezvous.delete(secret);
        this.#waiters.delete(key);
      },
    };
  }

  /** Nothing comes between a message and its body. */
  tell(message: string, body?: Buffer): void {
    this.#channel.sendText(message);
    if (body) this.#channel.send(FINAL | OPCODE.binary, body);
  }

  close(reason: BuswayError): void {
    this.onClose(closureFor(reason));
  }

  /** Senders that have a socket of their own to the listener go on. */
  onClose(closure: Closure): void {
    if (!this.endpoint.leave(this)) return;
    this.#expiry?.cancel();
    this.#ping?.cancel();
    this.#channel.end(closure);
    for (const waiter of [...this.#waiters.values()]) waiter.onListenerGone();
  }

  onFailure(fault: BuswayError | undefined): void {
    const fields = { hybridConnection: this.endpoint.name, address: this.identity.address };
    if (fault) this.#context.log.warn({ ...fields, reason: fault.message }, "A listener was disconnected.");
    this.close(fault ?? relayingErrors.peerLost());
  }

  onPiece(lead: number, bytes: Buffer, start: number, end: number): void {
    this.#reader.read(lead, bytes.subarray(start, end));
  }

  onResponse(head: RelayedResponse): void {
    this.#response = { head, body: [] };
    if (!head.hasBody) this.onBody(Buffer.alloc(0), true);
  }

  /** A response that nobody waits for is dropped: its sender has gone, or has timed out. */
  onBody(bytes: Buffer, isLast: boolean): void {
    if (!this.#response) return;
    const { head, body } = this.#response;
    if (bytes.length > 0) body.push(isLast ? bytes : Buffer.from(bytes));
    if (!isLast) return;
    this.#response = undefined;
    this.#waiters.get(head.requestId)?.respond?.(head, Buffer.concat(body));
  }

  /** One token is checked at a time, and of those that come meanwhile only the last. */
  onRenewal(token: string): void {
    if (this.#nextToken === undefined) this.#renewals = this.#renewals.then(() => this.#renew());
    this.#nextToken = token;
  }

  async #renew(): Promise<void> {
    const token = this.#nextToken ?? "";
    this.#nextToken = undefined;
    try {
      const grant = await this.#context.namespace.authenticator.token(token);
      requireRight(grant, this.endpoint.name, this.role);
      if (this.endpoint.listeners.has(this)) this.#holdUntilExpiry(grant);
    } catch (error) {
      this.close(toBuswayError(error));
    }
  }

  #holdUntilExpiry(grant: Grant | undefined): void {
    this.grant = grant;
    this.#expiry?.cancel();
    const deadlineMs = (grant?.expiresAtMs ?? 0) + EXPIRY_GRACE_MS;
    this.#expiry = this.#context.realClock.at(deadlineMs, () => this.close(relayingErrors.tokenRanOut()));
  }

  /** A listener that has vanished would go on being given its share of the senders. */
  #pingLater(unanswered: number): void {
    const { realClock } = this.#context;
    this.#ping = realClock.at(realClock.now() + PING_MS, () => {
      const count = this.#channel.hasHeard ? 0 : unanswered + 1;
      if (count >= UNANSWERED_PINGS_MAX) return this.onFailure(relayingErrors.unresponsive());
      this.#channel.hasHeard = false;
      this.#channel.send(FINAL | OPCODE.ping, Buffer.alloc(0));
      this.#pingLater(count);
    });
  }
}
