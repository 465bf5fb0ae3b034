/** Runs the built `busway` command in real processes. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export function spawnBusway(args: string[], { env = {}, cwd = undefined, stdout = "pipe" } = {}) {
  const child = spawn(process.execPath, [MAIN, ...args], {
    env: { ...process.env, ...env },
    cwd,
    stdio: ["pipe", stdout, "pipe"],
  });
  const ended = Promise.all([once(child, "close"), text(child.stderr)]);
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
  });
  return { child, ended: ended.then(([[code], stderr]) => ({ code, stderr })) };
}

export async function runBusway(args: string[], { input = undefined, ...options } = {}) {
  const { child, ended } = spawnBusway(args, options);
  child.stdin.end(input);
  const stdout = child.stdout ? await text(child.stdout) : "";
  return { ...(await ended), stdout };
}

/** `busway serve --json` on a free port. Resolves to what it printed, once it is ready. */
export async function useServe(args: string[], options = {}) {
  const { child, ended } = spawnBusway(["serve", "--json", "--port", "0", ...args], options);
  const lines = createInterface(child.stdout);
  const [line] = await Promise.race([
    once(lines, "line"),
    ended.then(({ stderr }) => Promise.reject(new Error(stderr))),
  ]);
  const stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return ended;
  };
  return { ...JSON.parse(line), stop };
}

/** The command line, aimed at one server. `json` expects success. */
export function commandFor({ url, adminToken }) {
  const env = { BUSWAY_URL: url, BUSWAY_TOKEN: adminToken };
  const run = (args: string[], options = {}) => runBusway(args, { env, ...options });
  const json = async (args: string[], options = {}) => {
    const { code, stdout, stderr } = await run([...args, "--json"], options);
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    return JSON.parse(stdout);
  };
  return { env, run, json };
}
