/** Messaging units: what each buys, how well it shields the neighbours, and what enforcing it costs. */

import { contender, nextSeed, rateOf } from "../harness/contenders.js";
import { queue } from "../harness/entities.js";
import { counted, figure, goals, reading } from "../harness/figures.js";
import { COUNT_MAX, startLoad } from "../harness/generator.js";

const TABLE = "Messaging units";
const QUEUE = "work";
/** The bound on the backlog makes the rate that of messages both sent and received. */
const FLAT_OUT = { target: QUEUE, backlog: 4000 };
const QUIET = { target: QUEUE, rate: 500, window: 1000 };
/** After ten seconds over its budget a namespace answers server-busy, which the generator takes for a failure. */
const RUN_MS_MAX = 8000;
const TOLERANCE = 0.25;

function namespaceOf(busway, name, units) {
  return busway.createNamespace({ name, units, queues: [{ name: QUEUE, maxSizeInMegabytes: 81_920 }] });
}

function shortened(each) {
  return { ...each, measure: (runMs) => each.measure(Math.min(runMs, RUN_MS_MAX)) };
}

/** Measures `measured` while `flooded` is driven flat out. The run also holds the flood's own. */
function beside(name, measured, flooded, floodOptions = FLAT_OUT) {
  async function measure(runMs) {
    const flood = startLoad(flooded, { ...floodOptions, count: COUNT_MAX, seed: nextSeed() });
    await flood.attached();
    const run = await measured.measure(runMs).finally(flood.stopSending);
    return { ...run, flood: await flood.result };
  }
  return shortened({ ...measured, name, measure });
}

export const proportionalUnits = {
  name: "units",
  summary: "Saturated throughput at 1, 2, 4 and 8 units",
  table: TABLE,
  async run(bench) {
    const busway = await bench.startBusway({ queues: [queue(QUEUE)] });
    // On one unit, compiling the message's way would take the budget of several seconds.
    await contender("16 units", busway, FLAT_OUT).measure(bench.scaled(2000));
    const sized = [];
    for (const units of [1, 2, 4, 8]) {
      const namespace = await namespaceOf(busway, `units-${units}`, units);
      sized.push({ ...shortened(contender(counted(units, "unit"), namespace, FLAT_OUT)), units });
    }
    const measured = await bench.takeTurns(sized);
    const ofOne = rateOf(measured[0]).value;
    return measured.map((each) =>
      figure({
        label: `1 KiB messages on ${each.name}`,
        unit: "/s",
        measured: rateOf(each),
        ...(each.units > 1 && {
          reference: reading([ofOne * each.units], `${each.units} times 1 unit`),
          goal: goals.ratioWithin(TOLERANCE),
        }),
      }),
    );
  },
};

export const floodingNeighbour = {
  name: "neighbour",
  summary: "A quiet namespace's latency while a neighbour floods its 4 units",
  table: TABLE,
  async run(bench) {
    const busway = await bench.startBusway({ queues: [queue(QUEUE)] });
    await contender("16 units", busway, FLAT_OUT).measure(bench.scaled(2000));
    const quiet = contender("alone", await namespaceOf(busway, "quiet-one", 16), QUIET);
    const noisy = await namespaceOf(busway, "noisy-one", 4);
    const [alone, flooded] = await bench.takeTurns([quiet, beside("beside a flood", quiet, noisy)]);
    const spans = { confirm: "Send to accept", endToEnd: "Send to receive" };
    return Object.entries(spans).map(([span, spanName]) => {
      const p99Of = ({ runs, name }) =>
        reading(
          runs.map((run) => run[span].p99Ms),
          name,
        );
      return figure({
        label: `${spanName}, 99th percentile, ${QUIET.rate} a second`,
        unit: "ms",
        measured: p99Of(flooded),
        reference: p99Of(alone),
        goal: goals.excessUnder(5),
      });
    });
  },
};

export const sharedCore = {
  name: "shared-core",
  summary: "16 and 8 units that both flood one core",
  table: TABLE,
  async run(bench) {
    // Each could fill the core by itself, so only the sharing holds them back.
    const busway = await bench.startBusway({}, ["--unit-cpu", "1/8"]);
    const large = contender("16 units", await namespaceOf(busway, "large-one", 16), FLAT_OUT);
    const small = await namespaceOf(busway, "small-one", 8);
    const [{ runs }] = await bench.takeTurns([beside("16 beside 8 units", large, small)]);
    const doubled = runs.map(({ flood }) => flood.rate * 2);
    return [
      figure({
        label: "16 units beside 8, both flat out on one core",
        unit: "/s",
        measured: rateOf({ runs }),
        reference: reading(doubled, "twice the rate of the 8"),
        goal: goals.ratioWithin(TOLERANCE),
      }),
    ];
  },
};
