import { inspect } from "node:util";
import { expect, test } from "vitest";
import { DatabaseAddress } from "../../src/store/postgres/address.ts";
import { Connections } from "../../src/store/postgres/connections.ts";
import { migrate } from "../../src/store/postgres/migrations.ts";
import { openPostgresStore } from "../../src/store/postgres/postgres-store.ts";
import { contents, writes } from "../store/support.ts";
import { useCable } from "./support/cable.ts";
import { sql, useDatabase, useNodeStore, usePostgres } from "./support/postgres.ts";

async function refusalOf(url, timeouts) {
  const error = await openPostgresStore(url, timeouts).catch((thrown) => thrown);
  expect(error.kind).toBe("setup");
  return inspect(error, { depth: 9 });
}

test.each([
  "localhost:5432",
  "mysql://user:hunter2@127.0.0.1/db",
  "postgres://user:hunter2@127.0.0.1:port/db",
  "postgres://user:12/hunter2@127.0.0.1/db",
  "postgres://user:12#hunter2@127.0.0.1/db",
  "postgres://user:12?hunter2@127.0.0.1/db",
  "host=127.0.0.1 password=hunter2",
])("%s is refused without being repeated", async (url) => {
  const refusal = await refusalOf(url);

  expect(refusal).toContain("must look like");
  expect(refusal).not.toContain("hunter2");
});

test("each way to miss the database is named, and the password is not", async () => {
  const cable = await useCable(await useDatabase());
  const { password } = new URL(cable.url);
  const changed = (change) => Object.assign(new URL(cable.url), change).href;

  const refusals = [
    await refusalOf(changed({ password: `${password}x` })),
    await refusalOf(changed({ pathname: "absent" })),
  ];
  cable.freeze();
  refusals.push(await refusalOf(cable.url, { controlMs: 200, dataMs: 200 }));

  const reasons = ["password authentication failed", '"absent" does not exist', "did not answer in time"];
  expect(refusals).toEqual(reasons.map((reason) => expect.stringContaining(reason)));
  expect(refusals.join()).not.toContain(password);
});

test("a newer schema is refused untouched", async () => {
  const url = await useDatabase();
  await sql(url, "CREATE SCHEMA busway; CREATE TABLE busway.migrations AS SELECT 99 AS version");

  expect(await refusalOf(url)).toContain("schema version 99");
  expect(await sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'busway'")).toHaveLength(1);
});

test("nodes that start together apply each migration once, and a failed one leaves nothing", async () => {
  const url = await useDatabase();
  const steps = ["CREATE TABLE busway.t (n int)", "INSERT INTO busway.t VALUES (1)"];
  const pool = new Connections(new DatabaseAddress(url), { purpose: "test", count: 6, timeoutMs: 9000 });

  await Promise.all(Array.from({ length: 6 }, () => migrate(pool, "", steps)));
  await expect(migrate(pool, "", [...steps, "DELETE FROM busway.t; SELECT 1 / 0"])).rejects.toThrow();
  await pool.close();

  expect(await sql(url, "SELECT n, (SELECT max(version) FROM busway.migrations) FROM busway.t")).toEqual([
    { n: 1, max: 2 },
  ]);
});

test("a server that does not sync is refused", async () => {
  const { url } = await usePostgres({ fsync: "off" });

  expect(await refusalOf(url)).toContain("fsync is off");
});

test("commits outlast a crash, even where the server's default is not to wait for the disk", async () => {
  const server = await usePostgres({ synchronous_commit: "off", wal_writer_delay: "10s" });
  const store = await useNodeStore(server.url);
  await store.leases.acquire(1);
  const keyspace = await store.open(1);
  await keyspace.commit(writes({ a: "1" }));

  await server.stop("immediate");
  const error = await keyspace.commit(writes({ b: "2" })).catch((thrown) => thrown);
  await server.start();
  await keyspace.commit(writes({ c: "3" }));

  expect(error.kind).toBe("serverBusy");
  expect(inspect(error, { depth: 9 })).not.toContain(new URL(server.url).password);
  expect(await contents(keyspace)).toEqual({ a: "1", c: "3" });
});

async function reconfigure(url, name, value) {
  await sql(url, `ALTER SYSTEM SET ${name} = '${value}'`);
  await sql(url, "SELECT pg_reload_conf()");
  await expect.poll(() => sql(url, `SHOW ${name}`)).toEqual([{ [name]: value }]);
}

test("open connections go on waiting for the disk when the server's default is changed", async () => {
  const { url } = await usePostgres();
  const store = await useNodeStore(url);
  await store.query("SELECT");

  await reconfigure(url, "synchronous_commit", "off");

  expect(await store.query("SHOW synchronous_commit")).toEqual([{ synchronous_commit: "on" }]);
});

test("a commit whose wait for the standby is cancelled is not reported as done", async () => {
  const { url } = await usePostgres({ client_min_messages: "error" });
  const store = await useNodeStore(url);
  await store.leases.acquire(1);
  const keyspace = await store.open(1);
  await reconfigure(url, "synchronous_standby_names", "absent");
  const cancel = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'";

  const outcome = keyspace.commit(writes({ a: "1" })).catch((thrown) => thrown);
  await expect.poll(() => sql(url, cancel)).toHaveLength(1);

  expect(await outcome).toMatchObject({
    kind: "serverBusy",
    cause: { reason: expect.stringContaining("standby") },
  });
});
