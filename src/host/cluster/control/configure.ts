/** Applies a starting node's config files to the cluster. Nodes that start together take turns. */

import { setTimeout } from "node:timers/promises";
import { MESSAGING_UNITS } from "../../../resources/namespace.ts";
import type { Estate } from "../../../templates/arm/estate.ts";
import { type Configuration, planConfiguration } from "../../configuration.ts";
import { applyDeclaredTier, describeDeclared } from "../../declared-namespaces.ts";
import { estateOf } from "../../estate.ts";
import type { MirrorParts } from "./mirror.ts";

/** Files that need more units than one node has can be applied only once the others have joined. */
const WAIT_FOR_NODES_MS = 30_000;
const RETRY_MS = 1_000;

export async function applyConfiguration(parts: MirrorParts, configuration: Configuration): Promise<void> {
  const { declared, templates, tier } = configuration;
  const isEmpty = declared.every(({ name, entities }) => name === undefined && entities.length === 0);
  if (isEmpty && !templates && !tier) return;

  const estate = estateOf(parts.namespaces, undefined);
  const deadlineMs = performance.now() + WAIT_FOR_NODES_MS;
  for (let tries = 1; ; tries++) {
    try {
      return await estate.exclusively(() => apply(estate, parts, configuration));
    } catch (err) {
      if (!isForWantOfUnits(err) || performance.now() > deadlineMs) throw err;
      if (tries === 1)
        parts.services.log.warn({ err }, "The config files need more units. Waiting for nodes to join.");
    }
    await setTimeout(RETRY_MS);
  }
}

async function apply(estate: Estate, parts: MirrorParts, configuration: Configuration): Promise<void> {
  const { namespaces, services } = parts;
  const newNames: string[] = [];
  let plans: ReturnType<typeof planConfiguration>;
  try {
    for (const { name } of configuration.declared) {
      if (name === undefined || namespaces.find(name)) continue;
      const description = describeDeclared(name, configuration, {
        largestFreeSize: largestFreeSize(parts, name),
      });
      await namespaces.createDescribed(description, []);
      newNames.push(name);
    }
    await applyDeclaredTier(namespaces, configuration);
    plans = await estate.consult((consulted) =>
      planConfiguration(consulted, namespaces.list(), configuration),
    );
  } catch (error) {
    // Files that are refused leave nothing behind.
    for (const name of newNames) await namespaces.delete(name);
    throw error;
  }
  for (const { broker, entities } of plans) await broker.admin.apply(entities);
  await configuration.templates?.commit(services.log, newNames);
}

function largestFreeSize({ cluster }: MirrorParts, name: string): number | undefined {
  return MESSAGING_UNITS.findLast((units) => {
    try {
      cluster.check([{ name, tier: "Premium", units, authorizationRules: [] }]);
      return true;
    } catch {
      return false;
    }
  });
}

/** By its text, since a template's refusal quotes the cause and does not keep it. */
function isForWantOfUnits(error: unknown): boolean {
  return error instanceof Error && error.message.includes("no node has room");
}
