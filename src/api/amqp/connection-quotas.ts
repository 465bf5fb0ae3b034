/** Holds one connection to its namespace's quotas: on connections, on links, and on idleness. */

import type { Connection } from "../../amqp/connection.ts";
import type { Open } from "../../amqp/performatives.ts";
import type { AnyLink } from "../../amqp/session.ts";
import type { CountedConnection, Holder } from "../../capacity/quotas/connections.ts";
import type { BuswayError } from "../../errors/busway-error.ts";
import { quotaErrors } from "../../errors/quotas.ts";
import type { ServedNamespace } from "../served-namespace.ts";
import type { Claims } from "./claims.ts";
import { libraryOf, shortened } from "./client-library.ts";
import { OpenLinks } from "./open-links.ts";

/** So that what is idle is closed at most half of its limit late. */
const LOOKS_PER_LIMIT = 4;

interface QuotaClient {
  readonly connection: Connection;
  readonly namespace: ServedNamespace;
  readonly claims: Claims;
  guarded(work: () => void): void;
}

export class ConnectionQuotas implements CountedConnection {
  isAdmitted = false;
  readonly #client: QuotaClient;
  readonly #identity: Omit<Holder, "linkCount" | "entities">;
  /** Apart from those of `$cbs`, which keep no connection open. */
  readonly #links = new OpenLinks();
  #idleQuota: "idleNewConnection" | "idleConnection" = "idleNewConnection";
  /** Undefined if a link has been asked for since the last look. */
  #emptyAtMs: number | undefined;

  constructor(client: QuotaClient, open: Open, address: string | undefined, openedAtMs: number) {
    this.#client = client;
    const container = shortened(open.containerId);
    this.#identity = { address, library: libraryOf(open.properties), container, openedAtMs };
  }

  /** A connection counts from its first valid credential, so that strangers cannot use up the quota. */
  admit(): boolean {
    const { namespace, claims, connection } = this.#client;
    this.isAdmitted = claims.hasHadGrant && !connection.isClosed && namespace.connections.admit(this);
    return this.isAdmitted;
  }

  release(): void {
    this.#client.namespace.connections.release(this);
  }

  checkLinkCount(): void {
    const { namespace, connection, claims } = this.#client;
    const { quotas } = namespace;
    const { linkCount } = connection.usage;
    if (!claims.hasHadGrant || quotas.gauges.links.admits(linkCount)) return;
    throw quotas.refusal("links", linkCount - 1, quotaErrors.links(quotas.limits.links));
  }

  /**
   * Past the connection quota it is the link that is refused, since the SDKs report a closed connection as a
   * timeout. The connection stays, and its next link is let in if there is room by then.
   */
  admitLink(link: AnyLink): void {
    const { namespace, claims } = this.#client;
    this.#emptyAtMs = undefined;
    if (claims.hasHadGrant && !this.admit()) throw namespace.connections.refusal();
    this.#idleQuota = "idleConnection";
    this.#links.add(link);
  }

  closeWhenIdle(link: AnyLink): void {
    this.#links.watch(link);
  }

  /** Closes what has been idle for too long, and returns when to call again. */
  closeIdle(nowMs: number): number {
    const { quotas } = this.#client.namespace;
    const { idleLink, [this.#idleQuota]: idleConnection } = quotas.limits;
    for (const [link, idleMs] of this.#links.look(nowMs)) {
      if (idleMs >= idleLink) link.close(quotas.refusal("idleLink", idleMs, quotaErrors.idleLink(idleLink)));
    }
    if (this.#links.count === 0) {
      this.#emptyAtMs ??= nowMs;
      const idleMs = nowMs - this.#emptyAtMs;
      if (idleMs >= idleConnection) {
        this.close(quotas.refusal(this.#idleQuota, idleMs, quotaErrors.idleConnection(idleConnection)));
      }
    }
    const shortestMs = Math.min(idleLink, idleConnection, quotas.limits.idleConnection);
    return nowMs + shortestMs / LOOKS_PER_LIMIT;
  }

  describe(): Holder {
    const paths = this.#client.claims.paths.map((path) => path.replace(/\/\$management$/i, ""));
    const { linkCount } = this.#client.connection.usage;
    const { address, library, container, openedAtMs } = this.#identity;
    return { address, library, container, openedAtMs, linkCount, entities: [...new Set(paths)].sort() };
  }

  close(reason: BuswayError): void {
    this.#client.guarded(() => this.#client.connection.close(reason));
  }
}
