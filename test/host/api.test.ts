import { expect, test } from "vitest";
import { useBusway } from "../support/busway.ts";
import { hostApi, http, keyOf, peekBodies, send } from "./support.ts";

const queues = [{ name: "orders" }];

/** The host API within the default namespace. */
async function useApi(options = {}) {
  const started = await useBusway({ queues, ...options });
  const api = (method, path, body) => hostApi(started.bus)(method, `/namespaces/$current${path}`, body);
  return { ...started, api };
}

test("needs the admin token, and a host name that is the server's own", async () => {
  const { bus } = await useBusway();
  for (const adminToken of ["", "wrong", keyOf(bus.connectionString)]) {
    for (const path of ["/namespaces", "/namespaces/busway/keys", "/nothing"]) {
      expect((await hostApi({ ...bus, adminToken })("GET", path)).status).toBe(401);
    }
  }
  const rebound = await hostApi(bus, { headers: { host: "rebound.example.com" } })("GET", "/namespaces");
  expect(rebound.body.error.message).toContain("does not answer to the name 'rebound.example.com'");
  expect(await hostApi(bus)("GET", "/nothing")).toMatchObject({
    status: 404,
    body: { error: { code: "notFound" } },
  });
});

test("refuses a body that is not JSON, not an object or too large", async () => {
  const { bus } = await useBusway();
  const headers = { authorization: `Bearer ${bus.adminToken}`, "content-type": "application/json" };
  const post = async (body, more = {}) =>
    (await http(bus.port, "POST", "/$busway/namespaces", { body, headers: { ...headers, ...more } })).body
      .error;
  expect(await post("{")).toMatchObject({ code: "argument" });
  expect((await post("[]")).message).toContain("Write it as an object");
  expect((await post("{}", { "content-length": 17 * 2 ** 20 })).message).toContain("larger than 16 MiB");
});

test("an update changes only what it names, and cannot rename or change the kind", async () => {
  const { api } = await useApi({
    queues: [{ name: "in/orders", maxDeliveryCount: 3, userMetadata: "mine" }],
    topics: [{ name: "events" }],
  });
  const path = "/queues/IN%2Forders";
  const { body } = await api("PATCH", path, { LockDuration: "PT30S", userMetadata: null });
  expect(body).toMatchObject({ name: "in/orders", lockDuration: "PT30S", maxDeliveryCount: 3 });
  expect(body).not.toHaveProperty("userMetadata");

  expect((await api("PATCH", path, { name: "other" })).body.error.message).toContain("cannot be renamed");
  expect((await api("PATCH", path, { requiresSession: true })).body.error.message).toContain(
    "cannot be changed",
  );
  expect((await api("DELETE", "/queues/events")).status).toBe(404);
  expect((await api("GET", "/topics/events")).status).toBe(200);
});

test("an entity's key opens that entity alone, and stops when rotated or deleted", async () => {
  const { api } = await useApi({ queues: [...queues, { name: "refunds" }] });
  const refused = { code: "UnauthorizedAccess" };
  const { body: key } = await api("POST", "/keys?entity=orders", { name: "app", rights: ["Send"] });
  await send(key.primaryConnectionString, "orders", "with the entity's key");
  const unscoped = key.primaryConnectionString.replace(";EntityPath=orders", "");
  await expect(send(unscoped, "refunds", "no")).rejects.toMatchObject(refused);
  expect(JSON.stringify((await api("GET", "/queues/orders")).body)).not.toContain(key.primaryKey);

  await api("POST", "/keys/app/rotate?entity=orders");
  await expect(send(key.primaryConnectionString, "orders", "no")).rejects.toMatchObject(refused);
  await send(key.secondaryConnectionString, "orders", "with the other key");
  await api("DELETE", "/keys/APP?entity=orders");
  await expect(send(key.secondaryConnectionString, "orders", "no")).rejects.toMatchObject(refused);

  expect((await api("DELETE", "/keys/RootManageSharedAccessKey")).body.error.code).toBe("notAllowed");
});

test.each([
  [{ scheduledEnqueueTime: "2030-01-31T09:00:00" }, "a time with a zone"],
  [{ timeToLive: "PT0S" }, "above zero"],
  [{ body: "not base64!", bodyEncoding: "base64" }, "padded base64"],
  [{ applicationProperties: { id: 2 ** 60 } }, "below 2^53"],
  [{ sesionId: "a" }, "Did you mean 'sessionId'?"],
])("refuses to send %j", async (message, text) => {
  const { api, connectionString } = await useApi();
  expect((await api("POST", "/messages/orders/send", message)).body.error.message).toContain(text);
  expect(await peekBodies(connectionString, "orders")).toEqual([]);
});

test("purges more than one batch, and leaves scheduled messages", async () => {
  const { api, client, clock } = await useApi();
  expect((await api("POST", "/messages/orders/purge")).body).toEqual({ purged: 0 });
  const sender = client.createSender("orders");
  await sender.sendMessages(Array.from({ length: 520 }, () => ({ body: "" })));
  await sender.scheduleMessages({ body: "later" }, new Date(clock.now() + 60_000));
  expect((await api("POST", "/messages/orders/purge")).body).toEqual({ purged: 520 });
  expect((await api("GET", "/queues/orders")).body.counts).toMatchObject({ active: 0, scheduled: 1 });
});
