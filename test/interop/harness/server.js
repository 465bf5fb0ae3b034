/** A durable Busway for one driver or example, in a process and a folder of its own. */

import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { launch } from "./processes.js";

const MAIN = fileURLToPath(new URL("../../../dist/cli/main.js", import.meta.url));
const EMULATOR_FLAG = /;UseDevelopmentEmulator=true/;

export class Server {
  /** What Busway has logged. */
  log = "";
  #folder = mkdtempSync(join(tmpdir(), "busway-interop-"));
  #restarter = createServer((request, response) => this.#answerRestart(request, response));
  #child;
  #ended;
  #summary = { port: 0 };

  /** Resolves to the variables that a driver is given. */
  async open({ queues, topics }) {
    await this.#start();
    for (const queue of queues) await this.call("POST", "queues", queue);
    for (const { subscriptions = [], ...topic } of topics) {
      await this.call("POST", "topics", topic);
      const path = `topics/${encodeURIComponent(topic.name)}/subscriptions`;
      for (const subscription of subscriptions) await this.call("POST", path, subscription);
    }
    const { token } = await this.call("POST", "tokens", { role: "Owner" });
    await once(this.#restarter.listen(0, "127.0.0.1"), "listening");
    const scratch = join(this.#folder, "scratch");
    mkdirSync(scratch);

    const { connectionString, port, caFile } = this.#summary;
    const [, keyName, key] = /SharedAccessKeyName=([^;]+);SharedAccessKey=([^;]+)/.exec(connectionString);
    return {
      INTEROP_CONNECTION_STRING: connectionString,
      INTEROP_TLS_CONNECTION_STRING: connectionString.replace(EMULATOR_FLAG, ""),
      INTEROP_WRONG_KEY_CONNECTION_STRING: connectionString.replace(key, Buffer.alloc(32).toString("base64")),
      INTEROP_HOST: "localhost",
      INTEROP_PORT: String(port),
      INTEROP_KEY_NAME: keyName,
      INTEROP_KEY: key,
      INTEROP_CA_FILE: caFile,
      INTEROP_TOKEN: token,
      INTEROP_RESTART_URL: `http://127.0.0.1:${this.#restarter.address().port}/`,
      INTEROP_FOLDER: scratch,
    };
  }

  /** Calls the host API, within the default namespace. */
  async call(method, path, body) {
    const { url, adminToken, namespace } = this.#summary;
    const response = await fetch(new URL(`/$busway/namespaces/${namespace}/${path}`, url), {
      method,
      headers: { authorization: `Bearer ${adminToken}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response.json();
  }

  async close() {
    this.#restarter.close().closeAllConnections();
    await this.#kill();
    rmSync(this.#folder, { recursive: true });
  }

  async #start() {
    const args = ["--json", "--port", String(this.#summary.port), "--data", join(this.#folder, "data")];
    this.#child = launch([process.execPath, MAIN, "serve", ...args], {
      env: { BUSWAY_HOME: join(this.#folder, "home") },
    });
    this.#child.stderr.on("data", (chunk) => {
      this.log += chunk;
    });
    this.#ended = once(this.#child, "close");
    const ready = once(createInterface(this.#child.stdout), "line");
    const [line] = await Promise.race([ready, this.#ended.then(() => [])]);
    if (line === undefined) throw new Error(`Busway did not start: ${this.log}`);
    this.#summary = JSON.parse(line);
  }

  async #kill() {
    this.#child?.kill("SIGKILL");
    await this.#ended;
  }

  async #answerRestart(request, response) {
    request.resume();
    try {
      await this.#kill();
      await this.#start();
      response.writeHead(204).end();
    } catch (error) {
      response.writeHead(500).end(error.message);
    }
  }
}
