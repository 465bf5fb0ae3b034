/** The interop driver for the @azure/service-bus that its argument names. ../README.md has the contract. */

import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { clientScenarios } from "./clients.js";
import { messageScenarios } from "./messages.js";
import { Run, setting } from "./run.js";
import { sessionScenarios } from "./sessions.js";

const SCENARIO_TIMEOUT_MS = 40_000;
const SCENARIOS = { ...messageScenarios, ...sessionScenarios, ...clientScenarios };
const UNOFFERED = {
  transaction: "The SDK has no transactions.",
  "transaction-cross-entity": "The SDK has no transactions.",
  "session-processor": "The SDK has no session processor.",
};

const sdkPackage = process.argv[2];
const sdk = await import(sdkPackage);
const manifest = new URL(`../../../node_modules/${sdkPackage}/package.json`, import.meta.url);
const { name, version } = JSON.parse(readFileSync(manifest));
console.log("sdk", name, version);

for (const id of setting("SCENARIOS").split(",")) {
  if (id in UNOFFERED) console.log("unoffered", id, UNOFFERED[id]);
  else if (id in SCENARIOS) await report(id);
}

async function report(id) {
  const run = new Run(sdk, id);
  const timeout = sleep(SCENARIO_TIMEOUT_MS, new Error("timed out"), { ref: false });
  try {
    await Promise.race([SCENARIOS[id](run), timeout.then((error) => Promise.reject(error))]);
    console.log("passed", id);
  } catch (error) {
    console.log("failed", id, String(error).replace(/\s+/g, " "));
    console.error(error);
  } finally {
    await run.client.close();
  }
}
