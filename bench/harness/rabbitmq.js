/** RabbitMQ, the peer. rabbitmq.sh holds its settings and queues. */

import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { load } from "./generator.js";
import { CACHE_FOLDER, CHECKOUT, runTool } from "./machine.js";

export const QUEUE_TYPES = ["classic", "quorum"];

const POLL_MS = 250;

function versionIn(prefix) {
  const records = join(prefix, "conda-meta");
  const packages = existsSync(records) ? readdirSync(records) : [];
  return packages.find((name) => name.startsWith("rabbitmq-server-"))?.split("-")[2];
}

/** Installs it on first use, unless RABBITMQ_PREFIX says where it is. */
export async function findRabbitmq() {
  const given = process.env.RABBITMQ_PREFIX;
  const prefix = given || join(CACHE_FOLDER, "rabbitmq");
  if (!given && !versionIn(prefix)) {
    console.error(`Installing RabbitMQ in ${prefix}`);
    await runTool("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", "rabbitmq-server=4"]);
  }
  const version = versionIn(prefix);
  if (!version?.startsWith("4.")) {
    throw new Error(`${prefix} is not a conda environment with rabbitmq-server 4. Unset RABBITMQ_PREFIX.`);
  }
  return { prefix, version };
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

async function untilMessagesPass(rabbitmq) {
  while (!rabbitmq.process.hasEnded) {
    try {
      return await load(rabbitmq, { target: "/queues/quorum{}", connections: 32, queues: 32, count: 32 });
    } catch {
      await sleep(POLL_MS);
    }
  }
}

export async function startRabbitmq({ core, prefix, folder }) {
  const ports = await freePorts(3);
  const command = ["bash", join(CHECKOUT, "bench/rabbitmq.sh"), prefix, folder, ...ports.map(String)];
  const rabbitmq = {
    process: await core.launch({ name: "RabbitMQ", command }),
    login: { port: ports[0], user: "bench", password: "bench" },
  };
  await rabbitmq.process.started(untilMessagesPass(rabbitmq));
  return rabbitmq;
}
