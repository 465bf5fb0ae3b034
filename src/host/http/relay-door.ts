/** Which requests are Relay's, and what it is told of them. Loaded with the first that may be. */

import type { IncomingMessage, ServerResponse } from "node:http";
import { isRelayAdministration } from "../../api/atom/relay-requests.ts";
import type { Caller, RelayContext } from "../../api/relay/call.ts";
import { serveHandshake, serveRequest } from "../../api/relay/serve.ts";
import { transportErrors } from "../../errors/access.ts";
import { toBuswayError } from "../../errors/busway-error.ts";
import type { HostedNamespace } from "../hosted-namespace.ts";
import { hasForeignOrigin, localTarget, requestPeer } from "../transport/requests.ts";
import { refuseUpgrade, type Upgrade } from "../transport/websocket.ts";
import { isForHost } from "./host-requests.ts";
import type { Site } from "./site.ts";

export class RelayDoor {
  readonly #site: Site;

  constructor(site: Site) {
    this.#site = site;
  }

  /** Says whether it has taken the request. */
  takeRequest(namespace: HostedNamespace, response: ServerResponse): boolean {
    const request = response.req;
    if (isForHost(request) || isRelayAdministration(request, namespace.hybridConnections)) return false;
    void serveRequest(this.#contextOf(namespace), response, this.#callerOf(namespace, request));
    return true;
  }

  takeUpgrade(owner: HostedNamespace | undefined, { request, socket, head }: Upgrade): undefined {
    const { addresses, settings } = this.#site;
    const { host, meetsTlsRule } = requestPeer(request);
    if (!meetsTlsRule) return refuseUpgrade(socket, 403, transportErrors.tlsRequired());
    if (hasForeignOrigin(request, settings.allowedOrigins)) {
      return refuseUpgrade(socket, 403, transportErrors.foreignOrigin());
    }
    request.url = localTarget(request);
    if (head.length > 0) socket.unshift(head);
    try {
      const namespace = addresses.namespaceAt(owner, host);
      void serveHandshake(this.#contextOf(namespace), request, this.#callerOf(namespace, request));
    } catch (thrown) {
      const error = toBuswayError(thrown);
      refuseUpgrade(socket, error.status, error);
    }
  }

  #contextOf(namespace: HostedNamespace): RelayContext {
    return { namespace, realClock: this.#site.realClock, log: this.#site.settings.log };
  }

  #callerOf(namespace: HostedNamespace, request: IncomingMessage): Caller {
    const { address, host, isSecure } = requestPeer(request);
    if (host !== undefined && (isSecure || !this.#site.settings.publicUrl))
      return { address, host, isSecure };
    // A proxy may have taken TLS off without saying so.
    const own = new URL(this.#site.addresses.urlOf(namespace));
    const isOwn = host === undefined || host.replace(/:443$/, "") === own.host;
    return { address, host: host ?? own.host, isSecure: isOwn && own.protocol === "https:" };
  }
}
