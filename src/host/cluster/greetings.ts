/** What one node says first on a connection to another. */

import type { Peer } from "../transport/peer.ts";

/** A client, as the node that it dialled saw it. */
export interface Visitor {
  readonly peer: Peer;
  /** The keyspace of the namespace whose own port it dialled. */
  readonly ownPortOf: number | undefined;
}

/** The answer is whether the node owns the namespace. If so, the client's bytes follow from their beginning. */
export interface AmqpGreeting extends Visitor {
  readonly kind: "amqp";
  readonly keyspaceId: number;
  readonly dialledHost: string | undefined;
  /** So much of the handshake has been answered already. */
  readonly answeredBytes: number;
}

/** Requests of that client follow. */
export interface HttpGreeting extends Visitor {
  readonly kind: "http";
  readonly entryId: string;
  /** A request that meets a move is passed on again, but not for ever. */
  readonly hopCount: number;
}

export interface CallGreeting {
  readonly kind: "call";
  readonly method: string;
  readonly input: unknown;
}

export type Greeting = AmqpGreeting | HttpGreeting | CallGreeting;
