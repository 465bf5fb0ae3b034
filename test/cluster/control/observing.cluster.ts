import { expect, test } from "vitest";
import { backlogSetting, namespaceId, SUBSCRIPTION } from "../../arm/support.ts";
import { http, send } from "../../host/support.ts";
import { useClient } from "../support/cluster.ts";
import { ownersSeenBy, useTwoOwners } from "./support.ts";

const SETTINGS = `${SUBSCRIPTION}/resourceGroups/busway/providers/Microsoft.Insights/autoscaleSettings`;

async function sendMany(connectionString, count) {
  const sender = useClient(connectionString).createSender("jobs");
  await sender.sendMessages(Array.from({ length: count }, (_, body) => ({ body })));
}

async function scrape({ port, adminToken }) {
  const { body } = await http(port, "GET", "/metrics", {
    headers: { authorization: `Bearer ${adminToken}` },
  });
  return body.split("\n").filter((line) => line.startsWith("busway_active_messages{"));
}

test("a connection quota counts the clients of all nodes, and any node lists and closes them", async () => {
  const { one, two } = await useTwoOwners();
  await two.ask("POST", "/namespaces/busway/queues", { name: "jobs" });
  await two.command.json(["namespace", "update", "--connection-quota", "2"]);
  for (const { connectionString } of [one, two]) await sendMany(connectionString, 1);
  await expect(sendMany(two.connectionString, 1)).rejects.toMatchObject({ code: "QuotaExceeded" });

  const { count, groups } = await two.command.json(["connections"]);
  expect(count).toBe(2);
  expect(await two.ask("GET", "/namespaces/busway/quotas/connections")).toMatchObject({ limit: 2, use: 2 });
  expect(await one.ask("GET", "/namespaces/orders/quotas/namespaces")).toMatchObject({ use: 2 });
  await two.ask("DELETE", `/namespaces/busway/connections/${groups[0].connections[0].id}`);
  await expect.poll(async () => (await one.ask("GET", "/namespaces/busway/connections")).count).toBe(1);
});

test("summaries, metrics and usage are the same through each node, and outlast a move", async () => {
  const { one, two, orders } = await useTwoOwners();
  await sendMany(orders.connectionString, 7);

  async function expectSevenThrough(node) {
    expect(await node.ask("GET", "/summaries")).toMatchObject([
      { name: "busway", active: 0 },
      { name: "orders", active: 7 },
    ]);
    const { series } = await node.ask("GET", "/namespaces/orders/metrics/IncomingMessages?interval=full");
    expect(series[0].points).toMatchObject([{ total: 7 }]);
    const monitor = `${namespaceId("orders")}/providers/Microsoft.Insights/metrics`;
    const { body } = await node.arm("GET", `${monitor}?metricnames=IncomingMessages&interval=FULL`);
    expect(body.value[0].timeseries[0].data).toMatchObject([{ total: 7 }]);
    const usage = await node.command.json(["usage", "--all"]);
    expect(usage.map(({ namespace }) => namespace)).toEqual(["busway", "orders"]);
  }
  for (const node of [one, two]) await expectSevenThrough(node);
  await one.ask("POST", "/cluster/moves", { namespace: "orders", node: "one" });
  for (const node of [one, two]) await expectSevenThrough(node);
});

test("Prometheus finds each namespace on its owner alone", async () => {
  const { one, two, orders } = await useTwoOwners();
  await send(orders.connectionString, "jobs", "counted once");
  const line = 'busway_active_messages{namespace="orders",entity_name="jobs"} 1';
  expect([await scrape(one), await scrape(two)]).toEqual([[], [line]]);
  await one.ask("POST", "/cluster/moves", { namespace: "orders", node: "one" });
  expect([await scrape(one), await scrape(two)]).toEqual([[line], []]);
});

test("a setting reads the metrics of another node's namespace, and every node tells what it did", async () => {
  const { one, two } = await useTwoOwners(["--autoscale-speed", "120"]);
  await one.ask("POST", "/namespaces/busway/queues", { name: "jobs" });
  const { location, ...properties } = backlogSetting("orders", { maximum: "2" });
  properties.profiles[0].rules[0].metricTrigger.metricResourceUri = namespaceId("busway");
  expect((await one.arm("PUT", `${SETTINGS}/shared`, { location, properties })).status).toBe(201);
  expect(await one.ask("GET", "/namespaces/orders")).toMatchObject({ autoscale: "enabled", units: 1 });

  expect((await one.command.run(["autoscale", "show"])).stderr).toContain("--namespace with 'orders'");

  await sendMany(one.connectionString, 6);
  await expect.poll(async () => (await one.ask("GET", "/namespaces/orders")).units).toBe(2);
  const events = `${SUBSCRIPTION}/providers/Microsoft.Insights/eventtypes/management/values`;
  for (const node of [one, two]) {
    const operations = async () =>
      (await node.arm("GET", events)).body.value.map((event) => event.operationName.value);
    await expect.poll(operations).toContain("Microsoft.Insights/AutoscaleSettings/Scaleup/Action");
  }

  const { location: _, ...sameName } = backlogSetting("busway", { maximum: "16" });
  const refused = await one.api("PUT", "/namespaces/busway/autoscale", {
    name: "shared",
    properties: sameName,
  });
  expect(refused.body.error.message).toContain("orders");
  expect((await one.arm("DELETE", `${SETTINGS}/shared`)).status).toBe(200);
  expect((await two.arm("GET", SETTINGS)).body.value).toEqual([]);
});

test("units that are chosen by hand disable the setting, even if they move the namespace", async () => {
  const { one } = await useTwoOwners(["--unit-pool", "16"]);
  await one.ask("PATCH", "/namespaces/busway", { units: 1 });
  await one.ask("POST", "/namespaces", { name: "filler", units: 1 });
  await one.ask("POST", "/cluster/moves", { namespace: "filler", node: "one" });
  await one.ask("POST", "/cluster/moves", { namespace: "orders", node: "one" });
  const { location: _, ...properties } = backlogSetting("orders");
  await one.ask("PUT", "/namespaces/orders/autoscale", { properties });

  const changed = await one.ask("PATCH", "/namespaces/orders", { units: 16 });
  expect(changed).toMatchObject({ units: 16, autoscale: "disabled" });
  await expect.poll(() => ownersSeenBy(one)).toMatchObject({ orders: "two" });
  expect(await one.ask("GET", "/namespaces/orders")).toMatchObject({ units: 16, autoscale: "disabled" });
});
