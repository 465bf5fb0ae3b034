/** Relay's two doors: WebSocket handshakes under `/$hc`, and senders' HTTP requests. */

import type { IncomingMessage, ServerResponse } from "node:http";
import { vouchFor } from "../../auth/strangers.ts";
import { type BuswayError, toBuswayError } from "../../errors/busway-error.ts";
import { relayingErrors } from "../../errors/relaying.ts";
import { RelayAddress, WEBSOCKET_PREFIX } from "../../relay/address.ts";
import { HEADER_BYTES_MAX } from "../../relay/control-messages.ts";
import { countAttempt } from "../../relay/endpoint.ts";
import type { Role } from "../../relay/party.ts";
import { checkAddress } from "../../resources/network.ts";
import { type Admission, authorize, type Caller, type RelayCall, type RelayContext } from "./call.ts";
import { refuseRequest } from "./exchange.ts";
import { checkHandshake, refusalOf, refuseHandshake } from "./handshake.ts";
import { HttpSender } from "./http-sender.ts";
import { Listener } from "./listener.ts";
import { SocketSender } from "./socket-sender.ts";

/** So that a rendezvous address, escaped, always fits a control message. */
const TARGET_LENGTH_MAX = HEADER_BYTES_MAX / 4;

type Action = { role: Role; join(call: RelayCall, admission: Admission): void } | { role?: undefined };

/** By `sb-hc-action`. One without a role is a rendezvous, which the secret in its address admits. */
export const RELAY_ACTIONS = new Map<string, Action>([
  ["listen", { role: "Listener", join: (call, admission) => new Listener(call, admission) }],
  ["connect", { role: "Sender", join: (call, admission) => new SocketSender(call, admission) }],
  ["accept", {}],
  ["request", {}],
]);

export async function serveHandshake(context: RelayContext, request: IncomingMessage, caller: Caller) {
  const call = { context, request, caller, address: new RelayAddress(request.url ?? "") };
  const action = RELAY_ACTIONS.get(call.address.parameter("action") ?? "");
  try {
    enter(call);
    checkHandshake(request);
    if (!action) throw relayingErrors.unknownAction();
    if (!action.role) return meet(call);
    checkTargetLength(call);
    const admission = await authorize(call, action.role, "websocket");
    if (!request.socket.destroyed) action.join(call, admission);
  } catch (thrown) {
    refuseHandshake(request, refusalOf(call, noteRefusal(call, action?.role, thrown)));
  }
}

export async function serveRequest(context: RelayContext, response: ServerResponse, caller: Caller) {
  const request = response.req;
  const call = { context, request, caller, address: new RelayAddress(request.url ?? "") };
  // A pipelined request waits for the responses before its own.
  if (!response.socket) await new Promise((resolve) => response.once("socket", resolve));
  try {
    enter(call);
    checkTargetLength(call);
    if (WEBSOCKET_PREFIX.test(request.url ?? "")) throw relayingErrors.badHandshake();
    if (wouldRunAsPortal(request)) throw relayingErrors.portalScript();
    const admission = await authorize(call, "Sender", "http");
    if (!request.socket.destroyed) HttpSender.serve(call, admission, response);
  } catch (thrown) {
    refuseRequest(call, response, noteRefusal(call, "Sender", thrown));
  }
}

function enter({ context: { namespace }, caller }: RelayCall): void {
  namespace.budget.cpu.enter();
  checkAddress(namespace.description.network, caller.address);
}

function checkTargetLength({ address }: RelayCall): void {
  if (address.requestTarget.length > TARGET_LENGTH_MAX) throw relayingErrors.targetTooLong(TARGET_LENGTH_MAX);
}

function meet(call: RelayCall): void {
  const sender = call.context.namespace.relay.rendezvous.get(call.address.parameter("secret") ?? "");
  if (!(sender instanceof SocketSender || sender instanceof HttpSender)) throw relayingErrors.badRendezvous();
  vouchFor(call.request.socket);
  if (!call.request.socket.destroyed) sender.meet(call);
}

/**
 * A service worker would see the portal's requests, token and all. A relayed page has an origin of its own, so a
 * script that this origin asks for would run in the portal's.
 */
function wouldRunAsPortal({ headers }: IncomingMessage): boolean {
  if (headers["service-worker"] !== undefined) return true;
  const isScript = /script|worker|worklet/.test(String(headers["sec-fetch-dest"]));
  return isScript && headers["sec-fetch-site"] === "same-origin";
}

function noteRefusal({ context, address }: RelayCall, role: Role | undefined, thrown: unknown): BuswayError {
  const { metrics, hybridConnections } = context.namespace;
  const error = toBuswayError(thrown);
  if (error !== thrown) context.log.error({ err: thrown }, "A request to the relay failed.");
  if (role) countAttempt(metrics, hybridConnections.match(address.path)?.name, role, error);
  return error;
}
