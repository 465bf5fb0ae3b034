import { expect, test } from "vitest";
import { http, peekBodies, send } from "../../host/support.ts";
import { useCable } from "../support/cable.ts";
import { onPort, useClient } from "../support/cluster.ts";
import { sql, useDatabase } from "../support/postgres.ts";
import { ownersSeenBy, useOperatedNode, useTwoOwners } from "./support.ts";

const namesIn = async (node) => (await node.ask("GET", "/namespaces")).map(({ name }) => name);

test("a namespace is made, changed and deleted through one node, and the other knows at once", async () => {
  const { databaseUrl, one, two, orders } = await useTwoOwners();
  expect(await two.command.json(["namespace", "show", "orders"])).toEqual(orders);
  await send(orders.connectionString, "jobs", "first");

  await one.command.json(["namespace", "update", "orders", "--tier", "Standard"]);
  expect(await two.ask("GET", "/namespaces/orders")).toMatchObject({ tier: "Standard", units: null });
  expect(await one.ask("GET", "/namespaces/orders/queues/jobs")).toMatchObject({ counts: { active: 1 } });

  await one.command.json(["namespace", "delete", "orders"]);
  expect(await namesIn(two)).toEqual(["busway"]);
  expect(await sql(databaseUrl, "SELECT key FROM busway.records WHERE keyspace = 2")).toEqual([]);
  await expect(http(orders.port, "GET", "/health")).rejects.toThrow("ECONNREFUSED");

  await two.ask("POST", "/namespaces", { name: "orders", units: 1 });
  expect((await one.api("GET", "/namespaces/orders/queues/jobs")).status).toBe(404);
});

test("a namespace whose owner has just died can be deleted, and its data goes when the lease has passed", async () => {
  const { databaseUrl, one, two } = await useTwoOwners();
  two.signal("SIGKILL");
  await one.ask("DELETE", "/namespaces/orders");
  expect(await namesIn(one)).toEqual(["busway"]);

  const left = () => sql(databaseUrl, "SELECT key FROM busway.records WHERE keyspace = 2");
  expect(await left()).not.toEqual([]);
  await expect.poll(left, { timeout: 30_000 }).toEqual([]);
});

test("changes that race through different nodes all hold, and a name or the last room goes to one", async () => {
  const { one, two } = await useTwoOwners(["--unit-pool", "16"]);
  const nodes = [one, two, one, two, one, two];
  const statusesOf = async (replies) => (await Promise.all(replies)).map(({ status }) => status).sort();

  await Promise.all(
    nodes.map((node, at) =>
      node.ask("POST", "/namespaces/orders/keys", { name: `key${at}`, rights: ["Send"] }),
    ),
  );
  expect(await one.ask("GET", "/namespaces/orders/keys")).toHaveLength(7);

  const sameName = [one, two].map((node) =>
    node.api("POST", "/namespaces", { name: "billing", tier: "Standard" }),
  );
  expect(await statusesOf(sameName)).toEqual([201, 409]);
  const sameRoom = [one, two].map((node) =>
    node.api("POST", "/namespaces", { name: `large-${node.name}`, units: 8 }),
  );
  expect(await statusesOf(sameRoom)).toEqual([201, 403]);
});

test("a key that is rotated through another node ends its receiver at the owner", async () => {
  const { one, orders } = await useTwoOwners();
  const receiver = useClient(orders.connectionString).createReceiver("jobs");
  await receiver.peekMessages(1);

  const key = await one.ask("POST", "/namespaces/orders/keys/RootManageSharedAccessKey/rotate", {});
  await expect(receiver.peekMessages(1)).rejects.toMatchObject({ code: "UnauthorizedAccess" });
  await send(key.primaryConnectionString, "jobs", "under the new key");
  expect(await peekBodies(key.primaryConnectionString, "jobs")).toEqual(["under the new key"]);
});

test("each node gives the default namespace's keys with its own address", async () => {
  const { one, two } = await useTwoOwners();
  expect(two.connectionString).toBe(onPort(one.connectionString, two.port));
  expect(await two.ask("PATCH", "/namespaces/busway", { units: 8 })).toMatchObject({ port: two.port });

  await two.ask("POST", "/namespaces/busway/queues", { name: "jobs" });
  const key = await two.ask("POST", "/namespaces/busway/keys?entity=jobs", {
    name: "sender",
    rights: ["Send"],
  });
  expect(key.primaryConnectionString).toContain(`localhost:${two.port};`);
  await send(key.primaryConnectionString, "jobs", "by the queue's own key");
});

