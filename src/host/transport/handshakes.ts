import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import type { Certificates } from "../../auth/certificates/certificates.ts";
import { isLoopback } from "../../auth/loopback.ts";
import { systemCode } from "../../errors/access.ts";
import { type Log, sparingWarnings } from "../../log.ts";
import type { Clock } from "../../time/clock.ts";
import { AMQP_TLS_HEADER, peek, recognize } from "./first-bytes.ts";
import { canonicalAddress, type Peer } from "./peer.ts";
import { parseProxyHeader } from "./proxy-protocol.ts";
import { type HttpConnection, registerHttpSocket } from "./requests.ts";
import { TrustedProxies } from "./trusted-proxies.ts";

/** From the TCP connection until its protocol is known, a PROXY header and TLS included. */
export const HANDSHAKE_MS_MAX = 15_000;
/** For each port. One inside TLS holds some tens of kilobytes. */
export const HANDSHAKES_MAX = 4096;

export interface HandshakeOptions {
  readonly certificates: Pick<Certificates, "contextFor">;
  readonly trustedProxies?: TrustedProxies;
  /** For `--emulator`: plain traffic is taken from anywhere. */
  readonly allowsPlainText?: boolean;
  readonly isOwnPageHost?: HttpConnection["isOwnPageHost"];
  readonly handshakesMax?: number;
  readonly realClock: Clock;
  readonly log: Log;
  /** Each is handed a paused stream with its first bytes put back. It must resume it, and close it in the end. */
  onAmqp(stream: Duplex, peer: Peer): void;
  onHttp(socket: Socket, peer: Peer): void;
}

interface Identified {
  readonly protocol: "amqp" | "http";
  readonly socket: Socket;
  readonly peer: Peer;
}

/** A reset is followed by `close`, which is all that anyone needs to know. */
function ignoreError(): void {}

/** Holds new connections until their protocol is known, then hands them on. */
export class Handshakes {
  readonly #options: HandshakeOptions;
  readonly #proxies: TrustedProxies;
  readonly #pending = new Set<Socket>();
  readonly #warn: Log["warn"];

  constructor(options: HandshakeOptions) {
    this.#options = options;
    this.#warn = sparingWarnings(options.log, options.realClock);
    this.#proxies = options.trustedProxies ?? new TrustedProxies();
  }

  async accept(socket: Socket): Promise<void> {
    const { realClock, log } = this.#options;
    const deadline = realClock.at(realClock.now() + HANDSHAKE_MS_MAX, () => void socket.destroy());
    socket.on("error", ignoreError);
    this.#makeRoom();
    this.#pending.add(socket);
    try {
      const identified = await this.#identify(socket);
      if (identified && !socket.destroyed) this.#handOn(identified);
      else socket.destroy();
    } catch (error) {
      log.error({ err: error }, "Failed to take a connection");
      socket.destroy();
    } finally {
      deadline.cancel();
      this.#pending.delete(socket);
    }
  }

  /** Ends the connections that have not been handed on. */
  close(): void {
    for (const socket of this.#pending) socket.destroy();
  }

  /** The oldest goes, not the newcomer, so that stalled connections cannot lock the prompt ones out. */
  #makeRoom(): void {
    const { handshakesMax = HANDSHAKES_MAX } = this.#options;
    const [oldest] = this.#pending;
    if (!oldest || this.#pending.size < handshakesMax) return;
    this.#warn({ address: oldest.remoteAddress, handshakesMax }, "Dropped the oldest unfinished handshake");
    this.#pending.delete(oldest);
    oldest.destroy();
  }

  #handOn({ protocol, socket, peer }: Identified): void {
    if (protocol === "amqp") {
      this.#options.onAmqp(socket, peer);
      return;
    }
    registerHttpSocket(socket, { peer, proxies: this.#proxies, isOwnPageHost: this.#options.isOwnPageHost });
    this.#options.onHttp(socket, peer);
  }

  async #identify(socket: Socket): Promise<Identified | undefined> {
    const sender = canonicalAddress(socket.remoteAddress ?? "");
    if (!sender) return undefined;
    let address: string | undefined = sender;
    let opening = await peek(socket, recognize);
    if (opening === "proxy") {
      address = await this.#readProxyHeader(socket, sender);
      if (!address) return undefined;
      opening = await peek(socket, recognize);
    }

    const isTrusted = isLoopback(sender) || this.#proxies.has(sender);
    const peer: Peer = {
      address,
      isLoopback: isLoopback(sender) && isLoopback(address),
      isSecure: false,
      serverName: undefined,
      meetsTlsRule: isTrusted || this.#options.allowsPlainText === true,
    };
    switch (opening) {
      case "http":
        return { protocol: "http", socket, peer };
      case "amqp":
        return peer.meetsTlsRule ? { protocol: "amqp", socket, peer } : this.#refusePlainAmqp(socket, peer);
      case "amqpTlsUpgrade":
        socket.read(AMQP_TLS_HEADER.length);
        socket.write(AMQP_TLS_HEADER);
        return this.#identifyInsideTls(socket, peer);
      case "tls":
        return this.#identifyInsideTls(socket, peer);
      case "proxy":
      case undefined:
        return undefined;
    }
  }

  /** Resolves to the client's address, or to nothing if the connection is to be dropped. */
  async #readProxyHeader(socket: Socket, sender: string): Promise<string | undefined> {
    if (!this.#proxies.has(sender)) {
      this.#warn(
        { address: sender },
        "Refused a PROXY header from an address that --trusted-proxy does not name",
      );
      return undefined;
    }
    const header = await peek(socket, parseProxyHeader);
    if (header === "malformed") this.#warn({ address: sender }, "Refused a malformed PROXY header");
    if (header === "malformed" || header === undefined) return undefined;
    socket.read(header.sizeBytes);
    return header.address ?? sender;
  }

  /** A server answers a protocol header that it refuses with the one it wants (AMQP 1.0, 2.2). */
  async #refusePlainAmqp(socket: Socket, { address }: Peer): Promise<undefined> {
    this.#warn({ address }, "Refused AMQP without TLS from off loopback");
    await new Promise((resolve) => socket.once("close", resolve).end(AMQP_TLS_HEADER).resume());
    return undefined;
  }

  async #identifyInsideTls(plainSocket: Socket, plainPeer: Peer): Promise<Identified | undefined> {
    const { certificates } = this.#options;
    const localAddress = canonicalAddress(plainSocket.localAddress ?? "");
    if (!localAddress || plainSocket.destroyed) return undefined;
    let serverName: string | undefined;
    const socket = new TLSSocket(plainSocket, {
      isServer: true,
      secureContext: certificates.contextFor(undefined, localAddress),
      SNICallback(name, reply) {
        serverName = name.toLowerCase();
        reply(null, certificates.contextFor(serverName, localAddress));
      },
    });
    socket.disableRenegotiation();
    // Outside a tls.Server, a fault in the TLS layer is reported only under this name, and ends nothing.
    socket.on("_tlsError", (error: Error) => {
      const reason = systemCode(error);
      if (reason.startsWith("ERR_SSL")) this.#warn({ address: plainPeer.address, reason }, "TLS failed");
      socket.destroy();
    });

    const protocol = await peek(socket, recognize);
    if (protocol !== "amqp" && protocol !== "http") return undefined;
    return { protocol, socket, peer: { ...plainPeer, isSecure: true, serverName, meetsTlsRule: true } };
  }
}
