/** The part of a loaded Busway's time that some of its source files take, from a CPU profile. */

import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { contender } from "./contenders.js";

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
 * those files call does not.
 */
function percentIn(files, { nodes, samples }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  // A parent always comes before its children.
  for (const node of nodes) {
    const { url } = node.callFrame;
    if (url.startsWith("file:")) node.isCounted = files.test(sourceOf(node.callFrame));
    for (const id of node.children ?? []) byId.get(id).isCounted = node.isCounted;
  }
  const busy = samples.map((id) => byId.get(id)).filter((node) => node.callFrame.functionName !== "(idle)");
  return (busy.filter((node) => node.isCounted).length / busy.length) * 100;
}

export async function profiledPercent(bench, { entities, flags = [], options, files }) {
  const folder = mkdtempSync(join(bench.folder, "profile-"));
  const busway = bench.newBusway(entities, flags, ["--cpu-prof", `--cpu-prof-dir=${folder}`]);
  await busway.start();
  await bench.takeTurns([contender("profiled", busway, options)]);
  await busway.remove();
  const [file] = readdirSync(folder).sort();
  return percentIn(files, JSON.parse(readFileSync(join(folder, file), "utf8")));
}
