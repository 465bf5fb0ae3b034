/** What metering and metrics cost. They cannot be switched off, so their part is read from a CPU profile. */

import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { contender, rateFigure } from "../harness/contenders.js";
import { queue } from "../harness/entities.js";
import { figure, goals, reading } from "../harness/figures.js";

const ENTITIES = { queues: [queue("work")] };
const LOADS = {
  "1 KiB messages": { target: "work" },
  "one message at a time": { target: "work", window: 1 },
};
const METERING_FILE = /^(capacity|metrics)\/|(metric|meter|count-request)[^/]*$/;

const sourcesByBundle = new Map();

/** The bundler heads each file's code with a comment that names it. */
function sourceOf({ url, lineNumber }) {
  if (!url.includes("/dist/") || url.includes("/node_modules/")) return "";
  if (!sourcesByBundle.has(url)) {
    let source = "";
    const sources = [];
    for (const line of readFileSync(new URL(url), "utf8").split("\n")) {
      source = /^\/\/ (\S+\.js)$/.exec(line)?.[1] ?? source;
      sources.push(source);
    }
    sourcesByBundle.set(url, sources);
  }
  return sourcesByBundle.get(url)[lineNumber] ?? "";
}

/**
 * Of the main thread's busy samples. Node's own functions count for whoever called them, and the messaging that
 * metering calls does not.
 */
function meteringPercent({ nodes, samples }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  // A parent always comes before its children.
  for (const node of nodes) {
    const { url } = node.callFrame;
    if (url.startsWith("file:")) node.isMetering = METERING_FILE.test(sourceOf(node.callFrame));
    for (const id of node.children ?? []) byId.get(id).isMetering = node.isMetering;
  }
  if (!nodes.some((node) => node.isMetering)) throw new Error("The profile shows no metering at all.");
  const busy = samples.map((id) => byId.get(id)).filter((node) => node.callFrame.functionName !== "(idle)");
  return (busy.filter((node) => node.isMetering).length / busy.length) * 100;
}

async function profiledFigure(bench, name, options) {
  const folder = mkdtempSync(join(bench.folder, "profile-"));
  const busway = bench.newBusway(ENTITIES, [], ["--cpu-prof", `--cpu-prof-dir=${folder}`]);
  await busway.start();
  await bench.takeTurns([contender("profiled", busway, options)]);
  await busway.remove();
  const [file] = readdirSync(folder).sort();
  const percent = meteringPercent(JSON.parse(readFileSync(join(folder, file), "utf8")));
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
