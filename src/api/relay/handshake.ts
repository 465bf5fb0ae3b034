/** Answers to a WebSocket's handshake (RFC 6455, 4.2) and refusals, in Azure's form. */

import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { BuswayError } from "../../errors/busway-error.ts";
import { relayingErrors } from "../../errors/relaying.ts";
import { handshakeProof } from "../../relay/handshake-proof.ts";
import { asHeaderText, type Header, itemsOf, PAGE_GUARDS } from "../../relay/headers.ts";
import type { RelayCall } from "./call.ts";

const KEY = /^[+/0-9A-Za-z]{22}==$/;
/** A peer that vanishes without a word would otherwise hold its place in the quota for ever. */
const KEEP_ALIVE_MS = 30_000;
const REASON_LENGTH_MAX = 2048;
const TRACKED_PATH_LENGTH_MAX = 260;

export interface Refusal {
  readonly status: number;
  readonly reason: string;
  readonly headers: readonly Header[];
  readonly body: Buffer;
}

export function checkHandshake({ method, headers }: IncomingMessage): void {
  const isWebSocket = method === "GET" && headers.upgrade?.toLowerCase() === "websocket";
  const isCurrent = headers["sec-websocket-version"] === "13" && KEY.test(headers["sec-websocket-key"] ?? "");
  if (!isWebSocket || !isCurrent) throw relayingErrors.badHandshake();
}

export function subprotocolsOf({ headers }: IncomingMessage): string[] {
  return itemsOf(headers["sec-websocket-protocol"]);
}

/** No extension is ever agreed, so frames can pass from one socket to another as they are. */
export function acceptHandshake({ socket, headers }: IncomingMessage, subprotocol?: string): void {
  const answer: Header[] = [
    ["Upgrade", "websocket"],
    ["Connection", "Upgrade"],
    ["Sec-WebSocket-Accept", handshakeProof(headers["sec-websocket-key"] ?? "")],
  ];
  if (subprotocol) answer.push(["Sec-WebSocket-Protocol", subprotocol]);
  socket.setKeepAlive(true, KEEP_ALIVE_MS);
  socket.write(headOf(101, "Switching Protocols", answer), "latin1");
}

export function refuseHandshake(
  { socket }: IncomingMessage,
  { status, reason, headers, body }: Refusal,
): void {
  if (!socket.writable) return;
  socket.write(headOf(status, reason, [...headers, ["Connection", "close"]]), "latin1");
  socket.end(body, () => socket.destroy());
}

/** The explanation is in the reason phrase, from which Microsoft's clients make their errors. */
export function refusalOf(
  { context, caller, address }: RelayCall,
  { status, message }: BuswayError,
): Refusal {
  const tracker = `${caller.host}:${address.rawPath.slice(1, TRACKED_PATH_LENGTH_MAX)}`;
  const time = new Date(context.realClock.now()).toISOString().slice(0, "2030-01-01T00:00:00".length);
  return refusal(
    status,
    `${message} TrackingId:${randomUUID()}, SystemTracker:${tracker}, Timestamp:${time}`,
  );
}

export function refusal(status: number, text: string): Refusal {
  const body = Buffer.from(text);
  const headers: Header[] = [
    ["Content-Type", "text/plain; charset=utf-8"],
    ["Content-Length", String(body.length)],
    ["Cache-Control", "no-store"],
    ...PAGE_GUARDS,
  ];
  return { status, reason: reasonPhrase(text), headers, body };
}

export function reasonPhrase(text: string): string {
  return asHeaderText(text).slice(0, REASON_LENGTH_MAX);
}

function headOf(status: number, reason: string, headers: readonly Header[]): string {
  const lines = [`HTTP/1.1 ${status} ${reason}`, ...headers.map(([name, value]) => `${name}: ${value}`)];
  return `${lines.join("\r\n")}\r\n\r\n`;
}
