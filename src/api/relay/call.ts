/** One request to the relay: who makes it, for which hybrid connection, and with what right. */

import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Grant } from "../../auth/authenticator.ts";
import { isMeantForBusway } from "../../auth/credential-form.ts";
import { vouchFor } from "../../auth/strangers.ts";
import { relayingErrors } from "../../errors/relaying.ts";
import type { Log } from "../../log.ts";
import type { RelayAddress } from "../../relay/address.ts";
import { type Header, handshakeHeaders } from "../../relay/headers.ts";
import type { Arrival, Identity, Role } from "../../relay/party.ts";
import type { HybridConnection } from "../../resources/hybrid-connection.ts";
import type { Clock } from "../../time/clock.ts";
import { shortened } from "../amqp/client-library.ts";
import type { ServedNamespace } from "../served-namespace.ts";

export interface RelayContext {
  readonly namespace: ServedNamespace;
  readonly realClock: Clock;
  readonly log: Log;
}

export interface Caller {
  readonly address: string;
  /** The host and port that it dialled. */
  readonly host: string;
  readonly isSecure: boolean;
}

export interface RelayCall {
  readonly context: RelayContext;
  readonly request: IncomingMessage;
  readonly caller: Caller;
  readonly address: RelayAddress;
}

export interface Admission extends Arrival {
  /** Those that a listener may see. */
  readonly headers: readonly Header[];
}

export async function authorize(
  call: RelayCall,
  role: Role,
  protocol: Identity["protocol"],
): Promise<Admission> {
  const { context, request, address, caller } = call;
  const { namespace } = context;
  if (address.hasDotSegment) throw relayingErrors.dotSegment();
  const isRequired = role === "Listener" || hybridConnectionOf(call, role).requiresClientAuthorization;
  const { authorization, servicebusauthorization } = request.headers;
  const ownToken = address.parameter("token") || servicebusauthorization?.toString();
  const token = isRequired ? ownToken || authorization : undefined;
  const grant = token ? await namespace.authenticator.token(token) : namespace.authenticator.anonymous;
  const hidesAuthorization = token === authorization || (await opensNamespace(namespace, authorization));

  // Nothing waits from here until the party has joined, so no change of keys can fall in between.
  const described = hybridConnectionOf(call, role);
  if (grant) requireRight(grant, described.name, role, address.path);
  else if (role === "Listener" || described.requiresClientAuthorization) throw relayingErrors.noToken();
  vouchFor(request.socket);
  const identity = {
    id: shortened(address.parameter("id")) || randomUUID(),
    protocol,
    address: caller.address,
    library: shortened(request.headers["user-agent"]) || `Relay ${protocol} client`,
    openedAtMs: context.realClock.now(),
  };
  const headers = handshakeHeaders(request.rawHeaders, hidesAuthorization);
  return { endpoint: namespace.relay.endpointOf(described), identity, grant, headers };
}

/** A token may name the hybrid connection, anything above it, or the very path that was dialled. */
export function requireRight(grant: Grant, name: string, role: Role, dialledPath = name): void {
  const right = role === "Listener" ? "Listen" : "Send";
  if (!grant.allows(name, right, dialledPath)) throw relayingErrors.rightRequired(right);
}

/** Only a sender may add a suffix to the name. */
function hybridConnectionOf({ context, address }: RelayCall, role: Role): HybridConnection {
  const { hybridConnections } = context.namespace;
  const found =
    role === "Sender" ? hybridConnections.match(address.path) : hybridConnections.find(address.path);
  if (!found) throw relayingErrors.unknownEndpoint();
  return found;
}

/** `Authorization` is otherwise the application's own, but a token of this namespace's is never passed on. */
async function opensNamespace({ authenticator }: ServedNamespace, authorization = ""): Promise<boolean> {
  // Where anything opens the namespace, only a token's form can tell.
  if (authorization === "" || (authenticator.anonymous && !isMeantForBusway(authorization))) return false;
  return authenticator.token(authorization).then(Boolean, () => false);
}
