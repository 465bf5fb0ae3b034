/** How much a namespace holds against each of its quotas now. It visits every entity. */

import type { Quotas } from "../resources/quotas/quotas.ts";
import { QUOTA_NAMES, type QuotaName } from "../resources/quotas/table.ts";
import type { Entities } from "./entities.ts";
import type { Entity } from "./entity.ts";
import { sizeInBytesOf } from "./entity-info.ts";
import type { Storage } from "./storage/storage.ts";

/** For a quota on each entity it is the largest use, and `subject` is the entity that has it. */
export interface QuotaUse {
  readonly use: number;
  readonly subject?: string;
  /** The subject's, where that is not the quota itself. */
  readonly ownLimit?: number;
}

export type QuotaUses = Partial<Record<QuotaName, QuotaUse>>;

/** Lets peaks and warnings follow from a start or a changed limit, and not only from growth. */
export function noteUses(quotas: Quotas, uses: QuotaUses): void {
  for (const name of QUOTA_NAMES) {
    const held = uses[name];
    if (held) quotas.gauges[name].note(held.use, held.subject, held.ownLimit);
  }
}

export function quotaUsesOf(entities: Entities, storage: Storage): QuotaUses {
  const all = entities.all();
  const largest = (measure: (entity: Entity) => number | undefined) => {
    let found: QuotaUse = { use: 0 };
    for (const entity of all) {
      const use = measure(entity) ?? 0;
      if (use > found.use) found = { use, subject: entity.path };
    }
    return found;
  };
  return {
    entities: { use: entities.counts.entities },
    partitionedEntities: { use: entities.counts.partitionedEntities },
    namespaceSize: { use: storage.storedBytes },
    entitySize: fullest(all),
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

/** Entities differ in how much they may hold, so the one that is nearest to refusing a send is reported. */
function fullest(entities: readonly Entity[]): QuotaUse {
  let found: QuotaUse = { use: 0 };
  let foundShare = 0;
  for (const entity of entities) {
    const { bytesMax } = entity.settings;
    const use = entity.topic ? 0 : sizeInBytesOf(entity);
    if (use === 0 || use / bytesMax <= foundShare) continue;
    found = { use, subject: entity.path, ownLimit: bytesMax };
    foundShare = use / bytesMax;
  }
  return found;
}
