import { readFileSync } from "node:fs";
import { RelayAPI } from "@azure/arm-relay";
import { expect, test } from "vitest";
import { startHost } from "../../src/host/host.ts";
import { all, namesOf, SUBSCRIPTION_ID } from "../arm/support.ts";
import { faultyStore, hostApi, http, useHost } from "../host/support.ts";
import { useBusway } from "../support/busway.ts";
import { changed, namespace, queue, template, useDeployments, useFiles } from "../templates/support.ts";
import { tokenFor, useSender } from "./support.ts";

const RELAY = "Microsoft.Relay/namespaces";
const relay = (name, rest = {}) => ({ type: RELAY, name, sku: { name: "Standard" }, ...rest });
const child = (type, name, properties = {}) => ({ type: `${RELAY}/${type}`, name, properties });

function listen(connectionString, name) {
  const host = /sb:\/\/(.*?);/.exec(connectionString)[1];
  const headers = { ServiceBusAuthorization: tokenFor(connectionString, name) };
  return useSender(`ws://${host}/$hc/${name}?sb-hc-action=listen`, [], { headers });
}

test("a template's key listens at its own hybrid connection alone, and WCF relays are skipped", async () => {
  const { deploy, whatIf, call } = await useDeployments();
  const keyId = `resourceId('${RELAY}/hybridConnections/authorizationRules', 'edge', 'web', 'app')`;
  const outputs = {
    key: { type: "string", value: `[listKeys(${keyId}, '2024-01-01').primaryConnectionString]` },
  };
  const resources = (properties) => [
    relay("edge"),
    child("hybridConnections", "edge/web", properties),
    child("hybridConnections", "edge/web~admin"),
    child("hybridConnections/authorizationRules", "edge/web/app", { rights: ["Listen"] }),
    child("wcfRelays", "edge/old"),
  ];
  const deployed = await deploy(template(resources({ requiresClientAuthorization: "false" }), { outputs }));
  expect(deployed.skipped).toMatchObject([{ name: "edge/old", reason: expect.stringContaining("WCF") }]);
  await listen(deployed.outputs.key.value, "web");
  await expect(listen(deployed.outputs.key.value, "web/admin")).rejects.toThrow(/40[13]/);

  expect(changed(await whatIf(template(resources({}))))).toEqual(["Modify edge/web"]);
  const exported = (await call("GET", "/namespaces/edge/template")).template;
  expect(changed(await whatIf(exported))).toEqual([]);
  expect(changed(await deploy(exported, { values: { namespaceName: "copy" } }))).toContain(
    "Create copy/web/app",
  );
});

test("the two kinds of namespace hold only their own, and share their names", async () => {
  const { deploy, call, bus } = await useDeployments();
  await bus.createNamespace({ name: "edge", kind: "relay", tags: { "busway.entityQuota": 1 } });
  const refusals = [
    [() => deploy(template([relay("busway")])), "taken by a Service Bus namespace"],
    [() => deploy(template([namespace("edge")])), "taken by a Relay namespace"],
    [() => deploy(template([queue("edge/orders")])), "taken by a Relay namespace"],
    [() => deploy(template([relay("big", { sku: { name: "Premium" } })])), "Standard"],
    [
      () => deploy(template(["a", "b"].map((name) => child("hybridConnections", `edge/${name}`)))),
      "hybrid connections",
    ],
    [() => call("POST", "/namespaces/edge/queues", { name: "orders" }), "holds only hybrid connections"],
    [() => call("PATCH", "/namespaces/edge", { tier: "Premium" }), "Standard is its only tier"],
    [
      () => call("POST", "/namespaces/busway/hybrid-connections", { name: "web" }),
      "cannot hold hybrid connections",
    ],
    [() => call("POST", "/namespaces/edge/hybrid-connections", { name: "a b" }), "not allowed"],
  ];
  for (const [attempt, text] of refusals) await expect(attempt()).rejects.toThrow(text);
  expect(await call("GET", "/namespaces/edge/hybrid-connections")).toEqual([]);
});

test("they outlast a restart with their keys, and a template given at the start takes nothing over", async () => {
  const { folder, write } = useFiles();
  const data = `${folder}/data`;
  await (await startHost({ data, queues: [{ name: "orders" }] })).close();
  const config = write("relay.json", template([relay("edge"), child("hybridConnections", "edge/web")]));

  const first = await useBusway({ data, config });
  const key = { name: "app", rights: ["Listen"] };
  const { body: created } = await hostApi(first.bus)("POST", "/namespaces/edge/keys?entity=web", key);
  await first.bus.close();

  const { bus } = await useBusway({ data, config });
  await listen(created.primaryConnectionString.replace(/localhost:\d+/, `localhost:${bus.port}`), "web");
  expect(namesOf((await hostApi(bus)("GET", "/namespaces/busway/queues")).body)).toEqual(["orders"]);
});

test("changes made at once are all kept", async () => {
  const { bus } = await useBusway();
  await bus.createNamespace({ name: "edge", hybridConnections: [{ name: "web" }] });
  const api = hostApi(bus);
  const add = (name) => api("POST", "/namespaces/edge/keys?entity=web", { name, rights: ["Send"] });
  await Promise.all([
    add("a"),
    add("b"),
    api("PATCH", "/namespaces/edge/hybrid-connections/web", { userMetadata: "m" }),
  ]);
  expect(namesOf((await api("GET", "/namespaces/edge/keys?entity=web")).body).sort()).toEqual(["a", "b"]);
});

