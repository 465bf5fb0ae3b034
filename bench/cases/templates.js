/** How long `busway deploy` takes for a template of 1,000 entities, from the command's launch to its end. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { counted, figure, goals, reading } from "../harness/figures.js";

const NAMESPACES = "Microsoft.ServiceBus/namespaces";

function loop(type, count, name, properties) {
  return {
    type: `${NAMESPACES}/${type}`,
    copy: { name: type, count },
    name,
    dependsOn: ["large"],
    properties,
  };
}

/** Half are queues. The rest are topics, each with four subscriptions, and each of those with a rule. */
function templateOf(topicCount) {
  const subscription = "div(copyIndex(), 4), mod(copyIndex(), 4)";
  const sqlFilter = { sqlExpression: "[format('region = {0} AND total > 100', copyIndex())]" };
  const resources = [
    { type: NAMESPACES, name: "large", sku: { name: "Premium" } },
    loop("queues", topicCount * 5, "[concat('large/queue', copyIndex())]", { lockDuration: "PT30S" }),
    loop("topics", topicCount, "[concat('large/topic', copyIndex())]", {}),
    loop("topics/subscriptions", topicCount * 4, `[format('large/topic{0}/s{1}', ${subscription})]`, {}),
    loop("topics/subscriptions/rules", topicCount * 4, `[format('large/topic{0}/s{1}/r', ${subscription})]`, {
      sqlFilter,
    }),
  ];
  return { template: { contentVersion: "1.0.0.0", resources }, resourceCount: 1 + topicCount * 14 };
}

async function timeDeployment(busway, file, { changeType, resourceCount }) {
  const startMs = performance.now();
  const { changes } = await busway.command("deploy", file);
  const elapsedMs = performance.now() - startMs;
  const count = changes.filter((change) => change.changeType === changeType).length;
  if (count !== resourceCount) throw new Error(`${count} of ${resourceCount} resources had ${changeType}.`);
  return elapsedMs;
}

export const deployment = {
  name: "deploy",
  summary: "a template of 1,000 entities, deployed to a server that has just started, and then again",
  table: "Templates",
  async run(bench) {
    const topicCount = bench.scaled(100);
    const { template, resourceCount } = templateOf(topicCount);
    const file = join(bench.folder, "template.json");
    writeFileSync(file, JSON.stringify(template));

    const rounds = { Create: [], NoChange: [] };
    for (let round = 0; round < bench.settings.rounds; round++) {
      const busway = await bench.startBusway();
      for (const [changeType, times] of Object.entries(rounds)) {
        times.push(await timeDeployment(busway, file, { changeType, resourceCount }));
      }
      await bench.endCase();
    }
    const size = `${counted(topicCount * 5, "queue")}, ${counted(topicCount * 5, "topic")} and subscriptions`;
    const labels = { Create: "First deployment", NoChange: "The same again" };
    return Object.entries(labels).map(([changeType, label]) =>
      figure({ label, unit: "ms", goal: goals.under(2000), measured: reading(rounds[changeType], size) }),
    );
  },
};
