/** Closes a busy Busway, and prints what is still running. The process must then end by itself. */

import { setTimeout as sleep } from "node:timers/promises";
import { ServiceBusClient } from "@azure/service-bus";
import { startBusway } from "busway";

const LONG_MS = 300_000;
const queues = [{ name: "orders", defaultMessageTimeToLive: "PT1H" }];
const bus = await startBusway({ faults: true, queues });
const copy = await bus.createNamespace({ config: "../../examples/autoscale/main.json", queues });
const client = new ServiceBusClient(bus.connectionString, { retryOptions: { maxRetries: 0 } });
const sender = client.createSender("orders");
await sender.sendMessages({ body: 1 });

const delay = bus.faults.add({ kind: "delay", delayMs: LONG_MS });
const givenUp = new AbortController();
const outcomes = Promise.allSettled([
  sender.sendMessages({ body: 2 }, { abortSignal: givenUp.signal }),
  sender.scheduleMessages({ body: 3 }, new Date(), { abortSignal: givenUp.signal }),
  bus.waitForIdle({ timeoutMs: LONG_MS }),
  copy.waitForSent("orders", {}, { timeoutMs: LONG_MS }),
]);
while (delay.hits < 2) await sleep(5);
await bus.close();
givenUp.abort();
await client.close();

const result = { outcomes: (await outcomes).map(({ status }) => status) };
process.once("beforeExit", () => {
  const left = process.getActiveResourcesInfo().filter((kind) => kind !== "PipeWrap");
  console.log(JSON.stringify({ ...result, left }));
});