test.each([
  ["commit", ["web"]],
  ["committed", []],
])("after a failure at '%s', what is served is what is stored", async (operation, left) => {
  const store = faultyStore();
  const { namespaces } = await useHost({}, { store });
  const { hybridConnections } = await namespaces.create({
    name: "edge",
    hybridConnections: [{ name: "web" }],
  });
  store.fail(operation);
  await expect(hybridConnections.delete("web")).rejects.toThrow("The disk is gone.");
  store.fail();
  expect(namesOf(hybridConnections.list())).toEqual(left);
});

test("the Atom API creates, reads, lists, replaces and deletes", async () => {
  const { bus } = await useBusway();
  const { port, connectionString } = await bus.createNamespace({ name: "edge", kind: "Relay" });
  function atom(method, path, fields = undefined, headers = {}) {
    const description = `<HybridConnectionDescription>${fields}</HybridConnectionDescription>`;
    return http(port, method, `/${path}?api-version=2016-07`, {
      body: fields && `<entry xmlns="http://www.w3.org/2005/Atom"><content>${description}</content></entry>`,
      headers: {
        authorization: tokenFor(connectionString),
        "content-type": "application/atom+xml",
        ...headers,
      },
    });
  }

  expect((await atom("GET", "web")).body).toMatch(/^<feed/);
  expect((await atom("PUT", "web", "<UserMetadata>a&lt;b</UserMetadata>")).status).toBe(201);
  expect((await atom("PUT", "web", " ")).status).toBe(409);
  await listen(connectionString, "web");
  const { body, headers } = await atom("GET", "web", undefined, { "X-PROCESS-AT": "ServiceBus" });
  expect(body).toMatch(/CreatedAt>.*UpdatedAt>.*Authorization>true<.*Metadata>a&lt;b<.*ListenerCount>1</);

  const anonymous = "<RequiresClientAuthorization>false</RequiresClientAuthorization>";
  expect((await atom("PUT", "web", anonymous, { "if-match": headers.etag })).status).toBe(200);
  expect((await atom("PUT", "web", anonymous, { "if-match": headers.etag })).status).toBe(412);
  expect((await atom("GET", "$Resources/HybridConnections")).body).toContain(anonymous);
  expect([(await atom("DELETE", "web")).status, (await atom("DELETE", "web")).status]).toEqual([200, 404]);
});

test("Relay's management SDK works unmodified", async () => {
  const { bus } = await useBusway();
  const credential = {
    getToken: async () => ({ token: bus.adminToken, expiresOnTimestamp: Date.now() + 3_600_000 }),
  };
  const { namespaces, hybridConnections, wCFRelays } = new RelayAPI(credential, SUBSCRIPTION_ID, {
    endpoint: `https://localhost:${bus.port}`,
    tlsOptions: { ca: readFileSync(bus.caFile) },
    retryOptions: { maxRetries: 0 },
  });
  const [edge, web, app] = [2, 3, 4].map((count) => ["busway", "edge-relay", "web", "app"].slice(0, count));

  await namespaces.beginCreateOrUpdateAndWait(...edge, { location: "westeurope", sku: { name: "Standard" } });
  expect(await namespaces.checkNameAvailability({ name: "edge-relay" })).toMatchObject({
    nameAvailable: false,
  });
  expect(await namespaces.update(...edge, { tags: { team: "a" } })).toMatchObject({ tags: { team: "a" } });
  expect(namesOf(await all(namespaces.list()))).toEqual(["edge-relay"]);
  expect(namesOf(await all(namespaces.listAuthorizationRules(...edge)))).toEqual([
    "RootManageSharedAccessKey",
  ]);

  await hybridConnections.createOrUpdate(...web, { userMetadata: "m" });
  await hybridConnections.createOrUpdateAuthorizationRule(...app, { rights: ["Listen"] });
  const { primaryConnectionString } = await hybridConnections.listKeys(...app);
  await listen(primaryConnectionString, "web");
  expect(await all(hybridConnections.listByNamespace(...edge))).toMatchObject([
    { name: "web", userMetadata: "m", requiresClientAuthorization: true, listenerCount: 1 },
  ]);
  const metricsPath = `${(await namespaces.get(...edge)).id}/providers/Microsoft.Insights/metrics`;
  const query = "api-version=2023-10-01&metricnames=ActiveListeners,ActiveConnections";
  const headers = { authorization: `Bearer ${bus.adminToken}` };
  const { body } = await http(bus.port, "GET", `${metricsPath}?${query}`, { headers });
  expect([body.namespace, body.value.length]).toEqual([RELAY, 2]);
  await hybridConnections.regenerateKeys(...app, { keyType: "PrimaryKey" });
  await expect(listen(primaryConnectionString, "web")).rejects.toThrow("401");
  expect(await all(wCFRelays.listByNamespace(...edge))).toEqual([]);

  await hybridConnections.delete(...web);
  await namespaces.beginDeleteAndWait(...edge);
  await expect(namespaces.get(...edge)).rejects.toMatchObject({ statusCode: 404 });
});
