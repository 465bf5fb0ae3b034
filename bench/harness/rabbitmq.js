/** RabbitMQ, the first peer. rabbitmq.sh holds its settings and queues. */

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { untilMessagesPass } from "./generator.js";
import { CACHE_FOLDER, CHECKOUT, freePorts, runTool } from "./machine.js";

export const QUEUE_TYPES = ["classic", "quorum"];

function versionIn(prefix) {
  const records = join(prefix, "conda-meta");
  const packages = existsSync(records) ? readdirSync(records) : [];
  return packages.find((name) => name.startsWith("rabbitmq-server-"))?.split("-")[2];
}

/** Installs it on first use, unless RABBITMQ_PREFIX says where it is. */
async function findRabbitmq() {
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

export async function startRabbitmq({ core, folder }) {
  const { prefix, version } = await findRabbitmq();
  const ports = await freePorts(3);
  const command = ["bash", join(CHECKOUT, "bench/rabbitmq.sh"), prefix, folder, ...ports.map(String)];
  const rabbitmq = {
    process: await core.launch({ name: "RabbitMQ", command }),
    login: { port: ports[0], user: "bench", password: "bench" },
    version: `RabbitMQ ${version}`,
  };
  await rabbitmq.process.started(untilMessagesPass(rabbitmq, "/queues/quorum{}"));
  return rabbitmq;
}
