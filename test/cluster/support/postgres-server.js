/** A private PostgreSQL on loopback, in a temporary folder. The benchmarks use it too. */

import { execFile, execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import {
  appendFileSync,
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const DEBIAN_VERSIONS = "/usr/lib/postgresql";

/** Debian keeps the server's programs off the PATH. */
function programPath(name) {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS) : [];
  const paths = versions.sort((a, b) => b - a).map((version) => join(DEBIAN_VERSIONS, version, "bin", name));
  return paths.find((path) => existsSync(path)) ?? name;
}

/** PostgreSQL refuses to run as root. */
function account() {
  if (process.getuid?.() !== 0) return {};
  const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: idOf("-u"), gid: idOf("-g") };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** `settings` go into postgresql.conf. `launcher` is a command to start the server through, such as taskset. */
export async function startPostgres({ settings = {}, launcher = [], parent = tmpdir() } = {}) {
  const folder = mkdtempSync(join(parent, "busway-postgres-"));
  const data = join(folder, "data");
  const owner = account();
  if (owner.uid !== undefined) chownSync(folder, owner.uid, owner.gid);
  const run = (command, ...args) => promisify(execFile)(command, args, { ...owner, cwd: folder });
  const control = (...args) => run(...launcher, programPath("pg_ctl"), "-D", data, "-w", ...args);

  const password = randomBytes(12).toString("hex");
  writeFileSync(join(folder, "password"), password, { mode: 0o644 });
  const access = ["-U", "busway", "-A", "scram-sha-256", "--pwfile", "password"];
  await run(programPath("initdb"), "-D", data, "--no-sync", "--locale", "C", "-E", "UTF8", ...access).catch(
    (error) => {
      rmSync(folder, { recursive: true });
      throw error.code === "ENOENT" ? new Error("PostgreSQL is missing: apt-get install postgresql") : error;
    },
  );
  const port = await freePort();
  const all = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", ...settings };
  const lines = Object.entries(all).map(([name, value]) => `${name} = '${value}'\n`);
  appendFileSync(join(data, "postgresql.conf"), lines.join(""));

  const server = {
    url: `postgres://busway:${password}@127.0.0.1:${port}/postgres`,
    port,
    data,
    start: () => control("start", "-l", join(folder, "log")),
    /** `immediate` is a crash: the next start replays the log. */
    stop: (mode = "fast") => control("stop", "-m", mode),
    async restart(mode) {
      await server.stop(mode);
      await server.start();
    },
    async remove() {
      if (existsSync(join(data, "postmaster.pid"))) await server.stop("immediate");
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}
