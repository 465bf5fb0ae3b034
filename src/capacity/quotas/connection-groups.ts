/** Sorts connections by who holds them, so that a leak stands out. */

import type { Holder } from "./connections.ts";

/**
 * By address and library. Where several connections give the same container name they are one process's,
 * and form a group of their own. The largest group comes first, and each keeps its order.
 */
export function groupConnections<Connection extends Holder>(
  connections: readonly Connection[],
): Connection[][] {
  const clients = grouped(connections, ({ address }) => address).flatMap((atAddress) =>
    grouped(atAddress, ({ library }) => library),
  );
  const groups = clients.flatMap((client) => {
    const named = grouped(client, ({ container }) => container);
    const processes = new Set(named.filter((group) => group.length > 1).map(([holder]) => holder?.container));
    return grouped(client, ({ container }) => processes.has(container) && container);
  });
  return groups.sort((left, right) => right.length - left.length);
}

function grouped<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[][] {
  const groups = new Map<unknown, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}
