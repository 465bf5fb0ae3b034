/** A pool of connections whose every wait is bounded, and whose errors hold no secret. */

import pg from "pg";
import { BuswayError } from "../../errors/busway-error.ts";
import { postgresErrors } from "../../errors/postgres.ts";
import type { DatabaseAddress } from "./address.ts";

export interface ConnectionOptions {
  /** Shown in `pg_stat_activity`. */
  readonly purpose: string;
  readonly count: number;
  /** For getting a connection, and again for the answer. Zero waits for ever. */
  readonly timeoutMs: number;
  /** For a transaction: a lost connection is not replaced, since what followed would be outside it. */
  readonly isSession?: boolean;
  onConnect?(client: pg.ClientBase): Promise<void>;
}

/** A name makes the server keep the statement's plan. */
export type Statement = string | { readonly name: string; readonly text: string };

const KEEP_ALIVE_MS = 10_000;

/**
 * The lease checks need each statement to see the latest commits. The planner is held to the primary key, since a
 * queue's table swings between empty and huge faster than its statistics do, and only a plain index scan marks
 * dead entries so that the next one skips them.
 */
const SESSION_SETTINGS = `
  SET default_transaction_isolation = 'read committed';
  SET bytea_output = hex;
  SET plan_cache_mode = force_generic_plan;
  SET enable_seqscan = off;
  SET enable_bitmapscan = off;
  SET enable_hashjoin = off;
  SET enable_mergejoin = off;
  SET jit = off;
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') IN ('off', 'local')`;

const FITNESS = "SELECT current_setting('fsync') = 'on' AS syncs, pg_is_in_recovery() AS is_standby";

export class Connections {
  readonly #address: DatabaseAddress;
  readonly #pool: pg.Pool;

  constructor(address: DatabaseAddress, options: ConnectionOptions) {
    const { purpose, count, timeoutMs, isSession, onConnect } = options;
    let hasConnected = false;
    this.#address = address;
    this.#pool = new pg.Pool({
      connectionString: address.connectionString,
      application_name: `busway ${purpose}`,
      max: count,
      idleTimeoutMillis: 0,
      allowExitOnIdle: true,
      keepAlive: true,
      keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
      connectionTimeoutMillis: timeoutMs,
      query_timeout: timeoutMs,
      async onConnect(client) {
        // A connection that breaks fails its statement too, which is where it is reported.
        client.on("error", () => {});
        if (isSession && hasConnected) throw new Error("the connection was lost");
        hasConnected = true;
        await client.query(`SET statement_timeout = ${timeoutMs}; ${SESSION_SETTINGS}`);
        await checkFitness(client);
        await onConnect?.(client);
      },
    });
    // The pool has dropped that idle connection, and the next statement makes another.
    this.#pool.on("error", () => {});
  }

  async query<Row>(statement: Statement, values: unknown[] = []): Promise<Row[]> {
    const config = typeof statement === "string" ? { text: statement } : statement;
    try {
      return (await this.#pool.query({ ...config, values })).rows;
    } catch (error) {
      throw postgresErrors.away(new DatabaseFailure(this.#address.place, error));
    }
  }

  close(): Promise<void> {
    return this.#pool.end();
  }
}

/** Asked of every connection, since a name may come to mean another server. */
async function checkFitness(client: pg.ClientBase): Promise<void> {
  const [server] = (await client.query(FITNESS)).rows;
  if (server.is_standby) throw new Error("it is a standby, and Busway needs the primary");
  if (!server.syncs) throw new Error("fsync is off, so a power cut could lose accepted messages. Turn it on");
}

/** Keeps only the text and the code: pg's own errors can hold a client, and so its password, or a row's bytes. */
export class DatabaseFailure extends Error {
  readonly reason: string;
  readonly code: string | undefined;

  constructor(place: string, error: unknown) {
    const { message, code } = error as NodeJS.ErrnoException;
    // When every address of a name refuses, Node's error has a code and no text.
    const reason = /timeout/i.test(message) ? "it did not answer in time" : message || String(code);
    super(`PostgreSQL at ${place}: ${reason}`);
    this.reason = reason;
    this.code = code;
  }
}

export function failureOf(error: unknown): DatabaseFailure | undefined {
  return error instanceof BuswayError && error.cause instanceof DatabaseFailure ? error.cause : undefined;
}

/** For a start or a command, where there is nobody to try again. */
export function asSetupError(address: DatabaseAddress, error: unknown): unknown {
  const failure = failureOf(error);
  return failure ? postgresErrors.unusable(address.place, failure.reason) : error;
}
