/** One measurement of the library, in a process of its own: `node --expose-gc kit-process.js NAME COUNT`. */

import { setTimeout as sleep } from "node:timers/promises";
import { getHeapCodeStatistics } from "node:v8";
import { ServiceBusClient } from "@azure/service-bus";
import { startBusway } from "busway";
import { MIB } from "../harness/machine.js";

const ENTITIES = {
  queues: [{ name: "orders" }],
  topics: [
    {
      name: "events",
      subscriptions: [{ name: "urgent", rules: [{ name: "high", filter: "priority > 5" }] }],
    },
  ],
};
const SOURCES = {
  object: ENTITIES,
  config: { config: new URL("../../examples/testing/Config.json", import.meta.url).pathname },
  template: { config: new URL("../../examples/autoscale/main.json", import.meta.url).pathname },
};
const SIDE_BY_SIDE = 20;
const WARM_UP_NAMESPACES = 300;

async function timed(work) {
  const startMs = performance.now();
  const result = await work();
  return { result, ms: performance.now() - startMs };
}

async function use(namespace) {
  const client = new ServiceBusClient(namespace.connectionString);
  await client.createSender("orders").sendMessages([{ body: "kept" }, { body: "x".repeat(1024) }]);
  const receiver = client.createReceiver("orders");
  await receiver.completeMessage((await receiver.receiveMessages(1))[0]);
  await namespace.waitForCompleted("orders");
  await client.close();
}

async function speed(count) {
  const start = await timed(() => startBusway({ clock: "manual", ...ENTITIES }));
  const bus = start.result;
  await use(bus);
  const figures = { startMs: start.ms, weekMs: (await timed(() => bus.clock.advance("7d"))).ms };
  for (const [name, source] of Object.entries(SOURCES)) {
    figures[name] = [];
    for (let made = 0; made < count; made++) {
      const { result, ms } = await timed(() => bus.createNamespace(source));
      figures[name].push(ms);
      await result.delete();
    }
  }
  const scaled = await bus.createNamespace(SOURCES.template);
  figures.autoscaledWeekMs = (await timed(() => bus.clock.advance("7d"))).ms;
  figures.catchUpMs = (await timed(() => scaled.delete())).ms;
  await bus.close();
  return figures;
}

async function memory(count) {
  const bus = await startBusway({ faults: true });
  async function makeUseAndDelete() {
    const namespace = await bus.createNamespace(ENTITIES);
    await use(namespace);
    await namespace.delete();
  }
  async function heldMibAfter(namespaceCount) {
    for (let left = namespaceCount; left > 0; left -= SIDE_BY_SIDE) {
      await Promise.all(Array.from({ length: Math.min(left, SIDE_BY_SIDE) }, makeUseAndDelete));
    }
    // Buffers are freed a little after the collection that finds them.
    for (let round = 0; round < 3; round++) await sleep(50, globalThis.gc());
    const { heapUsed, external } = process.memoryUsage();
    // The compiler goes on adding code for thousands of rounds, and no namespace holds that.
    const code = getHeapCodeStatistics();
    const allMib = (heapUsed + external) / MIB;
    return {
      allMib,
      dataMib: allMib - (code.code_and_metadata_size + code.bytecode_and_metadata_size) / MIB,
    };
  }
  const held = [];
  for (const namespaceCount of [WARM_UP_NAMESPACES, count, count, count])
    held.push(await heldMibAfter(namespaceCount));
  await bus.close();
  return held;
}

const [name, count] = process.argv.slice(2);
console.log(JSON.stringify(await { speed, memory }[name](Number(count))));
