/** Keeps a control channel open for an exposed service: it renews its token, and dials again after any loss. */

import { exposeErrors, reasonOf, UnwantedAnswer } from "../../errors/expose.ts";
import { FINAL, OPCODE } from "../../relay/frames.ts";
import type { Clock, Timer } from "../../time/clock.ts";
import { readChannel } from "./channel.ts";
import type { ClientSocket } from "./client-socket.ts";
import { type Connection, Forwarder, type RelayOrigin } from "./forwarder.ts";
import type { Service } from "./service.ts";

export const TOKEN_LIFETIME_MS = 60 * 60_000;
/** Early, so that a renewal which fails has many more tries. */
const RENEWAL_MS = TOKEN_LIFETIME_MS / 3;
const PING_MS = 30_000;
const FIRST_DELAY_MS = 250;
const DELAY_MS_MAX = 5_000;

export interface Admission extends RelayOrigin {
  /** It has the Listen right for `TOKEN_LIFETIME_MS`. */
  readonly token: string;
}

export interface ListenerOptions {
  readonly name: string;
  readonly service: Service;
  readonly clock: Clock;
  /** Asked anew for each connection and renewal. */
  admit(): Promise<Admission>;
  /** Hears of losses and recoveries, and of the same one only once in a row. */
  note(text: string): void;
}

export class Listener {
  readonly #options: ListenerOptions;
  readonly #connections = new Set<Connection>();
  #timer: Timer | undefined;
  #delayMs = FIRST_DELAY_MS;
  #lastNote = "";
  #isClosed = false;
  #onListening = () => {};

  constructor(options: ListenerOptions) {
    this.#options = options;
  }

  /** Resolves once it listens. It waits for a relay that is not up yet, but not for one that refuses it. */
  async start(): Promise<void> {
    try {
      await this.#connect();
    } catch (error) {
      if (error instanceof UnwantedAnswer && error.status < 500) throw exposeErrors.notListening(error);
      await new Promise<void>((resolve) => {
        this.#onListening = resolve;
        this.#connectLater(`The relay ${reasonOf(error)}`);
      });
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#timer?.cancel();
    for (const connection of this.#connections) connection.destroy();
  }

  async #connect(): Promise<void> {
    const { name, service, admit, clock } = this.#options;
    const { token, ...relay } = await admit();
    const hold = (connection: Connection) => this.#hold(connection);
    const forwarder = new Forwarder(relay, { service, hold, warn: (text) => this.#note(text) });
    const headers = { ServiceBusAuthorization: token, "User-Agent": "busway relay expose" };
    const control = await forwarder.meet(`/$hc/${name}?sb-hc-action=listen`, headers);

    let cause = "The connection to the relay was lost.";
    readChannel(control, {
      onAccept: (accept) => forwarder.takeWebSocket(accept),
      onRequest: (request) => forwarder.takeRequest(request, control),
      onClosure({ code, reason }) {
        cause = `The relay closed the connection (${code}). ${reason}`.trim();
      },
    });
    this.#watch(control, clock.now() + RENEWAL_MS);
    void control.closed.then(() => this.#connectLater(cause));
  }

  /** A firewall may forget a connection without telling either end, so silence after a ping ends it. */
  #watch(control: ClientSocket, firstRenewalAtMs: number): void {
    const { admit } = this.#options;
    let renewalAtMs = firstRenewalAtMs;
    let bytesAtPing = -1;
    const renew = async () => {
      control.sendJson({ renewToken: { token: (await admit()).token } });
      renewalAtMs = this.#options.clock.now() + RENEWAL_MS;
    };
    const tick = () => {
      if (control.socket.bytesRead === bytesAtPing) return void control.socket.destroy();
      this.#delayMs = FIRST_DELAY_MS;
      bytesAtPing = control.socket.bytesRead;
      control.send(FINAL | OPCODE.ping, Buffer.alloc(0));
      this.#after(PING_MS, tick);
      if (this.#options.clock.now() < renewalAtMs) return;
      renew().catch((error) => this.#note(`The token is not renewed yet. The relay ${reasonOf(error)}`));
    };
    this.#after(PING_MS, tick);
  }

  #connectLater(cause: string): void {
    this.#note(`${cause} Trying again.`);
    this.#after(this.#delayMs, async () => {
      try {
        await this.#connect();
        this.#note("Listening now.");
        this.#onListening();
      } catch (error) {
        this.#connectLater(`The relay ${reasonOf(error)}`);
      }
    });
    this.#delayMs = Math.min(this.#delayMs * 2, DELAY_MS_MAX);
  }

  #after(delayMs: number, task: () => void): void {
    const { clock } = this.#options;
    this.#timer?.cancel();
    if (!this.#isClosed) this.#timer = clock.at(clock.now() + delayMs, task);
  }

  #hold(connection: Connection): void {
    this.#connections.add(connection);
    connection.once("close", () => this.#connections.delete(connection));
    if (this.#isClosed) connection.destroy();
  }

  #note(text: string): void {
    // Each refusal of the relay's has a tracking id of its own.
    const note = text.replace(/ ?TrackingId:.*Timestamp:\S+/, "");
    if (note !== this.#lastNote && !this.#isClosed) this.#options.note(note);
    this.#lastNote = note;
  }
}
