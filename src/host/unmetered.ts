import type { HostedNamespace } from "./hosted-namespace.ts";

/**
 * Filling a namespace before it serves is the host's work. Charged to a single unit, a thousand entities would
 * hold the namespace back for two seconds.
 */
export async function unmetered(
  namespaces: readonly HostedNamespace[],
  work: () => Promise<void>,
): Promise<void> {
  for (const { budget } of namespaces) budget.cpu.setUnits(undefined);
  try {
    await work();
  } finally {
    for (const { budget, description } of namespaces) budget.cpu.setUnits(description.units);
  }
}
