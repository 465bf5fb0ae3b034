/** A template whose deployment takes many commits, and what must be true of it after a kill. */

import { expect } from "vitest";

const NAMESPACES = ["first-site", "second-site", "third-site"];
const QUEUE_COUNT = 3;
const common = { apiVersion: "2021-11-01", location: "local" };

function templateOf(round) {
  const resources = NAMESPACES.flatMap((name) => [
    { ...common, type: "Microsoft.ServiceBus/namespaces", name, sku: { name: "Standard" }, tags: { round } },
    ...Array.from({ length: QUEUE_COUNT }, (_, at) => ({
      ...common,
      type: "Microsoft.ServiceBus/namespaces/queues",
      name: `${name}/${round}-${at}`,
      dependsOn: [name],
    })),
  ]);
  const $schema = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#";
  return { name: "sites.json", content: JSON.stringify({ $schema, contentVersion: "1.0.0.0", resources }) };
}

export const deploy = ({ api }, round, path = "/deployments") =>
  api("POST", path, { name: round, template: templateOf(round) });

export async function deleteNamespace({ api }, random) {
  await api("DELETE", `/namespaces/${random.pick(NAMESPACES)}`);
}

async function changeTypes(server, round) {
  const { body } = await deploy(server, round, "/deployments/what-if");
  return body.changes.map(({ changeType }) => changeType);
}

/** The history must tell the truth about what is there, and deploying again must finish it. */
export async function checkAndMend(server, { round, wasConfirmed }) {
  const stateOf = async () =>
    (await server.api("GET", "/deployments")).body.deployments.find(({ name }) => name === round)?.state;
  const state = await stateOf();
  const changes = await changeTypes(server, round);
  const doneCount = changes.filter((type) => type === "NoChange").length;
  if (wasConfirmed) expect(state).toBe("Succeeded");
  if (state === "Succeeded") expect(doneCount).toBe(changes.length);
  if (state === undefined) expect(doneCount).toBe(0);

  expect((await deploy(server, round)).status).toBe(200);
  expect(await stateOf()).toBe("Succeeded");
  expect(new Set(await changeTypes(server, round))).toEqual(new Set(["NoChange"]));
  return state ?? "not begun";
}
