/** How much a namespace holds against each of its quotas now. It visits every entity, so it is for reports. */

import type { QuotaName } from "../resources/quotas/table.ts";
import type { Entities } from "./entities.ts";
import type { Entity } from "./entity.ts";
import { sizeInBytesOf } from "./entity-info.ts";
import type { Storage } from "./storage/storage.ts";

/** For a quota on each entity, the largest use, and the entity that has it. */
export type QuotaUses = Partial<Record<QuotaName, { readonly use: number; readonly subject?: string }>>;

export function quotaUsesOf(entities: Entities, storage: Storage): QuotaUses {
  const all = entities.all();
  const largest = (useOf: (entity: Entity) => number | undefined) => {
    let found: QuotaUses[QuotaName] = { use: 0 };
    for (const entity of all) {
      const use = useOf(entity) ?? 0;
      if (use > found.use) found = { use, subject: entity.path };
    }
    return found;
  };
  return {
    entities: { use: entities.counts.entities },
    partitionedEntities: { use: entities.counts.partitionedEntities },
    namespaceSize: { use: storage.storedBytes },
    entitySize: largest((entity) => (entity.topic ? 0 : sizeInBytesOf(entity))),
    receivers: largest(({ receiverCount }) => receiverCount),
    subscriptions: largest(({ fanout }) => fanout?.subscriptions.size),
    sqlFilters: largest(({ fanout }) => fanout?.filterCounts.sql),
    correlationFilters: largest(({ fanout }) => fanout?.filterCounts.correlation),
    sessionStates: largest(({ main }) => main.table.stateCount),
    authorizationRules: largest(({ record: { description } }) =>
      description.kind === "subscription" ? 0 : description.authorizationRules.length,
    ),
  };
}
