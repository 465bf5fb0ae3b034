/** The built command as a process that a test may watch, wrap and kill at any moment. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { ServiceBusAdministrationClient } from "service-bus-next";
import { onTestFinished } from "vitest";
import { hostApi } from "../../host/support.ts";
import { NO_RETRIES } from "../../http/support.ts";

const MAIN = fileURLToPath(new URL("../../../dist/cli/main.js", import.meta.url));

/** `ready` resolves to undefined if the process ends first. `wrapper` is a command to run it under. */
export function launch(args: string[], { wrapper = [], nodeFlags = [], env = {}, main = MAIN } = {}) {
  const [command, ...rest] = [...wrapper, process.execPath, ...nodeFlags, main];
  const child = spawn(command, [...rest, "serve", "--json", "--port", "0", ...args], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const log = [];
  createInterface(child.stderr).on("line", (line) => log.push(line));
  const ended = once(child, "close").then(([code, signal]) => ({ code, signal }));
  const stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return ended;
  };
  onTestFinished(() => stop("SIGKILL"));

  const output = createInterface(child.stdout);
  const running = { pid: child.pid, log, output, ended, stop };
  const announced = once(output, "line").then(([line]) => {
    const summary = JSON.parse(line);
    const admin = new ServiceBusAdministrationClient(summary.connectionString, NO_RETRIES);
    return { ...running, ...summary, admin, api: hostApi(summary) };
  });
  return { ...running, ready: Promise.race([announced, ended.then(() => undefined)]) };
}

export async function startServer(args: string[], options = {}) {
  const { ready, log } = launch(args, options);
  const server = await ready;
  if (!server) throw new Error(`The server did not start: ${log.join("\n")}`);
  return server;
}
