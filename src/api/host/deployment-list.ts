/** The latest deployments of every resource group. */

import type { Management } from "../../templates/management/management.ts";

const LISTED_MAX = 50;

export type DeploymentList = Awaited<ReturnType<typeof listDeployments>>;

export async function listDeployments({ groups, deployments }: Management) {
  const resourceGroups = (await groups.list()).map(({ name }) => name);
  const headings = [];
  for (const resourceGroup of resourceGroups) {
    for (const heading of await deployments.list(resourceGroup)) headings.push({ ...heading, resourceGroup });
  }
  const latest = headings.sort((one, other) => other.timeMs - one.timeMs).slice(0, LISTED_MAX);
  const views = latest.map(async ({ name, resourceGroup, timeMs }) => {
    const counts = { Create: 0, Modify: 0, Delete: 0, NoChange: 0 };
    const record = await deployments.find(resourceGroup, name);
    if (!record) return [];
    for (const { changeType } of record.changes) counts[changeType]++;
    return { name, resourceGroup, time: new Date(timeMs).toISOString(), state: record.state, counts };
  });
  return { resourceGroups, deployments: (await Promise.all(views)).flat() };
}
