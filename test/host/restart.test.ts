import { expect, test } from "vitest";
import { recordingLog } from "../auth/support.ts";
import {
  configFile,
  faultyStore,
  freePort,
  holdPort,
  hostApi,
  keyOf,
  peekBodies,
  send,
  useHost,
} from "./support.ts";

/** Each call stops the host that is running, and starts another on the same store. */
function restarter() {
  const store = faultyStore();
  let running: Awaited<ReturnType<typeof useHost>>;
  async function restart(options = {}) {
    await running?.close();
    running = await useHost(options, { store });
    return running;
  }
  return { store, restart };
}

const orders = [{ name: "orders" }];

test("a config file's first namespace takes over `busway`, and stays the default without the file", async () => {
  const { restart } = restarter();
  const first = await restart({ queues: orders });
  await send(first.connectionString(), "orders", "kept");
  const key = keyOf(first.connectionString());

  for (const options of [{ config: configFile({ sales: ["refunds"] }) }, {}]) {
    const host = await restart(options);
    expect(host.names()).toEqual(["sales"]);
    expect(keyOf(host.connectionString())).toBe(key);
    expect(await peekBodies(host.connectionString(), "orders")).toEqual(["kept"]);
  }
});

test("when the file names another namespace, the old one keeps its messages and the log says where", async () => {
  const { restart } = restarter();
  const sales = configFile({ sales: ["orders"] });
  await send((await restart({ config: sales })).connectionString(), "orders", "for sales");

  const log = recordingLog();
  const renamed = await restart({ config: configFile({ billing: ["orders"] }), log });
  expect(await peekBodies(renamed.connectionString(), "orders")).toEqual([]);
  expect(await peekBodies(renamed.connectionString("sales"), "orders")).toEqual(["for sales"]);
  const { port } = renamed.namespaces.get("sales");
  expect(log.lines).toMatchObject([{ level: "warn", namespace: "sales", port }]);

  const back = await restart({ config: sales });
  expect(await peekBodies(back.connectionString(), "orders")).toEqual(["for sales"]);
  expect(back.namespaces.get("sales").port).toBe(port);
});

test("`busway` keeps its name and messages if the file declares it too", async () => {
  const { restart } = restarter();
  await send((await restart({ queues: orders })).connectionString(), "orders", "kept");
  const host = await restart({ config: configFile({ sales: [], busway: [] }) });
  expect(host.defaultNamespace.description.name).toBe("sales");
  expect(await peekBodies(host.connectionString("busway"), "orders")).toEqual(["kept"]);
});

test("a file that cannot be applied to one namespace changes none", async () => {
  const { restart } = restarter();
  await restart({ config: configFile({ alpha: ["orders"], beta: ["orders"] }) });
  const config = configFile({
    fresh: ["orders"],
    alpha: [{ Name: "orders", MaxDeliveryCount: 3 }],
    beta: [{ Name: "orders", RequiresSession: true }],
  });
  await expect(restart({ config })).rejects.toThrow(`${config}: 'orders' cannot be applied. The value for`);

  const host = await restart();
  expect(host.names()).toEqual(["alpha", "beta"]);
  expect(host.defaultNamespace.broker.admin.find("orders").description.maxDeliveryCount).toBe(10);
});

test("applying a file again keeps an entity's keys and the namespace's tier", async () => {
  const { restart } = restarter();
  const config = configFile({ sales: ["orders"] });
  const apiOf = ({ port, adminToken }) => hostApi({ port, adminToken: adminToken.current });
  const api = apiOf(await restart({ config }));
  await api("PATCH", "/namespaces/sales", { tier: "Standard" });
  const key = await api("POST", "/namespaces/sales/keys?entity=orders", { name: "app", rights: ["Send"] });

  const again = apiOf(await restart({ config }));
  const { primaryKey } = key.body;
  expect((await again("GET", "/namespaces/sales/keys?entity=orders")).body).toMatchObject([{ primaryKey }]);
  expect((await again("GET", "/namespaces/sales/queues/orders")).body.maxMessageSizeInKilobytes).toBe(256);
});

test("a namespace's port that is taken stops the start, and the cure that is named works", async () => {
  const { restart } = restarter();
  const first = await restart();
  const { port } = await first.namespaces.create({ name: "sales" });
  await first.close();
  await holdPort(port);
  await expect(restart()).rejects.toThrow(/belongs to the namespace 'sales'.*--namespace-port sales=PORT/);

  const moved = await freePort();
  await restart({ namespacePorts: { sales: moved } });
  expect((await restart()).namespaces.get("sales").port).toBe(moved);
});

test("a deletion that was cut short is finished by the next start, and its keyspace is not used again", async () => {
  const { store, restart } = restarter();
  const first = await restart();
  const { keyspaceId } = (await first.namespaces.create({ name: "sales", queues: orders })).record;
  store.fail("drop");
  await first.namespaces.delete("sales");
  expect(await store.isEmpty(keyspaceId)).toBe(false);

  store.fail();
  const second = await restart();
  expect(second.names()).toEqual(["busway"]);
  expect(await store.isEmpty(keyspaceId)).toBe(true);
  expect((await second.namespaces.create({ name: "sales" })).record.keyspaceId).toBeGreaterThan(keyspaceId);
});

test.each([
  ["commit", ["busway", "sales"]],
  ["committed", ["busway"]],
])("after a failure at %s, memory and the store agree", async (moment, names) => {
  const { store, restart } = restarter();
  const host = await restart();
  await host.namespaces.create({ name: "sales" });
  store.fail(moment);
  await host.namespaces.delete("sales").catch(() => {});
  expect(host.names()).toEqual(names);
  store.fail();
  expect((await restart()).names()).toEqual(names);
});

test("a restart that changes nothing needs no write, so it works on a full disk", async () => {
  const { store, restart } = restarter();
  const config = configFile({ sales: ["orders"], billing: ["orders"] });
  await (await restart({ config })).close();
  store.fail("commit");
  expect((await restart({ config })).names()).toEqual(["billing", "sales"]);
});

test("a damaged registry stops the start", async () => {
  const { store, restart } = restarter();
  await (await restart()).close();
  const registry = await store.open(0);
  const [record] = await registry.get(["host"]);
  await registry.commit(new Map([["host", Buffer.from(record).fill(0, 20, 21)]]));
  await expect(restart()).rejects.toThrow("is damaged");
});
