/** Contenders that are measured by the load generator, and figures from their rates. */

import { figure, goals, median, reading } from "./figures.js";
import { COUNT_MAX, load } from "./generator.js";
import { QUEUE_TYPES } from "./rabbitmq.js";

const SATURATED_CPU_SHARE = 0.9;

let lastSeed = 0;

/** Each run has its own seed, so that a late duplicate from an earlier run is caught. */
export function nextSeed() {
  return ++lastSeed;
}

async function timedLoad(broker, options, runMs) {
  const seed = nextSeed();
  return { seed, ...(await load(broker, { count: COUNT_MAX, sendMs: runMs, seed, limit: 120, ...options })) };
}

export function contender(name, broker, options) {
  return { name, broker, options, measure: (runMs) => timedLoad(broker, options, runMs) };
}

/** One for each type of queue, or none with --no-peer. `optionsFor` is given the type. */
export async function rabbitmqContenders(bench, optionsFor) {
  if (!bench.settings.peer) return [];
  const rabbitmq = await bench.rabbitmq();
  return QUEUE_TYPES.map((type) => contender(`RabbitMQ ${type}`, rabbitmq, optionsFor(type)));
}

export function rateOf({ runs }, of) {
  return reading(
    runs.map((run) => run.rate),
    of,
  );
}

/** Compares a measured contender with the fastest of its rivals. */
export function rateFigure({ label, contender, rivals = [], atLeast }) {
  const rivalRates = rivals.map((rival) => rateOf(rival, rival.name));
  const isSaturated = median(contender.runs.map((run) => run.cpuShare)) > SATURATED_CPU_SHARE;
  return figure({
    label,
    unit: "/s",
    measured: rateOf(contender),
    reference: rivalRates.toSorted((a, b) => b.value - a.value)[0],
    goal: atLeast && goals.ratioAtLeast(atLeast),
    note: isSaturated ? "the client used all of its core, so Busway may be faster." : undefined,
  });
}
