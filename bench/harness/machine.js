/** What the benchmark needs of the machine: two cores, a real disk and a few tools. */

import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statfsSync } from "node:fs";
import { createServer } from "node:net";
import { cpus, release, totalmem } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

export const CHECKOUT = join(import.meta.dirname, "../..");
export const CACHE_FOLDER = join(CHECKOUT, ".cache/bench");
export const MIB = 2 ** 20;

const TMPFS_MAGIC = 0x01021994;
const CURES = {
  cc: "Install a C compiler; on Debian, apt-get install gcc.",
  taskset: "Install util-linux.",
  sync: "Install coreutils.",
  mvn: "Install Maven and Java 17, for Artemis, or pass --no-peer.",
  micromamba:
    "Install it, or set RABBITMQ_PREFIX to a conda environment that has rabbitmq-server, or pass --no-peer.",
};

export async function runTool(tool, args) {
  try {
    await promisify(execFile)(tool, args);
  } catch (error) {
    throw error.code === "ENOENT" ? new Error(`The benchmark needs ${tool}. ${CURES[tool]}`) : error;
  }
}

/** The text of one line of a process's status, such as `VmRSS`. */
export function statusField(pid, name) {
  return readFileSync(`/proc/${pid}/status`, "utf8").match(new RegExp(`^${name}:\\s*(.*)$`, "m"))?.[1];
}

/** Pins this process, and so the load that it starts, to one core, and returns another for the brokers. */
export async function claimCores() {
  if (process.platform !== "linux") throw new Error("The benchmark needs Linux, for taskset and /proc.");
  const bounds = statusField("self", "Cpus_allowed_list").split(/[,-]/);
  if (bounds.length < 2) throw new Error("The benchmark needs two cores, and is allowed only one.");
  await runTool("taskset", ["--all-tasks", "--pid", "--cpu-list", bounds.at(-1), String(process.pid)]);
  return bounds[0];
}

export function requireRealDisk(folder) {
  if (statfsSync(folder).type === TMPFS_MAGIC) {
    throw new Error(`${folder} is in memory, where a sync is free. Name a real disk with --data-parent.`);
  }
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

export function describeMachine() {
  return {
    cpu: cpus()[0].model,
    cores: cpus().length,
    memoryGib: Math.round(totalmem() / 1024 / MIB),
    kernel: release(),
    node: process.versions.node,
  };
}
