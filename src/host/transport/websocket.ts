/** AMQP over WebSocket: binary messages carry the ordinary byte stream. */

import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import type { WebSocket } from "ws";
import { transportErrors } from "../../errors/access.ts";
import { hasForeignOrigin, localTarget, requestPeer } from "./requests.ts";

const PATH = /^\/(?:\$|%24)servicebus\/websocket\/?(?:\?|$)/i;
const SUBPROTOCOLS = ["amqp", "AMQPWSB10"];
const UNSUPPORTED_DATA = 1003;

/** Room for several of the largest AMQP frames. A larger AMQP message spans WebSocket messages. */
export const WEBSOCKET_MESSAGE_BYTES_MAX = 4 * 1024 * 1024;

/** The arguments of an HTTP server's `upgrade` event. */
export interface Upgrade {
  readonly request: IncomingMessage;
  readonly socket: Duplex;
  readonly head: Buffer;
}

export function isAmqpWebSocket(request: IncomingMessage): boolean {
  return PATH.test(localTarget(request));
}

/** Resolves to the AMQP stream, or to nothing once the upgrade has been refused or the client has gone. */
export async function acceptAmqpWebSocket(
  { request, socket, head }: Upgrade,
  allowedOrigins: readonly string[] = [],
): Promise<Duplex | undefined> {
  if (!requestPeer(request).meetsTlsRule) return refuseUpgrade(socket, 403, transportErrors.tlsRequired());
  if (hasForeignOrigin(request, allowedOrigins))
    return refuseUpgrade(socket, 403, transportErrors.foreignOrigin());
  const offered = (request.headers["sec-websocket-protocol"] ?? "").split(",").map((name) => name.trim());
  const subprotocol = offered.find((name) => SUBPROTOCOLS.includes(name));
  if (!subprotocol) return refuseUpgrade(socket, 400, transportErrors.noSubprotocol());

  const { WebSocketServer, createWebSocketStream } = await import("ws");
  if (socket.destroyed) return undefined;
  const server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    autoPong: false,
    maxPayload: WEBSOCKET_MESSAGE_BYTES_MAX,
    handleProtocols: () => subprotocol,
  });
  return new Promise((resolve) => {
    socket.once("close", () => resolve(undefined));
    server.handleUpgrade(request, socket, head, (webSocket) => {
      const stream = createWebSocketStream(webSocket, { allowHalfOpen: false });
      superviseWebSocket(webSocket, socket, stream);
      resolve(stream);
    });
  });
}

export function refuseUpgrade(socket: Duplex, status: number, { message }: Error): undefined {
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    "Connection: close",
    "Content-Type: text/plain; charset=utf-8",
    `Content-Length: ${Buffer.byteLength(message)}`,
  ];
  socket.end(`${head.join("\r\n")}\r\n\r\n${message}`, () => socket.destroy());
  return undefined;
}

function superviseWebSocket(webSocket: WebSocket, socket: Duplex, stream: Duplex): void {
  // A client that pings and never reads would pile up pongs without end.
  webSocket.on("ping", (data) => {
    if (!socket.writableNeedDrain) webSocket.pong(data);
  });
  webSocket.prependListener("message", (_data, isBinary) => {
    if (isBinary) return;
    webSocket.close(UNSUPPORTED_DATA, "AMQP is sent in binary messages.");
    stream.destroy();
  });
  // Like a socket, the stream closes when its connection is gone, read to the end or not.
  socket.once("error", () => stream.destroy());
  stream.once("end", () => stream.destroy());
  stream.on("error", () => {});
}
