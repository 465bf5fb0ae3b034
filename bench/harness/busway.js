/** A Busway under test: the built command, with default durability and folders of its own. */

import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { parseServiceBusConnectionString, ServiceBusClient } from "@azure/service-bus";
import { configFile, PROBE_QUEUE } from "./entities.js";
import { load } from "./generator.js";
import { CHECKOUT, MIB } from "./machine.js";

export const MAIN = join(CHECKOUT, "dist/cli/main.js");

export function requireBuild() {
  if (!existsSync(MAIN)) throw new Error("Busway is not built. Run npm run build.");
}

function loginOf(connectionString) {
  const { endpoint, sharedAccessKeyName, sharedAccessKey } =
    parseServiceBusConnectionString(connectionString);
  return { port: new URL(endpoint).port, user: sharedAccessKeyName, password: sharedAccessKey };
}

export class Busway {
  process;
  login;
  portalUrl;
  api;
  #core;
  #nodeArgs;
  #flags;
  #folder;
  #connectionString;
  #client;

  constructor({ core, nodeArgs, parentFolder, entities, flags }) {
    this.#flags = flags;
    this.#core = core;
    this.#nodeArgs = nodeArgs;
    this.#folder = mkdtempSync(join(parentFolder, "busway-"));
    writeFileSync(this.#path("Config.json"), JSON.stringify(configFile(entities)));
  }

  /** Starts it, or starts it again, and returns the milliseconds from launch until a send was accepted. */
  async start() {
    await this.#stop();
    const serve = ["serve", "--json", "--port", "0", ...this.#flags];
    const store = this.#flags.includes("--postgres") ? [] : ["--data", this.#path("data")];
    const files = [...store, "--config", this.#path("Config.json")];
    this.process = await this.#core.launch({
      name: "Busway",
      command: [process.execPath, ...this.#nodeArgs, MAIN, ...serve, ...files],
      env: { BUSWAY_HOME: this.#path("home") },
    });
    const [line] = await this.process.started(once(createInterface(this.process.stdout), "line"));
    const { url, adminToken, connectionString, portalUrl } = JSON.parse(line);
    this.portalUrl = portalUrl;
    this.login = loginOf(connectionString);
    this.api = { url, adminToken };
    this.#connectionString = connectionString;
    await load(this, { mode: "send", target: PROBE_QUEUE, count: 1 });
    return performance.now() - this.process.launchedAtMs;
  }

  /** The load generator takes the result as it takes a broker. */
  async createNamespace(namespace) {
    const response = await fetch(`${this.api.url}/$busway/namespaces`, {
      method: "POST",
      headers: { authorization: `Bearer ${this.api.adminToken}`, "content-type": "application/json" },
      body: JSON.stringify(namespace),
    });
    if (!response.ok) throw new Error(`The namespace was refused: ${await response.text()}`);
    const { connectionString } = await response.json();
    return { process: this.process, login: loginOf(connectionString) };
  }

  /** Runs a `busway` command against it, and returns what that prints with `--json`. */
  async command(...args) {
    const env = { ...process.env, BUSWAY_URL: this.api.url, BUSWAY_TOKEN: this.api.adminToken };
    const { stdout } = await promisify(execFile)(process.execPath, [MAIN, ...args, "--json"], {
      env,
      maxBuffer: 64 * MIB,
    });
    return JSON.parse(stdout);
  }

  get client() {
    this.#client ??= new ServiceBusClient(this.#connectionString, { retryOptions: { maxRetries: 0 } });
    return this.#client;
  }

  dataMib() {
    const names = readdirSync(this.#path("data"), { recursive: true });
    return names.reduce((bytes, name) => bytes + statSync(this.#path("data", name)).size, 0) / MIB;
  }

  async remove() {
    await this.#stop();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async #stop() {
    this.process?.resume();
    await this.#client?.close();
    this.#client = undefined;
    await this.process?.stop();
  }

  #path(...names) {
    return join(this.#folder, ...names);
  }
}
