/** Bounds the connections of the HTTP server, and the requests that wait on each. */

import type { ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { transportErrors } from "../../errors/access.ts";
import type { BuswayError } from "../../errors/busway-error.ts";

/** Twice as many as strangers can have, and three times a queue's waiting receivers. */
export const HTTP_CONNECTIONS_MAX = 16_384;
/** Node reads on for as long as nothing is answered, as behind a long poll. */
export const PIPELINED_MAX = 32;

export class HttpLoad {
  /** With the number of requests that wait behind the one being answered. */
  readonly #waiting = new Map<Duplex, number>();

  add(socket: Duplex): void {
    if (this.#waiting.size >= HTTP_CONNECTIONS_MAX) return;
    this.#waiting.set(socket, 0);
    socket.once("close", () => this.remove(socket));
  }

  /** A WebSocket counts towards its namespace's quota instead. */
  remove(socket: Duplex): void {
    this.#waiting.delete(socket);
  }

  /** Counts the request. After a refusal its connection must end, and every later request on it is refused too. */
  refusalOf(response: ServerResponse): BuswayError | undefined {
    const { socket } = response.req;
    const waiting = this.#waiting.get(socket);
    if (waiting === undefined) return transportErrors.tooManyConnections(HTTP_CONNECTIONS_MAX);
    if (waiting >= PIPELINED_MAX) {
      this.#waiting.set(socket, Number.POSITIVE_INFINITY);
      return transportErrors.tooManyPipelined(PIPELINED_MAX);
    }
    if (response.socket) return undefined;
    this.#change(socket, 1);
    response.once("socket", () => this.#change(socket, -1));
    return undefined;
  }

  #change(socket: Duplex, step: number): void {
    const waiting = this.#waiting.get(socket);
    if (waiting !== undefined) this.#waiting.set(socket, waiting + step);
  }
}
