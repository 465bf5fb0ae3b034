/** A tuning as JSON, for the command and the host API. */

import { writeSettingResource } from "../setting/write-setting.ts";
import type { Tuning } from "./tuning.ts";

const API_VERSION = "2022-10-01";

export type TuningView = ReturnType<typeof viewTuning>;

/** The resource can go into a template as it is. The load's notes come last. */
export function viewTuning(tuning: Tuning, unitHourPrice: number, loadNotes: readonly string[]) {
  const { location = tuning.resource.setting.targetResourceLocation } = tuning.resource;
  const { type, ...rest } = writeSettingResource({ ...tuning.resource, location });
  return {
    ...tuning,
    resource: { type, apiVersion: API_VERSION, ...rest },
    unitHourPrice,
    notes: [...tuning.notes, ...loadNotes],
  };
}
