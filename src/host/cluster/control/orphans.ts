/**
 * Deletes the data that no namespace owns. A node may die in the middle of a creation or a deletion, and a deleted
 * namespace's lease may still be another node's.
 */

import type { Timer } from "../../../time/clock.ts";
import type { Fleet } from "../../fleet.ts";
import type { NamespaceServices } from "../../hosted-namespace.ts";

const SWEEP_MS = 5_000;

export function sweepOrphans({ registry, realClock }: NamespaceServices, fleet: Fleet): Timer {
  let isCancelled = false;
  let next = sweepLater();

  function sweepLater(): Timer {
    return realClock.at(realClock.now() + SWEEP_MS, async () => {
      // Whatever fails is found again by the next sweep.
      await sweep().catch(() => {});
      if (!isCancelled) next = sweepLater();
    });
  }

  async function sweep(): Promise<void> {
    if ((await registry.readOrphans()).length === 0) return;
    // A namespace that is being made counts as one too, but only until that change has ended.
    const orphans = await fleet.exclusively(() => registry.readOrphans());
    await Promise.allSettled(orphans.map((keyspaceId) => registry.drop(keyspaceId)));
  }

  return {
    cancel() {
      isCancelled = true;
      next.cancel();
    },
  };
}
