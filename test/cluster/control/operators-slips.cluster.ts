import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../auth/support.ts";
import { http } from "../../host/support.ts";
import { runBusway, spawnBusway } from "../../support/command.ts";
import { adminOf, ownerIn, signatureOf, useNode } from "../support/cluster.ts";
import { sql, useDatabase } from "../support/postgres.ts";

test.each([
  [["--postgress=postgres://user:hunter2@127.0.0.1/db"]],
  [["postgresql://user:hu@nter2@127.0.0.1/db"]],
  [["restore", "postgres://127.0.0.1/db?user=me&password=hunter2", "--json"]],
])("a URL in the wrong place is refused without its password: %j", async (args) => {
  const { stderr } = await runBusway(args);

  expect(stderr).toContain("127.0.0.1/db");
  expect(stderr).not.toContain("nter2");
});

test.runIf(existsSync("/proc"))("a password given as a flag leaves the list of processes", async () => {
  const url = await useDatabase();
  const { child } = spawnBusway(["--port", "0", "--node-name", "a", "--postgres", url]);

  await expect.poll(() => ownerIn(url).catch(() => {})).toBe("a");

  expect(readFileSync(`/proc/${child.pid}/cmdline`, "utf8")).not.toContain(new URL(url).password);
});

test("a namespace whose lease has changed under its owner is served again", async () => {
  const url = await useDatabase();
  const node = await useNode(url, "a");
  await adminOf(node).createQueue("orders");

  // As after the promotion of a standby that had missed the latest change.
  await sql(url, "UPDATE busway.leases SET fence = DEFAULT");

  const headers = { authorization: signatureOf(node.connectionString) };
  const post = async () => (await http(node.port, "POST", "/orders/messages", { body: "x", headers })).status;
  await expect.poll(post).toBe(201);
});

test("a node whose database has been replaced says so", async () => {
  const url = await useDatabase();
  const old = await useNode(url, "old");
  await sql(url, "DROP SCHEMA busway CASCADE");
  await expect.poll(old.health).toBe(503);
  await useNode(url, "new");
  const lastRenewal = "SELECT renewed_at > started_at + interval '2 s' AS passed FROM busway.nodes";
  await expect.poll(() => sql(url, lastRenewal)).toEqual([{ passed: true }]);

  old.signal("SIGTERM");

  expect((await old.ended).stderr).toContain("Restart this node");
});

test("--watch applies a change through the owner, though the file's namespace is not the default", async () => {
  const url = await useDatabase();
  const file = join(temporaryFolder(), "config.json");
  function declare(...names) {
    const Namespaces = [{ Name: "orders", Queues: names.map((Name) => ({ Name })) }];
    writeFileSync(file, JSON.stringify({ UserConfig: { Namespaces } }));
  }
  declare("first");
  await useNode(url, "a");
  const watcher = await useNode(url, "b", ["--config", file, "--watch"]);
  const env = { BUSWAY_URL: watcher.url, BUSWAY_TOKEN: watcher.adminToken };
  expect((await runBusway(["cluster", "move", "orders", "a"], { env })).code).toBe(0);

  declare("first", "second");

  const queues = async () => (await runBusway(["queue", "list", "--namespace", "orders"], { env })).stdout;
  await expect.poll(queues, { timeout: 8_000 }).toContain("second");
});
