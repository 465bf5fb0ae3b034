/** The schema. A released version is never edited: add the next one to the list. */

import { postgresErrors } from "../../errors/postgres.ts";
import { type Connections, failureOf } from "./connections.ts";

const FIRST = `
  CREATE TABLE busway.nodes (
    id text PRIMARY KEY,
    address text NOT NULL,
    pool_units float8,
    details jsonb NOT NULL,
    is_draining boolean NOT NULL DEFAULT false,
    started_at timestamptz NOT NULL DEFAULT now(),
    renewed_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL
  );

  -- A lease lasts as long as its node's row. Each new holder gets a higher fence, and a holder raises
  -- the epoch to shut out a commit of its own whose outcome it never learnt.
  CREATE SEQUENCE busway.fences;
  CREATE TABLE busway.leases (
    keyspace bigint PRIMARY KEY,
    node text NOT NULL REFERENCES busway.nodes ON DELETE CASCADE,
    fence bigint NOT NULL DEFAULT nextval('busway.fences'),
    epoch integer NOT NULL DEFAULT 0
  );

  -- The key under which nodes talk to each other. These UUIDs come from the strong source of randomness.
  CREATE TABLE busway.node_key AS SELECT uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()) AS key;

  -- Changed by a restore. A node that started under another remembers namespaces and keys that are not these.
  CREATE TABLE busway.generation AS SELECT gen_random_uuid() AS id;

  -- Vacuum must not wait for a share of a large backlog to die, nor lock the table to shorten it.
  CREATE TABLE busway.records (
    keyspace bigint NOT NULL,
    key bytea NOT NULL,
    value bytea NOT NULL,
    PRIMARY KEY (keyspace, key)
  ) WITH (
    toast_tuple_target = 8160,
    vacuum_truncate = off,
    autovacuum_vacuum_scale_factor = 0.01,
    autovacuum_vacuum_cost_delay = 0,
    toast.vacuum_truncate = off,
    toast.autovacuum_vacuum_scale_factor = 0.01,
    toast.autovacuum_vacuum_cost_delay = 0
  );
  ALTER TABLE busway.records ALTER key SET STORAGE PLAIN, ALTER value SET STORAGE EXTERNAL;

  CREATE FUNCTION busway.renew(
    me text, my_generation uuid, new_address text, new_pool float8, new_details jsonb, lease_ms float8
  ) RETURNS TABLE (is_draining boolean, fences json) LANGUAGE plpgsql AS $$
  DECLARE
    expiry timestamptz := clock_timestamp() + lease_ms * interval '1 millisecond';
  BEGIN
    -- First, so that a restore under way has ended before the generation is read.
    LOCK busway.nodes IN ROW EXCLUSIVE MODE;
    IF NOT EXISTS (SELECT FROM busway.generation WHERE id = my_generation) THEN RETURN; END IF;
    PERFORM pg_notify('busway', 'nodes')
    WHERE NOT EXISTS (SELECT FROM busway.nodes WHERE id = me AND expires_at > clock_timestamp());
    INSERT INTO busway.nodes AS n (id, address, pool_units, details, renewed_at, expires_at)
    VALUES (me, new_address, new_pool, new_details, clock_timestamp(), expiry)
    ON CONFLICT (id) DO UPDATE SET address = new_address, pool_units = new_pool, details = new_details,
      renewed_at = excluded.renewed_at, expires_at = expiry
    RETURNING n.is_draining INTO is_draining;
    SELECT coalesce(json_object_agg(keyspace, fence), '{}') INTO fences FROM busway.leases WHERE node = me;
    RETURN NEXT;
  END $$;

  -- The lock on the holder's row puts a late renewal either before this, which then fails, or after, when it hears of the loss.
  CREATE FUNCTION busway.acquire(wanted bigint, me text) RETURNS bigint LANGUAGE plpgsql AS $$
  DECLARE
    holder text := (SELECT node FROM busway.leases WHERE keyspace = wanted);
    granted bigint;
  BEGIN
    PERFORM FROM busway.nodes WHERE id = me AND expires_at > clock_timestamp();
    IF NOT FOUND THEN RETURN NULL; END IF;
    IF holder <> me THEN
      PERFORM FROM busway.nodes WHERE id = holder AND expires_at <= clock_timestamp() FOR SHARE;
      IF NOT FOUND THEN RETURN NULL; END IF;
    END IF;
    INSERT INTO busway.leases AS l (keyspace, node) VALUES (wanted, me)
    ON CONFLICT (keyspace) DO UPDATE SET node = me, fence = DEFAULT, epoch = 0 WHERE l.node IN (me, holder)
    RETURNING fence INTO granted;
    IF FOUND THEN PERFORM pg_notify('busway', 'leases'); END IF;
    RETURN granted;
  END $$;

  -- The leases stay locked until the writes are committed. That happens in here, and not on a later word
  -- from the client, so a node that is paused or cut off holds no lock.
  -- Write i has its key at starts[i] in bytes, and then its value. A size of -1 deletes.
  CREATE PROCEDURE busway.commit_group(
    me text, leased bigint[], fences bigint[], epochs integer[],
    keyspaces bigint[], starts integer[], key_sizes integer[], value_sizes integer[], bytes bytea,
    INOUT accepted bigint[]
  ) LANGUAGE plpgsql AS $$
  BEGIN
    accepted := ARRAY(
      SELECT l.keyspace FROM unnest(leased, fences, epochs) AS held (keyspace, fence, epoch)
      JOIN busway.leases l USING (keyspace, fence, epoch) WHERE l.node = me FOR SHARE OF l
    );
    WITH writes AS (
      SELECT keyspace, substring(bytes, start, key_size) AS key, start + key_size AS value_start, value_size
      FROM unnest(keyspaces, starts, key_sizes, value_sizes) AS w (keyspace, start, key_size, value_size)
      WHERE keyspace = ANY (accepted)
    ), deleted AS (
      DELETE FROM busway.records WHERE ctid = ANY (ARRAY(
        SELECT (SELECT r.ctid FROM busway.records r WHERE r.keyspace = w.keyspace AND r.key = w.key)
        FROM writes w WHERE value_size < 0
      ))
    )
    INSERT INTO busway.records
    SELECT keyspace, key, substring(bytes, value_start, value_size) FROM writes WHERE value_size >= 0
    ON CONFLICT (keyspace, key) DO UPDATE SET value = excluded.value;
    COMMIT;
  END $$;
`;

