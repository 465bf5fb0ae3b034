/** `npm run bench`: runs the chosen cases. Progress goes to stderr and the report to stdout. */

import { InvalidArgumentError, program } from "commander";
import { GROUPS, selectCases } from "./cases/index.js";
import { Bench } from "./harness/bench.js";
import { CACHE_FOLDER, describeMachine } from "./harness/machine.js";
import { toMarkdown } from "./harness/report.js";

function numberWhere(isValid, expected) {
  return (text) => {
    if (!isValid(Number(text))) throw new InvalidArgumentError(`Expected ${expected}.`);
    return Number(text);
  };
}

const rounds = numberWhere((n) => Number.isInteger(n) && n >= 1 && n <= 15, "a whole number from 1 to 15");
const seconds = numberWhere((n) => n >= 0.1 && n <= 30, "a number from 0.1 to 30");
const scale = numberWhere((n) => n > 0 && n <= 1, "a number above 0, and at most 1");
const minutes = numberWhere((n) => n >= 0.1 && n <= 60, "a number from 0.1 to 60");
const repeated = (value, earlier) => [...earlier, value];

program
  .name("npm run bench --")
  .description("Measures Busway beside RabbitMQ and Artemis, and prints Markdown tables.")
  .option("--only <names>", "cases or groups, with commas between", (text) => text.split(","))
  .option("--list", "list the groups and cases")
  .option("--json", "print JSON, with every round's figures")
  .option("--rounds <n>", "runs of which the median is taken", rounds, 3)
  .option("--seconds <n>", "the length of a run", seconds, 2)
  .option("--scale <fraction>", "shrink every size and wait; goals are then not judged", scale, 1)
  .option("--quick", "only prove that the cases run: one short round at a hundredth of the size")
  .option("--steady-minutes <n>", "the length of the case steady-load", minutes, 10)
  .option("--traces <folder>", "CSV files of load, for the case scaling-quality")
  .option("--no-peer", "leave RabbitMQ and Artemis out")
  .option("--node-arg <flag>", "pass a flag, such as --cpu-prof, to Busway's node; repeatable", repeated, [])
  .option("--data-parent <folder>", "where the brokers keep their data, on a real disk", CACHE_FOLDER)
  .addHelpText("after", "\nRABBITMQ_PREFIX names a conda environment that already has rabbitmq-server.")
  .parse();

function list() {
  for (const [group, cases] of Object.entries(GROUPS)) {
    console.log(group);
    for (const { name, summary } of cases) console.log(`  ${name.padEnd(20)}${summary}`);
  }
}

async function runCase(bench, { name, table, run }) {
  console.error(name);
  try {
    return { name, table, figures: await run(bench) };
  } catch (error) {
    console.error(`FAILED ${name}: ${error.stack}`);
    process.exitCode = 1;
    // Messages left behind would spoil the cases that follow.
    await bench.stopPeers();
    return { name, table, figures: [], error: error.message };
  } finally {
    await bench.endCase();
  }
}

async function runAll({ only, json, quick, ...options }) {
  const cases = selectCases(only);
  const settings = quick ? { ...options, rounds: 1, seconds: 0.2, scale: 0.01 } : options;
  const machine = describeMachine();
  const bench = await Bench.open(settings);
  const results = [];
  for (const benchCase of cases) results.push(await runCase(bench, benchCase));
  await bench.stopPeers();

  const report = { machine, peerVersions: [...bench.peerVersions], settings, results };
  console.log(json ? JSON.stringify(report, null, 2) : toMarkdown(report));
}

// Exiting, unlike dying of the signal, ends the brokers and removes their data.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));

try {
  if (program.opts().list) list();
  else await runAll(program.opts());
} catch (error) {
  program.error(error.message);
}
