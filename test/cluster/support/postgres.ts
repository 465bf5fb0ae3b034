import { randomUUID } from "node:crypto";
import pg from "pg";
import { inject, onTestFinished } from "vitest";
import { openPostgresStore } from "../../../src/store/postgres/postgres-store.ts";
import { startPostgres } from "./postgres-server.js";

export const OFFER = { address: "127.0.0.1:1", poolUnits: 16 };
export const LONG_LEASE_MS = 600_000;

/** Runs one statement on a connection of its own, and returns the rows. */
export async function sql(url, text, values) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** The URL of an empty database on the run's shared server. It goes with that server. */
export async function useDatabase() {
  const url = new URL(inject("postgresUrl"));
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await sql(url.href, `CREATE DATABASE ${name}`);
  url.pathname = name;
  return url.href;
}

/** A server of the test's own, to stop and start. */
export async function usePostgres(settings) {
  const server = await startPostgres({ settings });
  onTestFinished(() => server.remove());
  return server;
}

/** A store that has joined the cluster, and holds no lease yet. */
export async function useNodeStore(url, timeouts) {
  const store = await openPostgresStore(url, timeouts);
  onTestFinished(() => store.close());
  await store.nodes.renew(OFFER, LONG_LEASE_MS);
  return store;
}
