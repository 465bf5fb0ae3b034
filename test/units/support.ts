import { ServiceBusAdministrationClient } from "service-bus-next";
import { onTestFinished } from "vitest";
import { startHost } from "../../src/host/host.ts";
import { MemoryStore } from "../../src/store/memory-store.ts";
import { http } from "../host/support.ts";
import { useClient } from "../support/busway.ts";
import { Machine } from "./machine.ts";

/** Each commit takes `costs.commitMs` of the machine's CPU time. */
function costlyStore(machine, costs) {
  const store = new MemoryStore();
  const open = store.open.bind(store);
  store.open = async (id) => {
    const keyspace = await open(id);
    return {
      get: (keys) => keyspace.get(keys),
      range: (range) => keyspace.range(range),
      commit(writes) {
        machine.work(costs.commitMs);
        return keyspace.commit(writes);
      },
    };
  };
  return store;
}

/** A throttling host on a simulated machine, with the namespace `orders` and its queue `q`. */
export async function useUnits(plan, options = {}) {
  const machine = new Machine();
  const costs = { commitMs: 0 };
  const surroundings = { realClock: machine, gauges: machine, store: costlyStore(machine, costs) };
  const host = await startHost({ throttle: true, clock: "manual", ...options }, surroundings);
  onTestFinished(async () => {
    const closed = host.close();
    await machine.run(2000);
    await closed;
  });
  const namespace = await host.namespaces.create({ name: "orders", queues: [{ name: "q" }], ...plan });
  const connectionString = host.addresses.connectionStringOf(namespace);
  const { token } = await namespace.bearer.issue({ role: "owner" });
  const client = useClient(connectionString);
  const change = (changes) =>
    host.namespaces.update("orders", { revise: (description) => ({ ...description, ...changes }) });
  // Closing clients must not wait for a budget on a machine that stands still.
  onTestFinished(() => namespace.budget.close());
  return {
    machine,
    costs,
    host,
    namespace,
    connectionString,
    client,
    change,
    sender: client.createSender("q"),
    admin: new ServiceBusAdministrationClient(connectionString, { retryOptions: { maxRetries: 0 } }),
    count: (path = "q") => namespace.broker.admin.find(path).counts.total,
    rest: (method, path, body = undefined) =>
      http(namespace.port, method, path, { body, headers: { authorization: `Bearer ${token}` } }),
  };
}

export const batch = (count) => Array.from({ length: count }, (_, body) => ({ body }));
