/** Who sent an HTTP request, and to which host. */

import assert from "node:assert";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { isLoopback } from "../../auth/loopback.ts";
import { forwardedClient } from "./forwarded-headers.ts";
import type { Peer } from "./peer.ts";
import type { TrustedProxies } from "./trusted-proxies.ts";

const HOST = /^(?:[\w.-]{1,253}|\[[\da-f:.]{2,45}\])(?::\d{1,5})?$/i;
const SCHEME_AND_HOST = /^[a-z]+:\/\/[^/?]*\/?/i;

export interface HttpConnection {
  readonly peer: Peer;
  readonly proxies: TrustedProxies;
  /** Whether a page that was loaded from this host is the server's own. Left out, any is. */
  readonly isOwnPageHost?: (host: string) => boolean;
}

const connections = new WeakMap<Socket, HttpConnection>();

export interface RequestPeer extends Peer {
  /** The host that the client asked for, with its port, in lower case. Absent if missing or not valid. */
  readonly host: string | undefined;
}

export function registerHttpSocket(socket: Socket, connection: HttpConnection): void {
  connections.set(socket, connection);
}

/** The peer of the request's socket, corrected by the forwarded headers if that is a trusted proxy. */
export function requestPeer({ socket, headers }: IncomingMessage): RequestPeer {
  const connection = connections.get(socket);
  assert(connection, "the request's socket did not come from listen()");
  const { peer, proxies } = connection;
  // Behind a PROXY header this is the client's address: a balancer that passes bytes on writes no HTTP.
  if (!proxies.has(peer.address)) return { ...peer, host: validHost(headers.host) };

  const { address = peer.address, proto, host = headers.host } = forwardedClient(headers, proxies);
  return {
    ...peer,
    address,
    isLoopback: peer.isLoopback && isLoopback(address),
    isSecure: proto === undefined ? peer.isSecure : /^(?:https|wss)$/i.test(proto),
    host: validHost(host),
  };
}

/** The path and query. A request may name a whole URL (RFC 9112, 3.2.2), as the Java SDK's WebSocket does. */
export function localTarget({ url = "" }: IncomingMessage): string {
  return url.replace(SCHEME_AND_HOST, "/");
}

function validHost(host: string | undefined): string | undefined {
  return host !== undefined && HOST.test(host) ? host.toLowerCase() : undefined;
}

/**
 * Whether a page of another site made a browser send this request. Programs send no `Origin`, or one that
 * repeats the host, as Python's WebSocket client does. An allowed origin is a URL, or `*` for all.
 */
export function hasForeignOrigin(request: IncomingMessage, allowedOrigins: readonly string[]): boolean {
  const { origin } = request.headers;
  if (origin === undefined || allowedOrigins.includes("*")) return false;
  const page = siteOf(origin);
  if (!page) return true;
  const { host } = requestPeer(request);
  const isOwn = host && (connections.get(request.socket)?.isOwnPageHost?.(host) ?? true);
  // The scheme is the page's, because a proxy may have taken TLS off without saying so.
  const ownUrls = isOwn ? [`${new URL(origin).protocol}//${host}`] : [];
  return ![...ownUrls, ...allowedOrigins].some((url) => siteOf(url) === page);
}

function siteOf(text: string): string | undefined {
  if (!URL.canParse(text)) return undefined;
  const { protocol, host } = new URL(text);
  return `${protocol}//${host}`;
}
