/** Runs the interop scenarios through every language's SDK. See README.md. */

import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Command } from "commander";
import { runLanguage, scenariosOf } from "./harness/run-language.js";
import { Tally } from "./harness/tally.js";

const HERE = import.meta.dirname;
const CHECKOUT = join(HERE, "../..");
const CACHE = join(CHECKOUT, ".cache/interop");

// Exiting, unlike dying of the signal, also ends the processes that were started.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

const asList = (text) => text.split(",");
const program = new Command("npm run test:interop --")
  .option("--only <names>", "these languages or drivers, with commas between them", asList)
  .option("--scenario <ids>", "these scenarios, and no example", asList)
  .option("--skip-missing", "skip a language whose toolchain or registry is missing")
  .parse();
const { only, scenario: scenarioIds, skipMissing: skipsMissing } = program.opts();

const folders = readdirSync(HERE).filter((name) => existsSync(join(HERE, name, "language.js")));
const languages = await Promise.all(folders.map(loadLanguage));
const drivers = languages.flatMap((language) => language.drivers);
refuseUnknown(only, [...folders, ...drivers.map(({ name }) => name)]);
refuseUnknown(
  scenarioIds,
  drivers.flatMap(scenariosOf).map(({ id }) => id),
);

const tally = new Tally();
for (const language of languages.map(narrow).filter(({ drivers }) => drivers.length > 0)) {
  console.log(`\n== ${language.name}`);
  await runLanguage(language, { scenarioIds, skipsMissing, resultsFolder: join(CACHE, "results"), tally });
}
console.log(`\n${tally}`);
process.exitCode = tally.counts.failed === 0 ? 0 : 1;

async function loadLanguage(name) {
  const [folder, cache] = [join(HERE, name), join(CACHE, name)];
  mkdirSync(cache, { recursive: true });
  const { default: describe } = await import(pathToFileURL(join(folder, "language.js")));
  return { ...describe({ cache, checkout: CHECKOUT }), name, folder };
}

function narrow(language) {
  if (!only || only.includes(language.name)) return language;
  const drivers = language.drivers.filter(({ name }) => only.includes(name));
  return { ...language, drivers, example: undefined };
}

function refuseUnknown(asked, known) {
  const unknown = asked?.find((name) => !known.includes(name));
  if (unknown !== undefined)
    program.error(`There is no "${unknown}". Choose from: ${[...new Set(known)].join(", ")}`);
}
