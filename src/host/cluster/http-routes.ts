/** Takes each HTTP request, and each upgrade, to the owner of its namespace. */

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { element, elements } from "../../api/http/xml-writer.ts";
import { strangerOf, vouchFor } from "../../auth/strangers.ts";
import { toBuswayError } from "../../errors/busway-error.ts";
import { clusterErrors } from "../../errors/cluster.ts";
import type { HostedNamespace } from "../hosted-namespace.ts";
import { isForHost } from "../http/host-requests.ts";
import type { Owner, Site } from "../http/site.ts";
import { registerHttpSocket, requestPeer } from "../transport/requests.ts";
import { TrustedProxies } from "../transport/trusted-proxies.ts";
import { refuseUpgrade, type Upgrade } from "../transport/websocket.ts";
import type { NodeStatus } from "./contract.ts";
import type { HttpGreeting } from "./greetings.ts";
import { HttpProxy } from "./http-proxy.ts";
import { writeValue } from "./links.ts";
import { HERE } from "./locator.ts";
import { addressee, namespaceIn, type RouteParts } from "./route-parts.ts";

const HOPS_MAX = 4;
const NO_PROXIES = new TrustedProxies();

export class HttpRoutes {
  readonly #parts: RouteParts;
  readonly #proxy: HttpProxy;
  readonly #greetings = new WeakMap<Duplex, HttpGreeting>();
  readonly #ownPorts = new WeakMap<Duplex, Owner>();

  constructor(parts: RouteParts) {
    this.#parts = parts;
    this.#proxy = new HttpProxy(parts.links);
  }

  async fromNode(site: Site, greeting: HttpGreeting, socket: Socket): Promise<void> {
    const owner = namespaceIn(site, greeting.ownPortOf);
    // Taken for a shared port, its requests would reach the default namespace.
    if (!owner && greeting.ownPortOf !== undefined) return void socket.destroy();
    this.#greetings.set(socket, greeting);
    registerHttpSocket(socket, { peer: greeting.peer, proxies: NO_PROXIES });
    writeValue(socket, true);
    await this.#parts.gateway.serveHttp(site, socket, owner);
  }

  entryIdOf({ socket }: IncomingMessage): string | undefined {
    return this.#greetings.get(socket)?.entryId;
  }

  /** The host's own APIs are served by any node, and forward what concerns one namespace themselves. */
  async route(
    site: Site,
    request: IncomingMessage,
    response: ServerResponse,
    owner: Owner,
  ): Promise<boolean> {
    this.#ownPorts.set(request.socket, owner);
    const namespace = isForHost(request) ? undefined : addressee(site, owner, requestPeer(request).host);
    if (!namespace) return false;
    return this.forward(request, response, namespace).catch((error) => {
      const { status, message } = toBuswayError(error);
      response.shouldKeepAlive = request.complete;
      response.writeHead(status, { "content-type": "application/xml; charset=utf-8" });
      response.end(element("Error", elements({ Code: status, Detail: message })).xml);
      return true;
    });
  }

  async routeUpgrade(site: Site, upgrade: Upgrade, owner: Owner): Promise<boolean> {
    const { request } = upgrade;
    this.#ownPorts.set(request.socket, owner);
    const namespace = addressee(site, owner, requestPeer(request).host);
    if (!namespace) return false;
    const found = await this.#find(request, namespace, (node, greeting) =>
      this.#proxy.upgrade(node, greeting, upgrade),
    ).catch((error) => refuseUpgrade(upgrade.socket, toBuswayError(error).status, error));
    if (found === true) vouchFor(upgrade.socket);
    return found !== HERE;
  }

  async forward(request: IncomingMessage, response: ServerResponse, namespace: HostedNamespace) {
    const onward = await this.#find(request, namespace, (node, greeting) =>
      this.#proxy.begin(node, greeting, request),
    );
    if (onward === HERE) {
      this.#confirmOnlyInTerm(response);
      return false;
    }
    // Only the owner can tell whether it has a credential, and counts it among its own strangers until then.
    const wasStranger = vouchFor(request.socket);
    await this.#proxy.finish(onward, request, response);
    if (wasStranger && response.statusCode >= 400) strangerOf(request.socket)?.enter();
    return true;
  }

  async #find<Reached>(
    request: IncomingMessage,
    namespace: HostedNamespace,
    reach: (node: NodeStatus, greeting: HttpGreeting) => Promise<Reached>,
  ): Promise<Reached | typeof HERE> {
    const { locator, nodeId } = this.#parts;
    if (locator.isLocal(namespace)) return HERE;
    const { entryId = nodeId, hopCount = 0 } = this.#greetings.get(request.socket) ?? {};
    if (hopCount >= HOPS_MAX) throw clusterErrors.noOwner(namespace.description.name);
    if (hopCount > 0) await locator.catchUp(namespace);
    const peer = requestPeer(request);
    const ownPortOf = this.#ownPorts.get(request.socket)?.record.keyspaceId;
    const greeting: HttpGreeting = { kind: "http", peer, ownPortOf, entryId, hopCount: hopCount + 1 };
    return locator.find(namespace, (node) => reach(node, greeting));
  }

  /** A long poll may wake after a pause of the process, with a message that another node has delivered since. */
  #confirmOnlyInTerm(response: ServerResponse): void {
    const { term } = this.#parts.membership;
    const writeHead = response.writeHead.bind(response) as (...head: unknown[]) => ServerResponse;
    response.writeHead = (status: number, ...rest: unknown[]) => {
      if (status < 400 && !term?.isRunning()) response.socket?.destroy();
      return writeHead(status, ...rest);
    };
  }
}
