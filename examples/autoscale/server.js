/** A throw-away `busway serve`. It is in memory, so that a slow disk cannot keep the load from the CPU. */

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const BUSWAY = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export async function startServer(flags) {
  const args = [BUSWAY, "serve", "--json", "--port", "0", "--memory", ...flags];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "pipe"] });
  const ended = Promise.all([text(child.stderr), once(child, "close")]).then(([log]) => log);
  const [line] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    ended.then((log) => Promise.reject(new Error(log))),
  ]);
  const { url, adminToken } = JSON.parse(line);
  const env = { ...process.env, BUSWAY_URL: url, BUSWAY_TOKEN: adminToken };

  return {
    /** Runs a `busway` command, and returns what it printed. */
    run: async (...words) =>
      (await promisify(execFile)(process.execPath, [BUSWAY, ...words], { env })).stdout,
    async get(path) {
      const response = await fetch(`${url}/$busway${path}`, {
        headers: { authorization: `Bearer ${adminToken}` },
      });
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    },
    stop() {
      child.kill();
      return ended;
    },
  };
}
