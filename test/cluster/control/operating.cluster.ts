import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:tls";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../auth/support.ts";
import { peekBodies, send } from "../../host/support.ts";
import { runBusway, useServe } from "../../support/command.ts";
import { useDatabase } from "../support/postgres.ts";
import { ownersSeenBy, useOperatedNode, useTwoOwners } from "./support.ts";

const statesSeenBy = async (node) => (await node.ask("GET", "/cluster")).nodes.map(({ state }) => state);

test("the status shows nodes, units and owners", async () => {
  const { two } = await useTwoOwners(["--unit-pool", "16"]);
  const { stdout } = await two.command.run(["cluster", "status"]);
  expect(stdout).toMatch(/^one +up +16 of 16 +1 +localhost:\d+ /m);
  expect(stdout).toMatch(/^two +up +1 of 16 +1 /m);
  expect(stdout).toMatch(/^orders +Premium +1 +two$/m);
});

test("a drained node owns nothing and is given nothing, until that is undone", async () => {
  const { one, two, orders } = await useTwoOwners();
  await send(orders.connectionString, "jobs", "before");
  expect((await two.command.run(["cluster", "drain", "two"])).stdout).toContain("can be stopped");
  expect(await statesSeenBy(one)).toEqual(["up", "drained"]);
  await two.ask("POST", "/namespaces", { name: "billing", units: 1 });
  expect(await ownersSeenBy(one)).toEqual({ billing: "one", busway: "one", orders: "one" });
  expect((await one.command.run(["cluster", "move", "orders", "two"])).stderr).toContain("draining");

  await one.command.json(["cluster", "undrain", "two"]);
  await one.command.json(["cluster", "move", "orders", "two"]);
  expect(await ownersSeenBy(one)).toMatchObject({ orders: "two" });
  expect(await peekBodies(orders.connectionString, "jobs")).toEqual(["before"]);
});

test("a drain without room fails, names what is left, and finishes when a node joins", async () => {
  const { databaseUrl, one } = await useTwoOwners(["--unit-pool", "16"]);
  const { code, stderr } = await one.command.run(["cluster", "drain", "two"]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("still serves 'orders'") });
  expect((await one.command.run(["cluster", "drain", "nine"])).stderr).toContain(
    "The nodes are 'one', 'two'",
  );

  await useOperatedNode(databaseUrl, "three");
  await expect.poll(() => ownersSeenBy(one)).toEqual({ busway: "one", orders: "three" });
});

test("a killed node shows as down until it is back, and hides no namespace meanwhile", async () => {
  const { databaseUrl, one, two } = await useTwoOwners();
  two.signal("SIGKILL");
  expect(await one.ask("GET", "/namespaces")).toHaveLength(2);
  await expect.poll(() => statesSeenBy(one)).toEqual(["up", "down"]);
  await useOperatedNode(databaseUrl, "two");
  expect(await statesSeenBy(one)).toEqual(["up", "up"]);
});

test("a command finds a cluster whose nodes all run on this machine", async () => {
  const env = { BUSWAY_HOME: temporaryFolder(), BUSWAY_POSTGRES_URL: await useDatabase() };
  await Promise.all([useServe([], { env }), useServe([], { env })]);
  const { stdout } = await runBusway(["cluster", "status", "--json"], { env });
  expect(JSON.parse(stdout).nodes).toHaveLength(2);
});

test("nodes on different machines are trusted through one authority", async () => {
  const databaseUrl = await useDatabase();
  const onItsOwnMachine = () =>
    useServe(["--public-url", "https://bus.example.com"], {
      env: { BUSWAY_HOME: temporaryFolder(), BUSWAY_POSTGRES_URL: databaseUrl },
    });
  const nodes = await Promise.all([onItsOwnMachine(), onItsOwnMachine()]);
  for (const { caFile } of nodes) {
    for (const { port } of nodes) {
      const socket = connect({
        host: "127.0.0.1",
        port,
        servername: "bus.example.com",
        ca: readFileSync(caFile),
      });
      await once(socket, "secureConnect");
      expect(socket.authorized).toBe(true);
      socket.destroy();
    }
  }
});
