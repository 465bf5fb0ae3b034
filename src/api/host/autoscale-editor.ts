/** What an editor of settings needs beside the setting. It loads the time zones, so it is imported on use. */

import { advisedResource } from "../../autoscale/setting/advised.ts";
import { ianaNameOf, TIME_ZONES } from "../../autoscale/setting/time-zones.ts";
import { writeSettingResource } from "../../autoscale/setting/write-setting.ts";
import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import { locationOf } from "../../resources/placement.ts";
import type { ManagedNamespace } from "./contract.ts";

export type EditorView = ReturnType<typeof viewEditor>;

export function viewEditor({ description, metrics }: ManagedNamespace) {
  const advised = advisedResource({ maximum: Math.max(...MESSAGING_UNITS) }, description);
  const name = `${description.name}-autoscale`;
  return {
    /** On autoscale's clock. */
    now: new Date(metrics.clock.now()).toISOString(),
    sizes: MESSAGING_UNITS,
    timeZones: TIME_ZONES.map((id) => ({ id, iana: ianaNameOf(id) })),
    advised: writeSettingResource({ ...advised, name, location: locationOf(description) }),
  };
}
