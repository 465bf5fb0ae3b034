/** A client's WebSocket that passes messages on in pieces, so that their size costs no memory. */

import { randomBytes } from "node:crypto";
import { type ClientRequest, type IncomingMessage, request as requestPlain } from "node:http";
import { request as requestSecure } from "node:https";
import type { Socket } from "node:net";
import { urlToHttpOptions } from "node:url";
import { UnwantedAnswer } from "../../errors/expose.ts";
import { type Closure, writeClosure } from "../../relay/close-codes.ts";
import { FINAL, FrameReader, headerOf, MASKED, OPCODE, unmask } from "../../relay/frames.ts";
import { handshakeProof } from "../../relay/handshake-proof.ts";
import { failingOnTimeout } from "../exchange.ts";

/** Less than the 30 seconds for which a sender's handshake waits. */
const HANDSHAKE_MS_MAX = 20_000;
const CLOSING_MS_MAX = 30_000;

export type Headers = Record<string, string>;

export interface Request {
  readonly method?: string;
  readonly path: string;
  readonly headers?: Headers;
  readonly timeout: number;
}

/** Only `origin` decides where it goes: the path is never resolved, and no redirect is followed. */
export function requestAt(origin: URL, options: Request): ClientRequest {
  const { hostname, port } = urlToHttpOptions(origin);
  const request = origin.protocol === "https:" ? requestSecure : requestPlain;
  return failingOnTimeout(request({ ...options, hostname, port, agent: false }));
}

export function dial(origin: URL, path: string, ownHeaders: Headers = {}): Promise<ClientSocket> {
  const key = randomBytes(16).toString("base64");
  const headers = {
    ...ownHeaders,
    Connection: "Upgrade",
    Upgrade: "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": key,
  };
  return new Promise((resolve, reject) => {
    const request = requestAt(origin, { path, headers, timeout: HANDSHAKE_MS_MAX }).on("error", reject);
    request.on("response", ({ statusCode = 0, statusMessage = "" }) => {
      reject(new UnwantedAnswer(statusCode, statusMessage));
      request.destroy();
    });
    request.on("upgrade", (response, socket, head) => {
      if (response.headers["sec-websocket-accept"] === handshakeProof(key))
        return resolve(new ClientSocket(socket, head, response));
      socket.destroy();
      reject(new UnwantedAnswer(101, "the handshake is not a WebSocket's"));
    });
    request.end();
  });
}

/** `lead` is the first byte that the piece would have as a frame of its own. */
export type OnFrame = (lead: number, bytes: Buffer) => void;

export class ClientSocket {
  readonly socket: Socket;
  readonly protocol: string | undefined;
  /** It never rejects. */
  readonly closed: Promise<void>;

  constructor(socket: Socket, head: Buffer, { headers }: IncomingMessage) {
    this.socket = socket.setTimeout(0).setNoDelay(true).setKeepAlive(true, CLOSING_MS_MAX);
    this.protocol = headers["sec-websocket-protocol"];
    // A failure is followed by `close`, which is all that matters here.
    socket.on("error", () => {}).on("end", () => this.end());
    this.closed = new Promise((resolve) => socket.once("close", () => resolve()));
    if (head.length > 0) socket.unshift(head);
  }

  /** Nothing is read until this is called. What is malformed, or makes `onFrame` throw, ends the connection. */
  read(onFrame: OnFrame): void {
    const reader = new FrameReader({ isMasked: false });
    this.socket.on("data", (chunk: Buffer) => {
      try {
        reader.read(chunk, {
          onPiece: (lead, bytes, start, end) => onFrame(lead, bytes.subarray(start, end)),
          onControl: (opcode, payload) => onFrame(FINAL | opcode, payload),
        });
      } catch {
        this.socket.destroy();
      }
    });
  }

  /** Masks the bytes in place. `source` is paused for as long as the peer lags. */
  send(lead: number, bytes: Buffer, source?: Pausable): void {
    const { socket } = this;
    if (!socket.writable) return;
    const header = headerOf(lead, bytes.length);
    header.writeUInt8(header.readUInt8(1) | MASKED, 1);
    const key = randomBytes(4);
    unmask(bytes, 0, bytes.length, key.readInt32LE());
    socket.write(Buffer.concat([header, key, bytes]));
    if (source) holdBack(source, socket);
  }

  sendJson(message: object): void {
    this.send(FINAL | OPCODE.text, Buffer.from(JSON.stringify(message)));
  }

  close(closure: Closure): void {
    this.send(FINAL | OPCODE.close, writeClosure(closure));
    this.end();
  }

  /** Lets what was sent go out, but waits for no peer that has stopped reading. */
  end(): void {
    this.socket.setTimeout(CLOSING_MS_MAX, () => this.socket.destroy()).end();
  }
}

type Pausable = Pick<Socket, "isPaused"> & { pause(): unknown; resume(): unknown };

/** Pauses the source until the sink has room again, or is gone. */
export function holdBack(source: Pausable, sink: Socket | ClientRequest): void {
  if (!sink.writableNeedDrain || source.isPaused()) return;
  const release = () => {
    sink.off("drain", release).off("close", release);
    source.resume();
  };
  source.pause();
  sink.on("drain", release).on("close", release);
}
