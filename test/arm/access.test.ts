import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ServiceBusAdministrationClient } from "service-bus-next";
import { expect, test } from "vitest";
import { ManualClock } from "../../src/time/manual-clock.ts";
import { temporaryFolder } from "../auth/support.ts";
import { hostApi, http, keyOf, useHost } from "../host/support.ts";
import { groupId, namespaceId, restClient, SUBSCRIPTION, useArm } from "./support.ts";

const statusWith = async (port, token) => (await restClient(port, token)("GET", groupId())).status;

async function signIn(port, secret, grant = "client_credentials") {
  const form = new URLSearchParams({ grant_type: grant, client_id: "pipeline", client_secret: secret });
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  return http(port, "POST", "/any-tenant/oauth2/v2.0/token", { body: String(form), headers });
}

test("only the admin token opens it", async () => {
  const { bus, rest, connectionString } = await useArm();
  const owner = await hostApi(bus)("POST", "/namespaces/busway/tokens", { role: "Owner" });
  for (const token of ["", "wrong", keyOf(connectionString), owner.body.token]) {
    const { status, body } = await restClient(bus.port, token)("PUT", groupId("mine"), { location: "local" });
    expect([status, body.error.code]).toEqual([401, expect.stringMatching(/Authentication/)]);
  }
  expect((await rest("GET", groupId("mine"))).status).toBe(404);
  expect((await rest("GET", groupId(), undefined, { host: "rebound.invalid" })).status).toBe(401);
});

test("a tool signs in at this server with the admin token as its secret, for this API alone", async () => {
  const { bus, rest } = await useArm();
  const { port, adminToken } = bus;
  const cloud = await http(port, "GET", "/metadata/endpoints?api-version=2022-09-01");
  const discovery = await http(port, "GET", "/any-tenant/v2.0/.well-known/openid-configuration");
  expect(discovery.body.token_endpoint).toBe(
    `${cloud.body.authentication.loginEndpoint}/any-tenant/oauth2/v2.0/token`,
  );
  expect(cloud.body.resourceManager).toBe(`http://127.0.0.1:${port}/`);
  expect(await signIn(port, "wrong")).toMatchObject({ status: 401, body: { error: "invalid_client" } });
  expect((await signIn(port, adminToken, "password")).status).toBe(400);

  const token = (await signIn(port, adminToken)).body.access_token;
  expect((await restClient(port, token)("PUT", groupId("mine"), { location: "local" })).status).toBe(201);
  const log = await rest("GET", `${SUBSCRIPTION}/providers/Microsoft.Insights/eventtypes/management/values`);
  expect(log.body.value).toMatchObject([{ caller: "pipeline" }]);
  expect((await hostApi({ port, adminToken: token })("GET", "/namespaces")).status).toBe(401);

  await hostApi(bus)("POST", "/admin-token/rotate");
  expect(await statusWith(port, token)).toBe(401);
});

test("an issued token ends after an hour, and holds only while the admin token's file is sound", async () => {
  const adminTokenFile = join(temporaryFolder(), "token");
  const secret = "a-token-of-the-operator's";
  writeFileSync(adminTokenFile, secret);
  const realClock = new ManualClock(Date.now());
  const { port } = await useHost({ adminTokenFile }, { realClock });
  const token = (await signIn(port, secret)).body.access_token;

  writeFileSync(adminTokenFile, "");
  expect(await statusWith(port, token)).toBe(401);
  writeFileSync(adminTokenFile, secret);
  expect(await statusWith(port, token)).toBe(200);
  await realClock.advance(3_600_000);
  expect(await statusWith(port, token)).toBe(401);
});

test("entities named like its paths stay within reach of the administration client", async () => {
  const { connectionString } = await useArm();
  const admin = new ServiceBusAdministrationClient(connectionString, { retryOptions: { maxRetries: 0 } });
  for (const name of [
    "subscriptions",
    "subscriptions/eu/resourceGroups",
    "metadata/endpoints",
    "a/oauth2/token",
  ]) {
    await admin.createQueue(name);
    expect((await admin.getQueue(name)).name).toBe(name);
  }
});

test("a path may have any case and doubled slashes, under any subscription", async () => {
  const { rest } = await useArm();
  const { body } = await rest(
    "GET",
    "//SUBSCRIPTIONS/mine//resourcegroups/BUSWAY/providers/microsoft.servicebus/NAMESPACES/Busway/",
  );
  expect(body.id).toBe(
    "/subscriptions/mine/resourceGroups/busway/providers/Microsoft.ServiceBus/namespaces/busway",
  );
});

test("a malformed request is refused with its cause, and changes nothing", async () => {
  const { rest, bus } = await useArm();
  const queue = `${namespaceId()}/queues/q`;
  const refusals = [
    [["GET", `${groupId()}?no-api-version`], 400, "MissingApiVersionParameter"],
    [["GET", `${groupId()}?api-version=latest`], 400, "InvalidApiVersionParameter"],
    [["GET", groupId("%ff")], 400, "InvalidRequestUri"],
    [["GET", `${SUBSCRIPTION}/tagNames`], 404, "InvalidResourceType"],
    [["POST", queue], 405, "MethodNotAllowed"],
    [["GET", `${namespaceId()}/queues?$top=0`], 400, "BadRequest"],
    [["DELETE", `${namespaceId()}/queues`], 400, "BadRequest"],
    [["PUT", queue, ""], 400, "InvalidRequestContent"],
    [["PUT", queue, "{"], 400, "InvalidRequestContent"],
    [["PUT", queue, "[]"], 400, "InvalidRequestContent"],
    [["PUT", queue, `{"a":${"[".repeat(100)}`], 400, "InvalidRequestContent"],
    [["PUT", queue, "{}", { "content-length": 5 * 2 ** 20 }], 413, "RequestContentTooLarge"],
  ];
  for (const [request, status, code] of refusals) {
    const answer = await rest(...request);
    expect([request[1], answer.status, answer.body.error?.code]).toEqual([request[1], status, code]);
  }
  expect((await hostApi(bus)("GET", "/namespaces/busway/queues")).body).toEqual([]);
});
