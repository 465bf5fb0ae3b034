/** TLS to PostgreSQL, and the URL's other parameters. */

import { chownSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as x509 from "../../src/auth/certificates/x509.ts";
import { openPostgresStore } from "../../src/store/postgres/postgres-store.ts";
import { sql, useDatabase, useNodeStore, usePostgres } from "./support/postgres.ts";

/** Its certificate is for `localhost`, and its URL names 127.0.0.1. */
async function useTlsPostgres() {
  const server = await usePostgres();
  const [issuer, other, subject] = ["issuer", "other", "server"].map(x509.newParty);
  const dates = { nowMs: Date.now(), expiresAtMs: Date.now() + 3_600_000 };
  const authority = x509.authorityExtensions(["localhost", "127.0.0.1"], 0);
  const rootOf = (party) =>
    x509.signCertificate({ subject: party, issuer: party, extensions: authority, ...dates });
  const extensions = x509.serverExtensions(["localhost"]);
  const files = {
    "server.crt": x509.signCertificate({ subject, issuer, extensions, ...dates }),
    "server.key": x509.keyPem(subject),
    right: rootOf(issuer),
    wrong: rootOf(other),
  };
  const { uid, gid } = statSync(server.data);
  for (const [name, text] of Object.entries(files)) {
    writeFileSync(join(server.data, name), text, { mode: 0o600 });
    chownSync(join(server.data, name), uid, gid);
  }
  await sql(server.url, "ALTER SYSTEM SET ssl = on");
  await server.restart();
  return { ...server, right: join(server.data, "right"), wrong: join(server.data, "wrong") };
}

async function outcomeOf(url) {
  try {
    const store = await openPostgresStore(url);
    const [{ ssl }] = await store.query("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()");
    await store.close();
    return ssl ? "encrypted" : "plain";
  } catch (error) {
    expect(error.kind).toBe("setup");
    expect(error.message).not.toContain(new URL(url).password);
    return error.message;
  }
}

test("each sslmode checks what it says", async () => {
  const { url, right, wrong } = await useTlsPostgres();
  const byName = url.replace("127.0.0.1", "localhost");

  for (const [given, expected] of [
    [`${byName}?sslmode=verify-full&sslrootcert=${right}`, /^encrypted$/],
    [`${byName}?sslmode=require&sslrootcert=${right}`, /^encrypted$/],
    [`${byName}?sslrootcert=${right}`, /^encrypted$/],
    [`${url}?sslmode=verify-ca&sslrootcert=${right}`, /^encrypted$/],
    [`${url}?sslmode=no-verify`, /^encrypted$/],
    [`${url}?sslmode=disable`, /^plain$/],
    [`${url}?sslmode=verify-full&sslrootcert=${right}`, /does not match/],
    [`${url}?sslmode=verify-ca&sslrootcert=${wrong}`, /sslrootcert/],
    [`${byName}?sslmode=verify-full&sslrootcert=system`, /verify.*sslrootcert/],
    [`${byName}?sslmode=require`, /verify.*sslrootcert/],
    [`${byName}?sslmode=verify-ca`, /verify.*sslrootcert/],
    [`${byName}?ssl=true`, /verify.*sslrootcert/],
    [`${byName}?ssl=false`, /^plain$/],
  ]) {
    expect.soft(await outcomeOf(given), new URL(given).search).toMatch(expected);
  }
});

test("a request for TLS never ends in plain text, however it is misspelt", async () => {
  const url = await useDatabase();

  for (const [query, expected] of [
    ["sslmode=verify-full", /does not support SSL/],
    ["SSLMode=Verify-Full", /does not support SSL/],
    ["ssl-mode=verify-full", /not known/],
    ["sslmode=verify-full&sslmode=disable", /twice/],
    ["sslmode=", /must be one of/],
    ["sslmode=prefer", /must be one of/],
    ["sslrootcert=/absent", /sslrootcert.*ENOENT/],
    ["connect_timeout=5&application_name=mine&target_session_attrs=read-write", /^plain$/],
  ]) {
    expect.soft(await outcomeOf(`${url}?${query}`), query).toMatch(expected);
  }
});

test("a node connects again though its authority's file has gone", async () => {
  const { url, right, restart } = await useTlsPostgres();
  const store = await useNodeStore(`${url.replace("127.0.0.1", "localhost")}?sslrootcert=${right}`);

  rmSync(right);
  await restart();

  await expect.poll(() => store.nodes.list()).toHaveLength(1);
});
