/** A cluster on PostgreSQL. The owner and the database share one core. */

import { setTimeout as sleep } from "node:timers/promises";
import { withCluster } from "../harness/cluster.js";
import { contender, rabbitmqContenders, rateFigure } from "../harness/contenders.js";
import { PROBE_QUEUE, queue } from "../harness/entities.js";
import { figure, formatNumber, goals, highest, reading } from "../harness/figures.js";
import { load } from "../harness/generator.js";
import { statusField } from "../harness/machine.js";

const table = "A cluster on PostgreSQL";
const ENTITIES = { queues: [queue("queue")] };
const LOAD = { target: "queue", size: 1024 };
/** Runs are longer than elsewhere, so that they include the database's vacuuming. */
const RUN_FACTOR = 2.5;
const SEND_WAIT_MAX_MS = 30_000;
const STEADY_STRETCHES = 10;

function lengthened(each) {
  return { ...each, measure: (runMs) => each.measure(Math.round(runMs * RUN_FACTOR)) };
}

async function quorumQueue(bench) {
  const all = await rabbitmqContenders(bench, (type) => ({ ...LOAD, target: `/queues/${type}{}` }));
  return bench.takeTurns(all.filter(({ name }) => name.endsWith("quorum")).map(lengthened));
}

export const clusterRates = {
  name: "cluster-rates",
  summary: "1 KiB messages at the owner, and through another node",
  table,
  async run(bench) {
    // First, so that the database's background work takes nothing from it.
    const rivals = await quorumQueue(bench);
    return withCluster(bench, ENTITIES, async ({ startNode }) => {
      const owner = await startNode("owner");
      const apart = await startNode("apart", statusField("self", "Cpus_allowed_list"));
      const beside = await startNode("beside");
      const contenders = [
        contender("at the owner", owner, LOAD),
        contender("through a node on the client's core", apart, LOAD),
        contender("through a node on the owner's core", beside, LOAD),
      ];
      const [direct, routed, crowded] = await bench.takeTurns(contenders.map(lengthened));
      const throughAnother = (each, atLeast) =>
        rateFigure({ label: `1 KiB messages ${each.name}`, contender: each, rivals: [direct], atLeast });
      return [
        rateFigure({
          label: "1 KiB messages, PostgreSQL on the same core",
          contender: direct,
          rivals,
          atLeast: 1.5,
        }),
        throughAnother(routed, 0.7),
        throughAnother(crowded),
      ];
    });
  },
};

/** From the start of `disturb` until it has ended and a new connection's send has been accepted. */
async function secondsUntilSend(node, disturb) {
  const startMs = performance.now();
  await disturb();
  for (;;) {
    try {
      await load(node, { mode: "send", target: PROBE_QUEUE, count: 1 });
      return (performance.now() - startMs) / 1000;
    } catch (error) {
      if (performance.now() - startMs > SEND_WAIT_MAX_MS) throw error;
      await sleep(20);
    }
  }
}

async function move(via, node) {
  const response = await fetch(`${via.api.url}/$busway/cluster/moves`, {
    method: "POST",
    headers: { authorization: `Bearer ${via.api.adminToken}`, "content-type": "application/json" },
    body: JSON.stringify({ namespace: "bench", node }),
  });
  if (!response.ok) throw new Error(`The move was refused: ${await response.text()}`);
}

export const failover = {
  name: "failover",
  summary: "From killing the owner, or asking for a move, until another node accepts a send",
  table,
  run: (bench) =>
    withCluster(bench, ENTITIES, async ({ startNode }) => {
      const backlog = bench.scaled(100_000);
      let owner = await startNode("node0");
      await load(owner, { ...LOAD, mode: "send", count: backlog });
      const moves = [];
      const failovers = [];
      for (let round = 1; round <= bench.settings.rounds; round++) {
        const next = await startNode(`node${round}`);
        moves.push(await secondsUntilSend(next, () => move(next, `node${round}`)));
        moves.push(await secondsUntilSend(owner, () => move(owner, `node${round - 1}`)));
        failovers.push(await secondsUntilSend(next, () => owner.process.signalAll("SIGKILL")));
        owner = next;
      }
      const of = `the slowest, ${formatNumber(backlog)} messages waiting`;
      const timed = (label, rounds, max) =>
        figure({ label, unit: "s", measured: highest(rounds, of), goal: goals.under(max) });
      return [timed("From killing the owner to a send", failovers, 10), timed("A planned move", moves, 1)];
    }),
};

export const steadyLoad = {
  name: "steady-load",
  summary: "Full load for --steady-minutes: the rate and the table's size in each tenth",
  table,
  run: (bench) =>
    withCluster(bench, ENTITIES, async ({ startNode, tableMib }) => {
      const stretchMs = bench.scaled((bench.settings.steadyMinutes * 60_000) / STEADY_STRETCHES, 200);
      const options = { ...LOAD, backlog: 20_000, limit: Math.ceil(stretchMs / 1000) + 60 };
      const { measure } = contender("Busway", await startNode("owner"), options);
      const rates = [];
      const sizes = [];
      for (let stretch = 1; stretch <= STEADY_STRETCHES; stretch++) {
        rates.push((await measure(stretchMs)).rate);
        sizes.push(await tableMib());
        console.error(`  ${stretch}: ${formatNumber(rates.at(-1))}/s, ${formatNumber(sizes.at(-1))} MiB`);
      }
      const each = (values) => `every ${stretchMs / 1000} s: ${values.map(formatNumber).join("; ")}.`;
      return [
        figure({
          label: "Steady load: the rate in the last three tenths",
          unit: "/s",
          measured: reading(rates.slice(-3)),
          reference: reading(rates.slice(0, 3), "the first three"),
          // Equal runs differ by a few percent.
          goal: goals.ratioAtLeast(0.95),
          note: each(rates),
        }),
        figure({
          label: "Steady load: the table's size at the end",
          unit: "MiB",
          measured: highest(sizes.slice(-1)),
          reference: highest(sizes.slice(0, STEADY_STRETCHES / 2), "half-way"),
          goal: goals.ratioAtMost(1.25),
          note: each(sizes),
        }),
      ];
    }),
};
