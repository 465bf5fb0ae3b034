/** Prepares one language, and runs its drivers and its example. */

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scenarios as commonScenarios } from "../scenarios.js";
import { DriverReport } from "./driver-report.js";
import { run } from "./processes.js";
import { Server } from "./server.js";

const STEP_TIMEOUT_MS = 600_000;
const PROGRAM_TIMEOUT_MS = 180_000;
const EXAMPLE_LINE = "Received: Hello, Busway";

export const scenariosOf = (driver) => driver.scenarios ?? commonScenarios;

export async function runLanguage(language, { scenarioIds, skipsMissing, resultsFolder, tally }) {
  if (!(await prepare(language, skipsMissing, tally))) return;
  for (const driver of language.drivers) {
    const scenarios = scenariosOf(driver).filter(({ id }) => scenarioIds?.includes(id) ?? true);
    if (scenarios.length > 0) await runDriver(driver, scenarios, { language, resultsFolder, tally });
  }
  if (language.example && !scenarioIds) await runExample(language, tally);
}

async function prepare({ name, folder, toolchain = [], fetch = [], build = [] }, skipsMissing, tally) {
  const stages = [
    { steps: toolchain, meaning: "its toolchain is missing", isSkippable: skipsMissing },
    { steps: fetch, meaning: "its dependencies could not be fetched", isSkippable: skipsMissing },
    { steps: build, meaning: "it could not be built", isSkippable: false },
  ];
  for (const { steps, meaning, isSkippable } of stages) {
    for (const step of steps) {
      const { fault, output } = await runStep(step, folder);
      if (!fault) continue;
      if (isSkippable) tally.add("skipped", name, `${meaning}: ${fault}`);
      else tally.addFault(name, { fault: `${meaning}: ${fault}`, output });
      return false;
    }
  }
  return true;
}

async function runStep(step, cwd) {
  if (Array.isArray(step)) return run(step, { cwd, timeoutMs: STEP_TIMEOUT_MS });
  try {
    await step();
    return {};
  } catch (error) {
    return { fault: error.message, output: error.stack };
  }
}

async function runDriver(driver, scenarios, { language, resultsFolder, tally }) {
  const ids = scenarios.map(({ id }) => id);
  const report = new DriverReport(driver.name, ids, tally);
  const entities = {
    queues: scenarios.flatMap(({ id, queues, topics }) => queues ?? (topics ? [] : [{ name: id }])),
    topics: scenarios.flatMap(({ topics }) => topics ?? []),
  };
  await withServer(entities, async (server, variables) => {
    const given = { ...variables, INTEROP_SCENARIOS: ids.join(",") };
    const result = await runProgram(driver, language, given, (line) => report.read(line));
    report.finish();
    if (result.fault) tally.addFault(driver.name, result);
    for (const [figure, rate] of Object.entries(report.figures)) {
      console.log(`     ${driver.name} ${figure}: ${Math.round(rate)} messages/s`);
    }
    mkdirSync(resultsFolder, { recursive: true });
    writeFileSync(join(resultsFolder, `${driver.name}.json`), JSON.stringify(report, null, 2));
    writeFileSync(
      join(resultsFolder, `${driver.name}.log`),
      `${result.output}\n\nBusway's log:\n${server.log}`,
    );
  });
}

function runExample(language, tally) {
  const name = `${language.name} example`;
  return withServer({ queues: [{ name: "orders" }], topics: [] }, async (server, variables) => {
    const given = { SERVICEBUS_CONNECTION_STRING: variables.INTEROP_CONNECTION_STRING };
    const result = await runProgram(language.example, language, given);
    if (!result.output.includes(EXAMPLE_LINE)) result.fault ??= `it did not print "${EXAMPLE_LINE}"`;
    const left = await server.call("POST", "messages/orders/peek", {});
    if (left.length !== 0) result.fault ??= "it left a message in the queue";
    if (result.fault) tally.addFault(name, result);
    else tally.add("passed", name);
  });
}

function runProgram({ command, env, cwd }, language, variables, onLine) {
  const resolve = (setting) => (typeof setting === "function" ? setting(variables) : setting);
  return run(resolve(command), {
    cwd: cwd ?? language.folder,
    env: { ...variables, ...resolve(env) },
    timeoutMs: PROGRAM_TIMEOUT_MS,
    onLine,
  });
}

async function withServer(entities, use) {
  const server = new Server();
  try {
    await use(server, await server.open(entities));
  } finally {
    await server.close();
  }
}
