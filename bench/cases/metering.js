/** What metering and metrics cost. They cannot be switched off, so their part is read from a CPU profile. */

import { contender, rateFigure } from "../harness/contenders.js";
import { queue } from "../harness/entities.js";
import { figure, goals, reading } from "../harness/figures.js";
import { profiledPercent } from "../harness/profile.js";

const ENTITIES = { queues: [queue("work")] };
const LOADS = {
  "1 KiB messages": { target: "work" },
  "one message at a time": { target: "work", window: 1 },
};
const METERING_FILE = /^(capacity|metrics)\/|(metric|meter|count-request)[^/]*$/;

async function profiledFigure(bench, name, options) {
  const percent = await profiledPercent(bench, { entities: ENTITIES, options, files: METERING_FILE });
  if (percent === 0) throw new Error("The profile shows no metering at all.");
  const label = `Time in metering and metrics, ${name}`;
  return figure({ label, unit: "%", measured: reading([percent]), goal: goals.under(3) });
}

export const metering = {
  name: "metering",
  summary: "The cost of metering and metrics, and 16 units against no throttling",
  table: "Messaging units",
  async run(bench) {
    const figures = [];
    for (const [name, options] of Object.entries(LOADS))
      figures.push(await profiledFigure(bench, name, options));
    const [throttled, ...rivals] = await bench.takeTurns([
      contender("16 units", await bench.startBusway(ENTITIES), { target: "work" }),
      contender("--no-throttle", await bench.startBusway(ENTITIES, ["--no-throttle"]), { target: "work" }),
    ]);
    const label = "1 KiB messages on 16 units";
    return [...figures, rateFigure({ label, contender: throttled, rivals, atLeast: 0.97 })];
  },
};
