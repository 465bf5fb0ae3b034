/** The door for HTTP: health, the rules on TLS and origins, WebSocket upgrades, and then the APIs. */

import { createServer, IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { FastifyInstance } from "fastify";
import { errorBody } from "../../api/host/error-body.ts";
import { carryOver } from "../../auth/strangers.ts";
import { transportErrors } from "../../errors/access.ts";
import { toBuswayError } from "../../errors/busway-error.ts";
import { hostErrors } from "../../errors/host.ts";
import { isOwnPageHost } from "../addresses.ts";
import type { HostedNamespace } from "../hosted-namespace.ts";
import { CHALLENGE_HEADER, identityProof, PROOF_HEADER } from "../identity.ts";
import { hasForeignOrigin, localTarget, type RequestPeer, requestPeer } from "../transport/requests.ts";
import { acceptAmqpWebSocket, type Upgrade } from "../transport/websocket.ts";
import { DOOR_ROUTES } from "./door-routes.ts";
import { HttpLoad } from "./http-load.ts";
import type { RelayDoor } from "./relay-door.ts";
import type { Owner, Site } from "./site.ts";

const HEADERS_MS_MAX = 30_000;
const REQUEST_MS_MAX = 120_000;
/** Ends a connection whose answer is not being read. Every long poll is shorter. */
const SILENCE_MS_MAX = 360_000;
const TIMEOUT_CHECK_MS = 5_000;
/** Longer than balancers keep an idle connection, so that they never reuse one that we are closing. */
const KEEP_ALIVE_MS = 72_000;
/** Azure allows a message 64 KB of properties, which the REST API carries as headers. */
export const HEADER_BYTES_MAX = 128 * 1024;

type WebSocketHandler = (stream: Duplex, peer: RequestPeer, owner: Owner) => void;

/** Java's client offers to upgrade every plain request to HTTP/2. Such a request must be served as it is. */
class Request extends IncomingMessage {
  get upgrade(): boolean {
    return (
      this.headers.upgrade !== undefined &&
      (DOOR_ROUTES.amqpWebSocket(this) || DOOR_ROUTES.relayWebSocket(this))
    );
  }

  set upgrade(_isOffered: boolean) {}
}

export class HttpServer {
  readonly #site: Site;
  readonly #onWebSocket: WebSocketHandler;
  readonly #server: Server;
  readonly #owners = new WeakMap<Duplex, Owner>();
  readonly #load = new HttpLoad();
  #apis: Promise<FastifyInstance> | undefined;
  #relayDoor: Promise<RelayDoor> | undefined;
  #isStopping = false;

  constructor(site: Site, onWebSocket: WebSocketHandler) {
    this.#site = site;
    this.#onWebSocket = onWebSocket;
    this.#server = createServer({
      IncomingMessage: Request,
      requestTimeout: REQUEST_MS_MAX,
      connectionsCheckingInterval: TIMEOUT_CHECK_MS,
      keepAliveTimeout: KEEP_ALIVE_MS,
      maxHeaderSize: HEADER_BYTES_MAX,
    });
    this.#server.headersTimeout = HEADERS_MS_MAX;
    this.#server.timeout = SILENCE_MS_MAX;
    this.#server.on("request", (request, response) => void this.#answer(request, response));
    this.#server.on("upgrade", (request, socket, head) => void this.#upgrade({ request, socket, head }));
    // A server that is handed its sockets applies no timeouts until it has emitted this.
    this.#server.emit("listening");
  }

  accept(socket: Socket, owner: Owner): void {
    this.#owners.set(socket, owner);
    this.#load.add(socket);
    this.#server.emit("connection", socket);
    socket.resume();
  }

  /** From here on a connection ends with its request. */
  stopKeepingAlive(): void {
    this.#isStopping = true;
    this.#server.closeIdleConnections();
  }

  async close(): Promise<void> {
    this.#server.close();
    await (await this.#apis)?.close();
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { settings, routing } = this.#site;
    request.url = localTarget(request);
    response.once("close", () => this.#isStopping && this.#server.closeIdleConnections());
    const overload = this.#load.refusalOf(response);
    if (overload)
      return sendJson(response.setHeader("connection", "close"), overload.status, errorBody(overload));
    if (hasForeignOrigin(request, settings.allowedOrigins)) {
      return sendJson(response, 403, errorBody(transportErrors.foreignOrigin()));
    }
    allowOrigin(request, response);
    if (DOOR_ROUTES.health(request)) return this.#answerHealth(request, response);
    const { meetsTlsRule, host } = requestPeer(request);
    if (!meetsTlsRule) return sendJson(response, 403, errorBody(transportErrors.tlsRequired()));
    // A page that reads from its own origin sends no `Origin`.
    if (!isOwnPageHost(settings, host)) {
      return sendJson(response, 401, errorBody(hostErrors.foreignHost(host ?? "")));
    }
    if (DOOR_ROUTES.preflight(request)) return answerPreflight(request, response);
    if (
      routing &&
      (await routing.http.route(this.#site, request, response, this.#owners.get(request.socket)))
    )
      return;

    try {
      const relay = this.#relayNamespaceOf(request);
      if (relay && (await this.#openRelayDoor()).takeRequest(relay, response)) return;
      this.#apis ??= this.#loadApis();
      (await this.#apis).routing(request, response);
    } catch (err) {
      settings.log.error({ err }, "The HTTP APIs could not be loaded.");
      sendJson(response, 500, errorBody(toBuswayError(err)));
    }
  }

  #answerHealth({ headers }: IncomingMessage, response: ServerResponse): void {
    const { namespaces, identitySecret, routing } = this.#site;
    const challenge = headers[CHALLENGE_HEADER];
    if (challenge) response.setHeader(PROOF_HEADER, identityProof(identitySecret, String(challenge)));
    if (routing?.isReady ?? namespaces.areAllServing) sendJson(response, 200, { status: "healthy" });
    else sendJson(response, 503, { status: "unhealthy" });
  }

  async #loadApis(): Promise<FastifyInstance> {
    const { createApis } = await import("./apis.ts");
    return createApis(this.#site, (request) => this.#owners.get(request.socket));
  }

  #relayNamespaceOf(request: IncomingMessage): HostedNamespace | undefined {
    try {
      const namespace = this.#site.addresses.namespaceAt(
        this.#owners.get(request.socket),
        requestPeer(request).host,
      );
      return namespace.description.kind === "Relay" ? namespace : undefined;
    } catch {
      // The APIs refuse an unknown namespace, each in its own form.
      return undefined;
    }
  }

  #openRelayDoor(): Promise<RelayDoor> {
    this.#relayDoor ??= import("./relay-door.ts").then(({ RelayDoor }) => new RelayDoor(this.#site));
    return this.#relayDoor;
  }

  async #upgrade(upgrade: Upgrade): Promise<void> {
    const owner = this.#owners.get(upgrade.socket);
    this.#load.remove(upgrade.socket);
    if (DOOR_ROUTES.relayWebSocket(upgrade.request)) {
      if (await this.#site.routing?.http.routeUpgrade(this.#site, upgrade, owner)) return;
      return (await this.#openRelayDoor()).takeUpgrade(owner, upgrade);
    }
    const stream = await acceptAmqpWebSocket(upgrade, this.#site.settings.allowedOrigins);
    if (!stream) return;
    carryOver(upgrade.socket, stream);
    this.#onWebSocket(stream, requestPeer(upgrade.request), owner);
  }
}

function allowOrigin({ headers }: IncomingMessage, response: ServerResponse): void {
  if (headers.origin === undefined) return;
  response.setHeader("access-control-allow-origin", headers.origin);
  response.setHeader("access-control-expose-headers", "*");
  response.setHeader("vary", "origin");
}

function answerPreflight({ headers }: IncomingMessage, response: ServerResponse): void {
  response.writeHead(204, {
    "access-control-allow-methods": "GET, PUT, POST, PATCH, DELETE",
    "access-control-allow-headers": headers["access-control-request-headers"] ?? "",
  });
  response.end();
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.statusCode = status;
  response.setHeader("content-type", "application/json; charset=utf-8");
  response.setHeader("cache-control", "no-store");
  response.end(JSON.stringify(body));
}
