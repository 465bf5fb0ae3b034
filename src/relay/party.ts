/** A listener or a sender: what admitted it, and how it appears to an operator. */

import type { Grant } from "../auth/authenticator.ts";
import type { CountedConnection, Holder } from "../capacity/quotas/connections.ts";
import type { BuswayError } from "../errors/busway-error.ts";
import type { Endpoint } from "./endpoint.ts";

export type Role = "Listener" | "Sender";

export interface Identity {
  /** The client's `sb-hc-id`, or one made for it. */
  readonly id: string;
  readonly protocol: "websocket" | "http";
  readonly address: string;
  /** Its user agent. */
  readonly library: string;
  readonly openedAtMs: number;
}

/** The bytes are those that it sent to the other side, and received from it. */
export interface LiveParty extends Identity {
  readonly bytesSent: number;
  readonly bytesReceived: number;
}

export interface Arrival {
  readonly endpoint: Endpoint;
  readonly identity: Identity;
  /** An anonymous sender has none. */
  readonly grant: Grant | undefined;
}

export abstract class Party implements CountedConnection {
  abstract readonly role: Role;
  readonly endpoint: Endpoint;
  readonly identity: Identity;
  grant: Grant | undefined;
  /** Whoever serves a sender. Its sockets were admitted by that listener's key and from its address. */
  listener: Party | undefined;
  bytesSent = 0;
  bytesReceived = 0;

  constructor({ endpoint, identity, grant }: Arrival) {
    this.endpoint = endpoint;
    this.identity = identity;
    this.grant = grant;
  }

  /** Ends its sockets and leaves the endpoint. It may be called more than once. */
  abstract close(reason: BuswayError): void;

  get live(): LiveParty {
    return { ...this.identity, bytesSent: this.bytesSent, bytesReceived: this.bytesReceived };
  }

  describe(): Holder {
    const { address, library, openedAtMs } = this.identity;
    const container = `Relay ${this.role.toLowerCase()}`;
    return { address, library, container, openedAtMs, linkCount: 0, entities: [this.endpoint.name] };
  }

  countBytes(sent: number, received: number): void {
    this.bytesSent += sent;
    this.bytesReceived += received;
    if (this.listener) {
      this.listener.bytesSent += received;
      this.listener.bytesReceived += sent;
    }
    this.endpoint.countBytes(sent + received);
  }
}