test("the admin token and bearer tokens hold on every node, and so does a rotation", async () => {
  const { one, two, orders } = await useTwoOwners();
  expect(two.adminToken).toBe(one.adminToken);
  const { token } = await one.ask("POST", "/namespaces/orders/tokens", { role: "sender" });
  const headers = { authorization: `Bearer ${token}`, host: "orders.localhost" };
  for (const { port } of [one, two, orders]) {
    expect((await http(port, "POST", "/jobs/messages", { headers, body: "hello" })).status).toBe(201);
  }

  const { adminToken } = await two.ask("POST", "/admin-token/rotate", {});
  expect((await one.api("GET", "/namespaces")).status).toBe(401);
  const asNew = { headers: { authorization: `Bearer ${adminToken}` } };
  expect((await http(one.port, "GET", "/$busway/namespaces/orders/queues", asNew)).status).toBe(200);
  const { code } = await one.command.run(["namespace", "list"], { env: { BUSWAY_URL: one.url } });
  expect(code, "the other node's server file has the new token").toBe(0);
});

test("a node that missed changes while it was paused catches up, and undoes none of them", async () => {
  const { one, two } = await useTwoOwners();
  one.signal("SIGSTOP");
  await two.ask("POST", "/namespaces/orders/keys", { name: "added", rights: ["Send"] });
  one.signal("SIGCONT");

  await one.ask("POST", "/namespaces/orders/keys", { name: "later", rights: ["Send"] });
  const names = (await two.ask("GET", "/namespaces/orders/keys")).map(({ name }) => name);
  expect(names).toEqual(["RootManageSharedAccessKey", "added", "later"]);
});

test("a node that is cut off from the database does not go on taking a replaced admin token", async () => {
  const databaseUrl = await useDatabase();
  const cable = await useCable(databaseUrl);
  const [one, two] = await Promise.all([
    useOperatedNode(databaseUrl, "one"),
    useOperatedNode(cable.url, "two"),
  ]);
  cable.cut();
  await one.ask("POST", "/admin-token/rotate", {});
  const statusOf = async (reply) => (await reply).status;
  await expect.poll(() => statusOf(two.api("GET", "/namespaces/busway/keys"))).toBe(503);
  expect(await statusOf(two.arm("GET", "/subscriptions"))).toBe(503);
  expect(await statusOf(http(two.port, "GET", "/metrics"))).toBe(503);

  cable.mend();
  await expect.poll(() => statusOf(two.api("GET", "/namespaces/busway/keys"))).toBe(401);
});

test("without its database a node refuses a change as busy, and makes it afterwards", async () => {
  const cable = await useCable(await useDatabase());
  const node = await useOperatedNode(cable.url, "one");
  cable.cut();
  const refused = await node.api("POST", "/namespaces", { name: "orders" });
  expect(refused).toMatchObject({ status: 503, body: { error: { code: "serverBusy" } } });

  cable.mend();
  await expect.poll(async () => (await node.api("POST", "/namespaces", { name: "orders" })).status).toBe(201);
  expect(await namesIn(node)).toEqual(["busway", "orders"]);
});

test("a namespace's own port outlives the node that listened there, and a node may fix another", async () => {
  const { databaseUrl, one, two, orders } = await useTwoOwners();
  one.signal("SIGKILL");
  await expect.poll(async () => (await http(orders.port, "GET", "/health")).status).toBe(200);
  await send(orders.connectionString, "jobs", "on the same port");

  const three = await useOperatedNode(databaseUrl, "three", ["--namespace-port", "orders=0"]);
  const { port, connectionString } = await three.ask("GET", "/namespaces/orders");
  expect(port).not.toBe(orders.port);
  expect(await peekBodies(connectionString, "jobs")).toEqual(["on the same port"]);
  expect(await two.ask("GET", "/namespaces/orders")).toMatchObject({ port: orders.port });
  await expect.poll(async () => (await ownersSeenBy(two)).busway).toMatch(/two|three/);
});
