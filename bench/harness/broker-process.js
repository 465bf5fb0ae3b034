/** A broker's processes: one group, pinned to a core, that can be paused and measured. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { statusField } from "./machine.js";

const QUIET_WINDOW_MS = 50;
const QUIET_CPU_SHARE = 0.05;
const QUIET_WAIT_MAX_MS = 10_000;
const START_WAIT_MAX_MS = 120_000;
const STOP_WAIT_MAX_MS = 30_000;
const STDERR_KEPT_CHARACTERS = 2000;

/** Maps the processes or threads, leaving out any that end before they are read. */
function mapLiving(ids, read) {
  return ids.flatMap((id) => {
    try {
      return [read(id)];
    } catch (error) {
      if (error.code === "ENOENT" || error.code === "ESRCH") return [];
      throw error;
    }
  });
}

function membersOfGroup(groupId) {
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const groupOf = (pid) => Number(readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ")[2]);
  return mapLiving(pids, (pid) => (groupOf(pid) === groupId ? [pid] : [])).flat();
}

export class BrokerProcess {
  launchedAtMs = performance.now();
  isPaused = false;
  hasEnded = false;
  #name;
  #core;
  #child;
  #ended;
  #members;
  #stderr = "";

  constructor({ name, core, command, env }) {
    this.#name = name;
    this.#core = core;
    this.#child = spawn("taskset", ["--cpu-list", core, ...command], {
      env: { ...process.env, ...env },
      stdio: ["ignore", "pipe", "pipe"],
      detached: true,
    });
    this.#child.stdout.resume();
    this.#child.stderr.on("data", (chunk) => {
      this.#stderr = (this.#stderr + chunk).slice(-STDERR_KEPT_CHARACTERS);
    });
    this.#ended = once(this.#child, "exit").finally(() => {
      this.hasEnded = true;
    });
  }

  get stdout() {
    return this.#child.stdout;
  }

  /** What it last wrote to stderr, to go with a failure. */
  get lastWords() {
    return this.#stderr && `\n${this.#name} wrote: ${this.#stderr.trim()}`;
  }

  /** Waits for a sign of readiness, unless the broker ends or takes too long. */
  async started(sign) {
    const late = sleep(START_WAIT_MAX_MS, undefined, { ref: false });
    const failure = Promise.race([this.#ended, late]).then(() => {
      throw new Error(`${this.#name} did not start.${this.lastWords}`);
    });
    return Promise.race([sign, failure]);
  }

  cpuMs() {
    const runNs = (thread) => Number.parseInt(readFileSync(`/proc/${thread}/schedstat`, "utf8"), 10);
    return mapLiving(this.#threads(), runNs).reduce((sum, ns) => sum + ns, 0) / 1e6;
  }

  /** `VmRSS` or `RssAnon` of the first process. */
  memoryMib(field) {
    if (this.hasEnded) throw new Error(`${this.#name} has ended.${this.lastWords}`);
    return Number.parseInt(statusField(this.#child.pid, field), 10) / 1024;
  }

  /** A runtime may bind its own threads, which would undo taskset. */
  checkPinned() {
    const allowed = mapLiving(this.#threads(), (thread) => statusField(thread, "Cpus_allowed_list"));
    if (allowed.some((cores) => cores !== this.#core)) {
      throw new Error(`A thread of ${this.#name} has left core ${this.#core}.`);
    }
  }

  /** Lets background work, such as compaction, finish. */
  async untilQuiet() {
    for (let waitedMs = 0; waitedMs < QUIET_WAIT_MAX_MS; waitedMs += QUIET_WINDOW_MS) {
      const beforeMs = this.cpuMs();
      await sleep(QUIET_WINDOW_MS);
      if (this.cpuMs() - beforeMs < QUIET_WINDOW_MS * QUIET_CPU_SHARE) return;
    }
  }

  pause() {
    this.isPaused = true;
    this.signalAll("SIGSTOP");
  }

  resume() {
    this.isPaused = false;
    this.signalAll("SIGCONT");
  }

  async stop() {
    this.resume();
    this.#child.kill("SIGTERM");
    const deadline = setTimeout(() => this.signalAll("SIGKILL"), STOP_WAIT_MAX_MS);
    await this.#ended;
    clearTimeout(deadline);
  }

  signalAll(signal) {
    if (!this.hasEnded) process.kill(-this.#child.pid, signal);
  }

  #threads() {
    this.#members ??= membersOfGroup(this.#child.pid);
    const threadsOf = (pid) => readdirSync(`/proc/${pid}/task`).map((id) => `${pid}/task/${id}`);
    return mapLiving(this.#members, threadsOf).flat();
  }
}
