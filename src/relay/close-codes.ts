/** How a WebSocket's end is told (RFC 6455, 5.5.1 and 7.4). */

import { isUtf8 } from "node:buffer";
import type { BuswayError, ErrorKind } from "../errors/busway-error.ts";
import { relayingErrors } from "../errors/relaying.ts";
import { SHORT_LENGTH_MAX } from "./frames.ts";

export const NORMAL = 1000;
export const GOING_AWAY = 1001;
const INTERNAL = 1011;

const CODES: Partial<Record<ErrorKind, number>> = {
  notFound: GOING_AWAY,
  connectionForced: GOING_AWAY,
  malformed: 1002,
  argument: 1007,
  unauthorized: 1008,
  forbidden: 1008,
  messageSizeExceeded: 1009,
};

export interface Closure {
  readonly code: number;
  readonly reason: string;
}

export function closureFor({ kind, message }: BuswayError): Closure {
  return { code: CODES[kind] ?? INTERNAL, reason: message };
}

/** A reason that is too long is cut between characters. */
export function writeClosure({ code, reason }: Closure): Buffer {
  const payload = Buffer.alloc(SHORT_LENGTH_MAX);
  payload.writeUInt16BE(code);
  return payload.subarray(0, 2 + payload.write(reason, 2));
}

export function readClosure(payload: Buffer): Closure {
  if (payload.length === 0) return { code: NORMAL, reason: "" };
  const code = payload.length > 1 ? payload.readUInt16BE() : 0;
  const isDefined = code >= NORMAL && code <= 1014 && (code < 1004 || code > 1006);
  const isPrivate = code >= 3000 && code < 5000;
  if (!isDefined && !isPrivate) throw relayingErrors.badFrame("its close code is not valid");
  const reason = payload.subarray(2);
  if (!isUtf8(reason)) throw relayingErrors.badText();
  return { code, reason: reason.toString() };
}
