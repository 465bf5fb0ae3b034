import { expect, test } from "vitest";
import { recordPlan } from "../../src/capacity/usage/plan.ts";
import { reportUsage } from "../../src/capacity/usage/report.ts";
import { toCsv } from "../../src/metrics/csv.ts";
import { readPrices } from "../../src/resources/prices.ts";
import { DAY, HOUR, MINUTE, useMetrics } from "./support.ts";

const pack = (size) => ({ tags: { "busway.connectionPack": String(size) } });

/** A namespace that begins on the first of a month of 31 days. */
async function useNamespace(first) {
  const rig = await useMetrics();
  let description = {};
  const plan = (next) => {
    description = { name: "sales", tier: "Premium", ...next };
    recordPlan(rig.metrics, description);
  };
  plan(first);
  async function hold(connections, ms) {
    rig.metrics.set("ActiveConnections", connections);
    await rig.advance(ms);
  }
  const usage = (request = {}) =>
    reportUsage({ metrics: rig.metrics, description }, { month: "2030-01", ...request });
  return { rig, plan, hold, usage };
}

test("an hour is billed whole at the most units held in it, and Premium's connections are free", async () => {
  const { hold, plan, usage } = await useNamespace({ units: 1 });
  await hold(900, 90 * MINUTE);
  plan({ units: 4 });
  await hold(900, 15 * MINUTE);
  plan({ units: 1 });
  await hold(0, 75 * MINUTE - 1);

  expect(await usage({ prices: { "unit-hour": "2" } })).toMatchObject({
    ...{ unitHours: 3.75, billedUnitHours: 6, peakConnections: 900, pack: null, overageConnections: 0 },
    costs: { units: 12, connections: 0, total: 12 },
  });
});

test("Standard bills Microsoft's example: 6,000 connections for 372 hours cost 60 beyond the base", async () => {
  const { rig, hold, usage } = await useNamespace({ tier: "Standard" });
  rig.metrics.add("BilledOperations", 10_000_000);
  await hold(6000, 372 * HOUR);
  rig.metrics.add("BilledOperations", 5_000_000);
  await hold(0, 372 * HOUR);

  const { costs, days } = await usage();
  expect(costs).toEqual({ units: 0, base: 10, operations: 1.6, connections: 60, overage: 0, total: 71.6 });
  expect(days).toHaveLength(31);
});

test("Basic pays for every operation", async () => {
  const { rig, usage } = await useNamespace({ tier: "Basic" });
  rig.metrics.add("BilledOperations", 2_000_000);
  expect((await usage()).costs.total).toBe(0.1);
});

test("connections beyond the pack are paid as they go, and the cheapest pack is named", async () => {
  const { hold, usage } = await useNamespace({ units: 1, ...pack(5) });
  await hold(20, 31 * DAY);

  const report = await usage();
  expect(report).toMatchObject({ overageConnections: 15, cheapestPack: 25, cheapestCustomPack: 20 });
  expect(report.costs).toMatchObject({ connections: 9.95, overage: 59.85 });
  expect(report.packs.map(({ pack, cost }) => [pack, cost])).toEqual([
    [0, 79.8],
    [5, 69.8],
    [20, 39.8],
    [25, 49.75],
    [100, 199],
    [500, 995],
  ]);
});

test("a day is charged for its highest five-minute average, so a brief peak costs little", async () => {
  const { hold, usage } = await useNamespace({ units: 1, ...pack("none") });
  await hold(310, 30_000);
  await hold(0, 3 * DAY);

  expect(await usage()).toMatchObject({
    ...{ peakConnections: 310, billedConnections: 31, cheapestPack: 0, cheapestCustomPack: null },
    costs: { overage: 3.99 },
  });
});

test("a month's bill stays the same after its metrics have expired, and across a restart", async () => {
  const { rig, hold, plan, usage } = await useNamespace({ units: 2, ...pack(5) });
  await hold(8, 10 * DAY);
  await hold(0, 21 * DAY);
  const last = await usage({ month: "last" });
  await hold(0, 100 * DAY);
  plan({ tier: "Standard" });
  await rig.restart();

  expect(last.billedUnitHours).toBe(2 * 744);
  expect(await usage({ month: "1/2030" })).toEqual(last);
  expect((await usage({ month: "2029-12" })).days).toEqual([]);
  await expect(usage({ month: "2030-13" })).rejects.toThrow("A month is written as 2030-01");
});

test("prices come from the caller, then the tags, as people write them", () => {
  const tags = { "Busway.Price.UnitHour": "0,5", "busway.price.standardMonth": "$12" };
  expect(readPrices(tags)).toMatchObject({ unitHour: 0.5, standardMonth: 12, packConnectionMonth: 1.99 });
  expect(readPrices(tags, { unit_hour: " 0,928 " }).unitHour).toBe(0.928);
  expect(readPrices(tags, { unitHour: "0,75 €" }).unitHour).toBe(0.75);
  for (const amount of ["1,200", "-1", "", "free", "1e9"]) {
    expect(() => readPrices(undefined, { unitHour: amount })).toThrow("must be an amount");
  }
  expect(() => readPrices({ "busway.price.unit": "1" })).toThrow(
    "the tag 'busway.price.unit'. The prices are unitHour",
  );
});

test("CSV keeps text as text, and numbers as numbers", () => {
  const cells = ["=1+1", " @SUM(A1)", "-NamespaceOnlyMetric-", 'a,"b"', "x;=1", -5, undefined];
  expect(toCsv(cells, { cell: (cell) => cell }).split("\r\n")).toEqual([
    "cell",
    "'=1+1",
    "' @SUM(A1)",
    "'-NamespaceOnlyMetric-",
    '"a,""b"""',
    '"x;=1"',
    "-5",
    "",
    "",
  ]);
});
