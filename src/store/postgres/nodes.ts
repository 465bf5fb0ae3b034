/** The cluster's members. */

import { postgresErrors } from "../../errors/postgres.ts";
import type { Connections } from "./connections.ts";
import type { Leases } from "./leases.ts";

export interface NodeOffer<Details = unknown> {
  /** Where the other nodes reach it. */
  readonly address: string;
  /** Undefined for a pool without a limit. */
  readonly poolUnits: number | undefined;
  /** Any JSON. */
  readonly details?: Details;
}

export interface NodeRow<Details = unknown> extends NodeOffer<Details> {
  readonly id: string;
  readonly details: Details;
  readonly isDraining: boolean;
  readonly isAlive: boolean;
  readonly startedAtMs: number;
  readonly renewedAtMs: number;
}

export interface Renewal {
  readonly isDraining: boolean;
  /** The leases in this node's name, those that were handed to it included. */
  readonly keyspaceIds: number[];
}

interface RenewalRow {
  readonly is_draining: boolean;
  readonly fences: Record<number, number>;
}

const RENEW = "SELECT * FROM busway.renew($1, $2, $3, $4, $5, $6)";

const LIST = `
  SELECT id, address, pool_units AS "poolUnits", details, is_draining AS "isDraining",
    expires_at > clock_timestamp() AS "isAlive",
    floor(date_part('epoch', started_at) * 1000) AS "startedAtMs",
    floor(date_part('epoch', renewed_at) * 1000) AS "renewedAtMs"
  FROM busway.nodes ORDER BY started_at, id`;

const ANNOUNCE = "RETURNING pg_notify('busway', 'nodes'), pg_notify('busway', 'leases')";

export class Nodes {
  readonly #connections: Connections;
  readonly #leases: Leases;
  readonly #nodeId: string;
  readonly #generation: string;

  constructor(connections: Connections, leases: Leases, generation: string) {
    this.#connections = connections;
    this.#leases = leases;
    this.#nodeId = leases.nodeId;
    this.#generation = generation;
  }

  /** Joins, or stays. No other node can take this one's leases for `leaseMs` from the call. */
  async renew({ address, poolUnits, details = {} }: NodeOffer, leaseMs: number): Promise<Renewal> {
    await this.#leases.releaseUnwanted();
    const values = [this.#nodeId, this.#generation, address, poolUnits, JSON.stringify(details), leaseMs];
    const [row] = await this.#connections.query<RenewalRow>(RENEW, values);
    this.#leases.keepOnly(row?.fences ?? {});
    if (!row) throw postgresErrors.replaced();
    return { isDraining: row.is_draining, keyspaceIds: Object.keys(row.fences).map(Number) };
  }

  async list<Details = unknown>(): Promise<NodeRow<Details>[]> {
    const rows = await this.#connections.query<NodeRow<Details>>(LIST);
    return rows.map((row) => ({ ...row, poolUnits: row.poolUnits ?? undefined }));
  }

  /** False if there is no such node. */
  async setDraining(nodeId: string, isDraining: boolean): Promise<boolean> {
    const text =
      "UPDATE busway.nodes SET is_draining = $2 WHERE id = $1 RETURNING pg_notify('busway', 'nodes')";
    return (await this.#connections.query(text, [nodeId, isDraining])).length > 0;
  }

  /** Frees this node's leases too. */
  async leave(): Promise<void> {
    this.#leases.keepOnly({});
    await this.#connections.query(`DELETE FROM busway.nodes WHERE id = $1 ${ANNOUNCE}`, [this.#nodeId]);
  }

  /** Removes the nodes that expired at least this long ago. */
  async forgetDead(forMs: number): Promise<void> {
    const isLongDead = "expires_at <= clock_timestamp() - $1 * interval '1 millisecond'";
    await this.#connections.query(`DELETE FROM busway.nodes WHERE ${isLongDead} ${ANNOUNCE}`, [forMs]);
  }
}
