/** SIGKILL at random moments. That spares the page cache, so sync.fault.ts covers the rest of a power cut. */

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { verifyFolder } from "../../src/host/verify/verify.ts";
import { temporaryFolder } from "../auth/support.ts";
import { openAmqp } from "../host/support.ts";
import { seededRandom } from "../support/random.ts";
import { auditFolder } from "./damage/sample.ts";
import { checkAndMend, deleteNamespace, deploy } from "./kills/deployments.ts";
import { keepReceiving, Ledger, loadUntilKilled, ROUTES } from "./kills/load.ts";
import { figure, seed, sized } from "./support/run.ts";
import { launch, startServer } from "./support/server.ts";

const KILL_COUNT = Number(process.env.BUSWAY_KILLS ?? sized(180, 6));
const FIRST_START_KILL_COUNT = sized(20, 2);
const MOMENTS = ["load", "deployment", "start"];

function configuredArgs(folder) {
  const Queues = [
    { Name: "orders" },
    { Name: "final" },
    { Name: "relay", Properties: { ForwardTo: "final" } },
  ];
  const Topics = [{ Name: "news", Subscriptions: [{ Name: "a" }, { Name: "b" }] }];
  const file = join(temporaryFolder(), "Config.json");
  writeFileSync(file, JSON.stringify({ UserConfig: { Namespaces: [{ Name: "busway", Queues, Topics }] } }));
  return ["--data", folder, "--config", file];
}

/** Most of a start is Node's own, so the clock starts when Busway first touches the folder. */
async function killWhileStarting(args, hasBegun, random) {
  const run = launch(args);
  const deadline = Date.now() + 20_000;
  while (!hasBegun() && Date.now() < deadline) await sleep(1);
  await Promise.race([sleep(random.below(random.pick([10, 100]))), run.ready]);
  expect(await run.stop("SIGKILL"), run.log.join("\n")).toMatchObject({ signal: "SIGKILL" });
}

/** Deploys again and again, so that a kill at any moment meets one. `last` is the one that it met. */
async function keepDeploying(server, killNumber, last, random) {
  for (let count = 0; ; count++) {
    Object.assign(last, { round: undefined, wasConfirmed: false });
    if (random.below(3) === 0) await deleteNamespace(server, random);
    last.round = `r${killNumber}x${count}`;
    last.wasConfirmed = (await deploy(server, last.round)).status === 200;
  }
}

async function drain(server, ledger) {
  const connection = await openAmqp(server.port, server.connectionString);
  for (const address of ledger.received.keys()) keepReceiving(connection, address, ledger, () => true);
  async function countLeft() {
    const queues = ["orders", "large", "relay", "final"].map((name) =>
      server.admin.getQueueRuntimeProperties(name),
    );
    const copies = ["a", "b"].map((name) => server.admin.getSubscriptionRuntimeProperties("news", name));
    return (await Promise.all([...queues, ...copies])).reduce((sum, one) => sum + one.totalMessageCount, 0);
  }
  await expect.poll(countLeft, { timeout: 120_000 }).toBe(0);
  connection.close();
}

test("no accepted message is lost, no completed one returns, and deployments tell the truth", async () => {
  const folder = temporaryFolder();
  const args = configuredArgs(folder);
  const random = seededRandom(seed);
  const ledger = new Ledger();
  const last = { round: undefined, wasConfirmed: false };
  const outcomes = { Succeeded: 0, Failed: 0, "not begun": 0 };

  async function restart() {
    const server = await startServer(args);
    if (last.round) outcomes[await checkAndMend(server, last)]++;
    last.round = undefined;
    return server;
  }

  const first = await restart();
  await first.admin.createQueue("large", { maxMessageSizeInKilobytes: 2048 });
  await first.stop();

  for (let kill = 0; kill < KILL_COUNT; kill++) {
    const moment = MOMENTS[kill % MOMENTS.length];
    if (moment === "start") {
      const markOf = () => readFileSync(join(folder, "running"), "latin1").slice(1);
      const former = markOf();
      await killWhileStarting(args, () => markOf() !== former, random);
    } else {
      const server = await restart();
      // The first deployment of a process spends its time on loading code.
      if (moment === "deployment") await deploy(server, `warm${kill}`);
      const load = loadUntilKilled(server, ledger, random);
      const deploying = moment === "deployment" && keepDeploying(server, kill, last, random).catch(() => {});
      const countBefore = ledger.accepted.get("orders").length;
      await expect
        .poll(() => ledger.accepted.get("orders").length, { interval: 5 })
        .toBeGreaterThan(countBefore);
      await sleep(random.below(400));
      expect(await server.stop("SIGKILL"), server.log.join("\n")).toMatchObject({ signal: "SIGKILL" });
      await Promise.all([load, deploying]);
    }
    expect(ledger.violations).toEqual([]);
  }
  expect(await verifyFolder(folder, undefined)).toMatchObject({ isSound: true });
  await auditFolder(folder);
  await drain(await restart(), ledger);

  expect(ledger.violations).toEqual([]);
  const seenAt = (address) => ledger.received.get(address).mayBeCompleted;
  for (const [target, ids] of ledger.accepted) {
    expect(ids.length).toBeGreaterThan(0);
    for (const address of ROUTES[target]) expect(ids.filter((id) => !seenAt(address).has(id))).toEqual([]);
  }
  // Also of sends that were never answered: a topic's message reaches both subscriptions or neither.
  const [one, other] = ROUTES.news.map((address) => [...seenAt(address)].sort().join());
  expect(one === other).toBe(true);
  const acceptedCount = [...ledger.accepted.values()].flat().length;
  figure("kills", `${KILL_COUNT} kills, ${acceptedCount} accepted; deployments ${JSON.stringify(outcomes)}`);
});

test("a kill in the very first start leaves a folder that starts", async () => {
  const random = seededRandom(seed);
  for (let kill = 0; kill < FIRST_START_KILL_COUNT; kill++) {
    const folder = temporaryFolder();
    const args = configuredArgs(folder);
    await killWhileStarting(args, () => readdirSync(folder).length > 0, random);
    const server = await startServer(args);
    expect(await server.admin.getQueue("relay")).toMatchObject({
      forwardTo: expect.stringMatching(/final$/),
    });
    await server.stop();
  }
  figure("kills", `${FIRST_START_KILL_COUNT} kills in a first start`);
});
