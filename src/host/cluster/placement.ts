/** Where each namespace belongs. It is pure, so nodes that see the same cluster agree without a word. */

export interface Candidate {
  readonly id: string;
  readonly poolUnits: number;
  /** False while it starts or drains. */
  readonly isTaking: boolean;
  readonly isDraining: boolean;
}

export interface Tenant {
  readonly keyspaceId: number;
  /** None in the Basic and Standard tiers. */
  readonly units: number;
  readonly updatedAtMs: number;
  /** Undefined if no live node holds its lease. */
  readonly ownerId: string | undefined;
}

export class Placement {
  readonly #nodes: readonly Candidate[];
  readonly #homes = new Map<number, string>();
  readonly #loads = new Map<string, { units: number; count: number }>();

  /** The nodes are the live ones. A namespace moves only if it must, since a move ends its connections. */
  constructor(nodes: readonly Candidate[], tenants: readonly Tenant[]) {
    this.#nodes = nodes.toSorted((one, other) => (one.id < other.id ? -1 : 1));
    for (const { id } of nodes) this.#loads.set(id, { units: 0, count: 0 });
    for (const tenant of tenants) this.#put(tenant, tenant.ownerId);

    // The one that has just grown leaves a full node, not a neighbour.
    for (const tenant of tenants.toSorted(latestFirst)) {
      const owner = nodes.find(({ id }) => id === tenant.ownerId);
      if (owner && tenant.units > 0 && this.freeUnitsOf(owner.id) < 0) this.#moveIfThereIsRoom(tenant);
    }
    for (const tenant of tenants.toSorted(largestFirst)) {
      const home = nodes.find(({ id }) => id === this.homeOf(tenant.keyspaceId));
      if (home?.isDraining) this.#moveIfThereIsRoom(tenant);
      else if (!home) this.#put(tenant, this.#refugeFor(tenant)?.id);
    }
  }

  homeOf(keyspaceId: number): string | undefined {
    return this.#homes.get(keyspaceId);
  }

  /** Below zero if the node holds more than its pool. */
  freeUnitsOf(nodeId: string): number {
    const poolUnits = this.#nodes.find(({ id }) => id === nodeId)?.poolUnits ?? 0;
    return poolUnits - this.#loadOf(nodeId).units;
  }

  #moveIfThereIsRoom(tenant: Tenant): void {
    const target = this.#emptiestWithRoom(tenant);
    if (target) this.#put(tenant, target.id);
  }

  /** A crowded or a draining node is better than none: the namespace moves on when there is room. */
  #refugeFor(tenant: Tenant): Candidate | undefined {
    return (
      this.#emptiestWithRoom(tenant) ??
      this.#emptiest(this.#nodes.filter(({ isTaking }) => isTaking)) ??
      this.#emptiest(this.#nodes.filter(({ isDraining }) => isDraining))
    );
  }

  #emptiestWithRoom({ units }: Tenant): Candidate | undefined {
    const hasRoom = ({ id }: Candidate) => units === 0 || this.freeUnitsOf(id) >= units;
    return this.#emptiest(this.#nodes.filter((node) => node.isTaking && hasRoom(node)));
  }

  #emptiest(nodes: readonly Candidate[]): Candidate | undefined {
    return nodes.toSorted((one, other) => {
      const [oneLoad, otherLoad] = [this.#loadOf(one.id), this.#loadOf(other.id)];
      return oneLoad.units - otherLoad.units || oneLoad.count - otherLoad.count;
    })[0];
  }

  #put({ keyspaceId, units }: Tenant, nodeId: string | undefined): void {
    if (nodeId === undefined || !this.#loads.has(nodeId)) return;
    const former = this.#loadOf(this.homeOf(keyspaceId));
    former.units -= units;
    former.count--;
    const load = this.#loadOf(nodeId);
    load.units += units;
    load.count++;
    this.#homes.set(keyspaceId, nodeId);
  }

  #loadOf(nodeId = "") {
    return this.#loads.get(nodeId) ?? { units: 0, count: 0 };
  }
}

function latestFirst(one: Tenant, other: Tenant): number {
  return other.updatedAtMs - one.updatedAtMs || other.keyspaceId - one.keyspaceId;
}

function largestFirst(one: Tenant, other: Tenant): number {
  return other.units - one.units || one.keyspaceId - other.keyspaceId;
}
