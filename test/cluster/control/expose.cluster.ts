import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { http } from "../../host/support.ts";
import { useService } from "../../hybrid-connections/support.ts";
import { spawnBusway } from "../../support/command.ts";
import { ownerIn } from "../support/cluster.ts";
import { useTwoOwners } from "./support.ts";

test("an exposed service is reached through any node, and again after its namespace's owner dies", async () => {
  const { databaseUrl, one, two } = await useTwoOwners();
  await one.command.json(["relay", "create", "web", "--requires-client-authorization", "false"]);
  const [owner, other] = (await ownerIn(databaseUrl, 3)) === one.name ? [one, two] : [two, one];
  const service = await useService((_request, response) => response.end("served"));
  const { child } = spawnBusway(["relay", "expose", "web", "--to", service.url, "--json"], {
    env: other.command.env,
  });
  await once(createInterface(child.stdout), "line");

  const bodyAt = async ({ port }) =>
    (await http(port, "GET", "/web", { headers: { host: "relay.localhost" } })).body;
  expect([await bodyAt(owner), await bodyAt(other)]).toEqual(["served", "served"]);
  const path =
    "/subscriptions/any/resourceGroups/busway/providers/Microsoft.Relay/namespaces/relay/hybridConnections/web";
  expect((await other.arm("GET", path)).body).toMatchObject({ properties: { listenerCount: 1 } });

  owner.signal("SIGKILL");
  await expect.poll(() => bodyAt(other), { timeout: 30_000 }).toBe("served");
});
