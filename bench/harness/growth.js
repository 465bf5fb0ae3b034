/** Compares the cost of operations on a full queue with their cost in a second broker a tenth as full. */

import { randomInt } from "node:crypto";
import { nextSeed } from "./contenders.js";
import { queue } from "./entities.js";
import { counted, figure, goals, reading } from "./figures.js";
import { load } from "./generator.js";

export const QUEUE = "queue";
export const BODY_BYTES = 100;

const OPERATIONS_PER_RUN = 300;

/** The client and the disk's sync can hide a growing cost, so the broker's own CPU time is judged too. */
const COSTS = {
  time: (run) => 1e6 / run.rate,
  "broker's CPU": (run) => (run.brokerCpuMs * 1000) / (run.rate * run.seconds),
};

/** The generator's options for a new set of small messages. */
export function newMessages(count) {
  return { target: QUEUE, count, size: BODY_BYTES, seed: nextSeed(), limit: 600 };
}

/** An operation that awaits each `perform()` in turn. */
export function oneByOne(perform) {
  return async (count) => {
    const startMs = performance.now();
    for (let done = 0; done < count; done++) await perform();
    const seconds = (performance.now() - startMs) / 1000;
    return { seconds, rate: count / seconds };
  };
}

/** An operation that sends through the generator with many in flight, so that they share their syncs. */
export function inBulk(busway, options) {
  return (count) => load(busway, { ...newMessages(count * 10), mode: "send", ...options });
}

function distinctRandomNumbers(count, below) {
  const numbers = new Set();
  while (numbers.size < count) numbers.add(randomInt(below));
  return [...numbers];
}

async function compare(bench, { label, sides, perRun }) {
  const [full, tenth] = await bench.takeTurns(
    sides.map(({ name, busway, operations }) => ({
      name: `${label}, ${name}`,
      broker: busway,
      measure: () => operations[label](perRun),
    })),
  );
  return Object.entries(COSTS).map(([cost, costOf]) =>
    figure({
      label: `${label}: ${cost}`,
      unit: "µs",
      measured: reading(full.runs.map(costOf), sides[0].name),
      reference: reading(tenth.runs.map(costOf), "a tenth"),
      goal: goals.ratioAtMost(2),
    }),
  );
}

/**
 * `fill(busway, { count, picks })` puts `count` items in the queue and returns `{ operations, verify? }`.
 * `picks` are distinct random numbers below `count`, enough for all the runs of one operation.
 */
export function growthCase({ name, noun, size, queueProperties, fill }) {
  return {
    name,
    summary: `${counted(size, noun)}, against a tenth as many`,
    table: "The cost of one operation as a queue grows",
    async run(bench) {
      const runCount = bench.settings.rounds + 1;
      const perRun = bench.scaled(OPERATIONS_PER_RUN);
      const tenthCount = bench.scaled(size / 10, perRun * runCount * 2);
      const sides = [];
      for (const count of [tenthCount * 10, tenthCount]) {
        const busway = await bench.startBusway({ queues: [queue(QUEUE, queueProperties)] });
        const picks = distinctRandomNumbers(perRun * runCount, count);
        sides.push({ name: counted(count, noun), busway, ...(await fill(busway, { count, picks })) });
      }

      const figures = [];
      for (const label of Object.keys(sides[0].operations)) {
        figures.push(...(await compare(bench, { label, sides, perRun })));
      }
      for (const { busway, verify } of sides) {
        await bench.giveCoreTo(busway);
        await verify?.();
      }
      return figures;
    },
  };
}
