/** Opens ports, hands each connection to its protocol, and ends them all at the stop. */

import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { type ServeOptions, serveAmqp } from "../api/amqp/serve.ts";
import type { Certificates } from "../auth/certificates/certificates.ts";
import { Strangers, strangerOf } from "../auth/strangers.ts";
import { sparingWarnings } from "../log.ts";
import type { Clock } from "../time/clock.ts";
import { isOwnPageHost } from "./addresses.ts";
import type { HostedNamespace, OpenPort } from "./hosted-namespace.ts";
import type { HttpServer } from "./http/http-server.ts";
import type { AmqpArrival, Owner, Site } from "./http/site.ts";
import type { Settings } from "./settings.ts";
import { listen } from "./transport/listen.ts";

/** How long clients get to read their last replies and hang up. */
const FAREWELL_MS = 1_000;

export interface AmqpGuard extends Pick<ServeOptions, "filterOutput"> {
  /** Gives what is to serve a client that names this namespace, or throws to refuse it. */
  admit?(namespace: HostedNamespace): HostedNamespace;
}

export class Gateway {
  readonly #settings: Settings;
  readonly #certificates: Certificates;
  readonly #realClock: Clock;
  readonly #strangers: Strangers;
  readonly #ports = new Set<OpenPort>();
  readonly #streams = new Set<Duplex>();
  readonly #amqpConnections = new Set<{ close(): void }>();
  /** Connections that come during the start wait for it. */
  readonly #site: Promise<Site>;
  #giveSite: (site: Site) => void = () => {};
  #httpServer: Promise<HttpServer> | undefined;
  #onAllEnded = () => {};
  #isStopping = false;

  constructor(settings: Settings, certificates: Certificates, realClock: Clock) {
    this.#settings = settings;
    this.#certificates = certificates;
    this.#realClock = realClock;
    const warn = sparingWarnings(settings.log, realClock);
    this.#strangers = new Strangers(() =>
      warn({}, "Dropped a connection that had shown no credential, for room."),
    );
    this.#site = new Promise((resolve) => {
      this.#giveSite = resolve;
    });
  }

  async listen(port: number, owner: Owner, host = this.#settings.host): Promise<OpenPort> {
    const listener = await listen({
      port,
      hosts: [host],
      certificates: this.#certificates,
      trustedProxies: this.#settings.trustedProxies,
      allowsPlainText: this.#settings.isEmulator,
      isOwnPageHost: (host) => isOwnPageHost(this.#settings, host),
      realClock: this.#realClock,
      log: this.#settings.log,
      onAmqp: (stream, peer) => this.#takeAmqp({ stream, peer, owner, dialledHost: peer.serverName }),
      onHttp: (socket) => this.take(socket, (site) => this.serveHttp(site, socket, owner)),
    });
    const close = () => {
      if (this.#ports.delete(openPort)) listener.close();
    };
    const openPort = { port: listener.port, close };
    this.#ports.add(openPort);
    return openPort;
  }

  serve(site: Site): void {
    this.#giveSite(site);
  }

  /** The connections that are open go on, so that their commits can still be answered. */
  stopListening(): void {
    this.#isStopping = true;
    for (const port of this.#ports) port.close();
    void this.#httpServer?.then((server) => server.stopKeepingAlive());
  }

  async close(): Promise<void> {
    this.stopListening();
    for (const connection of this.#amqpConnections) connection.close();
    const httpServer = await this.#httpServer;
    await httpServer?.close();
    if (this.#streams.size === 0) return;

    const deadline = this.#realClock.at(this.#realClock.now() + FAREWELL_MS, () => {
      for (const stream of this.#streams) stream.destroy();
    });
    await new Promise<void>((resolve) => {
      this.#onAllEnded = resolve;
    });
    deadline.cancel();
  }

  /** Serves the stream once the host has started, and sees that it ends at the stop. */
  take(stream: Duplex, serve: (site: Site) => void | Promise<void>): void {
    this.#streams.add(stream);
    stream.on("close", () => {
      this.#streams.delete(stream);
      if (this.#streams.size === 0) this.#onAllEnded();
    });
    this.#site.then(serve).catch((err) => {
      this.#settings.log.error({ err }, "A connection could not be served.");
      stream.destroy();
    });
  }

  serveAmqp(site: Site, { stream, peer, owner, dialledHost }: AmqpArrival, guard: AmqpGuard = {}): void {
    if (this.#isStopping) stream.destroy();
    if (stream.destroyed) return;
    this.#strangers.watch(stream);
    let namespace: HostedNamespace | undefined;
    const connection = serveAmqp(stream, {
      resolveNamespace: (hostname) => {
        namespace?.clients.delete(connection);
        const named = site.addresses.namespaceAt(owner, hostname || dialledHost);
        namespace = guard.admit?.(named) ?? named;
        namespace.clients.add(connection);
        return namespace;
      },
      realClock: this.#realClock,
      log: this.#settings.log,
      remoteAddress: peer.address,
      stranger: strangerOf(stream),
      filterOutput: guard.filterOutput,
    });
    this.#amqpConnections.add(connection);
    stream.on("close", () => {
      this.#amqpConnections.delete(connection);
      namespace?.clients.delete(connection);
    });
  }

  async serveHttp(site: Site, socket: Socket, owner: Owner): Promise<void> {
    if (!this.#isStopping) this.#httpServer ??= this.#loadHttpServer(site);
    const server = await this.#httpServer;
    if (this.#isStopping) socket.destroy();
    if (socket.destroyed) return;
    server?.accept(socket, owner);
    this.#strangers.watch(socket);
  }

  #takeAmqp(arrival: AmqpArrival): void {
    this.#strangers.watch(arrival.stream);
    this.take(arrival.stream, (site) =>
      site.routing ? site.routing.amqp.fromClient(site, arrival) : this.serveAmqp(site, arrival),
    );
  }

  async #loadHttpServer(site: Site): Promise<HttpServer> {
    const { HttpServer } = await import("./http/http-server.ts");
    return new HttpServer(site, (stream, peer, owner) => {
      this.#takeAmqp({ stream, peer, owner, dialledHost: peer.host });
    });
  }
}
