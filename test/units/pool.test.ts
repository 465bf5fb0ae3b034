import { expect, test } from "vitest";
import { readUnitSettings } from "../../src/capacity/units/unit-settings.ts";
import { startBusway } from "../../src/index.ts";
import { temporaryFolder } from "../auth/support.ts";
import { configFile, hostApi } from "../host/support.ts";
import { useBusway } from "../support/busway.ts";

const MIB = 1024 * 1024;

test("a request beyond the pool fails, says how many units are free, and changes nothing", async () => {
  const { bus } = await useBusway({ unitPool: 21 });
  const api = hostApi(bus);
  await expect(bus.createNamespace({ name: "orders", units: 8 })).rejects.toMatchObject({
    kind: "quotaExceeded",
    message: expect.stringContaining("cannot have 8 messaging units: 5 of the host's pool of 21 are free"),
  });
  await bus.createNamespace({ name: "orders", units: 4 });
  await bus.createNamespace({ name: "no-units", tier: "Standard" });
  const refusal = await api("PATCH", "/namespaces/orders", { units: 8 });
  expect(JSON.stringify(refusal.body)).toContain("it has 4, and 1 of the host's pool of 21 is free");
  expect((await api("PATCH", "/namespaces/no-units", { tier: "Premium", units: 2 })).status).toBe(403);
  expect((await api("GET", "/namespaces/orders")).body.units).toBe(4);

  await api("PATCH", "/namespaces/busway", { units: 8 });
  expect((await api("PATCH", "/namespaces/orders", { units: 8 })).body.units).toBe(8);
  await bus.deleteNamespace("orders");
  await bus.createNamespace({ name: "billing", units: 8 });
});

test("of two requests for the last units, one gets them", async () => {
  const { bus } = await useBusway({ unitPool: 20 });
  const asked = ["orders", "billing"].map((name) => bus.createNamespace({ name, units: 4 }));
  expect((await Promise.allSettled(asked)).map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
});

test("namespaces that the start makes take what the pool has", async () => {
  const config = configFile({ orders: [], billing: [] });
  const { bus } = await useBusway({ config, unitPool: 6 });
  const { body } = await hostApi(bus)("GET", "/namespaces");
  expect(body.map(({ name, units }) => `${name} ${units}`)).toEqual(["billing 2", "orders 4"]);
  await expect(startBusway({ config, unitPool: 1 })).rejects.toThrow("0 of the host's pool of 1 are free");
});

test("a lowered pool takes no unit away, and lets namespaces shrink but not grow", async () => {
  const data = temporaryFolder();
  await (await startBusway({ data })).close();
  const warnings = [];
  const log = { info() {}, error() {}, warn: (_fields, text) => warnings.push(text) };
  const api = hostApi((await useBusway({ data, unitPool: 4, log })).bus);
  expect(warnings).toEqual([expect.stringContaining("keep their 16 messaging units, but the pool is 4")]);
  expect((await api("PATCH", "/namespaces/busway", { units: 8 })).status).toBe(200);
  expect((await api("PATCH", "/namespaces/busway", { units: 16 })).status).toBe(403);
});

test("a unit's size can be written in the usual ways", () => {
  for (const unitCpu of [0.125, ".125", " 1/8 ", "1 / 8", "12.5%", "125m"]) {
    expect(readUnitSettings({ unitCpu }).unitCores).toBe(0.125);
  }
  for (const unitMemory of [512, "512", "512MiB", "512 mb", "512Mi", "0.5GiB", ".5g"]) {
    expect(readUnitSettings({ unitMemory }).unitBytes).toBe(512 * MIB);
  }
});

test.each([
  ["unitCpu", [0, -1, 2, "1/0", "", "0,5", "half"], /--unit-cpu .* Give 0.001 to 1/],
  ["unitMemory", [0, -128, 134_217_728, "128KB", ""], /--unit-memory .* Give 1 to 65536 MiB/],
  ["unitPool", [0, -4, 1.5, "many", ""], /--unit-pool .* Give a whole number from 1/],
])("a bad %s is refused with the allowed values", async (option, values, text) => {
  for (const value of values) await expect(startBusway({ [option]: value })).rejects.toThrow(text);
});
