import { expect, test } from "vitest";
import { signSas } from "../../../src/auth/sas.ts";
import { http, keyOf } from "../../host/support.ts";
import { dial, HOUR_MS, opened } from "../../relay/support.ts";
import { useDatabase } from "../support/postgres.ts";
import { ownersSeenBy, templateFile, useOperatedNode } from "./support.ts";

/** Three nodes, of which `owner` serves the Relay namespace `bridge`. */
async function useBridge() {
  const databaseUrl = await useDatabase();
  const [one, two, owner] = await Promise.all(
    ["one", "two", "owner"].map((name) => useOperatedNode(databaseUrl, name)),
  );
  const { connectionString } = await one.ask("POST", "/namespaces", {
    name: "bridge",
    hybridConnections: [{ name: "hc" }],
  });
  await one.ask("POST", "/cluster/moves", { namespace: "bridge", node: "owner" });
  const ServiceBusAuthorization = signSas({
    resource: "http://bridge.localhost/",
    keyName: "RootManageSharedAccessKey",
    key: keyOf(connectionString),
    expiresAtMs: Date.now() + HOUR_MS,
  });
  const headersFor = ({ port }) => ({ host: `bridge.localhost:${port}`, ServiceBusAuthorization });
  const dialThrough = (node, path) =>
    dial(`ws://127.0.0.1:${node.port}${path}`, { headers: headersFor(node) });
  const listenThrough = (node) => opened(dialThrough(node, "/$hc/hc?sb-hc-action=listen"));
  return { one, two, owner, headersFor, dialThrough, listenThrough };
}

test("a listener and a sender meet through different nodes, neither of which is the owner", async () => {
  const { one, two, headersFor, dialThrough, listenThrough } = await useBridge();
  const listener = await listenThrough(one);
  const sender = dialThrough(two, "/$hc/hc?sb-hc-action=connect");
  const { host, pathname, search } = new URL((await listener.nextJson()).accept.address);
  expect(host, "the address is one that the listener can reach").toBe(`bridge.localhost:${one.port}`);

  // A balancer may give the listener's second connection to any node.
  const accepted = await opened(dialThrough(two, pathname + search));
  (await opened(sender)).send("ping");
  expect(String(await accepted.next())).toBe("ping");
  accepted.send("pong");
  expect(String(await sender.next())).toBe("pong");
  for (const node of [one, two])
    expect(await node.ask("GET", "/namespaces/bridge/connections")).toMatchObject({ count: 2 });

  const reply = http(two.port, "GET", "/hc/orders", { headers: headersFor(two) });
  const { request } = await listener.nextJson();
  listener.sendJson({ response: { requestId: request.id, statusCode: 202, body: false } });
  expect(await reply).toMatchObject({ status: 202 });
});

test("a listener is closed when its owner dies, and listens again at the next", async () => {
  const { one, two, owner, headersFor, listenThrough } = await useBridge();
  const first = await listenThrough(one);
  owner.signal("SIGKILL");
  await first.closed;

  const listener = await listenThrough(one);
  expect((await ownersSeenBy(one)).bridge).toMatch(/one|two/);
  const reply = http(two.port, "GET", "/hc", { headers: headersFor(two) });
  listener.sendJson({ response: { requestId: (await listener.nextJson()).request.id, statusCode: 204 } });
  expect(await reply).toMatchObject({ status: 204 });
});

test("a template changes the hybrid connections of another node's namespace", async () => {
  const { one, two } = await useBridge();
  const type = "Microsoft.Relay/namespaces/hybridConnections";
  const resource = (name) => ({
    type,
    apiVersion: "2021-11-01",
    name,
    properties: { userMetadata: "deployed" },
  });
  const { changes } = await one.command.json([
    "deploy",
    templateFile(["bridge/hc", "bridge/more"].map(resource)),
  ]);
  expect(changes.map(({ changeType }) => changeType)).toEqual(["Modify", "Create"]);

  const group = "/subscriptions/any/resourceGroups/busway";
  const { body } = await two.arm(
    "GET",
    `${group}/providers/Microsoft.Relay/namespaces/bridge/hybridConnections`,
  );
  expect(body.value).toMatchObject(
    ["hc", "more"].map((name) => ({ name, properties: { userMetadata: "deployed" } })),
  );
});
