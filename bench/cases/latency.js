/** Latency at half load, with each 1 KiB message timed from when it was due to be sent. */

import { contender, rateOf } from "../harness/contenders.js";
import { figure, formatAmount, goals, reading } from "../harness/figures.js";
import { queueContenders } from "./rates.js";

const SPANS = { confirm: "Send to accept", endToEnd: "Send to receive" };
const STATISTICS = { medianMs: "median", p99Ms: "99th percentile" };

function paced({ name, broker, options }, rate) {
  // The widest window, so that the pace alone decides when a message leaves.
  return contender(name, broker, { ...options, rate, window: 1_000_000 });
}

function latencyFigures(load, busway, rivals, p99Goal) {
  return Object.entries(SPANS).flatMap(([span, spanName]) =>
    Object.entries(STATISTICS).map(([statistic, statisticName]) => {
      const latencyOf = ({ name, runs, options }) => {
        const roundsMs = runs.map((run) => run[span][statistic]);
        return reading(roundsMs, `${name} at ${formatAmount(options.rate, "/s")}`);
      };
      return figure({
        label: `${spanName}, ${statisticName}, ${load}`,
        unit: "ms",
        measured: latencyOf(busway),
        reference: rivals.map(latencyOf).toSorted((a, b) => a.value - b.value)[0],
        goal: statistic === "p99Ms" ? p99Goal : undefined,
      });
    }),
  );
}

export const latency = {
  name: "latency",
  summary: "Median and 99th-percentile latency at half load",
  table: "Latency",
  async run(bench) {
    const flatOut = await bench.takeTurns(await queueContenders(bench));
    const [busway, ...rivals] = flatOut.map((each) => paced(each, Math.ceil(rateOf(each).value / 2)));
    const rivalRates = rivals.map((rival) => rival.options.rate);
    const matched = rivals.length > 0 ? [paced(busway, Math.max(...rivalRates))] : [];

    const [atOwnLoad, ...others] = await bench.takeTurns([busway, ...rivals, ...matched]);
    const measuredRivals = others.slice(0, rivals.length);
    const atRivalsLoad = others.slice(rivals.length);
    return [
      ...latencyFigures("each at half its own rate", atOwnLoad, measuredRivals),
      ...atRivalsLoad.flatMap((each) =>
        latencyFigures("at half RabbitMQ's rate", each, measuredRivals, goals.ratioAtMost(0.5)),
      ),
    ];
  },
};
