/** Who holds a namespace's connections. */

import type { FastifyInstance } from "fastify";
import { groupConnections } from "../../capacity/quotas/connection-groups.ts";
import type { Holder } from "../../capacity/quotas/connections.ts";
import { finiteOrNull } from "../../resources/quotas/amounts.ts";
import { type HostAccess, namespaceIn, parameter, readBetween } from "./request.ts";

export interface ConnectionView {
  readonly id: number;
  readonly openedAt: string;
  readonly ageSeconds: number;
  readonly links: number;
  readonly entities: readonly string[];
}

export interface ConnectionGroupView {
  readonly address: string | null;
  readonly library: string;
  /** Null unless all of the group give the same. */
  readonly container: string | null;
  readonly count: number;
  readonly entities: readonly string[];
  /** The oldest first. */
  readonly connections: readonly ConnectionView[];
}

export interface ConnectionsView {
  readonly count: number;
  readonly limit: number | null;
  readonly peak: number;
  /** The largest first. */
  readonly groups: readonly ConnectionGroupView[];
}

type Listed = Holder & { readonly id: number };

export function connectionRoutes(app: FastifyInstance, host: HostAccess): void {
  app.get("/connections", async (request): Promise<ConnectionsView> => {
    const { connections, quotas } = namespaceIn(request, host);
    const { limit, peak } = quotas.gauges.connections;
    const nowMs = quotas.realClock.now();
    const groups = groupConnections(connections.list()).map((group) => viewGroup(group, nowMs));
    return { count: connections.size, limit: finiteOrNull(limit), peak, groups };
  });

  app.delete("/connections/:id", async (request) => {
    const id = readBetween("id", parameter(request, "id"), 1);
    namespaceIn(request, host).connections.close(id);
    return { closed: id };
  });
}

function viewGroup(group: readonly Listed[], nowMs: number): ConnectionGroupView {
  const [{ address = null, library, container = null }] = group as [Listed];
  return {
    address,
    library,
    container: group.every((holder) => holder.container === container) ? container : null,
    count: group.length,
    entities: [...new Set(group.flatMap(({ entities }) => entities))].sort(),
    connections: group.map(({ id, openedAtMs, linkCount, entities }) => ({
      id,
      openedAt: new Date(openedAtMs).toISOString(),
      ageSeconds: Math.floor((nowMs - openedAtMs) / 1000),
      links: linkCount,
      entities,
    })),
  };
}
