/** Nodes and their PostgreSQL. None is ever paused: a node would lose its leases. */

import { readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import pg from "pg";
import { startPostgres } from "../../test/cluster/support/postgres-server.js";
import { BrokerProcess } from "./broker-process.js";
import { Busway } from "./busway.js";
import { MIB } from "./machine.js";

/** What docs/cluster.md recommends. All else, durability included, is PostgreSQL's default. */
const SETTINGS = { shared_buffers: "1GB", max_wal_size: "4GB" };

/** Under root PostgreSQL runs as another user, who may not get into the checkout. */
function parentFolder(bench) {
  const parent = process.getuid() === 0 ? "/var/tmp" : bench.folder;
  if (statSync(parent).dev === statSync(bench.folder).dev) return parent;
  throw new Error(`PostgreSQL's data would be in ${parent}, on another disk. Pass --data-parent ${parent}.`);
}

/** Runs `use` with a database on the brokers' core, and removes everything afterwards. */
export async function withCluster(bench, entities, use) {
  const launcher = ["taskset", "--cpu-list", bench.brokerCore];
  const database = await startPostgres({ settings: SETTINGS, launcher, parent: parentFolder(bench) });
  const nodes = [];

  function abandon() {
    for (const node of nodes) node.process?.signalAll("SIGKILL");
    process.kill(Number.parseInt(readFileSync(join(database.data, "postmaster.pid"), "utf8"), 10), "SIGQUIT");
    rmSync(dirname(database.data), { recursive: true, force: true, maxRetries: 9 });
  }

  async function startNode(name, core = bench.brokerCore) {
    const node = new Busway({
      core: { launch: (options) => new BrokerProcess({ ...options, core }) },
      nodeArgs: bench.settings.nodeArg,
      parentFolder: bench.folder,
      entities,
      flags: ["--postgres", database.url, "--node-name", name],
    });
    nodes.push(node);
    await node.start();
    return node;
  }

  async function tableMib() {
    const client = new pg.Client(database.url);
    await client.connect();
    const { rows } = await client.query("SELECT pg_total_relation_size('busway.records') AS bytes");
    await client.end();
    return rows[0].bytes / MIB;
  }

  process.once("exit", abandon);
  try {
    return await use({ startNode, tableMib });
  } finally {
    for (const node of nodes) await node.remove();
    process.off("exit", abandon);
    await database.remove();
  }
}
