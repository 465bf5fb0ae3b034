/** Who holds a namespace's connections. */

import type { FastifyInstance } from "fastify";
import { groupConnections } from "../../capacity/quotas/connection-groups.ts";
import type { Holder } from "../../capacity/quotas/connections.ts";
import { readBetween, readOptionalText, Shape } from "../../resources/fields.ts";
import { finiteOrNull } from "../../resources/quotas/amounts.ts";
import { type RefusalView, viewRefusals } from "./quota-view.ts";
import { type HostAccess, namespaceIn, parameter } from "./request.ts";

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
  readonly groupCount: number;
  /** The largest first. */
  readonly groups: readonly ConnectionGroupView[];
  readonly refusals: readonly RefusalView[];
}

const QUERY = new Shape("the query", ["search", "top"]);

type Listed = Holder & { readonly id: number };

export function connectionRoutes(app: FastifyInstance, host: HostAccess): void {
  app.get("/connections", async (request): Promise<ConnectionsView> => {
    const { connections, quotas } = namespaceIn(request, host);
    const { limit, peak } = quotas.gauges.connections;
    const nowMs = quotas.realClock.now();
    const query = QUERY.read(request.query);
    const text = readOptionalText("search", query.search)?.trim().toLowerCase() ?? "";
    // It bounds the groups, and the connections that are listed in each.
    const top = query.top === undefined ? Infinity : readBetween("top", query.top, 1);
    const found = groupConnections(
      connections.list().filter((holder) => text === "" || mentions(holder, text)),
    );
    const groups = found.slice(0, top).map((group) => viewGroup(group, nowMs, top));
    const refusals = quotas.refusals.filter(({ quota }) => quota === "connections").map(viewRefusals);
    return {
      count: connections.size,
      limit: finiteOrNull(limit),
      peak,
      groupCount: found.length,
      groups,
      refusals,
    };
  });

  app.delete("/connections/:id", async (request) => {
    const id = readBetween("id", parameter(request, "id"), 1);
    namespaceIn(request, host).connections.close(id);
    return { closed: id };
  });
}

function mentions({ address, library, container, entities }: Holder, text: string): boolean {
  return [address, library, container, ...entities].some((fact) => fact?.toLowerCase().includes(text));
}

function viewGroup(group: readonly Listed[], nowMs: number, top: number): ConnectionGroupView {
  const [{ address = null, library, container = null }] = group as [Listed];
  return {
    address,
    library,
    container: group.every((holder) => holder.container === container) ? container : null,
    count: group.length,
    entities: [...new Set(group.flatMap(({ entities }) => entities))].sort(),
    connections: group.slice(0, top).map(({ id, openedAtMs, linkCount, entities }) => ({
      id,
      openedAt: new Date(openedAtMs).toISOString(),
      ageSeconds: Math.floor((nowMs - openedAtMs) / 1000),
      links: linkCount,
      entities,
    })),
  };
}
