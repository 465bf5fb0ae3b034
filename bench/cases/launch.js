/** The time from launch until a send works, and the memory of an idle broker. */

import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { MAIN } from "../harness/busway.js";
import { several } from "../harness/entities.js";
import { figure, goals, reading } from "../harness/figures.js";

const IDLE_WAIT_MS = 1000;

/** The first start makes the keys, the data folder and the certificate authority. */
export const STARTS = { first: "first start ever", later: "later start" };

/** Starts a new Busway twice in each round. The last one is left running. */
export async function measureStarts(bench, entities) {
  const starts = { first: { readyMs: [], rssMib: [] }, later: { readyMs: [], rssMib: [] } };
  let busway;
  for (let round = 0; round < bench.settings.rounds; round++) {
    await busway?.remove();
    busway = bench.newBusway(entities);
    for (const { readyMs, rssMib } of [starts.first, starts.later]) {
      readyMs.push(await busway.start());
      await sleep(bench.scaled(IDLE_WAIT_MS));
      rssMib.push(busway.process.memoryMib("VmRSS"));
    }
  }
  return { ...starts, busway };
}

function timeHelp() {
  const startMs = performance.now();
  execFileSync(process.execPath, [MAIN, "--help"]);
  return performance.now() - startMs;
}

export const launch = {
  name: "launch",
  summary: "From launch until a send works, and memory when idle",
  table: "Start-up",
  async run(bench) {
    // This brings Busway's own files into the page cache.
    await (await bench.startBusway()).remove();
    const starts = await measureStarts(bench);
    const startFigures = Object.entries(STARTS).flatMap(([kind, start]) => [
      figure({
        label: `From launch until a send works, ${start}`,
        unit: "ms",
        measured: reading(starts[kind].readyMs),
        goal: goals.under(450),
      }),
      figure({
        label: `Resident memory when idle, ${start}`,
        unit: "MiB",
        measured: reading(starts[kind].rssMib),
        goal: goals.under(80),
      }),
    ]);
    const measured = reading(several(bench.settings.rounds * 3, timeHelp));
    return [
      ...startFigures,
      figure({ label: "`busway --help`", unit: "ms", measured, goal: goals.under(150) }),
    ];
  },
};
