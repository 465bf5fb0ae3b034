/** Compiles and runs the load generator, amqp-load. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { CACHE_FOLDER, CHECKOUT, runTool } from "./machine.js";

const SOURCE_FOLDER = join(CHECKOUT, "bench/amqp-load");
const PROGRAM = join(CACHE_FOLDER, "amqp-load");
const POLL_MS = 250;

/** The bound on a run that time ends. Every number of lanes in use divides it. */
export const COUNT_MAX = 64_000_000;

export async function compileGenerator() {
  const files = readdirSync(SOURCE_FOLDER).map((name) => join(SOURCE_FOLDER, name));
  const builtMs = statSync(PROGRAM, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (files.every((file) => statSync(file).mtimeMs < builtMs)) return;

  const sources = files.filter((file) => file.endsWith(".c"));
  try {
    await runTool("cc", ["-O2", "-Wall", "-Wextra", "-o", PROGRAM, ...sources, "-lqpid-proton"]);
  } catch (error) {
    if (!/proton\/\w+\.h.*(No such file|not found)|cannot find -lqpid/.test(error.stderr ?? "")) throw error;
    throw new Error("The benchmark needs Qpid Proton. On Debian, apt-get install libqpid-proton11-dev.");
  }
}

function toArguments(options) {
  const flagOf = (name) => `--${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
  return Object.entries(options).flatMap(([name, value]) => [flagOf(name), String(value)]);
}

async function resultOf(child, broker) {
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const [stdout, [code, signal]] = await Promise.all([text(child.stdout), once(child, "close")]);
  if (code === 0) return JSON.parse(stdout);
  const cause = (stdout || stderr).split("\n")[0];
  throw new Error(`The load failed (${signal ?? `exit ${code}`}): ${cause}${broker.process.lastWords}`);
}

/**
 * Starts a run; the options are amqp-load's, in camel case. `result` rejects if any message was refused,
 * lost, duplicated or damaged.
 */
export function startLoad(broker, options) {
  const child = spawn(PROGRAM, toArguments({ ...broker.login, ...options }));
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const result = resultOf(child, broker).finally(() => process.off("exit", kill));
  return {
    result,
    attached: () => Promise.race([once(child.stderr, "data"), result]),
    stopSending: () => child.kill("SIGTERM"),
  };
}

export function load(broker, options) {
  return startLoad(broker, options).result;
}

/** Waits for a peer's 32 queues to work. */
export async function untilMessagesPass(peer, target) {
  while (!peer.process.hasEnded) {
    try {
      return await load(peer, { target, connections: 32, queues: 32, count: 32 });
    } catch {
      await sleep(POLL_MS);
    }
  }
}
