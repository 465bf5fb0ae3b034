/** The cluster as its operator sees it, and what the operator may do to a node. */

import { setTimeout } from "node:timers/promises";
import type { ClusterAdmin, ClusterView, NodeView } from "../../../api/host/cluster-view.ts";
import { controlErrors } from "../../../errors/control.ts";
import { finiteOrNull } from "../../../resources/quotas/amounts.ts";
import type { HostedNamespace } from "../../hosted-namespace.ts";
import type { Namespaces } from "../../namespaces.ts";
import type { Cluster, NodeStatus } from "../contract.ts";

const POLL_MS = 50;
/** A move takes less than a second, so after this long without one there is no room for the rest. */
const STANDSTILL_MS = 5_000;

export function clusterAdmin(cluster: Cluster, namespaces: Namespaces): ClusterAdmin {
  function namespacesOn({ isAlive, keyspaceIds }: NodeStatus): HostedNamespace[] {
    const leased = new Set(isAlive ? keyspaceIds : []);
    return namespaces.list().filter(({ record }) => leased.has(record.keyspaceId));
  }

  function viewNode(node: NodeStatus): NodeView {
    const held = namespacesOn(node).map(({ description }) => description);
    return {
      name: node.name,
      id: node.id,
      state: stateOf(node, held.length),
      address: node.sharedPort === undefined ? null : `${node.host}:${node.sharedPort}`,
      nodeAddress: node.address,
      poolUnits: finiteOrNull(node.poolUnits),
      usedUnits: held.reduce((sum, { units = 0 }) => sum + units, 0),
      namespaces: held.map(({ name }) => name),
      startedAt: new Date(node.startedAtMs).toISOString(),
    };
  }

  async function status(): Promise<ClusterView> {
    const all = await cluster.status();
    // A node that was killed stays on the list until its successor, which has its name, is up.
    const isReplaced = (node: NodeStatus) =>
      !node.isAlive && all.some((other) => other.name === node.name && other.startedAtMs > node.startedAtMs);
    const nodes = all.filter((node) => !isReplaced(node)).map(viewNode);
    nodes.sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
    const owners = new Map(nodes.flatMap((node) => node.namespaces.map((name) => [name, node.name])));
    return {
      node: cluster.nodeName,
      nodes,
      namespaces: namespaces.list().map(({ description: { name, tier, units = null } }) => {
        return { name, tier, units, node: owners.get(name) ?? null };
      }),
    };
  }

  async function findNode(nameOrId: string): Promise<NodeView> {
    const running = (await status()).nodes.filter(({ state }) => state !== "down");
    const found = running.filter(
      ({ name, id }) => id === nameOrId || name.toLowerCase() === nameOrId.toLowerCase(),
    );
    if (found.length > 1)
      throw controlErrors.nameOfSeveralNodes(
        nameOrId,
        found.map(({ id }) => id),
      );
    if (!found[0])
      throw controlErrors.unknownNode(
        nameOrId,
        running.map(({ name }) => name),
      );
    return found[0];
  }

  async function drain(nameOrId: string): Promise<void> {
    let node = await findNode(nameOrId);
    await cluster.setDraining(node.id, true);
    let movedAtMs = performance.now();
    while (node.namespaces.length > 0) {
      if (performance.now() - movedAtMs > STANDSTILL_MS)
        throw controlErrors.notDrained(node.name, node.namespaces);
      await setTimeout(POLL_MS);
      const count = node.namespaces.length;
      node = await findNode(node.id);
      if (node.namespaces.length < count) movedAtMs = performance.now();
    }
  }

  return {
    status,
    drain,
    undrain: async (nameOrId) => cluster.setDraining((await findNode(nameOrId)).id, false),
    move: async (name, nameOrId) => cluster.move(namespaces.get(name), (await findNode(nameOrId)).id),
  };
}

function stateOf(node: NodeStatus, namespaceCount: number): NodeView["state"] {
  const { isAlive, isStarted, isStopping, isDraining } = node;
  if (!isAlive) return "down";
  if (isStopping) return "stopping";
  if (isDraining) return namespaceCount > 0 ? "draining" : "drained";
  return isStarted ? "up" : "starting";
}
