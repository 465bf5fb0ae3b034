/**
 * Autoscale under real load: `npm run demo`, or `npm run demo -- TEMPLATE --param NAME=VALUE` for another
 * template with a namespace, a queue and a setting. It exits with 1 if anything is lost or the units do not follow.
 */

import { relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Load } from "./load.js";
import { startServer } from "./server.js";
import { Watch } from "./watch.js";

const TEMPLATE = relative(".", fileURLToPath(new URL("main.json", import.meta.url)));
const TOP_UNITS = 8;
const SECONDS_AT_TOP = 8;
const PHASE_SECONDS_MAX = 40;
const WARM_UP_MESSAGES = 20_000;
const WARM_UP_SECONDS_MAX = 12;

const deployArgs = process.argv.length > 2 ? process.argv.slice(2) : [TEMPLATE];
const server = await startServer(["--autoscale-speed", "60", "--unit-cpu", "1/40"]);
for (const signal of ["SIGINT", "SIGTERM"])
  process.on(signal, () => server.stop().then(() => process.exit(1)));

try {
  console.log("Autoscale's clock runs at a minute a second.");
  console.log("A unit is 1/40 of a core here, not 1/16, so that one client can fill eight.");
  await warmUp();
  console.log(`\n$ busway deploy ${deployArgs.join(" ")}`);
  console.log(await server.run("deploy", ...deployArgs));
  const { name, connectionString } = (await server.get("/namespaces")).find(({ isDefault }) => !isDefault);
  const [queue] = await server.get(`/namespaces/${name}/queues`);
  console.log(`$ busway autoscale show --namespace ${name}`);
  console.log(await server.run("autoscale", "show", "--namespace", name));

  console.log("The official SDK now sends and receives 1 KiB messages, as fast as the units allow.\n");
  const load = new Load(connectionString, queue.name);
  const watch = new Watch(server, name, load);
  try {
    await riseAndFall(watch, load);
    await sumUp(watch, load, name);
  } finally {
    await load.close();
  }
} catch (error) {
  console.error(error.stderr || error.message);
  process.exitCode = 1;
} finally {
  await server.stop();
}

/** On a few units, compiling the server's code would take the whole budget. The default namespace has 16. */
async function warmUp() {
  console.log("Warming up...");
  await server.run("queue", "create", "warm-up");
  const load = new Load((await server.get("/namespaces/busway")).connectionString, "warm-up");
  const endMs = Date.now() + WARM_UP_SECONDS_MAX * 1000;
  while (load.received < WARM_UP_MESSAGES && Date.now() < endMs) await sleep(100);
  await load.close();
}

async function riseAndFall(watch, load) {
  await watchUntil(watch, () => watch.units >= TOP_UNITS, `reach ${TOP_UNITS} units`);
  const endMs = Date.now() + SECONDS_AT_TOP * 1000;
  await watchUntil(watch, () => Date.now() >= endMs);

  await load.stopSending();
  watch.announceEndOfLoad();
  await watchUntil(watch, () => watch.units <= 2, "come back to 2 units");
}

async function watchUntil(watch, isDone, aim) {
  const endMs = Date.now() + PHASE_SECONDS_MAX * 1000;
  while (!isDone()) {
    if (Date.now() > endMs)
      throw new Error(`The namespace did not ${aim} within ${PHASE_SECONDS_MAX} seconds.`);
    await sleep(1000);
    await watch.printRow();
  }
}

async function sumUp(watch, load, name) {
  const { series } = await server.get(`/namespaces/${name}/metrics/ConnectionsClosed?from=1d&interval=full`);
  const closed = series[0].points.reduce((sum, { total = 0 }) => sum + total, 0);
  console.log(`\n${watch.ratesByUnits().join("\n")}\n`);
  console.log(`Sent ${load.sent}, received ${load.received}, lost ${load.outstanding.size}.`);
  console.log(`Connections closed: ${closed}. Errors in the clients: ${load.errors.length}.`);
  for (const text of new Set(load.errors.map(({ message }) => message))) console.log(`  ${text}`);
  if (load.outstanding.size + closed + load.errors.length > 0) process.exitCode = 1;
}
