/** Sorts connections by who holds them, so that a leak stands out. */

import type { Holder } from "./connections.ts";

/**
 * By address and library. Where several connections give the same container name they are one process's,
 * and form a group of their own. The largest group comes first, and each keeps its order.
 */
export function groupConnections<Connection extends Holder>(
  connections: readonly Connection[],
): Connection[][] {
  const clientOf = ({ address, library }: Holder) => JSON.stringify([address, library]);
  const processOf = (holder: Holder) => `${clientOf(holder)}${holder.container}`;
  const byProcess = grouped(connections, processOf);
  const isOfProcess = (holder: Holder) => (byProcess.get(processOf(holder))?.length ?? 0) > 1;
  const groups = grouped(connections, (holder) =>
    isOfProcess(holder) ? processOf(holder) : clientOf(holder),
  );
  return [...groups.values()].sort((left, right) => right.length - left.length);
}

function grouped<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}
