import { expect, test } from "vitest";
import { hostApi, peekBodies, send } from "../../host/support.ts";
import { commandFor } from "../../support/command.ts";
import { adminOf, ownerIn, useNode } from "../support/cluster.ts";
import { useDatabase } from "../support/postgres.ts";

/** The default namespace starts on `small`, with all four of its units and one message. */
async function useUnevenNodes() {
  const url = await useDatabase();
  const small = await useNode(url, "small", ["--unit-pool", "4"]);
  const large = await useNode(url, "large", ["--unit-pool", "8"]);
  await adminOf(small).createQueue("orders");
  await send(small.connectionString, "orders", "kept");
  return { url, small, large, api: hostApi(small), owner: () => ownerIn(url) };
}

function settingFor(units) {
  const capacity = { minimum: String(units), maximum: String(units), default: String(units) };
  return {
    name: "fixed",
    properties: { enabled: true, profiles: [{ name: "always", capacity, rules: [] }] },
  };
}

test("a namespace that outgrows its node moves, and one that would fit nowhere is refused", async () => {
  const { small, api, owner } = await useUnevenNodes();
  const refused = await api("PATCH", "/namespaces/busway", { units: 16 });
  expect(JSON.stringify(refused.body)).toContain("no node has room. The most that one can give it is 8.");
  expect(await owner()).toBe("small");

  expect((await api("PATCH", "/namespaces/busway", { units: 8 })).body.units).toBe(8);
  await expect.poll(owner).toBe("large");
  expect(await peekBodies(small.connectionString, "orders")).toEqual(["kept"]);

  expect((await api("POST", "/namespaces", { name: "sales", units: 8 })).status).toBe(403);
  expect((await api("POST", "/namespaces", { name: "sales", units: 4 })).status).toBe(201);
});

test("autoscale moves a namespace, or its history says that no node has room", async () => {
  const { api, owner } = await useUnevenNodes();
  const sentences = async () =>
    (await api("GET", "/namespaces/busway/autoscale/history")).body
      .map(({ sentence }) => sentence)
      .join("\n");

  expect((await api("PUT", "/namespaces/busway/autoscale", settingFor(8))).status).toBe(200);
  await expect.poll(owner).toBe("large");
  expect(await sentences()).toMatch(/from 4 to 8/);
  expect(await sentences()).not.toMatch(/stopping|could not/i);

  await api("PUT", "/namespaces/busway/autoscale", settingFor(16));
  expect(await sentences()).toContain("no node has room");
  expect((await api("GET", "/namespaces/busway")).body.units).toBe(8);
});

test("a failover goes to a node without room, and the namespace moves on when one with room joins", async () => {
  const { url, small, large, api, owner } = await useUnevenNodes();
  await api("PATCH", "/namespaces/busway", { units: 8 });
  await expect.poll(owner).toBe("large");
  large.signal("SIGTERM");
  await large.ended;
  expect(await peekBodies(small.connectionString, "orders")).toEqual(["kept"]);
  await useNode(url, "larger", ["--unit-pool", "16"]);
  await expect.poll(owner).toBe("larger");
});

test("a drained node is emptied, still routes, and takes nothing new", async () => {
  const { url, small, api, owner } = await useUnevenNodes();
  await commandFor(small).json(["cluster", "drain", "small"]);
  expect(await owner()).toBe("large");
  expect(await small.health()).toBe(200);
  expect(await peekBodies(small.connectionString, "orders")).toEqual(["kept"]);
  await api("POST", "/namespaces", { name: "sales", units: 1 });
  await expect.poll(() => ownerIn(url, 2)).toBe("large");
});
