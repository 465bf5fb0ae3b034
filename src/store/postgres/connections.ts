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
 * dead entries so that the next one skips them. Left to itself, the server would keep a lost or paused node's
 * connections, and any snapshot of theirs, for hours. `synchronous_commit` is set even if it is right, so that a
 * reload of the server's settings cannot lower it.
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
  SET tcp_keepalives_idle = 30;
  SET tcp_keepalives_interval = 10;
  SET tcp_user_timeout = 60000;
  SET client_min_messages = warning;
  SELECT set_config('synchronous_commit',
    CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, false)`;

const UNTRUSTED_CERTIFICATE = /SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)/;

const FITNESS = "SELECT current_setting('fsync') = 'on' AS syncs, pg_is_in_recovery() AS is_standby";

export class Connections {
  readonly #address: DatabaseAddress;
  readonly #pool: pg.Pool;

  constructor(address: DatabaseAddress, options: ConnectionOptions) {
    const { purpose, count, timeoutMs, isSession, onConnect } = options;
    let hasConnected = false;
    this.#address = address;
    this.#pool = new pg.Pool({
      ...address.clientConfig,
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
        failUnreplicatedCommits(client);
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

/** When a cancel or `statement_timeout` ends the wait for the standby, PostgreSQL only warns, and reports success. */
function failUnreplicatedCommits(client: pg.ClientBase): void {
  client.on("notice", ({ routine }) => {
    if (routine === "SyncRepWaitForLSN")
      client.emit("error", new Error("the standby did not confirm a commit"));
  });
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
    const reason = reasonOf(error as NodeJS.ErrnoException);
    super(`PostgreSQL at ${place}: ${reason}`);
    this.reason = reason;
    this.code = (error as NodeJS.ErrnoException).code;
  }
}

function reasonOf({ message, code = "" }: NodeJS.ErrnoException): string {
  if (/timeout/i.test(message)) return "it did not answer in time";
  if (UNTRUSTED_CERTIFICATE.test(code))
    return `${message}. Give its authority as sslrootcert=FILE in the URL`;
  // When every address of a name refuses, Node's error has a code and no text.
  return message || code;
}

export function failureOf(error: unknown): DatabaseFailure | undefined {
  return error instanceof BuswayError && error.cause instanceof DatabaseFailure ? error.cause : undefined;
}

/** For a start or a command, where there is nobody to try again. */
export function asSetupError(address: DatabaseAddress, error: unknown): unknown {
  const failure = failureOf(error);
  return failure ? postgresErrors.unusable(address.place, failure.reason) : error;
}
