/** Records what a namespace is charged for by the hour or the day: its tier, its units and its pack. */

import type { NamespaceMetrics } from "../../metrics/namespace-metrics.ts";
import type { NamespaceDescription } from "../../resources/descriptions.ts";
import { PACK_TAG, packOf, presetOf, type QuotaPreset } from "../../resources/quotas/packs.ts";
import { tagValue } from "../../resources/tags.ts";

export const TIER_LEVELS = { Basic: 1, Standard: 2, Premium: 3 } as const;

export function recordPlan(
  metrics: NamespaceMetrics,
  description: NamespaceDescription,
  serverPreset?: QuotaPreset,
): void {
  // The older presets date from when every namespace paid for its connections.
  const hasPack =
    tagValue(description.tags, PACK_TAG) !== undefined || presetOf(description, serverPreset) !== "current";
  metrics.set("Tier", TIER_LEVELS[description.tier]);
  metrics.set("MessagingUnits", description.units ?? 0);
  metrics.set("ConnectionPack", hasPack ? packOf(description) : undefined);
}
