/** Sorts connections by who holds them, so that a leak stands out. */

import { groupBy } from "../../group-by.ts";
import type { Holder } from "./connections.ts";

/**
 * By address and library. Where several connections give the same container name they are one process's,
 * and form a group of their own. The largest group comes first, and each keeps its order.
 */
export function groupConnections<Connection extends Holder>(
  connections: readonly Connection[],
): Connection[][] {
  const clients = groupBy(connections, ({ address }) => address).flatMap((atAddress) =>
    groupBy(atAddress, ({ library }) => library),
  );
  const groups = clients.flatMap((client) => {
    const named = groupBy(client, ({ container }) => container);
    const processes = new Set(named.filter((group) => group.length > 1).map(([holder]) => holder?.container));
    return groupBy(client, ({ container }) => processes.has(container) && container);
  });
  return groups.sort((left, right) => right.length - left.length);
}
