/** What a namespace's autoscale needs of the host, and what it tells its users. */

import type { Log } from "../log.ts";
import type { NamespaceMetrics } from "../metrics/namespace-metrics.ts";
import type { MetricSource } from "../metrics/query.ts";
import type { NamespaceDescription } from "../resources/descriptions.ts";
import type { Clock } from "../time/clock.ts";
import type { Projection, Reason } from "./decision/decision.ts";
import type { MailSettings } from "./notifications/mail-settings.ts";
import type { Direction, Operator, Setting, SettingResource, TextMap } from "./setting/setting.ts";

export interface AutoscaleServices {
  /** Rejects if the units cannot be had. */
  setUnits(namespaceName: string, units: number): Promise<unknown>;
  metricsOf(namespaceName: string): MetricSource | undefined;
  /** The namespace whose setting has this name. */
  holderOf(resourceGroup: string, settingName: string): Promise<string | undefined>;
  /** Where a notification sends its reader. */
  linkTo(namespaceName: string): string;
  readonly mail: MailSettings | undefined;
}

export interface AutoscaleContext extends AutoscaleServices {
  namespace(): NamespaceDescription;
  /** Their clock is autoscale's. */
  readonly metrics: NamespaceMetrics;
  /** Rules the retries of notifications. */
  readonly realClock: Clock;
  readonly log: Log;
}

export interface NewSetting extends SettingResource {
  readonly resourceGroup?: string;
}

export interface SavedSetting {
  readonly name: string;
  readonly resourceGroup: string;
  readonly location?: string;
  readonly tags: TextMap;
  readonly setting: Setting;
}

export interface RuleReading {
  readonly metric: string;
  readonly direction: Direction;
  readonly operator: Operator;
  readonly threshold: number;
  /** Null if the window has no data. */
  readonly observed: number | null;
  readonly fires: boolean;
  /** The lowest and the highest value, in an entry of several runs. */
  readonly range?: readonly [number, number];
}

/** One evaluation, or something else that bears on the units. Times are ISO 8601. */
export interface Run {
  readonly time: string;
  /** `changed` is a user's doing, and `undelivered` is a notification that was given up. */
  readonly outcome: "scaled" | "failed" | "stayed" | "changed" | "undelivered";
  readonly reason:
    | Reason["kind"]
    | "notPremium"
    | "saved"
    | "enabled"
    | "manual"
    | "deleted"
    | "notification";
  /** The units before, and those that were wanted. 0 below Premium. */
  readonly from: number;
  readonly to: number;
  readonly sentence: string;
  readonly profile?: string;
  readonly rules?: readonly RuleReading[];
  readonly cooldownUntil?: string;
  readonly projection?: Projection;
}

/** Consecutive runs that came out the same way. All but `since` and `runs` is from the last of them. */
export interface HistoryEntry extends Run {
  readonly id: number;
  readonly since: string;
  readonly runs: number;
}

export interface HistoryQuery {
  readonly sinceMs?: number;
  readonly untilMs?: number;
  /** Only entries older than this one, for paging. */
  readonly beforeId?: number;
  readonly outcomes?: readonly Run["outcome"][];
  readonly top?: number;
}

export interface Explanation {
  /** The last evaluation at or before the time asked for. */
  readonly run: HistoryEntry | null;
  /** The last change of units by autoscale at or before that time. */
  readonly lastScale: HistoryEntry | null;
  /** The next switch of profiles, if there is one within a year. */
  readonly nextProfile: { readonly name: string | null; readonly time: string } | null;
}

export interface DeliveryReport {
  /** A webhook's origin, since the rest may be secret, or the mail's recipients. */
  readonly destination: string;
  readonly delivered: boolean;
  readonly cause?: string;
}
