import { once } from "node:events";
import { expect, test } from "vitest";
import { signSas } from "../../src/auth/sas.ts";
import { useBusway } from "../support/busway.ts";
import {
  configFile,
  freePort,
  holdPort,
  hostApi,
  http,
  keyOf,
  openAmqp,
  peekBodies,
  send,
} from "./support.ts";

const queues = [{ name: "orders" }];

test("two namespaces with a queue of the same name do not hear each other", async () => {
  const { bus } = await useBusway({ queues });
  const sales = await bus.createNamespace({ name: "sales", queues });
  await send(bus.connectionString, "orders", "for the default");
  await send(sales.connectionString, "orders", "for sales");
  expect(await peekBodies(bus.connectionString, "orders")).toEqual(["for the default"]);
  expect(await peekBodies(sales.connectionString, "orders")).toEqual(["for sales"]);
});

test("a key or a token for one namespace never opens another", async () => {
  const { bus } = await useBusway({ queues });
  const sales = await bus.createNamespace({ name: "sales", queues });
  const crossed = sales.connectionString.replace(`:${sales.port}`, `:${bus.port}`);
  await expect(send(crossed, "orders", "no")).rejects.toMatchObject({ code: "UnauthorizedAccess" });

  const { token } = (await hostApi(bus)("POST", "/namespaces/sales/tokens", { role: "Owner" })).body;
  const statusAt = async (port) =>
    (await http(port, "GET", "/orders", { headers: { authorization: `Bearer ${token}` } })).status;
  expect([await statusAt(sales.port), await statusAt(bus.port)]).toEqual([200, 401]);

  await bus.deleteNamespace("sales");
  const successor = await bus.createNamespace({ name: "sales", queues });
  expect(await statusAt(successor.port)).toBe(401);
});

test("on a shared port the host's first label chooses, and any other name means the default", async () => {
  const { bus } = await useBusway();
  const sales = await bus.createNamespace({ name: "Sales" });
  await bus.createNamespace({ name: "localhost" });
  const nameAt = async (port, host) =>
    (await hostApi({ ...bus, port }, { headers: { host } })("GET", "/namespaces/$current")).body.name;

  expect(await nameAt(bus.port, "SALES.localhost:80")).toBe("Sales");
  expect(await nameAt(bus.port, "other.localhost")).toBe("busway");
  expect(await nameAt(bus.port, "localhost")).toBe("busway");
  expect(await nameAt(sales.port, "busway.localhost")).toBe("Sales");

  const resource = "sb://sales.servicebus.windows.net/";
  const key = keyOf(sales.connectionString);
  const authorization = signSas({ resource, keyName: "RootManageSharedAccessKey", key, expiresAtMs: 4e12 });
  const headers = { authorization, host: "sales.servicebus.windows.net" };
  expect((await http(bus.port, "GET", "/$namespaceinfo", { headers })).body).toContain("<Name>Sales</Name>");

  const hostname = "sales.servicebus.windows.net";
  await openAmqp(bus.port, sales.connectionString, { hostname, sasl_init_hostname: hostname });
  await expect(openAmqp(bus.port, sales.connectionString, { hostname: "localhost" })).rejects.toThrow();
});

test("deleting a namespace closes its connections and its port, and nothing of another's", async () => {
  const { bus } = await useBusway({ queues });
  const sales = await bus.createNamespace({ name: "sales", queues });
  await send(sales.connectionString, "orders", "gone");
  const [doomed, other] = [
    await openAmqp(sales.port, sales.connectionString),
    await openAmqp(bus.port, bus.connectionString),
  ];
  await Promise.all([once(doomed, "connection_close"), bus.deleteNamespace("SALES")]);
  expect(other.is_open()).toBe(true);

  const successor = await bus.createNamespace({ name: "sales", queues, port: sales.port });
  expect(await peekBodies(successor.connectionString, "orders")).toEqual([]);
});

test("fifty namespaces are made, used and deleted at once", async () => {
  const { bus } = await useBusway();
  const api = hostApi(bus);
  async function use(name) {
    await bus.createNamespace({ name, queues });
    await api("POST", `/namespaces/${name}/messages/orders/send`, { body: name });
    const { body } = await api("POST", `/namespaces/${name}/messages/orders/peek`, { count: 50 });
    await bus.deleteNamespace(name);
    return body.map((message) => message.body).join();
  }
  const names = Array.from({ length: 50 }, (_, index) => `test-${index}`);
  expect(await Promise.all(names.map(use))).toEqual(names);
  expect((await api("GET", "/namespaces")).body.map(({ name }) => name)).toEqual(["busway"]);
});

test("a refused creation or deletion changes nothing", async () => {
  const { bus } = await useBusway();
  const [taken, port] = [await holdPort(), await freePort()];
  await expect(bus.createNamespace({ name: "BUSWAY" })).rejects.toThrow("already exists");
  await expect(bus.createNamespace({ name: "a_b" })).rejects.toThrow("letters, digits and hyphens");
  await expect(bus.createNamespace({ name: "sales", units: 3 })).rejects.toThrow("1, 2, 4, 8 or 16");
  await expect(bus.createNamespace({ name: "sales", queue: [] })).rejects.toThrow("Did you mean 'queues'?");
  await expect(bus.createNamespace({ name: "sales", port: taken.port })).rejects.toThrow("EADDRINUSE");
  await expect(bus.deleteNamespace("busway")).rejects.toThrow("is the default namespace");
  await expect(bus.deleteNamespace("sales")).rejects.toThrow("could not be found");

  const twins = await Promise.allSettled([1, 2].map(() => bus.createNamespace({ name: "sales", port })));
  expect(twins.map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
});

test("a namespace moves to another port", async () => {
  const { bus } = await useBusway();
  const sales = await bus.createNamespace({ name: "sales", queues });
  const port = await freePort();
  const { body } = await hostApi(bus)("PATCH", "/namespaces/sales", { port });
  expect(body.port).toBe(port);
  await send(body.connectionString, "orders", "moved");
  await holdPort(sales.port);
});

test("a change of tier takes the entities along, or is refused if one cannot go", async () => {
  const { bus } = await useBusway({ queues, topics: [{ name: "events" }] });
  const api = hostApi(bus);
  const largestMessageKb = async () =>
    (await api("GET", "/namespaces/busway/queues/orders")).body.maxMessageSizeInKilobytes;

  const refused = await api("PATCH", "/namespaces/busway", { tier: "basic" });
  expect(refused.body.error.message).toContain("'events' does not fit the 'Basic' tier");
  expect(await largestMessageKb()).toBe(1024);

  const standard = await api("PATCH", "/namespaces/busway", { tier: "standard" });
  expect(standard.body).toMatchObject({
    tier: "Standard",
    units: null,
    connectionString: bus.connectionString,
  });
  expect(await largestMessageKb()).toBe(256);
});

test("several config files apply in turn, and the first namespace is the default", async () => {
  const config = [
    configFile({ sales: [{ Name: "orders", MaxDeliveryCount: 2 }, "refunds"] }),
    configFile({ billing: ["orders"], SALES: [{ Name: "orders", MaxDeliveryCount: 7 }] }),
  ];
  const api = hostApi((await useBusway({ config })).bus);
  expect((await api("GET", "/namespaces")).body).toMatchObject([
    { name: "billing", isDefault: false },
    { name: "sales", isDefault: true },
  ]);
  expect((await api("GET", "/namespaces/sales/queues")).body).toMatchObject([
    { name: "orders", maxDeliveryCount: 7 },
    { name: "refunds" },
  ]);
});
