/** Applies `main.tf` to a real Busway, plans again, changes it, and destroys it. */

import assert from "node:assert/strict";
import { copyFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { ServiceBusClient } from "@azure/service-bus";
import { startBusway } from "../../../dist/index.js";
import { run } from "../../interop/harness/processes.js";

const STEP_MS_MAX = 300_000;
const GROUPS = "/subscriptions/any/resourceGroups";

const reachable = Object.keys(networkInterfaces()).filter((name) => name !== "lo");
assert.deepEqual(
  reachable,
  [],
  "Refusing to run beside a network: the provider's defaults are real Azure hosts.",
);

const [prefix] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "busway-opentofu-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
copyFileSync(new URL("main.tf", import.meta.url), join(folder, "main.tf"));
process.env.BUSWAY_HOME = join(folder, "home");
const bus = await startBusway();

/** Fails on any status but 0, which for `plan -detailed-exitcode` means no changes. */
async function tofu(command, ...args) {
  const env = {
    HOME: folder,
    SSL_CERT_FILE: bus.caFile,
    TF_INPUT: "false",
    TF_VAR_busway_host: `localhost:${bus.port}`,
    TF_VAR_busway_token: bus.adminToken,
  };
  const startMs = performance.now();
  const words = [join(prefix, "bin/tofu"), command, "-no-color", ...args];
  const { fault, output } = await run(words, { cwd: folder, env, timeoutMs: STEP_MS_MAX });
  if (fault) throw new Error(`${fault}\n${output}`);
  const summary = /^(?:\w+ complete!.*|No changes\.)/m.exec(output)?.[0] ?? "";
  console.log(`tofu ${command} (${Math.round((performance.now() - startMs) / 1000)} s) ${summary}`);
}

async function get(path) {
  const headers = { authorization: `Bearer ${bus.adminToken}` };
  return (await fetch(`${bus.url}${path}?api-version=2024-01-01`, { headers })).json();
}

async function checkMessaging(connectionString) {
  const client = new ServiceBusClient(connectionString, { retryOptions: { maxRetries: 0 } });
  const messages = [1, 900].map((total) => ({ body: total, applicationProperties: { total } }));
  await client.createSender("events").sendMessages(messages);
  const forwarded = await client.createReceiver("orders").receiveMessages(2, { maxWaitTimeInMs: 5000 });
  await client.close();
  assert.deepEqual(
    forwarded.map(({ body }) => body),
    [900],
  );
}

async function checkApplied({ tries, maximum }) {
  const providers = `${GROUPS}/shop/providers`;
  const queue = await get(`${providers}/Microsoft.ServiceBus/namespaces/shop-bus/queues/orders`);
  const setting = await get(`${providers}/Microsoft.Insights/autoscaleSettings/shop-scaler`);
  assert.equal(queue.properties.maxDeliveryCount, tries);
  assert.equal(setting.properties.profiles[0].capacity.maximum, String(maximum));
}

try {
  await tofu("init", `-plugin-dir=${join(prefix, "plugins")}`);
  await tofu("apply", "-auto-approve");
  await checkApplied({ tries: 5, maximum: 4 });
  const { outputs } = JSON.parse(readFileSync(join(folder, "terraform.tfstate"), "utf8"));
  await checkMessaging(outputs.connection_string.value);
  assert.equal(outputs.deployed_queue.value, "audit");
  await tofu("plan", "-detailed-exitcode");

  const changed = ["-var=tries=7", "-var=maximum=8"];
  await tofu("apply", "-auto-approve", ...changed);
  await checkApplied({ tries: 7, maximum: 8 });
  await tofu("plan", "-detailed-exitcode", ...changed);

  await tofu("destroy", "-auto-approve", ...changed);
  const namesAt = async (path) => (await get(path)).value.map(({ name }) => name);
  assert.deepEqual(
    [await namesAt(GROUPS), await namesAt("/subscriptions/any/resources")],
    [["busway"], ["busway"]],
  );
  console.log("Passed.");
} finally {
  await bus.close();
}
