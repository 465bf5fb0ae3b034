/** What `tune` is asked, and what it answers. */

import type { Finding } from "../check/finding.ts";
import type { Load } from "../loads/load.ts";
import type { SettingResource } from "../setting/setting.ts";
import type { Score } from "../simulate/score.ts";
import type { Assumptions } from "../simulate/setting-policy.ts";
import type { FrameOptions } from "./frame.ts";
import type { Goal } from "./goal.ts";

export interface TuneOptions extends FrameOptions, Goal {}

export interface TuneRequest {
  readonly present: SettingResource;
  readonly load: Load;
  readonly options: TuneOptions;
  /** Only the findings depend on it. */
  readonly nowMs: number;
}

export interface Figures extends Score {
  readonly unitHoursPerMonth: number;
  readonly overloadedPercent: number;
}

/** Times are ISO 8601. */
export interface Period {
  readonly from: string;
  readonly until: string;
  /** The worst of the cases. */
  readonly present: Figures;
  readonly tuned: Figures;
  readonly cases: readonly (Required<Assumptions> & { present: Figures; tuned: Figures })[];
}

export interface Tuning {
  readonly resource: SettingResource;
  /** By the period that was held out. A `trade-off` is nearer the goal, but worse in one of the two figures. */
  readonly verdict: "better" | "trade-off" | "present-is-better";
  readonly summary: string;
  /** In every case, in both periods. True if there was no budget and no tolerance. */
  readonly meetsGoal: boolean;
  readonly fitted: Period;
  readonly heldOut: Period;
  /** The worst case of the best settings in the fitted period, from the cheapest up. */
  readonly tradeOff: readonly (Figures & { readonly isChosen: boolean })[];
  readonly settingsTried: number;
  readonly notes: readonly string[];
  /** Of `check`, for the tuned setting. */
  readonly findings: readonly Finding[];
}
