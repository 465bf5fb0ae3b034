import { expect, test } from "vitest";
import { commandFor, useServe } from "../support/command.ts";
import { useQuotas } from "./support.ts";

test("quota shows each limit, its use, its peak, where it was set, and what it refused", async () => {
  const { command, refused, must } = await useQuotas();
  await must("POST", "/queues", { name: "brief" });
  await must("DELETE", "/queues/brief");
  expect(await command.json(["quota", "set", "Entities", "1"])).toMatchObject({ limit: 1, source: "custom" });
  await refused("POST", "/queues", { name: "a" });
  await refused("POST", "/queues", { name: "b" });
  const { stdout } = await command.run(["quota", "-n", "busway"]);
  expect(stdout).toMatch(/^entities +1 +1 \(100%\) +2 +tag busway\.entityQuota$/m);
  expect(stdout).toMatch(/Z +entities +2 +The maximum number of queues and topics/);
  expect(await command.json(["quota", "reset", "entities"])).toMatchObject({
    limit: 16_000,
    source: "units",
  });
});

test("serve takes a preset, and a namespace a pack and a quota", async () => {
  const { json } = commandFor(await useServe(["--memory", "--quota-preset", "Original"]));
  const created = await Promise.all([
    json(["namespace", "create", "packed", "--connection-pack", "500"]),
    json(["namespace", "create", "custom", "--connection-quota", "10", "--quota-preset", "flat"]),
  ]);
  expect(created).toMatchObject([
    { connectionQuota: 835, connectionPack: 500, quotaPreset: "original" },
    { connectionQuota: 10, connectionPack: null, quotaPreset: "flat" },
  ]);
});

test.each([
  ["PATCH", "", { connectionQuota: -1 }, "a whole number from 0 up, or 'unlimited'"],
  ["PATCH", "", { connectionQuota: 9, connectionPack: -5 }, "5, 25, 100, 500 or a custom size"],
  ["PATCH", "", { connectionQuota: 9, units: 3 }, "1, 2, 4, 8 or 16"],
  ["PATCH", "", { tier: "Standard", units: 1 }, "use the 'Premium' tier, which has 1, 2, 4, 8 or 16"],
  ["PATCH", "/quotas/conections", { limit: 1 }, "Did you mean 'connections'?"],
  ["DELETE", "/connections/7", undefined, "No open connection has the id 7"],
])("%s %s %j is refused, and changes nothing", async (method, path, body, text) => {
  const { refused, must } = await useQuotas();
  expect(await refused(method, path, body)).toContain(text);
  expect(await must("GET", "")).toMatchObject({ tier: "Premium", units: 16, connectionQuota: 5000 });
});
