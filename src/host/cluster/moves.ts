/** Moves a namespace to the node that an operator names. */

import { clusterErrors } from "../../errors/cluster.ts";
import type { HostedNamespace } from "../hosted-namespace.ts";
import type { Cluster } from "./contract.ts";
import type { Membership } from "./membership.ts";
import type { Ownership } from "./ownership.ts";

interface Move {
  readonly keyspaceId: number;
  readonly nodeId: string;
}

interface MoveParts {
  readonly cluster: Cluster;
  readonly membership: Membership;
  readonly ownership: Ownership;
  list(): HostedNamespace[];
}

export class Moves {
  readonly #parts: MoveParts;

  constructor(parts: MoveParts) {
    this.#parts = parts;
    parts.cluster.handle("handOver", async (move: Move) => {
      await parts.ownership.handOver(await this.#servedHere(move), move.nodeId);
    });
    parts.cluster.handle("awaitArrival", async (move: Move) => void (await this.#servedHere(move)));
  }

  async move(namespace: HostedNamespace, nodeId: string): Promise<void> {
    const { cluster, membership } = this.#parts;
    await membership.refresh();
    const ownerId = await cluster.ownerOf(namespace);
    const move: Move = { keyspaceId: namespace.record.keyspaceId, nodeId };
    if (ownerId !== nodeId) await cluster.call(ownerId, "handOver", move);
    await cluster.call(nodeId, "awaitArrival", move);
    await membership.refresh();
  }

  /** It waits for a namespace that is being opened here. */
  async #servedHere({ keyspaceId }: Move): Promise<HostedNamespace> {
    const { cluster, membership, list } = this.#parts;
    await membership.refresh();
    const namespace = list().find(({ record }) => record.keyspaceId === keyspaceId);
    if (!namespace) throw clusterErrors.nodeOutOfReach();
    if ((await cluster.ownerOf(namespace)) === cluster.nodeId) return namespace;
    throw clusterErrors.noOwner(namespace.description.name);
  }
}
