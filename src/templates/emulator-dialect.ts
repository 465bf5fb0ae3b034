/** How `--emulator` reads an entity of a `Config.json`, where that differs from Azure. */

import type { Tier } from "../resources/descriptions.ts";
import type { Fields } from "../resources/fields.ts";
import { slashesForTildes } from "../resources/paths.ts";
import type { EntityKind } from "../resources/properties.ts";
import { respellEntity } from "../resources/respell.ts";

const EVERY_KIND = { defaultMessageTimeToLive: "PT1H" };
const RECEIVED_FROM = { maxDeliveryCount: 3 };
const SENT_TO = { duplicateDetectionHistoryTimeWindow: "PT20S" };

const DEFAULTS: Record<EntityKind, Fields> = {
  queue: { ...EVERY_KIND, ...RECEIVED_FROM, ...SENT_TO },
  topic: { ...EVERY_KIND, ...SENT_TO },
  subscription: { ...EVERY_KIND, ...RECEIVED_FROM },
};

export function inEmulatorDialect(kind: EntityKind, written: Fields, tier: Tier): Fields {
  const settings = { ...DEFAULTS[kind], ...written };
  // Basic refuses a window, and nearly every file has one, copied from the sample and unused.
  if (tier === "Basic") delete settings.duplicateDetectionHistoryTimeWindow;
  return respellEntity(kind, settings, slashesForTildes);
}
