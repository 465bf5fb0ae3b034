/** Which node may write each keyspace. A lease lasts while its node renews itself, by the database's clock. */

import { checkKeyspaceId } from "../keys.ts";
import type { Connections } from "./connections.ts";

export interface Lease {
  readonly keyspaceId: number;
  readonly nodeId: string;
  readonly address: string;
  readonly fence: number;
  readonly isAlive: boolean;
}

/** One unbroken holding of a lease by this node. */
export interface Tenure {
  readonly keyspaceId: number;
  readonly fence: number;
  epoch: number;
  /** The database may not have this epoch yet, so a commit that was given up could still land. */
  isInDoubt: boolean;
}

const LIST = `
  SELECT keyspace::float8 AS "keyspaceId", node AS "nodeId", address, fence::float8,
    expires_at > clock_timestamp() AS "isAlive"
  FROM busway.leases JOIN busway.nodes ON id = node ORDER BY keyspace`;

const RELEASE = `
  DELETE FROM busway.leases WHERE keyspace = ANY ($1) AND node = $2 RETURNING pg_notify('busway', 'leases')`;

const HAND_OVER = `
  UPDATE busway.leases SET node = $3, fence = DEFAULT, epoch = 0
  WHERE keyspace = $1 AND node = $2 AND EXISTS (SELECT FROM busway.nodes WHERE id = $3 AND expires_at > clock_timestamp())
  RETURNING pg_notify('busway', 'leases')`;

/** It writes even if the epoch is there already, and so waits until the standby has all that came before. */
const RAISE_EPOCH = "UPDATE busway.leases SET epoch = $3 WHERE keyspace = $1 AND fence = $2 AND epoch <= $3";

export class Leases {
  readonly nodeId: string;
  readonly #connections: Connections;
  readonly #tenures = new Map<number, Tenure>();
  /** What may be in this node's name against its will. Renewals would keep it from the others for ever. */
  readonly #unwanted = new Set<number>();

  /** There must be one connection, so that calls take effect in their order. */
  constructor(connections: Connections, nodeId: string) {
    this.#connections = connections;
    this.nodeId = nodeId;
  }

  /** True if it was free, had expired or was in this node's name. Handles opened earlier can no longer write. */
  async acquire(keyspaceId: number): Promise<boolean> {
    checkKeyspaceId(keyspaceId);
    this.#unwanted.delete(keyspaceId);
    try {
      const [row] = await this.#connections.query<{ fence: number | null }>(
        "SELECT busway.acquire($1, $2)::float8 AS fence",
        [keyspaceId, this.nodeId],
      );
      if (!row?.fence) return false;
      this.#unwanted.delete(keyspaceId);
      this.#tenures.set(keyspaceId, { keyspaceId, fence: row.fence, epoch: 0, isInDoubt: false });
      return true;
    } catch (error) {
      this.#giveUp(keyspaceId);
      throw error;
    }
  }

  /** If it fails, the next renewal finishes it. */
  release(keyspaceId: number): Promise<void> {
    this.#giveUp(keyspaceId);
    return this.releaseUnwanted();
  }

  /** The receiver then acquires it. False, and nothing changes, if it is not ours or the receiver is not alive. */
  async handOver(keyspaceId: number, toNodeId: string): Promise<boolean> {
    const moved = await this.#connections.query(HAND_OVER, [keyspaceId, this.nodeId, toNodeId]);
    if (moved.length > 0) this.#tenures.delete(keyspaceId);
    return moved.length > 0;
  }

  /** As far as this node has heard. */
  holds(keyspaceId: number): boolean {
    return this.#tenures.has(keyspaceId);
  }

  list(): Promise<Lease[]> {
    return this.#connections.query(LIST);
  }

  tenureOf(keyspaceId: number): Tenure | undefined {
    return this.#tenures.get(keyspaceId);
  }

  isCurrent(tenure: Tenure): boolean {
    return this.#tenures.get(tenure.keyspaceId) === tenure;
  }

  end(tenure: Tenure): void {
    if (this.isCurrent(tenure)) this.#tenures.delete(tenure.keyspaceId);
  }

  /** Ends every tenure but those that the database lists. */
  keepOnly(fences: Readonly<Record<number, number>>): void {
    for (const tenure of this.#tenures.values()) {
      if (fences[tenure.keyspaceId] !== tenure.fence) this.end(tenure);
    }
  }

  /** Afterwards, a commit of an earlier epoch has either landed or never will. */
  async settle(tenure: Tenure): Promise<void> {
    const { keyspaceId, fence, epoch } = tenure;
    await this.#connections.query(RAISE_EPOCH, [keyspaceId, fence, epoch]);
    if (tenure.epoch === epoch) tenure.isInDoubt = false;
  }

  async releaseUnwanted(): Promise<void> {
    const keyspaceIds = [...this.#unwanted];
    if (keyspaceIds.length === 0) return;
    await this.#connections.query(RELEASE, [keyspaceIds, this.nodeId]);
    for (const keyspaceId of keyspaceIds) this.#unwanted.delete(keyspaceId);
  }

  #giveUp(keyspaceId: number): void {
    this.#tenures.delete(keyspaceId);
    this.#unwanted.add(keyspaceId);
  }
}
