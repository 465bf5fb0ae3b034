/** Shows from the system calls that the sync comes before the answer, which no kill can show. */

import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../auth/support.ts";
import { configFile } from "../host/support.ts";
import { useAmqp } from "../messaging/amqp-client.ts";
import { figure, sized } from "./support/run.ts";
import { startServer } from "./support/server.ts";
import { earlyAnswers, straceTo } from "./sync/trace.ts";

const canTrace = spawnSync("strace", ["-e", "trace=none", "true"]).status === 0;

/** One request at a time, of each kind whose answer is a promise. */
async function makeRequests(server, roundCount) {
  const amqp = await useAmqp({ bus: server, connectionString: server.connectionString });
  const [sender, receiver] = [await amqp.sender("orders"), await amqp.receiver("orders")];
  const requests = [];
  async function ask(request) {
    const marker = `marker-${requests.length}-end`;
    requests.push(marker);
    await request(marker);
    // Lets a planted bug's late commit finish, so that it cannot pass for the next request's.
    await sleep(10);
  }
  const expectCreated = async (path, body) =>
    expect((await server.api("POST", `/namespaces/busway${path}`, body)).status).toBeLessThan(300);

  for (let round = 0; round < roundCount; round++) {
    await ask((marker) => sender.send({ body: marker }));
    await ask((marker) => sender.sendBatch([{ body: "first" }, { body: marker }]));
    const { settle } = await receiver.next();
    await ask((marker) => settle("modified", undefined, { message_annotations: { marker } }));
    const again = await receiver.next();
    const deadLetter = (marker) => ({ error: { condition: "com.microsoft:dead-letter", info: { marker } } });
    await ask((marker) => again.settle("rejected", undefined, deadLetter(marker)));
    await ask((marker) => expectCreated("/messages/orders/send", { body: marker }));
    await ask((marker) => expectCreated("/queues", { name: marker }));
  }
  amqp.connection.close();
  await once(amqp.connection, "connection_close");
  return requests;
}

async function findEarlyAnswers(roundCount, options = {}) {
  const file = join(temporaryFolder(), "trace");
  const args = ["--data", temporaryFolder(), "--config", configFile({ busway: ["orders"] })];
  const server = await startServer(args, { wrapper: straceTo(file), ...options });
  // A signal to strace would leave the server running.
  const { pid } = JSON.parse(readFileSync(server.serverFile, "utf8"));
  let isRunning = true;
  onTestFinished(() => isRunning && process.kill(pid, "SIGKILL"));
  const requests = await makeRequests(server, roundCount);
  process.kill(pid, "SIGTERM");
  await server.ended;
  isRunning = false;
  return { early: earlyAnswers(readFileSync(file, "latin1"), requests), count: requests.length };
}

describe.runIf(canTrace)("in a trace of system calls", () => {
  test("every answer follows the write, the sync and the synced header of its data", async () => {
    const { early, count } = await findEarlyAnswers(sized(50, 3));
    expect(early).toEqual([]);
    figure("sync", `${count} answers, each after its sync`);
  });

  const bugs = ["an answer before the commit", "no sync", "no sync of the header"];
  test.each(sized(bugs, bugs.slice(0, 1)))("the planted bug of %s is caught", async (bug) => {
    const nodeFlags = ["--import", join(import.meta.dirname, "sync/plant.js")];
    const { early, count } = await findEarlyAnswers(3, { nodeFlags, env: { BUSWAY_PLANT: bug } });
    expect(early.length).toBeGreaterThan(0);
    figure("sync", `with ${bug}, ${early.length} of ${count} answers were found early`);
  });
});