const MIGRATIONS = [FIRST];

const UNIQUE_VIOLATION = "23505";

/** Each step is sent whole and is one transaction, so a node that stalls in it holds up no other. */
export async function migrate(connections: Connections, place: string, steps = MIGRATIONS): Promise<void> {
  const found = await schemaVersion(connections);
  if (found > steps.length) throw postgresErrors.newerSchema(place, found, steps.length);
  const step = steps[found];
  if (step === undefined) return;
  try {
    await connections.query(`
      SELECT pg_advisory_xact_lock(hashtext('busway.migrations'));
      CREATE SCHEMA IF NOT EXISTS busway;
      CREATE TABLE IF NOT EXISTS busway.migrations (version integer PRIMARY KEY, applied_at timestamptz DEFAULT now());
      INSERT INTO busway.migrations VALUES (${found + 1});
      ${step}`);
  } catch (error) {
    const wasDoneByAnother =
      failureOf(error)?.code === UNIQUE_VIOLATION && (await schemaVersion(connections)) > found;
    if (!wasDoneByAnother) throw error;
  }
  await migrate(connections, place, steps);
}

/** Zero for a database that Busway has never used. */
export async function schemaVersion(connections: Connections): Promise<number> {
  const [table] = await connections.query<{ name: string | null }>(
    "SELECT to_regclass('busway.migrations') AS name",
  );
  if (!table?.name) return 0;
  const [row] = await connections.query<{ version: number }>(
    "SELECT max(version) AS version FROM busway.migrations",
  );
  return row?.version ?? 0;
}
