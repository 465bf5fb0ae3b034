/** What a namespace's full quota of connections costs, and what the next client is told. */

import { ServiceBusClient } from "@azure/service-bus";
import { PROBE_QUEUE } from "../harness/entities.js";
import { counted, figure, goals, reading } from "../harness/figures.js";

const QUOTA = 5000;
const AT_ONCE = 50;

/** A client of the JS SDK has one connection, with two links for its token and one to send on. */
async function connectAndSend({ port, user, password }, clients) {
  const endpoint = `Endpoint=sb://localhost:${port};UseDevelopmentEmulator=true`;
  const connectionString = `${endpoint};SharedAccessKeyName=${user};SharedAccessKey=${password}`;
  const client = new ServiceBusClient(connectionString, { retryOptions: { maxRetries: 0 } });
  clients.push(client);
  await client.createSender(PROBE_QUEUE).sendMessages({ body: "hello" });
}

async function inBatches(count, run) {
  for (let done = 0; done < count; done += AT_ONCE) {
    await Promise.all(Array.from({ length: Math.min(AT_ONCE, count - done) }, (_, at) => run(done + at)));
  }
}

async function requireRefusal(login, clients, count) {
  const error = await connectAndSend(login, clients).catch((thrown) => thrown);
  const figures = `Quota 'connections': limit ${count.toLocaleString("en-US")}`;
  if (error?.code === "QuotaExceeded" && error.message.includes(figures)) return;
  throw new Error(`The connection past the quota was not refused by name: ${error?.message ?? "it worked"}`);
}

/** On a server of its own, since a heap that has grown once would hide the cost. */
async function measure(bench, count) {
  const busway = await bench.startBusway();
  const ownQuota = count === QUOTA ? {} : { connectionQuota: count };
  const { login } = await busway.createNamespace({
    name: "many",
    queues: [{ name: PROBE_QUEUE }],
    ...ownQuota,
  });
  const residentMib = async () => {
    await busway.process.untilQuiet();
    return busway.process.memoryMib("VmRSS");
  };

  const idleMib = await residentMib();
  const clients = [];
  try {
    await inBatches(count, () => connectAndSend(login, clients));
    const fullMib = await residentMib();
    await requireRefusal(login, clients, count);
    return { idleMib, fullMib };
  } finally {
    await inBatches(clients.length, (index) => clients[index].close());
    await bench.endCase();
  }
}

export const connections = {
  name: "connections",
  summary: "5,000 clients of the JS SDK that have each sent a message: memory, and the refusal of one more",
  table: "Connections",
  async run(bench) {
    const count = bench.scaled(QUOTA);
    const runs = [];
    for (let round = 0; round < bench.settings.rounds; round++) runs.push(await measure(bench, count));
    const roundsOf = (name) => runs.map((run) => run[name]);
    return [
      figure({
        label: "Resident memory",
        unit: "MiB",
        measured: reading(roundsOf("fullMib"), counted(count, "connection")),
        reference: reading(roundsOf("idleMib"), "idle"),
        goal: goals.excessUnder(100),
        note: "The next connection was refused by the quota's name.",
      }),
    ];
  },
};
