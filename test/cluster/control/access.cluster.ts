import { once } from "node:events";
import { expect, test } from "vitest";
import { connectWith } from "../../access/amqp-client.ts";
import { http } from "../../host/support.ts";
import { signatureOf } from "../support/cluster.ts";
import { useOperatedNode, useTwoOwners } from "./support.ts";

const ORDERS = "orders.localhost";

async function sendThrough({ port }, authorization) {
  const headers = { host: ORDERS, ...(authorization && { authorization }) };
  return (await http(port, "POST", "/jobs/messages", { headers, body: "hello" })).status;
}

test("a node that passes a client on lends it no rights", async () => {
  const { one, orders } = await useTwoOwners();
  for (const token of [undefined, signatureOf(one.connectionString), `Bearer ${one.adminToken}`]) {
    expect(await sendThrough(one, token)).toBe(401);
    const client = await connectWith(one.port, token, [""], { hostname: ORDERS });
    await expect(client.sender("jobs")).rejects.toMatchObject({ code: "amqp:unauthorized-access" });
  }
  const authorization = signatureOf(orders.connectionString);
  expect(await sendThrough(one, authorization)).toBe(201);
  for (const path of ["/$busway/namespaces/orders/queues", "/$busway/cluster"])
    expect((await http(one.port, "GET", path, { headers: { authorization } })).status).toBe(401);
});

test("bearer tokens that are revoked through one node end on all, also on one that starts later", async () => {
  const { databaseUrl, one, two } = await useTwoOwners();
  const issue = async () => `Bearer ${(await one.command.json(["token", "-n", "orders"])).token}`;
  const token = await issue();
  const client = await connectWith(one.port, token, [""], { hostname: ORDERS });
  const { link } = await client.receiver("jobs");
  const detached = once(link, "receiver_error");

  expect(await one.command.json(["token", "revoke", "-n", "orders"])).toEqual({ revoked: "orders" });
  await detached;
  const three = await useOperatedNode(databaseUrl, "three");
  await one.ask("POST", "/cluster/moves", { namespace: "orders", node: "three" });
  const later = await issue();
  for (const node of [one, two, three])
    expect([await sendThrough(node, token), await sendThrough(node, later)]).toEqual([401, 201]);
});
