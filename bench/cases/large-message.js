/** What other clients feel while a 100 MB message is sent and received. */

import { setTimeout as sleep } from "node:timers/promises";
import { nextSeed } from "../harness/contenders.js";
import { queue } from "../harness/entities.js";
import { figure, formatAmount, goals, highest, reading } from "../harness/figures.js";
import { COUNT_MAX, load, startLoad } from "../harness/generator.js";

/** The other client sends 1 KiB every 2 ms, so no stall escapes it. */
const BYSTANDER = { target: "small", rate: 500, count: COUNT_MAX, limit: 240 };
/** The completed message is removed after its receiver has gone, and that may stall others too. */
const REMOVAL_WAIT_MS = 500;

async function passLargeMessage(busway, size) {
  const bystander = startLoad(busway, { ...BYSTANDER, seed: nextSeed() });
  await bystander.attached();
  const large = load(busway, { target: "large", count: 1, size, seed: nextSeed(), limit: 120 })
    .then((run) => sleep(REMOVAL_WAIT_MS, run))
    .finally(bystander.stopSending);
  const [run, { confirm, endToEnd }] = await Promise.all([large, bystander.result]);
  return { ...run, worstMs: Math.max(confirm.maxMs, endToEnd.maxMs) };
}

export const largeMessage = {
  name: "large-message",
  summary: "Other clients' worst latency while a 100 MB message passes",
  table: "A large message",
  async run(bench) {
    const queues = [queue("small"), queue("large", { MaxMessageSizeInKilobytes: 102_400 })];
    const busway = await bench.startBusway({ queues });
    const tenthBytes = bench.scaled(10_000_000, 16);
    const sizes = await bench.takeTurns(
      [tenthBytes * 10, tenthBytes].map((size) => ({
        name: formatAmount(size / 1e6, "MB"),
        broker: busway,
        measure: () => passLargeMessage(busway, size),
      })),
    );

    const compare = (row, readingOf) => {
      const [measured, reference] = sizes.map(({ name, runs }) => readingOf(runs, name));
      return figure({ ...row, unit: "ms", measured, reference });
    };
    return [
      compare(
        { label: "Another client's worst latency, over all rounds", goal: goals.under(100) },
        (runs, name) =>
          highest(
            runs.map((run) => run.worstMs),
            name,
          ),
      ),
      compare({ label: "From sending it to receiving it" }, (runs, name) =>
        reading(
          runs.map((run) => run.seconds * 1000),
          name,
        ),
      ),
    ];
  },
};
