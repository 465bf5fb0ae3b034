import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { readPeriod } from "../../src/api/host/metric-query.ts";
import { expose } from "../../src/metrics/prometheus.ts";
import { hostApi, http } from "../host/support.ts";
import { useHttp } from "../http/support.ts";
import { useBusway } from "../support/busway.ts";
import { commandFor } from "../support/command.ts";
import { DAY, HOUR, MINUTE, START, useMetrics } from "./support.ts";

const ENTITIES = {
  queues: [{ name: "metrics" }],
  topics: [{ name: "news", subscriptions: [{ name: "a" }] }],
};

const scrape = (bus, token, host = "localhost") =>
  http(bus.port, "GET", "/metrics", {
    headers: { host, ...(token && { authorization: `Bearer ${token}` }) },
  });

test("/metrics needs a credential, and the scrape token opens nothing else", async () => {
  const { bus, sas } = await useHttp(ENTITIES);
  const { scrapeToken } = (await hostApi(bus)("GET", "/scrape-token")).body;
  const statusWith = async (token) => (await scrape(bus, token, "busway.cluster.local")).status;

  expect(await Promise.all([undefined, "wrong", scrapeToken, bus.adminToken].map(statusWith))).toEqual([
    401, 401, 200, 200,
  ]);
  expect((await hostApi({ ...bus, adminToken: scrapeToken })("GET", "/namespaces")).status).toBe(401);
  const queue = await http(bus.port, "GET", "/metrics?api-version=2021-05", {
    headers: { authorization: sas() },
  });
  expect(queue.body).toContain("<QueueDescription");
  await hostApi(bus)("POST", "/admin-token/rotate");
  expect(await statusWith(scrapeToken)).toBe(401);
});

test("Prometheus gets counters since the start and present levels, without deleted entities", async () => {
  const { bus, client, clock } = await useBusway(ENTITIES);
  const sender = client.createSender("news");
  await sender.sendMessages([{ body: 1 }, { body: 2 }]);
  await clock.advance(2 * MINUTE);
  await sender.sendMessages({ body: 3 });

  const { body, headers } = await scrape(bus, bus.adminToken);
  expect(headers["content-type"]).toContain("text/plain; version=0.0.4");
  expect(body.split("\n")).toEqual(
    expect.arrayContaining([
      "# TYPE busway_incoming_messages_total counter",
      'busway_incoming_messages_total{namespace="busway",entity_name="news"} 3',
      'busway_active_messages{namespace="busway",entity_name="news"} 3',
      'busway_subscription_active_messages{namespace="busway",entity_name="news",subscription="a"} 3',
      'busway_active_connections{namespace="busway"} 1',
      'busway_messaging_units{namespace="busway"} 16',
    ]),
  );
  await hostApi(bus)("DELETE", "/namespaces/busway/topics/news");
  expect((await scrape(bus, bus.adminToken)).body).not.toContain("news");
});

test("a family of many series is sent in slices, under one header", async () => {
  const { metrics } = await useMetrics();
  for (let at = 0; at < 1200; at++) metrics.add("IncomingMessages", 1, { EntityName: `q${at}` });
  const slices = await Readable.from(expose(new Map([["shop", metrics]]))).toArray();
  const lines = slices.join("").trimEnd().split("\n");
  expect(slices).toHaveLength(3);
  expect(lines.filter((line) => line.startsWith("#"))).toHaveLength(2);
  expect(new Set(lines.filter((line) => line.endsWith("} 1"))).size).toBe(1200);
});

test.each([
  ["/Nothing", "There is no metric 'Nothing'. The metrics are NamespaceCpuUsage"],
  ["/Size?splitBy=Replica", "Size has no dimension 'Replica'. It has EntityName."],
  ["/Size?filter=orders", "A filter is Dimension=value"],
  ["?filter=Queue=orders", "No metric can be filtered by 'Queue'"],
  ["/Size?interval=90s", "a whole number of minutes"],
  ["/Size?from=1h&to=2h", "ends before it starts"],
  ["/Size?from=03/04/2030", "'from' must be a time"],
  ["/Size?from=2020-02-30", "'from' must be a time"],
  ["/Size?from=2000-01-01&interval=1m", "over 200000 points"],
])("the question %s is refused with its cause", async (path, cause) => {
  const { bus } = await useBusway();
  const { status, body } = await hostApi(bus)("GET", `/namespaces/busway/metrics${path}`);
  expect([status, body.error.message]).toEqual([400, expect.stringContaining(cause)]);
});

test("a misspelt entity is refused, and an idle one reads zero", async () => {
  const { bus } = await useBusway(ENTITIES);
  const ask = (name) =>
    hostApi(bus)("GET", `/namespaces/busway/metrics/IncomingMessages?filter=EntityName=${name}`);

  expect((await ask("mertics")).status).toBe(404);
  expect((await ask("METRICS")).body.series[0].points.at(-1).total).toBe(0);
});

test.each([
  "2 hours",
  "2H",
  "pt2h",
  "120min",
  "2030-01-01 22:00",
  "2030-01-01t23:00:00+01:00",
  "2030-01-01T22:00:00.000Z",
])("'%s' is two hours ago", (from) =>
  expect(readPeriod({ from }, START + DAY)).toMatchObject({ fromMs: START + 22 * HOUR, grainMs: MINUTE }),
);

test("saved prices hold for later reports, and a pack of none is billed as it goes", async () => {
  const { bus, client, clock } = await useBusway(ENTITIES);
  const api = hostApi(bus);
  const usage = async () => (await api("GET", "/namespaces/busway/usage")).body;
  await api("PATCH", "/namespaces/busway", { connectionPack: "none" });
  await client.createSender("news").sendMessages({ body: 1 });
  await clock.advance(20 * MINUTE);
  await commandFor(bus).json([
    "usage",
    "--price",
    "unit-hour=0",
    "--price",
    "standardMonth=20",
    "--save-prices",
  ]);

  expect(await usage()).toMatchObject({
    pack: 0,
    peakConnections: 1,
    costs: { units: 0 },
    prices: { standardMonth: 20 },
  });
  expect((await api("PATCH", "/namespaces/busway/usage/prices", { unitHour: "cheap" })).status).toBe(400);
  await api("PATCH", "/namespaces/busway/usage/prices", { unitHour: null });
  expect((await usage()).prices).toMatchObject({ unitHour: 0.928, standardMonth: 20 });
});

test("the commands print metrics and usage for people, and as CSV", async () => {
  const { bus, client } = await useBusway(ENTITIES);
  await client.createSender("news").sendMessages({ body: 1 });
  await bus.createNamespace({ name: "sales-eu", units: 2 });
  const { run } = commandFor(bus);
  const [glance, series, usage, csv] = await Promise.all([
    run(["metrics", "--entity", "news"]),
    run(["metrics", "incomingmessages", "--split-by", "EntityName", "--interval", "full", "--csv"]),
    run(["usage", "-n", "sales-eu", "--price", "unitHour=3"]),
    run(["usage", "--all", "--csv"]),
  ]);

  expect(glance.stdout).toMatch(/^ActiveMessages +Count +1 /m);
  expect(series.stdout).toMatch(/^time,EntityName,value,.*\r\n[^,]+Z,news,1,1,/);
  expect(usage.stdout).toMatch(/Estimated bill +6\.00\n[\s\S]*Cheapest pack: pay as you go\./);
  expect(csv.stdout.split("\r\n").map((line) => line.split(",")[0])).toEqual([
    "namespace",
    "busway",
    "sales-eu",
    "",
  ]);
});
