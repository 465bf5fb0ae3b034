/**
 * Checks that imports point one way and form no cycle: `node scripts/check-imports.js [source folder]`.
 *
 * A part is a folder or a file at the top of the source. It may import from the layers below its own, and
 * from another part of its layer that does not lead back to it. Imports of types count for all of that.
 * They do not count for a cycle among files, since they are gone at run time.
 */

import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { listFiles } from "./files.js";

const LAYERS = [
  ["cli", "index.ts"],
  ["host"],
  ["api"],
  ["broker", "capacity", "autoscale", "templates", "auth", "relay"],
  ["message", "resources", "store", "metrics"],
  ["rules"],
  ["amqp"],
  ["errors", "time", "log.ts", "group-by.ts", "bytes.ts"],
];

// The formatter starts each of these statements on a line of its own, and uses double quotes.
const STATIC_IMPORT = /^(?:import|export)\s+(?<type>type\s)?(?:[^";]*\sfrom\s+)?"(?<path>\.[^"]*)"/gm;
const DYNAMIC_IMPORT = /(?<type>typeof\s+)?\bimport\(\s*"(?<path>\.[^"]*)"/g;

const source = process.argv[2] ?? "src";
const files = listFiles(source).filter((file) => file.endsWith(".ts"));
const imports = files.flatMap(importsOf);
const faults = [...unknownParts(), ...upwardImports(), ...partCycles(), ...fileCycles()];
if (files.length === 0) faults.push(`${source} holds no TypeScript.`);

for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
else console.log(`The ${imports.length} imports of ${files.length} files point one way and form no cycle.`);

function importsOf(file) {
  const text = readFileSync(join(source, file), "utf8");
  return [...text.matchAll(STATIC_IMPORT), ...text.matchAll(DYNAMIC_IMPORT)].map(({ groups }) => ({
    from: file,
    to: posix.join(posix.dirname(file), groups.path),
    isTypeOnly: groups.type !== undefined,
  }));
}

function partOf(file) {
  return file.split("/")[0];
}

function layerOf(file) {
  return LAYERS.findIndex((parts) => parts.includes(partOf(file)));
}

function unknownParts() {
  const named = new Set([...files, ...imports.map(({ to }) => to)]);
  return [...named]
    .filter((file) => layerOf(file) < 0)
    .map((file) => `${file} belongs to no layer. Add ${partOf(file)} to LAYERS in scripts/check-imports.js.`);
}

function upwardImports() {
  return imports
    .filter(({ from, to }) => layerOf(to) >= 0 && layerOf(to) < layerOf(from))
    .map(({ from, to }) => `${from} imports ${to}, which is in a higher layer.`);
}

function partCycles() {
  const withinLayers = imports
    .filter(({ from, to }) => layerOf(from) === layerOf(to) && partOf(from) !== partOf(to))
    .map(({ from, to }) => ({ from: partOf(from), to: partOf(to) }));
  return findCycles(withinLayers).map((cycle) => `These parts import each other: ${cycle}`);
}

function fileCycles() {
  const atRunTime = imports.filter(({ isTypeOnly }) => !isTypeOnly);
  return findCycles(atRunTime).map((cycle) => `These files import each other: ${cycle}`);
}

function findCycles(edges) {
  const targets = new Map();
  for (const { from, to } of edges) targets.set(from, (targets.get(from) ?? new Set()).add(to));

  const cycles = [];
  const visited = new Set();
  function visit(node, trail) {
    if (trail.includes(node)) cycles.push([...trail.slice(trail.indexOf(node)), node].join(" -> "));
    if (visited.has(node)) return;
    visited.add(node);
    for (const target of targets.get(node) ?? []) visit(target, [...trail, node]);
  }
  for (const node of targets.keys()) visit(node, []);
  return cycles;
}
