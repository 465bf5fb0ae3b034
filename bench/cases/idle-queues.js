/** What 10,000 queues cost when nobody uses them. */

import { setTimeout as sleep } from "node:timers/promises";
import { queue, several } from "../harness/entities.js";
import { counted, figure, goals, reading } from "../harness/figures.js";
import { measureStarts, STARTS } from "./launch.js";

// V8 shrinks its heap once, about eight seconds after start-up. That is no cost of idling.
const SETTLE_MS = 12_000;
const WATCH_MS = 10_000;

function measureSize(bench, count) {
  // The probe queue is one of them.
  return measureStarts(bench, { queues: several(count - 1, (index) => queue(`queue${index}`)) });
}

async function idleCpuPercent(bench, busway) {
  await sleep(bench.scaled(SETTLE_MS));
  const watchMs = bench.scaled(WATCH_MS);
  const beforeMs = busway.process.cpuMs();
  await sleep(watchMs);
  return ((busway.process.cpuMs() - beforeMs) / watchMs) * 100;
}

export const idleQueues = {
  name: "idle-queues",
  summary: "10,000 idle queues: the time until ready, CPU and memory",
  table: "Idle queues",
  async run(bench) {
    const tenthCount = bench.scaled(1000);
    const sizes = [await measureSize(bench, tenthCount * 10), await measureSize(bench, tenthCount)];
    // Both are idle, so they can be watched at the same time.
    for (const { busway } of sizes) busway.process.resume();
    const cpuPercents = await Promise.all(sizes.map(({ busway }) => idleCpuPercent(bench, busway)));

    const compare = ({ label, unit, goal }, roundsOf) => {
      const [full, tenth] = sizes.map(roundsOf);
      const measured = reading(full, counted(tenthCount * 10, "queue"));
      return figure({ label, unit, goal, measured, reference: reading(tenth, "a tenth") });
    };
    return [
      ...Object.entries(STARTS).map(([kind, start]) =>
        compare(
          { label: `From launch until a send works, ${start}`, unit: "ms", goal: goals.under(2000) },
          (size) => size[kind].readyMs,
        ),
      ),
      compare({ label: "Share of a core", unit: "%", goal: goals.under(0.1) }, (_, at) => [cpuPercents[at]]),
      compare({ label: "Resident memory, later start", unit: "MiB" }, (size) => size.later.rssMib),
    ];
  },
};
