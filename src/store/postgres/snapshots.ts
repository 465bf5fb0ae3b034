/** Reads or replaces every record, in one transaction on a connection of its own. */

import { backupErrors } from "../../errors/backup.ts";
import type { Snapshot, SnapshotRecord } from "../store.ts";
import { DatabaseAddress } from "./address.ts";
import { asSetupError, Connections } from "./connections.ts";
import { migrate } from "./migrations.ts";
import { packWrites } from "./packing.ts";

/** A record may be 1 MiB. */
const RECORDS_PER_FETCH = 32;
const TIMEOUT_MS = 120_000;
/** An open transaction keeps vacuum from its work, so the server ends one whose client has stalled. */
const BEGIN = `SET idle_in_transaction_session_timeout = ${TIMEOUT_MS}; BEGIN`;

const INSERT = `
  INSERT INTO busway.records
  SELECT keyspace, substring($5::bytea, start, key_size), substring($5::bytea, start + key_size, value_size)
  FROM unnest($1::bigint[], $2::integer[], $3::integer[], $4::integer[]) AS w (keyspace, start, key_size, value_size)`;

type Row = Omit<SnapshotRecord, "key"> & { readonly key: Buffer };

export async function* readSnapshot(address: DatabaseAddress): Snapshot {
  const session = new Connections(address, {
    purpose: "backup",
    isSession: true,
    count: 1,
    timeoutMs: TIMEOUT_MS,
  });
  try {
    await session.query(`${BEGIN} READ ONLY; DECLARE everything NO SCROLL CURSOR FOR
      SELECT keyspace::float8 AS "keyspaceId", key, value FROM busway.records ORDER BY keyspace, key`);
    for (;;) {
      const rows = await session.query<Row>(`FETCH ${RECORDS_PER_FETCH} FROM everything`);
      if (rows.length === 0) return;
      yield rows.map((row) => ({ ...row, key: row.key.toString("latin1") }));
    }
  } finally {
    await session.close();
  }
}

export async function restoreDatabase(url: string, snapshot: Snapshot, overwrite: boolean): Promise<void> {
  const address = new DatabaseAddress(url);
  const setup = new Connections(address, { purpose: "setup", count: 1, timeoutMs: 15_000 });
  const session = new Connections(address, {
    purpose: "restore",
    isSession: true,
    count: 1,
    timeoutMs: TIMEOUT_MS,
  });
  const name = `PostgreSQL at ${address.place}`;
  const finds = async (rows: string) => (await session.query(`SELECT FROM ${rows} LIMIT 1`)).length > 0;

  async function checkTarget(): Promise<void> {
    if (await finds("busway.nodes WHERE expires_at > clock_timestamp()")) throw backupErrors.inUse(name);
    if (!overwrite && (await finds("busway.records"))) throw backupErrors.holdsData(name);
  }

  try {
    await migrate(setup, address.place);
    // Before the lock too, which would hold up a running cluster's renewals.
    await checkTarget();
    await session.query(`${BEGIN}; LOCK busway.nodes IN EXCLUSIVE MODE`);
    await checkTarget();
    // The leases go with the nodes, so a node that was only paused cannot write into the restored data.
    await session.query("DELETE FROM busway.nodes; TRUNCATE busway.records");
    await session.query("UPDATE busway.generation SET id = gen_random_uuid()");
    for await (const records of snapshot) await session.query(INSERT, packWrites(records));
    await session.query("COMMIT");
  } catch (error) {
    throw asSetupError(address, error);
  } finally {
    await Promise.all([setup.close(), session.close()]);
  }
}
