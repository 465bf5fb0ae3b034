import { expect, test } from "vitest";
import { deploymentId, namesOf, namespaceId, SUBSCRIPTION } from "../../arm/support.ts";
import { configFile, peekBodies, send } from "../../host/support.ts";
import { useDatabase } from "../support/postgres.ts";
import {
  childResource,
  namespaceResource,
  ownersSeenBy,
  templateFile,
  useOperatedNode,
  useTwoOwners,
} from "./support.ts";

const changesOf = ({ changes }) =>
  Object.fromEntries(changes.map(({ name, changeType }) => [name, changeType]));
const queuesOf = async (node, name) => namesOf(await node.ask("GET", `/namespaces/${name}/queues`));

test("a template over the namespaces of two nodes is previewed, deployed and exported through either", async () => {
  const { one, two, orders } = await useTwoOwners();
  const file = templateFile([
    childResource("queues", "busway/audit"),
    childResource("queues", "orders/jobs", { maxDeliveryCount: 3 }),
    childResource("topics", "orders/events"),
    childResource("topics/subscriptions", "orders/events/all", { forwardTo: "jobs" }),
    childResource("topics/subscriptions/rules", "orders/events/all/every", {
      sqlFilter: { sqlExpression: "2 > 1" },
    }),
  ]);

  const preview = await one.command.json(["deploy", file, "--what-if"]);
  expect(changesOf(preview)).toMatchObject({ "busway/audit": "Create", "orders/jobs": "Modify" });
  expect((await two.command.json(["deploy", file, "--what-if"])).changes).toEqual(preview.changes);
  await one.command.json(["deploy", file]);
  await send(orders.connectionString, "events", "forwarded");
  expect(await peekBodies(orders.connectionString, "jobs")).toEqual(["forwarded"]);

  for (const node of [one, two]) {
    const again = await node.command.json(["deploy", file, "--what-if"]);
    expect(new Set(Object.values(changesOf(again)))).toEqual(new Set(["NoChange"]));
  }
  const exported = await one.ask("GET", "/template");
  expect(JSON.stringify(exported)).toMatch(/audit.*2 > 1/);
  expect(await two.ask("GET", "/template")).toEqual(exported);
  expect((await two.ask("GET", "/deployments")).deployments).toMatchObject([{ name: "main" }]);
});

test("what another node's namespace cannot take is refused before anything changes", async () => {
  const { one } = await useTwoOwners();
  await one.ask("POST", "/namespaces/orders/topics", { name: "events" });
  await one.ask("PATCH", "/namespaces/orders/quotas/entities", { limit: 2 });
  const refusals = [
    [childResource("queues", "orders/third"), "queues and topics"],
    [namespaceResource("orders", undefined, "Basic"), "events"],
    [childResource("queues", "orders/jobs", { requiresSession: true }), "requiresSession"],
  ];
  for (const [resource, cause] of refusals) {
    const file = templateFile([childResource("queues", "busway/audit"), resource]);
    const { code, stderr } = await one.command.run(["deploy", file]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(new RegExp(cause, "i")) });
  }
  expect(await queuesOf(one, "busway")).toEqual([]);
});

test("Resource Manager's calls on another node's entities work, and share one activity log", async () => {
  const { one, two } = await useTwoOwners();
  const queues = `${namespaceId("orders")}/queues`;
  const puts = [one, two, one, two].map((node, at) =>
    node.arm("PUT", `${queues}/q${at}`, { properties: {} }),
  );
  expect((await Promise.all(puts)).map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  expect((await one.arm("DELETE", `${queues}/jobs`)).status).toBe(200);
  expect(namesOf((await one.arm("GET", queues)).body.value)).toEqual(["q0", "q1", "q2", "q3"]);

  const template = { resources: [namespaceResource("billing", 1), childResource("queues", "billing/bills")] };
  const deployed = await two.arm("PUT", deploymentId("main"), {
    properties: { mode: "Incremental", template },
  });
  expect(deployed.status).toBe(201);
  expect(await queuesOf(one, "billing")).toEqual(["bills"]);
  const log = await one.arm(
    "GET",
    `${SUBSCRIPTION}/providers/Microsoft.Insights/eventtypes/management/values`,
  );
  expect(log.body.value).toHaveLength(6);
});

test("nodes that start together with one file make each namespace once, with the same keys", async () => {
  const databaseUrl = await useDatabase();
  const args = ["--config", configFile({ orders: ["jobs"], billing: ["bills"] })];
  const nodes = await Promise.all(
    ["one", "two", "three"].map((name) => useOperatedNode(databaseUrl, name, args)),
  );

  const keys = await nodes[0].ask("GET", "/namespaces/billing/keys");
  for (const node of nodes) {
    expect(node.namespace).toBe("orders");
    expect(namesOf(await node.ask("GET", "/namespaces"))).toEqual(["billing", "orders"]);
    expect(await node.ask("GET", "/namespaces/billing/keys")).toEqual(keys);
    expect(await queuesOf(node, "billing")).toEqual(["bills"]);
    await send(node.connectionString, "jobs", node.name);
  }
});

test("a template that needs the units of two nodes waits for the second", async () => {
  const databaseUrl = await useDatabase();
  const names = ["orders", "billing"];
  const file = templateFile(
    names.flatMap((name) => [namespaceResource(name, 4), childResource("queues", `${name}/jobs`)]),
  );
  const args = ["--unit-pool", "4", "--config", file];
  const [one, two] = await Promise.all(
    ["one", "two"].map((name) => useOperatedNode(databaseUrl, name, args)),
  );

  const units = async () => (await one.ask("GET", "/cluster")).nodes.map(({ usedUnits }) => usedUnits);
  await expect.poll(units).toEqual([4, 4]);
  for (const name of names) expect(await queuesOf(two, name)).toEqual(["jobs"]);
});

test("a later node's file is applied through the owners, and a faulty one leaves nothing behind", async () => {
  const { databaseUrl, one, orders } = await useTwoOwners();
  await send(orders.connectionString, "jobs", "kept");
  const faulty = configFile({
    billing: ["bills"],
    orders: [{ Name: "jobs", Properties: { RequiresSession: true } }],
  });
  await expect(useOperatedNode(databaseUrl, "three", ["--config", faulty])).rejects.toThrow(
    /Config\.json.*jobs/,
  );
  expect(await ownersSeenBy(one)).toEqual({ busway: "one", orders: "two" });

  const three = await useOperatedNode(databaseUrl, "three", [
    "--config",
    configFile({ orders: ["jobs", "more"] }),
  ]);
  expect(three.namespace).toBe("busway");
  expect(await queuesOf(one, "orders")).toEqual(["jobs", "more"]);
  expect(await peekBodies(orders.connectionString, "jobs")).toEqual(["kept"]);
});
