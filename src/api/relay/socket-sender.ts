/** A WebSocket sender. Its handshake is held until a listener dials the rendezvous address, to accept or reject it. */

import { STATUS_CODES } from "node:http";
import type { BuswayError } from "../../errors/busway-error.ts";
import { relayingErrors } from "../../errors/relaying.ts";
import { HEADER_BYTES_MAX } from "../../relay/control-messages.ts";
import { Party } from "../../relay/party.ts";
import type { Timer } from "../../time/clock.ts";
import type { Admission, RelayCall } from "./call.ts";
import { acceptHandshake, refusal, refusalOf, refuseHandshake, subprotocolsOf } from "./handshake.ts";
import { type Invitation, Listener, type Waiter } from "./listener.ts";
import { Leg } from "./splice.ts";

const ACCEPT_MS_MAX = 30_000;

interface Wait {
  readonly call: RelayCall;
  readonly invitation: Invitation;
  readonly deadline: Timer;
  onHangUp(): void;
}

export class SocketSender extends Party implements Waiter {
  readonly role = "Sender";
  /** Dropped at the rendezvous, since the request takes more memory than all else that a connection keeps. */
  #wait: Wait | undefined;
  #leg: Leg | undefined;

  constructor(call: RelayCall, admission: Admission) {
    super(admission);
    const { context, request, caller, address } = call;
    const { id } = this.identity;
    const connectHeaders = Object.fromEntries(admission.headers);
    if (Buffer.byteLength(JSON.stringify([request.url, connectHeaders])) > HEADER_BYTES_MAX) {
      throw relayingErrors.headersTooLarge(HEADER_BYTES_MAX);
    }
    const listener = Listener.nextOf(this.endpoint, relayingErrors.noListeners);
    if (!(listener instanceof Listener)) throw listener;
    this.endpoint.join(this);

    this.listener = listener;
    const invitation = listener.invite(this, address, "accept", id);
    const deadline = context.realClock.at(context.realClock.now() + ACCEPT_MS_MAX, () =>
      this.close(relayingErrors.listenerSilent(ACCEPT_MS_MAX)),
    );
    const onHangUp = () => this.close(relayingErrors.senderGone());
    request.socket.on("close", onHangUp);
    this.#wait = { call, invitation, deadline, onHangUp };
    const remoteEndpoint = { address: caller.address, port: request.socket.remotePort };
    listener.tell(
      JSON.stringify({ accept: { address: invitation.address, id, connectHeaders, remoteEndpoint } }),
    );
  }

  /** The listener has dialled the address. */
  meet(dialled: RelayCall): void {
    const call = this.#wait?.call;
    if (!call || dialled.address.parameter("action") !== "accept") throw relayingErrors.badRendezvous();
    const status = dialled.address.parameter("statuscode");
    if (status !== undefined) this.#reject(call, status, dialled.address.parameter("statusdescription"));

    const chosen = subprotocolsOf(dialled.request);
    const offered = new Set(subprotocolsOf(call.request));
    const subprotocol = chosen.find((name) => offered.has(name));
    if (chosen.length > 0 && !subprotocol) {
      this.close(relayingErrors.listenerFailed());
      throw relayingErrors.subprotocolNotOffered();
    }
    this.#stopWaiting();
    acceptHandshake(dialled.request, subprotocol);
    acceptHandshake(call.request, subprotocol);
    this.#leg = Leg.join(this, call.context, call.request.socket, dialled.request.socket);
  }

  onListenerGone(): void {
    const isAlone = this.endpoint.listeners.size === 0;
    this.close(isAlone ? relayingErrors.noListeners() : relayingErrors.listenerFailed());
  }

  close(reason: BuswayError): void {
    const call = this.#wait?.call;
    this.#stopWaiting(reason);
    if (call) refuseHandshake(call.request, refusalOf(call, reason));
    this.#leg?.close(reason);
    this.endpoint.leave(this);
  }

  #reject({ request }: RelayCall, status: string, description: string | undefined): never {
    if (!/^[45]\d\d$/.test(status)) {
      this.close(relayingErrors.listenerFailed());
      throw relayingErrors.badRejection();
    }
    const delivered = relayingErrors.rejectionDelivered();
    this.#stopWaiting(delivered);
    refuseHandshake(request, refusal(Number(status), description || (STATUS_CODES[status] ?? "Rejected")));
    this.endpoint.leave(this);
    throw delivered;
  }

  #stopWaiting(failure?: BuswayError): void {
    if (!this.#wait) return;
    const { call, invitation, deadline, onHangUp } = this.#wait;
    this.#wait = undefined;
    invitation.withdraw();
    deadline.cancel();
    call.request.socket.off("close", onHangUp);
    this.endpoint.countAttempt(this.role, failure);
  }
}
