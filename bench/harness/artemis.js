/** ActiveMQ Artemis, the second peer: a default instance, whose journal syncs and tunes itself to the disk. */

import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { several } from "./entities.js";
import { COUNT_MAX, load, untilMessagesPass } from "./generator.js";
import { CACHE_FOLDER, freePorts, runTool } from "./machine.js";

const VERSION = "2.40.0";
const HOME = join(CACHE_FOLDER, `apache-artemis-${VERSION}`);
const QUEUE_COUNT = 32;
/** On one core the JVM needs this long to compile the message's way. */
const WARM_UP_MS = 30_000;

async function install() {
  if (existsSync(HOME)) return;
  console.error(`Installing Artemis in ${HOME}`);
  const artifact = `-Dartifact=org.apache.activemq:apache-artemis:${VERSION}:tar.gz:bin`;
  await runTool("mvn", ["--quiet", "dependency:copy", artifact, `-DoutputDirectory=${CACHE_FOLDER}`]);
  await runTool("tar", ["--extract", "--file", `${HOME}-bin.tar.gz`, "--directory", CACHE_FOLDER]);
}

async function createInstance(folder, login) {
  const instance = mkdtempSync(join(folder, "artemis-"));
  await runTool(join(HOME, "bin/artemis"), [
    ...["create", instance, "--force", "--silent", "--no-web", "--require-login"],
    ...["--user", login.user, "--password", login.password],
    ...["--host", "127.0.0.1", "--default-port", String(login.port)],
    ...["amqp", "hornetq", "mqtt", "stomp"].map((protocol) => `--no-${protocol}-acceptor`),
    ...["--queues", several(QUEUE_COUNT, (index) => `queue${index}`).join(",")],
  ]);
  // As much credit as RabbitMQ is given, and no search for duplicates, which the others are not asked for.
  const file = join(instance, "etc/broker.xml");
  const settings = readFileSync(file, "utf8")
    .replace("amqpCredits=1000;amqpLowCredits=300", "amqpCredits=2000;amqpLowCredits=1000")
    .replace("amqpDuplicateDetection=true", "amqpDuplicateDetection=false");
  writeFileSync(file, settings);
  return { instance, journal: settings.match(/<journal-type>(\w+)</)[1] };
}

export async function startArtemis({ core, folder, scale }) {
  await install();
  const [port] = await freePorts(1);
  const login = { port, user: "bench", password: "bench" };
  const { instance, journal } = await createInstance(folder, login);
  const process = await core.launch({ name: "Artemis", command: [join(instance, "bin/artemis"), "run"] });
  const artemis = { process, login, version: `Artemis ${VERSION} (${journal} journal)` };
  await process.started(untilMessagesPass(artemis, "queue{}"));
  const sendMs = Math.round(WARM_UP_MS * scale);
  await load(artemis, { target: "queue0", count: COUNT_MAX, sendMs, backlog: 10_000, limit: 120 });
  return artemis;
}
